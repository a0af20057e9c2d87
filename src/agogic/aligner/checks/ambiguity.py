"""Passages that the sound cannot place, because the score has much the same notes elsewhere."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from agogic.aligner.evidence import Evidence
from agogic.aligner.onsets import Onsets
from agogic.aligner.route.key_and_tempo import pooling_for
from agogic.aligner.route.passages import PlayedPassages
from agogic.aligner.route.search import LEAST_MATCH, AudioFrames, RouteSearch, ScoreFrames
from agogic.performance import posteriorgram as grams
from agogic.score.timeline import SAME_QUARTER, Timeline

LEAST_CHORDS = 4
# A rival is as good if it falls short by less than this share of the gain, and what this much playing earns.
RIVAL_SHARE, RIVAL_SECONDS = 0.04, 0.5


def find_twins(played: PlayedPassages, onsets: Onsets, evidence: Evidence) -> Iterator[tuple[np.ndarray, float]]:
    """The timeline's notes of each such passage, and the written position at which the other reading starts."""
    reading, timeline = onsets.events, onsets.events.timeline
    run_of_note = np.cumsum([passage.departs for passage in timeline.passages])[timeline.passage_index]
    runs = [np.flatnonzero(run_of_note == run) for run in np.unique(run_of_note)]
    pinned = [not np.isnan(reading.pinned_seconds[reading.note_events[run]]).all() for run in runs]
    note_quarters = timeline.score.notes["quarter"]
    ends = timeline.score.barline_quarters[np.array(timeline.score.form.final_measures) + 1]
    last_onsets = note_quarters[np.searchsorted(note_quarters, ends - SAME_QUARTER) - 1]
    for run, is_pinned in zip(runs, pinned, strict=True):
        first, last = note_quarters[timeline.note_index[run[[0, -1]]]]
        # From the score's start or to its end, this reading has fewer departures than any rival.
        held = is_pinned or (run is runs[0] and first == note_quarters[0]) or (run is runs[-1] and last in last_onsets)
        if not held and (rival := _rival(played, onsets, evidence, run)) is not None:
            yield run, rival
    for (before, after), pair_pinned in zip(pairwise(runs), pairwise(pinned), strict=True):
        if not any(pair_pinned):
            yield from _movable_cut(timeline, before, after)


def _rival(played: PlayedPassages, onsets: Onsets, evidence: Evidence, notes: np.ndarray) -> float | None:
    """Search this run's sound again, shunning the places that it was given. Where does an equally good route start?"""
    reading, timeline = onsets.events, onsets.events.timeline
    events = reading.note_events[notes]
    seconds = onsets.attacks.event_seconds[events]
    nominal_seconds = np.ptp(timeline.nominal_seconds(reading.quarters[events]))
    if min(np.ptp(seconds), nominal_seconds) < 0.5:
        return None
    start, stretch = max(int(seconds.min() / grams.FRAME_SECONDS), 0), float(np.ptp(seconds) / nominal_seconds)
    roll = evidence.blurred[:, :, start : int(seconds.max() / grams.FRAME_SECONDS) + 5]
    pooling = pooling_for(timeline.score, roll.shape[2], stretch)
    audio_frames, score_frames = AudioFrames(roll, pooling), ScoreFrames(timeline.score, pooling, stretch)
    match = max(float(np.median(played.gains)), LEAST_MATCH)
    search = RouteSearch(audio_frames, score_frames, reading.transpositions[events[:1]], match, may_leap=False)
    moments = start * grams.FRAME_SECONDS + np.arange(audio_frames.features.shape[2]) * audio_frames.frame_seconds
    latest = notes[np.searchsorted(np.maximum.accumulate(seconds), moments, side="right").clip(1) - 1]
    note_quarters = timeline.score.notes["quarter"]
    shunning = replace(search, shunned=score_frames.grid.slots_at(note_quarters[timeline.note_index[latest]]))
    best, rival = search.run().route, shunning.run().route
    if rival.gain < (1 - RIVAL_SHARE) * best.gain - RIVAL_SECONDS * search.second or not rival.playing.any():
        return None
    return float(
        note_quarters[
            np.abs(note_quarters - score_frames.grid.quarters_at(rival.positions[rival.playing][0] + 0.5)).argmin()
        ]
    )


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
