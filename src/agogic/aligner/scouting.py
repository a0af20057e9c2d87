"""A first look: in what key, and at about what tempo, is the score played?"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from agogic.aligner.heard import Heard
from agogic.aligner.survey import Hearing, Search, Survey, Writing
from agogic.methods.base import Anchor
from agogic.performance import roll as rolls
from agogic.performance.network import ONSET, SUSTAIN
from agogic.score.model import UNPITCHED, Score
from agogic.threads import in_parallel

KEYS = np.arange(-30, 31)
FINEST_POOLING = 2
# A trial search has about SCOUTING_CELLS, unless its frames would then be too long; and never over MOST_CELLS.
SCOUTING_CELLS, USUAL_MOST_POOLING, MOST_CELLS = 600_000, 12, 50_000_000
TRIAL_MATCH = 0.5  # Expected before any has been measured.
BURIED_RATIO = 6
CLEAR_MATCH = 0.8  # More than a wrong key reaches.


def scouted(score: Score, heard: Heard, anchors: Sequence[Anchor] = (), may_leap: bool = True) -> Search:
    """Try likely keys and tempi, and return the search that suits the best."""
    roll = heard.blurred_roll
    stretches = _likely_stretches(score, roll)
    # One piece in a whole concert: the length says nothing, and the total gain is mostly that of the other music.
    buried = stretches[-1] > BURIED_RATIO * stretches[0]
    stretches, merit = (stretches[:1], _peak_gain) if buried else (stretches, _gain)
    pooling = pooling_for(score, roll.shape[2], max(stretches))
    hearing = Hearing(roll, pooling)
    writings = [Writing(score, pooling, stretch) for stretch in stretches]
    size = hearing.features.shape[2] * max(writing.grid.size for writing in writings)
    keys = _likely_keys(hearing, writings[0], most=int(np.clip(6 * SCOUTING_CELLS / size, 3, 12)))

    def trial(pair: tuple[Writing, int]) -> Survey:
        return Search(hearing, pair[0], np.array([pair[1]]), TRIAL_MATCH, anchors, may_leap=may_leap).run()

    best = max(in_parallel(trial, [(writings[0], key) for key in keys]), key=merit)
    others = [(writing, key) for writing in writings[1:] for key in sorted({best.search.keys[0], keys[0]})]
    best = max([best, *in_parallel(trial, others)], key=merit)
    if best.match < CLEAR_MATCH:
        # In chromatic music, or a short excerpt, the common pitches say little about the key.
        others = [(best.search.writing, key) for key in range(-6, 7) if key not in keys]
        best = max([best, *in_parallel(trial, others)], key=merit)
    return replace(best.search, writing=Writing(score, pooling, best.measured_stretch), match=best.match)


def pooling_for(score: Score, frame_count: int, stretch: float) -> int:
    """How many frames of the roll to join, so that a search of the whole score is affordable."""
    area = frame_count * score.nominal_seconds(score.barline_quarters[-1:])[0] * stretch / rolls.FRAME_SECONDS
    usual = np.clip(np.sqrt(area / SCOUTING_CELLS), FINEST_POOLING, USUAL_MOST_POOLING)
    return int(max(usual, np.sqrt(area / MOST_CELLS)))


def _gain(survey: Survey) -> float:
    return survey.route.gain


def _peak_gain(survey: Survey) -> float:
    """What the best half minute earns."""
    return float(np.convolve(survey.gains, np.ones(round(30 / survey.search.hearing.frame_seconds) + 1)).max())


def _likely_stretches(score: Score, roll: np.ndarray) -> list[float]:
    """Guess how much slower than written it is played, from how often notes start and from the two lengths."""
    onsets = np.unique(score.nominal_seconds(score.notes["quarter"]))
    written_seconds = max(onsets[-1] - onsets[0], 1e-3) * (len(onsets) + 1) / len(onsets)
    strength = np.pad(roll[ONSET, : rolls.PERCUSSION].max(axis=0), 2)
    peaks = strength[2:-2] >= np.max([strength[lag : len(strength) - 4 + lag] for lag in range(5)], axis=0)
    heard = np.flatnonzero(peaks & (strength[2:-2] > 0.35 * np.percentile(strength, 99))) * rolls.FRAME_SECONDS
    if len(heard) < 4 or len(onsets) < 4:
        return [roll.shape[2] * rolls.FRAME_SECONDS / (score.nominal_seconds(score.barline_quarters[-1:])[0] + 1e-3)]
    heard_seconds = np.minimum(np.diff(heard), 3).sum()
    by_length = heard_seconds / written_seconds
    # Onsets that are too close to be told apart count as one.
    by_density = by_length
    for _ in range(4):
        audible = np.minimum(np.diff(onsets) * by_density / 0.12, 1).sum()
        by_density = float(np.clip(by_length * audible / len(heard), by_length / 30, by_length * 1000))
    if abs(np.log(by_density / by_length)) < np.log(1.5):
        return [np.sqrt(by_length * by_density)]
    return [by_density, by_length]


def _likely_keys(hearing: Hearing, writing: Writing, *, most: int) -> list[int]:
    """The transpositions under which the same pitches are common, best first; and always the written key."""
    if np.all(writing.score.notes["pitch"] == UNPITCHED):
        return [0]
    heard, written = (np.sqrt(side.features[SUSTAIN, : rolls.PERCUSSION].mean(axis=1)) for side in (hearing, writing))
    fits = np.correlate(np.pad(heard - heard.mean(), KEYS[-1]), written - written.mean(), "valid")
    order = np.argsort(-fits, kind="stable")[:most]
    return list(dict.fromkeys([*KEYS[order[fits[order] >= 0.6 * fits.max()]].tolist(), 0]))
