"""The notes that were heard in a performance, as a score in which a quarter lasts QUARTER_SECONDS."""

from typing import NamedTuple

import numpy as np

from agogic.audio.pitchgram import FRAME_SECONDS
from agogic.errors import InputError
from agogic.performance import posteriorgram as grams
from agogic.performance.model import Performance
from agogic.performance.network import COARSE_POOLING, ONSET, SUSTAIN, Strips
from agogic.score.form import straight_form
from agogic.score.model import NOTE, Measure, Part, Score
from agogic.search.band import Band
from agogic.search.groups import group_medians
from agogic.search.means import running_mean
from agogic.search.spreads import Spreads

QUARTER_SECONDS = 0.5
FAINTEST_ONSET = 0.1
ONSET_SHARE, LINE_ONSET_SHARE = 0.4, 0.25  # Of a clear onset: what counts as one, and what does in a lone line.
CLEAR_PERCENTILE = 90
FINE_SHARE = 0.75  # The same for the closer look, as a share of that.
SOUNDING_LEVEL = 0.2
SHORTEST_SECONDS, LONGEST_SECONDS = 0.08, 1.5  # What rings on for longer is mostly the pedal or the room.
NOISE_DECIBELS, NOISE_CLARITY = 20.0, 0.75  # So far below the playing, a note that is less clear than this is noise.
CHORD_GAP_SECONDS, CHORD_SECONDS = 0.035, 0.07  # The most between the notes of a chord, and from its first to its last.
LEAST_CHORDS = 4
ONE_LINE_SHARE, LINE_SHARE, LINE_GAP_SECONDS = 0.7, 0.75, 0.1


class Transcription(NamedTuple):
    score: Score
    seconds: np.ndarray  # Each note's own onset; its position is that of its chord.
    clarity: np.ndarray  # Of each onset, from 0 to 1.


