"""Time the events in frames of 40 ms, under a hidden tempo, near the route."""

from typing import NamedTuple

import numpy as np

from agogic.aligner.evidence import Evidence
from agogic.aligner.onsets.events import ScoreEvents
from agogic.aligner.onsets.rhythm import measured_freedom, rhythm_of
from agogic.performance import posteriorgram as grams
from agogic.performance.network import ONSET, SUSTAIN
from agogic.search.band import Band, linear_costs, prefix_sums
from agogic.search.hidden_tempo import boundary_posteriors
from agogic.search.ranges import expand_ranges
from agogic.search.spreads import Spreads

SUSTAIN_WEIGHT = 0.6
FREEDOM = 0.2
STEADY_FREEDOM = 0.08  # Below this the players keep strict time, and do not gain or drop a beat.
CHORD_DISCOUNT = 0.5
LEAST_LIKELIHOOD = 0.003  # Of an onset, so that a missing note costs only so much.
CHANCE_LIKENESS = 0.3  # Notes that match a frame less well than this are worse than a rest.


class OnsetPosteriors(NamedTuple):
    spreads: Spreads
    sustain_costs: np.ndarray  # For each cell of their band.

    def quantile_seconds(self, share: float) -> np.ndarray:
        return self.spreads.quantile_frames(share) * grams.FRAME_SECONDS + grams.CENTRE_SECONDS

    def medians(self) -> tuple[np.ndarray, np.ndarray]:
        """Each event's time in seconds, and the probability that it lies within 100 ms of that."""
        seconds = self.quantile_seconds(0.5)
        return seconds, self.share_near(seconds, 0.1)

    def share_near(self, seconds: np.ndarray, reach_seconds: float) -> np.ndarray:
        frames = (seconds - grams.CENTRE_SECONDS) / grams.FRAME_SECONDS
        return self.spreads.share_near(frames, reach_seconds / grams.FRAME_SECONDS)


def time_events(
    events: ScoreEvents, evidence: Evidence, *, reach_seconds: float, earlier: np.ndarray | None = None
) -> OnsetPosteriors:
    roll, solo = evidence.blurred, evidence.solo
    earliest, rough, latest = events.rough_seconds
    # Among slow repeated chords, the route may be a chord or two out.
    neighbours = rough[(np.arange(len(rough)) + np.array([[-2], [2]])).clip(0, len(rough) - 1)]
    before, after = np.clip(np.abs(neighbours - rough), reach_seconds, max(reach_seconds, 4))
    earliest = np.minimum(earliest - reach_seconds, rough - before)
    latest = np.maximum(latest + reach_seconds, rough + after)
    limits = np.array([earliest, latest, events.pinned_seconds]) - grams.CENTRE_SECONDS
    band = band_of(*limits / grams.FRAME_SECONDS, frame_count=roll.shape[2])
    sustain = _sustain_costs(band, grams.normalised(roll[SUSTAIN], 0.25), _templates(events, roll.shape[1]))
    costs = SUSTAIN_WEIGHT * (0.5 if solo else 1) * sustain + _onset_costs(band, roll[ONSET], events, solo)
    freedom = FREEDOM if earlier is None else measured_freedom(events, earlier)
    rhythm = rhythm_of(
        events, rough, frame_seconds=grams.FRAME_SECONDS, freedom=freedom, steady=freedom < STEADY_FREEDOM
    )
    return OnsetPosteriors(Spreads(band, boundary_posteriors(band, costs, rhythm)), sustain)


def band_of(earliest: np.ndarray, latest: np.ndarray, pinned: np.ndarray, *, frame_count: int) -> Band:
    """The least band that holds these ranges of frames, never moves back, and narrows to a frame where pinned."""
    pinned = np.rint(pinned)
    first = np.fmax(np.minimum.accumulate(np.fmin(np.floor(earliest), pinned)[::-1])[::-1], np.fmax.accumulate(pinned))
    last = np.fmin(np.maximum.accumulate(np.fmax(np.ceil(latest), pinned)), np.fmin.accumulate(pinned[::-1])[::-1])
    first = first.clip(0, frame_count - 1).astype(np.int64)
    return Band(first, np.r_[0, np.cumsum(last.clip(first, frame_count - 1).astype(np.int64) - first + 1)])


def attack_weights(owners: np.ndarray) -> np.ndarray:
    """The notes of a chord are not independent witnesses."""
    return np.bincount(owners)[owners] ** -CHORD_DISCOUNT


def _templates(events: ScoreEvents, column_count: int) -> np.ndarray:
    """What sounds from each event to the next, shaped (columns, events), each of unit length or less."""
    quarters, ends = events.quarters, events.timeline.end_quarters
    edges = np.r_[quarters, max(ends.max(), quarters[-1] + 1e-3)]
    starts, ends = events.note_events, np.interp(ends, edges, np.arange(len(edges)))
    columns = events.note_columns
    roll = grams.written_roll(
        columns, starts.astype(float), np.maximum(ends, starts), frame_count=len(edges), column_count=column_count
    )
    held = np.sqrt(roll[SUSTAIN, :, :-1])
    held[columns, starts] += 0.5 * (columns != grams.PERCUSSION)
    # An event that is mostly a rest says little about its frames.
    return grams.normalised(held, 0.1) * np.minimum(2 * roll[SUSTAIN, :, :-1].max(axis=0), 1)


def _sustain_costs(band: Band, sustain: np.ndarray, templates: np.ndarray) -> np.ndarray:
    """Each cell's cost for how well the events on its two sides match the frames that it gives them."""
    # One more boundary, with no cells, closes the last event.
    closed = Band(np.r_[band.first, 0], np.r_[band.offsets, band.size])
    return linear_costs(
        closed, prefix_sums(sustain.T), -templates.T, CHANCE_LIKENESS * np.linalg.norm(templates, axis=0)
    )


def _onset_costs(band: Band, onsets: np.ndarray, events: ScoreEvents, solo: bool) -> np.ndarray:
    """Each cell's cost for how clearly its event's pitches start there."""
    owners, columns, _ = events.attacks
    likely = onsets.copy()
    likely[:, 1:] += 0.3 * onsets[:, :-1]
    likely[:, :-1] += 0.3 * onsets[:, 1:]
    # A note may be wrong or missing. Where only one person plays, whatever starts is likely to be their next note.
    likely += (0.1 if solo else 0.02) * onsets[: grams.PERCUSSION].max(axis=0) + LEAST_LIKELIHOOD
    widths = band.widths[owners]
    values = np.log(likely.ravel()[expand_ranges(columns * onsets.shape[1] + band.first[owners], widths)])
    values *= np.repeat(attack_weights(owners).astype(np.float32), widths)
    return -np.bincount(expand_ranges(band.offsets[owners], widths), values, band.size)
