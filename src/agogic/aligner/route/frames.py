"""The recording and the score at the route's resolution: the one in frames, and the other in slots."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, reduce

import numpy as np

from agogic.aligner.evidence import Evidence
from agogic.performance import posteriorgram as grams
from agogic.performance.network import ONSET, SUSTAIN
from agogic.score.grid import Grid, grid_of
from agogic.score.model import UNPITCHED, Score
from agogic.search.means import running_mean
from agogic.search.ranges import blocks, true_runs

LONGEST_STEP = 4  # Slots in one frame.
ONSET_FADE_FRAMES = 4.0  # Of the posteriorgram.
DRUM_PACE = 4  # Drums alone are followed this much more closely: only the gaps tell their strokes apart.
USUAL_SECONDS = 8.0
HELD_NOVELTY, HELD_SECONDS = 0.2, 0.5  # What a held sound comes to count for, and how soon.
HUSH_SECONDS = 0.4
# Of the pitches that sound: silence is below this, and below this of the loudest.
SILENT_POWER, SILENT_SHARE = 0.06, 0.08
CLEAR_LEVEL = 0.8  # No noise reaches this, so it stands even in a pause.
RUN_SLOTS, FADING_SLOTS = 16_384, 40


@dataclass(frozen=True, eq=False)
class AudioFrames:
    """A posteriorgram in frames of `pooling` of its own."""

    evidence: Evidence
    pooling: int

    @property
    def frame_seconds(self) -> float:
        return self.pooling * grams.FRAME_SECONDS

    @property
    def count(self) -> int:
        return -(-self.evidence.performance.frame_count // self.pooling)

    @cached_property
    def is_pitched(self) -> bool:
        """Drums alone hold no sound, and what lies between their strokes is part of the rhythm."""
        return bool(self.levels[SUSTAIN].any())

    def frames_in(self, seconds: float) -> int:
        return max(round(seconds / self.frame_seconds), 1)

    def resampled(self, values: np.ndarray, source: "AudioFrames") -> np.ndarray:
        """Values for the source's frames, as values for these."""
        return values.take((2 * np.arange(self.count) + 1) * self.pooling // (2 * source.pooling), mode="clip")

    @cached_property
    def levels(self) -> np.ndarray:
        """Shaped like the posteriorgram, whose layers are in turn of what sounds and of what starts."""
        heard = self.evidence.with_voice
        levels = heard[:, :, :: self.pooling].copy()
        for offset in range(1, self.pooling):
            later = heard[:, :, offset :: self.pooling]
            levels[:, :, : later.shape[2]] += later
        levels[SUSTAIN::2] /= self.pooling
        # The pitchgram turns a pause up, and its noise then looks like faint notes of every pitch.
        pauses = np.minimum.reduceat(self.evidence.pauses, np.arange(0, heard.shape[2], self.pooling))
        for start, stop in true_runs(pauses > 0):
            paused = levels[:, :, start:stop]
            paused *= 1 - pauses[start:stop] * np.maximum(1 - paused / CLEAR_LEVEL, 0)
        for onsets in levels[ONSET::2]:
            np.minimum(_fading(onsets, self.pooling * (1 if levels[SUSTAIN].any() else DRUM_PACE)), 1, out=onsets)
        return levels

    def usual(self, frames: np.ndarray) -> np.ndarray:
        """What each column does in the seconds around these frames, shaped (SUSTAIN or ONSET, columns, frames)."""
        return running_mean(self.levels[: ONSET + 1], self.frames_in(USUAL_SECONDS / 2), frames)

    @cached_property
    def novelty(self) -> np.ndarray:
        """For each frame, how much it can tell that those before it did not: little while a sound is merely held."""
        if not self.is_pitched:
            return np.ones(self.count, np.float32)
        onsets = self.levels[ONSET, : grams.COLUMN_COUNT].sum(axis=0)
        onsets = np.maximum(onsets, np.r_[onsets[:1], onsets[:-1]])
        usual = np.percentile(onsets[self.hush <= max(self.hush.min(), 0.5)], 60) + 1e-6
        return np.minimum(HELD_NOVELTY + self.hush + onsets / usual, 1).astype(np.float32)

    @cached_property
    def hush(self) -> np.ndarray:
        """For each frame, how silent the moment before it was, from 0 to 1."""
        power = np.einsum("cf,cf->f", self.levels[SUSTAIN], self.levels[SUSTAIN])
        if not self.is_pitched:
            return power
        silent = np.clip(1 - power / min(SILENT_POWER, SILENT_SHARE * np.percentile(power, 95) + 1e-9), 0, 1)
        reach = self.frames_in(HUSH_SECONDS)
        return reduce(np.maximum, (np.r_[np.ones(lag), silent][: self.count] for lag in range(1, reach + 1)))


@dataclass(frozen=True, eq=False)
class ScoreFrames:
    """A score in slots that last one frame each when it is played `stretch` times as slowly as written."""

    score: Score
    pooling: int
    stretch: float | np.ndarray  # For all measures, or for each.

    @cached_property
    def grid(self) -> Grid:
        slot_seconds = self.pooling * grams.FRAME_SECONDS / self.stretch
        return grid_of(self.score, slot_seconds=slot_seconds, longest_step=LONGEST_STEP)

    @cached_property
    def pitches(self) -> np.ndarray:
        """Those that the score uses."""
        return grams.pitches_of(np.unique(grams.columns_of(self.score.notes["pitch"])))

    @cached_property
    def rows(self) -> Callable[[int], np.ndarray]:
        """Given a transposition, the column of the posteriorgram for each row of the templates, and -1 for the last."""
        pitches = self.pitches
        return cache(lambda transposition: np.r_[grams.columns_of(pitches, transposition), -1])

    @cached_property
    def templates(self) -> np.ndarray:
        """Shaped (SUSTAIN or ONSET, `pitches` and one more, slots). A layer is of at most unit length, and its last
        row is its squared length."""
        notes, grid, pooling = self.score.notes, self.grid, self.pooling
        templates = np.empty((2, len(self.pitches) + 1, grid.size), np.float32)
        starts = grid.slots_at(notes["quarter"])
        ends = np.maximum(grid.slots_at(notes["quarter"] + notes["length_quarters"] - 1e-6), starts + 3 / pooling)
        columns = grams.columns_of(notes["pitch"])
        # In runs, so that hours of a score are not held several times over. Each starts early enough for the fading.
        for run in blocks(grid.size, RUN_SLOTS):
            first = max(run.start - FADING_SLOTS, 0)
            near = (starts < run.stop + 1) & (ends >= first)
            layers = self._layers(
                columns[near], starts[near] - first, ends[near] - first, min(run.stop + 2, grid.size) - first
            )
            templates[:, :-1, run.start : run.stop] = layers[:, :, run.start - first : run.stop - first]
        templates[:, -1] = np.einsum("lpf,lpf->lf", templates[:, :-1], templates[:, :-1])
        return templates

    def _layers(self, columns: np.ndarray, starts: np.ndarray, ends: np.ndarray, slot_count: int) -> np.ndarray:
        pooling, column_count = self.pooling, max(grams.columns_of(self.pitches).max() + 1, grams.COLUMN_COUNT)
        roll = grams.written_roll(columns, starts, ends, frame_count=slot_count, column_count=column_count)
        roll[ONSET, grams.PERCUSSION] *= 0.5 if len(self.pitches) > 1 else 1
        sustain, onsets = roll[:, grams.columns_of(self.pitches)]
        # A note's start counts for more than the rest of it, which may have died away or been cut short.
        sustain = sustain + 0.5 * _fading(onsets, pooling / 3) * (sustain > 1e-4)
        is_pitched = (self.pitches != UNPITCHED).any()
        onsets = grams.normalised(_fading(onsets, pooling), 0.2) if is_pitched else _fading(onsets, pooling * DRUM_PACE)
        return np.array([grams.normalised(sustain, 0.25), onsets])

    @property
    def flat_templates(self) -> np.ndarray:
        return self.templates.reshape(-1, self.grid.size)

    @cached_property
    def novelty(self) -> np.ndarray:
        """For each slot, how much it counts: less, the longer its notes have been held."""
        sustain, onsets = self.templates[:, -1]
        slots = np.arange(self.grid.size)
        held_seconds = (slots - np.maximum.accumulate(slots * (onsets > 0.5))) * self.pooling * grams.FRAME_SECONDS
        return (1 - sustain * (1 - HELD_NOVELTY) * (1 - np.exp(-held_seconds / HELD_SECONDS))).astype(np.float32)

    @cached_property
    def tacet(self) -> np.ndarray:
        """Which slots lie a second or more from any note."""
        reach = max(round(1 / (self.pooling * grams.FRAME_SECONDS)), 1)
        sounding = (self.templates[:, -1].max(axis=0) > 1e-3) | self.grid.dead
        return np.convolve(sounding, np.ones(2 * reach + 1))[reach:-reach] == 0


def _fading(onsets: np.ndarray, pooling: float) -> np.ndarray:
    """Let onsets ring on for a moment, so that two need not fall in the very same frame to match."""
    result = onsets.copy()
    for lag in range(1, min(int(12 / pooling), onsets.shape[1] - 1) + 1):
        result[:, lag:] += onsets[:, :-lag] * np.float32(np.exp(-lag * pooling / ONSET_FADE_FRAMES))
    return result