def transcribe(performance: Performance) -> Transcription:
    columns, frames, strengths = _peaks(performance.posteriorgram[ONSET, : grams.PERCUSSION])
    clear = min(float(np.percentile(strengths, CLEAR_PERCENTILE)), 1) if len(frames) else 0.0
    if not performance.posteriorgram[SUSTAIN, columns, frames].any():  # Drums alone.
        _, frames, strengths = _peaks(performance.posteriorgram[ONSET, grams.PERCUSSION, None])
        columns, clear = np.full(len(frames), grams.PERCUSSION), 0.0
    is_one_line = clear > 0 and _is_one_line(performance)
    least = clear * (LINE_ONSET_SHARE if is_one_line else ONSET_SHARE)
    columns, frames, strengths = (array[strengths > least] for array in (columns, frames, strengths))
    pitches, ends = grams.pitches_of(columns), _end_frames(performance, columns, frames) * grams.FRAME_SECONDS
    rough = frames * grams.FRAME_SECONDS + grams.CENTRE_SECONDS
    seconds, fine = onsets_near(performance, pitches, rough, reach_frames=3 * COARSE_POOLING // 2)
    clarity = fine * np.minimum(strengths, 1)
    kept = (fine > FINE_SHARE * least) & ~_are_noise(performance, frames, clarity, clear)
    order = np.flatnonzero(kept)[np.argsort(seconds[kept], kind="stable")]
    if is_one_line:
        order = _one_at_a_time(performance, order, columns, frames, seconds, clarity)
        ends[order] = np.minimum(_line_ends(performance, frames[order]), np.r_[seconds[order[1:]], np.inf])
    chords = clustered(np.diff(seconds[order]), np.diff(seconds[order]), CHORD_GAP_SECONDS, CHORD_SECONDS)
    if chords[-1] + 1 < LEAST_CHORDS:
        raise InputError(f"{performance.name}: too few notes are heard in it to align anything with")
    by_pitch = np.lexsort((pitches[order], chords))
    order = order[by_pitch]
    notes = np.zeros(len(order), NOTE)
    notes["quarter"] = (group_medians(chords, seconds[order])[chords] / QUARTER_SECONDS).round(4)
    lengths = np.clip(ends - seconds, SHORTEST_SECONDS, LONGEST_SECONDS)
    # Another performance may let its last chord ring for longer, which must not draw the notes before it along.
    lengths = np.where(ends > seconds[order[-1]] + SHORTEST_SECONDS, performance.seconds - seconds, lengths)
    notes["length_quarters"] = lengths[order] / QUARTER_SECONDS
    notes["pitch"], notes["measure_index"] = pitches[order], notes["quarter"] // 4
    count = max(int(performance.seconds / QUARTER_SECONDS / 4), notes["measure_index"].max()) + 1
    measures = tuple(Measure(str(index + 1), 4.0 * index, 4.0, 4, 4) for index in range(count))
    ids, tempi = tuple(map(str, range(len(notes)))), ((0.0, 60 / QUARTER_SECONDS),)
    score = Score(performance.name, notes, ids, measures, (Part(""),), straight_form(count), tempi)
    return Transcription(score, seconds[order], clarity[order])


def onsets_near(
    performance: Performance, pitches: np.ndarray, seconds: np.ndarray, *, reach_frames: int
) -> tuple[np.ndarray, np.ndarray]:
    """When each pitch starts within reach of these times, by the sound alone; and how clearly, from 0 to 1."""
    width, firsts = 2 * reach_frames + 1, np.rint(seconds / FRAME_SECONDS).astype(int) - reach_frames
    if not len(firsts):
        return seconds, np.zeros(0)
    strips = Strips(grams.columns_of(pitches) + grams.LOWEST_PITCH, firsts, np.full(len(firsts), width))
    onsets = performance.detail.posteriors(strips)[ONSET].astype(float)
    frames = Spreads(Band(firsts, strips.offsets), onsets**2 + 1e-9).quantile_frames(0.5)
    return (frames * FRAME_SECONDS).clip(0, performance.seconds), np.minimum(onsets.reshape(-1, width).sum(axis=1), 1)


def clustered(gaps: np.ndarray, widths: np.ndarray, widest_gap: float, widest: float) -> np.ndarray:
    """Number the clusters of a row of items. One ends at a wider gap, or where its items' widths add up to more."""
    numbers, total = [0], 0.0
    for gap, width in zip(gaps.tolist(), widths.tolist(), strict=True):
        is_apart = gap > widest_gap or total + width > widest
        total = 0.0 if is_apart else total + width
        numbers.append(numbers[-1] + is_apart)
    return np.array(numbers)


def _peaks(onsets: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Their rows and frames, in that order, and their strengths with those of the frames on either side."""
    rows, frames = np.nonzero(onsets > FAINTEST_ONSET / 3)
    before, own, after = np.pad(onsets, ((0, 0), (1, 1)))[rows, frames + np.arange(3)[:, None]]
    is_peak = (own >= before) & (own > after) & (before + own + after > FAINTEST_ONSET)
    return rows[is_peak], frames[is_peak], (before + own + after)[is_peak]


def _end_frames(performance: Performance, columns: np.ndarray, frames: np.ndarray) -> np.ndarray:
    """Where each note dies away, or its pitch starts again."""
    silent = np.pad(performance.posteriorgram[SUSTAIN] < SOUNDING_LEVEL, ((0, 0), (0, 3)), constant_values=True)
    silent[columns, frames] = True
    starts, stops = columns * silent.shape[1] + frames, np.flatnonzero(silent)
    return frames + stops[stops.searchsorted(starts + 2)] - starts


def _is_one_line(performance: Performance) -> bool:
    sustain = performance.posteriorgram[SUSTAIN] ** 2
    return bool((sustain[:-2] + sustain[1:-1] + sustain[2:]).max(axis=0).sum() > ONE_LINE_SHARE * sustain.sum())


def _one_at_a_time(
    performance: Performance,
    order: np.ndarray,
    columns: np.ndarray,
    frames: np.ndarray,
    seconds: np.ndarray,
    clarity: np.ndarray,
) -> np.ndarray:
    """Of these notes, those of the line itself. The others are its overtones, or the semitones that it lies between."""
    following = (frames[order, None] + np.arange(1, 6)).clip(max=performance.frame_count - 1)
    held = performance.posteriorgram[SUSTAIN][:, following].mean(axis=2)
    shares = held[columns[order], np.arange(len(order))] / (held.max(axis=0) + 1e-6)
    order, merits = order[shares > LINE_SHARE], (clarity[order] * shares**2)[shares > LINE_SHARE]
    groups = clustered(np.diff(seconds[order]), np.diff(seconds[order]), LINE_GAP_SECONDS, LINE_GAP_SECONDS)
    ranked = np.lexsort((-merits, groups[: len(order)]))
    return order[ranked[np.unique(groups[ranked], return_index=True)[1]]]


def _line_ends(performance: Performance, frames: np.ndarray) -> np.ndarray:
    """A voice may slide to another pitch, and its note go on."""
    rests = np.flatnonzero(np.r_[performance.posteriorgram[SUSTAIN].max(axis=0), 0, 0, 0] < SOUNDING_LEVEL)
    return rests[rests.searchsorted(frames + 2)] * grams.FRAME_SECONDS


def _are_noise(performance: Performance, frames: np.ndarray, clarity: np.ndarray, clear: float) -> np.ndarray:
    """The networks turn a quiet room up, and hear faint notes in it."""
    if not len(frames):
        return np.zeros(0, bool)
    decibels = 10 * np.log10(running_mean(performance.power, 2).take(frames + 2, mode="clip") + 1e-20)
    playing = np.median(decibels[clarity >= np.median(clarity)])
    return (decibels < playing - NOISE_DECIBELS) & (clarity < NOISE_CLARITY * clear**2)
