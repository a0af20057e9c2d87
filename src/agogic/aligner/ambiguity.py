"""Passages that the sound cannot place, because the score has much the same notes elsewhere."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from agogic.aligner.scouting import pooling_for
from agogic.aligner.survey import LEAST_MATCH, Hearing, Search, Writing
from agogic.aligner.timed import Timed
from agogic.performance import roll as rolls
from agogic.score.timeline import SAME_QUARTER, Timeline

LEAST_CHORDS = 4
# A rival is as good if it falls short by less than this share of the gain, and what this much playing earns.
RIVAL_SHARE, RIVAL_SECONDS = 0.04, 0.5


def twins(timed: Timed) -> Iterator[tuple[np.ndarray, float]]:
    """The timeline's notes of each such passage, and the written position at which the other reading starts."""
    reading, timeline = timed.reading, timed.reading.timeline
    run_of_note = np.cumsum([passage.departs for passage in timeline.passages])[timeline.passage_index]
    runs = [np.flatnonzero(run_of_note == run) for run in np.unique(run_of_note)]
    pinned = [not np.isnan(reading.pinned_seconds[reading.note_events[run]]).all() for run in runs]
    onsets = timeline.score.notes["quarter"]
    ends = timeline.score.barline_quarters[np.array(timeline.score.form.final_measures) + 1]
    last_onsets = onsets[np.searchsorted(onsets, ends - SAME_QUARTER) - 1]
    for run, is_pinned in zip(runs, pinned, strict=True):
        first, last = onsets[timeline.note_index[run[[0, -1]]]]
        # From the score's start or to its end, this reading has fewer departures than any rival.
        held = is_pinned or (run is runs[0] and first == onsets[0]) or (run is runs[-1] and last in last_onsets)
        if not held and (rival := _rival(timed, run)) is not None:
            yield run, rival
    for (before, after), pair_pinned in zip(pairwise(runs), pairwise(pinned), strict=True):
        if not any(pair_pinned):
            yield from _movable_cut(timeline, before, after)


def _rival(timed: Timed, notes: np.ndarray) -> float | None:
    """Search this run's sound again, shunning the places that it was given. Where does an equally good route start?"""
    reading, timeline = timed.reading, timed.reading.timeline
    events = reading.note_events[notes]
    seconds = timed.attacks.event_seconds[events]
    nominal_seconds = np.ptp(timeline.nominal_seconds(reading.quarters[events]))
    if min(np.ptp(seconds), nominal_seconds) < 0.5:
        return None
    start, stretch = max(int(seconds.min() / rolls.FRAME_SECONDS), 0), float(np.ptp(seconds) / nominal_seconds)
    roll = timed.heard.blurred_roll[:, :, start : int(seconds.max() / rolls.FRAME_SECONDS) + 5]
    pooling = pooling_for(timeline.score, roll.shape[2], stretch)
    hearing, writing = Hearing(roll, pooling), Writing(timeline.score, pooling, stretch)
    match = max(float(np.median(timed.course.gains)), LEAST_MATCH)
    search = Search(hearing, writing, reading.keys[events[:1]], match, may_leap=False)
    moments = start * rolls.FRAME_SECONDS + np.arange(hearing.features.shape[2]) * hearing.frame_seconds
    latest = notes[np.searchsorted(np.maximum.accumulate(seconds), moments, side="right").clip(1) - 1]
    onsets = timeline.score.notes["quarter"]
    shunning = replace(search, shunned=writing.grid.cells_at(onsets[timeline.note_index[latest]]))
    best, rival = search.run().route, shunning.run().route
    if rival.gain < (1 - RIVAL_SHARE) * best.gain - RIVAL_SECONDS * search.second or not rival.playing.any():
        return None
    return float(onsets[np.abs(onsets - writing.grid.quarters_at(rival.positions[rival.playing][0] + 0.5)).argmin()])


def _movable_cut(timeline: Timeline, before: np.ndarray, after: np.ndarray) -> Iterator[tuple[np.ndarray, float]]:
    """A cut from one of two like passages into the other could have been made anywhere along them."""
    notes = timeline.score.notes
    positions, chord_of_note = np.unique(notes["quarter"], return_inverse=True)
    earlier, later = chord_of_note[timeline.note_index[before]], chord_of_note[timeline.note_index[after]]
    left, landed = earlier[-1] + 1, later[0]
    if landed <= left:
        return
    # Chords of the same pitches get the same number, and others all but never do.
    sounds = np.bincount(chord_of_note, np.random.default_rng(0).integers(2**40, size=129)[notes["pitch"]])
    back = _common_length(sounds[earlier[0] : left][::-1], sounds[:landed][::-1])
    on = _common_length(sounds[left:], sounds[landed : later[-1] + 1])
    if back + on >= LEAST_CHORDS:
        movable = np.r_[before[earlier >= left - back], after[later < landed + on]]
        yield movable, float(positions[landed - back if back else left])


def _common_length(one: np.ndarray, other: np.ndarray) -> int:
    length = min(len(one), len(other))
    return int(np.argmin(np.r_[one[:length] == other[:length], False]))
