"""Time the events in frames of 40 ms, under a hidden tempo, near the route."""

from typing import NamedTuple

import numpy as np

from agogic.aligner.heard import Heard
from agogic.aligner.reading import Reading
from agogic.aligner.rhythm import rhythm_of
from agogic.performance import roll as rolls
from agogic.performance.network import ONSET, SUSTAIN
from agogic.search.band import Band, linear_costs, prefix_sums
from agogic.search.hidden_tempo import boundary_posteriors, quantile_frames, share_near

SUSTAIN_WEIGHT = 0.6
FREEDOM = 0.2
CHORD_DISCOUNT = 0.5
LEAST_LIKELIHOOD = 0.003  # Of an onset, so that a missing note costs only so much.
CHANCE_LIKENESS = 0.3  # Notes that match a frame less well than this are worse than a rest.


class Events(NamedTuple):
    band: Band
    sustain_costs: np.ndarray  # For each cell of the band, as are the posteriors.
    posteriors: np.ndarray

    def quantile_seconds(self, share: float) -> np.ndarray:
        return quantile_frames(self.band, self.posteriors, share) * rolls.FRAME_SECONDS + rolls.CENTRE_SECONDS

    def share_near(self, seconds: np.ndarray, reach_seconds: float) -> np.ndarray:
        frames = (seconds - rolls.CENTRE_SECONDS) / rolls.FRAME_SECONDS
        return share_near(self.band, self.posteriors, frames, reach_seconds / rolls.FRAME_SECONDS)


def time_events(reading: Reading, heard: Heard, *, reach_seconds: float) -> Events:
    roll, solo = heard.blurred_roll, heard.solo
    earliest, rough, latest = reading.rough_seconds
    # Among slow repeated chords, the route may be a chord or two out.
    neighbours = rough[(np.arange(len(rough)) + np.array([[-2], [2]])).clip(0, len(rough) - 1)]
    before, after = np.clip(np.abs(neighbours - rough), reach_seconds, max(reach_seconds, 4))
    limits = np.array([earliest - before, latest + after, reading.pinned_seconds]) - rolls.CENTRE_SECONDS
    band = band_of(*limits / rolls.FRAME_SECONDS, frame_count=roll.shape[2])
    sustain = _sustain_costs(band, rolls.normalised(roll[SUSTAIN], 0.25), _templates(reading))
    costs = SUSTAIN_WEIGHT * (0.5 if solo else 1) * sustain + _onset_costs(band, roll[ONSET], reading, solo)
    rhythm = rhythm_of(reading, rough, frame_seconds=rolls.FRAME_SECONDS, freedom=FREEDOM)
    return Events(band, sustain, boundary_posteriors(band, costs, rhythm))


def band_of(earliest: np.ndarray, latest: np.ndarray, pinned: np.ndarray, *, frame_count: int) -> Band:
    """The least band that holds these ranges of frames, never moves back, and narrows to a frame where pinned."""
    pinned = np.rint(pinned)
    first = np.fmax(np.minimum.accumulate(np.fmin(np.floor(earliest), pinned)[::-1])[::-1], np.fmax.accumulate(pinned))
    last = np.fmin(np.maximum.accumulate(np.fmax(np.ceil(latest), pinned)), np.fmin.accumulate(pinned[::-1])[::-1])
    first = first.clip(0, frame_count - 1).astype(np.int64)
    return Band(first, np.r_[0, np.cumsum(last.clip(first, frame_count - 1).astype(np.int64) - first + 1)])


def spans(firsts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The ranges that start at `firsts`, end to end."""
    ends = np.cumsum(counts)
    return np.arange(ends[-1]) + np.repeat(firsts - ends + counts, counts)


def attack_weights(events: np.ndarray) -> np.ndarray:
    """The notes of a chord are not independent witnesses."""
    return np.bincount(events)[events] ** -CHORD_DISCOUNT


def _templates(reading: Reading) -> np.ndarray:
    """What sounds from each event to the next, shaped (columns, events), each of unit length or less."""
    quarters, ends = reading.quarters, reading.timeline.end_quarters
    edges = np.r_[quarters, max(ends.max(), quarters[-1] + 1e-3)]
    starts, ends = reading.note_events, np.interp(ends, edges, np.arange(len(edges)))
    columns = reading.note_columns
    roll = rolls.written_roll(columns, starts.astype(float), np.maximum(ends, starts), frame_count=len(edges))
    held = np.sqrt(roll[SUSTAIN, :, :-1])
    held[columns, starts] += 0.5 * (columns != rolls.PERCUSSION)
    # An event that is mostly a rest says little about its frames.
    return rolls.normalised(held, 0.1) * np.minimum(2 * roll[SUSTAIN, :, :-1].max(axis=0), 1)


def _sustain_costs(band: Band, sustain: np.ndarray, templates: np.ndarray) -> np.ndarray:
    """Each cell's cost for how well the events on its two sides match the frames that it gives them."""
    # One more boundary, with no cells, closes the last event.
    closed = Band(np.r_[band.first, 0], np.r_[band.offsets, band.size])
    return linear_costs(
        closed, prefix_sums(sustain.T), -templates.T, CHANCE_LIKENESS * np.linalg.norm(templates, axis=0)
    )


def _onset_costs(band: Band, onsets: np.ndarray, reading: Reading, solo: bool) -> np.ndarray:
    """Each cell's cost for how clearly its event's pitches start there."""
    events, columns, _ = reading.attacks
    likely = onsets.copy()
    likely[:, 1:] += 0.3 * onsets[:, :-1]
    likely[:, :-1] += 0.3 * onsets[:, 1:]
    # A note may be wrong or missing. Where only one person plays, whatever starts is likely to be their next note.
    likely += (0.1 if solo else 0.02) * onsets[: rolls.PERCUSSION].max(axis=0) + LEAST_LIKELIHOOD
    widths = band.widths[events]
    values = np.log(likely.ravel()[spans(columns * onsets.shape[1] + band.first[events], widths)])
    values *= np.repeat(attack_weights(events).astype(np.float32), widths)
    return -np.bincount(spans(band.offsets[events], widths), values, band.size)
