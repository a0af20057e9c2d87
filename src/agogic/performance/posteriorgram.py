"""Posteriorgrams: how likely each pitch is to sound and to start in each frame. Piano rolls have their shape."""

import numpy as np

from agogic.audio import pitchgram
from agogic.performance.network import COARSE_POOLING, ONSET, SUSTAIN
from agogic.score.model import UNPITCHED

FRAME_SECONDS = COARSE_POOLING * pitchgram.FRAME_SECONDS
CENTRE_SECONDS = (COARSE_POOLING - 1) / 2 * pitchgram.FRAME_SECONDS  # Of the first frame.
LOWEST_PITCH, HIGHEST_PITCH = 21, 108
PERCUSSION = HIGHEST_PITCH - LOWEST_PITCH + 1  # The column after the pitches'.
COLUMN_COUNT = PERCUSSION + 1


def columns_of(pitches: np.ndarray, shifts: np.ndarray | int = 0) -> np.ndarray:
    """The column for each MIDI pitch once shifted; beyond the piano's range, that of the nearest octave."""
    columns = pitches.astype(np.int64) + shifts - LOWEST_PITCH
    folded = np.clip(columns, columns % 12, PERCUSSION - 1 - (PERCUSSION - 1 - columns) % 12)
    return np.where(pitches == UNPITCHED, PERCUSSION, folded)


def written_roll(columns: np.ndarray, starts: np.ndarray, ends: np.ndarray, *, frame_count: int) -> np.ndarray:
    """Notes as a piano roll. Frame i runs from i to i + 1, and the times may be fractional."""

    def marks(times: np.ndarray) -> np.ndarray:
        times = np.clip(times, 0, frame_count - 1e-6)
        entries = columns * (frame_count + 1) + times.astype(int)
        shares = np.r_[1 - times % 1, times % 1]
        counts = np.bincount(np.r_[entries, entries + 1], shares, COLUMN_COUNT * (frame_count + 1))
        return counts.reshape(COLUMN_COUNT, -1)[:, :-1].astype(np.float32)

    roll = np.empty((2, COLUMN_COUNT, frame_count), np.float32)
    roll[SUSTAIN] = np.cumsum(marks(starts) - marks(ends), axis=1)
    roll[SUSTAIN, PERCUSSION] = 0
    roll[ONSET] = marks(starts - 0.5)
    return np.clip(roll, 0, 1, out=roll)


def blurred(roll: np.ndarray, *, semitone_share: float) -> np.ndarray:
    """Let each pitch count a little for its octaves, which are easily misheard, and for its neighbours."""
    distances = np.abs(np.arange(PERCUSSION)[:, None] - np.arange(PERCUSSION))
    blur = np.eye(COLUMN_COUNT, dtype=np.float32)
    blur[:PERCUSSION, :PERCUSSION] = semitone_share**distances * (distances <= 2) + 0.2 * (distances == 12)
    return blur @ roll


def normalised(layer: np.ndarray, floor: float) -> np.ndarray:
    """Scale each frame of (columns, frames) to unit length, except that faint frames stay faint."""
    return layer / np.sqrt(np.einsum("cf,cf->f", layer, layer) + np.float32(floor**2))
