"""How long each event is expected to last, and how strictly."""

import numpy as np

from agogic.aligner.onsets.events import ScoreEvents
from agogic.performance import posteriorgram as grams
from agogic.search.hidden_tempo import Rhythm, tempo_transitions
from agogic.search.means import running_mean, running_median

RESTRIKE_SECONDS = 0.04
TEMPO_CHANGES = np.geomspace(0.02, 0.4, 12)
UNMEASURED_FREEDOM, HOLD_SECONDS = 0.6, 0.6
SLACK_SECONDS = 0.05
TEMPO_FREEDOM = 0.3  # How far the tempo moves in 0.3 s, as a share of how far one length strays.


def expected_seconds(events: ScoreEvents, seconds: np.ndarray) -> np.ndarray:
    """The written time from each event to the next, at the tempo that these times of the events have nearby."""
    nominal = events.timeline.nominal_seconds(events.quarters)
    index = np.arange(len(nominal) - 1)
    if not len(index):
        return np.zeros(0)
    before = np.minimum(np.searchsorted(seconds, seconds[:-1] - 1), index)
    after = np.clip(np.searchsorted(seconds, seconds[1:] + 1), index + 1, len(index))
    stretches = np.maximum(seconds[after] - seconds[before], 0.02) / np.maximum(nominal[after] - nominal[before], 1e-6)
    typical = running_median(np.log(stretches), 15, "symmetric")
    return np.maximum(np.diff(nominal), 0) * np.exp(running_mean(typical, 5))


def surprises(events: ScoreEvents, seconds: np.ndarray) -> np.ndarray:
    """The log ratio of each event's length to that expected."""
    slack = SLACK_SECONDS
    return np.log((np.maximum(np.diff(seconds), 0) + slack) / (expected_seconds(events, seconds) + slack))


def measured_freedom(events: ScoreEvents, seconds: np.ndarray) -> float:
    """How far this performance's lengths stray from the written rhythm: little to a click, much in rubato."""
    strays = np.abs(surprises(events, seconds))
    typical = np.median(strays) if len(strays) > 8 else 1
    return float(np.clip(2.5 * typical, 0.06, 0.2))


def rhythm_of(
    events: ScoreEvents, seconds: np.ndarray, *, frame_seconds: float, freedom: float, steady: bool = False
) -> Rhythm:
    expected = expected_seconds(events, seconds)
    looseness = np.full(len(expected), freedom)
    # Grace notes and rolled chords take whatever time they like, from either side.
    notes = events.timeline.score.notes[events.timeline.note_index]
    unmeasured = np.bincount(events.note_events, (notes["grace_rank"] > 0) | notes["rolled"], len(seconds)) > 0
    looseness[unmeasured[:-1] | unmeasured[1:]] = UNMEASURED_FREEDOM
    if steady:  # Even players who keep strict time may be held up, and the route shows where.
        looseness[np.diff(seconds) > 1.5 * expected + HOLD_SECONDS] = UNMEASURED_FREEDOM
    changes = TEMPO_FREEDOM * freedom * np.sqrt(np.r_[expected[:1], expected[:-1]] / 0.3)
    broken = events.departures[0]
    looseness[broken], changes[broken] = 3.0, TEMPO_CHANGES[-1]
    transitions = np.searchsorted(TEMPO_CHANGES[:-1], changes), tempo_transitions(TEMPO_CHANGES)
    # Two notes of one pitch must not both claim one onset.
    owners, columns, _ = events.attacks
    codes = owners * grams.WIDE_COLUMN_COUNT + columns
    again = owners[np.isin(codes + grams.WIDE_COLUMN_COUNT, codes) & (columns != grams.PERCUSSION)]
    least = np.zeros(len(expected))
    least[again] = np.where(unmeasured[again] | (expected[again] > 2 * RESTRIKE_SECONDS), RESTRIKE_SECONDS, 0)
    return Rhythm(
        expected / frame_seconds, looseness, least / frame_seconds, *transitions, SLACK_SECONDS / frame_seconds, steady
    )
