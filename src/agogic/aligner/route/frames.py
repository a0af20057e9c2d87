"""How alike each frame of a recording is to each slot of a score: the gains of the route search."""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from agogic.audio.spectra import blocks
from agogic.performance import posteriorgram as grams
from agogic.performance.network import ONSET, SUSTAIN
from agogic.score.grid import Grid

ONSET_FADE_FRAMES = 4.0  # Of the heard roll.
SIZE_COST = 0.3  # Below a half, since no real sound is as pure as its notes.
CHANCE_SHARE = 0.75  # Of the mean frame_gains; or a score that is all one chord could never beat chance.


def heard_features(roll: np.ndarray, pooling: int) -> np.ndarray:
    """A heard roll in longer frames, shaped (SUSTAIN or ONSET, columns, frames), each layer of at most unit length."""
    whole = np.pad(roll, ((0, 0), (0, 0), (0, -roll.shape[2] % pooling)))
    pooled = reduce(np.add, (whole[:, :, offset::pooling] for offset in range(pooling)))
    sustain = grams.normalised(pooled[SUSTAIN] / pooling, 0.25)
    return np.array([sustain, grams.normalised(_fading(pooled[ONSET], pooling), 0.2)])


def written_features(grid: Grid, pooling: int) -> np.ndarray:
    """The score's slots in the same form, at the written pitch."""
    notes = grid.score.notes
    starts = grid.slots_at(notes["quarter"])
    ends = np.maximum(grid.slots_at(notes["quarter"] + notes["length_quarters"] - 1e-6), starts + 3 / pooling)
    roll = grams.written_roll(grams.columns_of(notes["pitch"]), starts, ends, frame_count=grid.size)
    roll[ONSET, grams.PERCUSSION] *= 0.5
    # A note's start counts for more than the rest of it, which may have died away or been cut short.
    sustain = roll[SUSTAIN] + 0.5 * _fading(roll[ONSET], pooling / 3) * (roll[SUSTAIN] > 0)
    return np.array([grams.normalised(sustain, 0.25), grams.normalised(_fading(roll[ONSET], pooling), 0.2)])


def _fading(onsets: np.ndarray, pooling: float) -> np.ndarray:
    """Let onsets ring on for a moment, so that two need not fall in the very same frame to match."""
    result = onsets.copy()
    for lag in range(1, min(int(12 / pooling), onsets.shape[1] - 1) + 1):
        result[:, lag:] += onsets[:, :-lag] * np.float32(np.exp(-lag * pooling / ONSET_FADE_FRAMES))
    return result


@dataclass(frozen=True, eq=False)
class FrameGains:
    """Gains are products of these two, and are measured from the gain of a slot taken at random."""

    heard: np.ndarray  # (frames, transpositions, features)
    written: np.ndarray  # (features, slots)

    @classmethod
    def of(cls, heard: np.ndarray, written: np.ndarray, dead: np.ndarray, transpositions: np.ndarray) -> "FrameGains":
        """`transpositions` are the transpositions to try, in semitones."""
        used = np.flatnonzero(written.any(axis=(0, 2)))
        columns = np.where(
            used == grams.PERCUSSION, used, grams.columns_of(used + grams.LOWEST_PITCH, transpositions[:, None])
        )
        feature_count = 2 * len(used) + 2  # The last two carry a slot's size and a frame's chance.
        frames = np.ones((heard.shape[2], len(transpositions), feature_count), np.float32)
        slots = np.ones((feature_count, len(dead)), np.float32)
        for layer, part in ((SUSTAIN, slice(len(used))), (ONSET, slice(len(used), -2))):
            slots[part] = written[layer, used]
            for lane, lane_columns in enumerate(columns):
                frames[:, lane, part] = heard[layer, lane_columns].T
        # With a cost for its size, a slot's gain is a squared distance: silence is more like a rest than like a note.
        sizes = np.einsum("lcf,lcf->f", written, written)
        slots[-2] = -SIZE_COST * sizes
        typical = slots[:-1].mean(axis=1, where=~dead & (sizes > 0.1 * sizes.max()))
        typical[:-1] *= CHANCE_SHARE
        frames[:, :, -1] = -(frames[:, :, :-1] @ typical).mean(axis=1, keepdims=True)
        slots[-2, dead] = -1e9
        return cls(frames, slots)

    @property
    def rest_gains(self) -> np.ndarray:
        return self.heard[:, 0, -1]

    def gains(self, frames: range, first_slot: int, stop_slot: int) -> np.ndarray:
        heard = self.heard[frames.start : frames.stop]
        return (heard.reshape(-1, heard.shape[2]) @ self.written[:, first_slot:stop_slot]).reshape(*heard.shape[:2], -1)

    def along(self, lanes: np.ndarray, slots: np.ndarray) -> np.ndarray:
        """Each frame's gain in its own lane and slot."""
        runs = (np.array(frames) for frames in blocks(len(slots), 4096))
        return np.concatenate(
            [np.einsum("fd,df->f", self.heard[run, lanes[run]], self.written[:, slots[run]]) for run in runs]
        )
