"""Posteriorgrams: how likely each pitch is to sound and to start in each frame. Piano rolls have their shape.

The columns are the piano's 88 pitches and then one for percussion. For a score with chord symbols, 24 more follow:
the twelve pitch classes in any octave, and the twelve in the bass.
"""

import numpy as np

from agogic.audio import pitchgram
from agogic.performance.network import COARSE_POOLING, ONSET, SUSTAIN
from agogic.score.model import UNPITCHED

FRAME_SECONDS = COARSE_POOLING * pitchgram.FRAME_SECONDS
CENTRE_SECONDS = (COARSE_POOLING - 1) / 2 * pitchgram.FRAME_SECONDS  # Of the first frame.
LOWEST_PITCH, HIGHEST_PITCH = 21, 108
PERCUSSION = HIGHEST_PITCH - LOWEST_PITCH + 1  # The column after the pitches'.
COLUMN_COUNT = PERCUSSION + 1
ANY_OCTAVE, IN_BASS = 132, 144  # Added to a pitch class, these make a "pitch" that names one of the further columns.
WIDE_COLUMN_COUNT = COLUMN_COUNT + 24
CHORD_PITCHES, BASS_PITCHES = np.arange(40, 88), np.arange(28, 52)


def columns_of(pitches: np.ndarray, shifts: np.ndarray | int = 0) -> np.ndarray:
    """The column for each MIDI pitch once shifted; beyond the piano's range, that of the nearest octave."""
    pitches = pitches.astype(np.int64)
    columns = pitches + shifts - LOWEST_PITCH
    folded = np.clip(columns, columns % 12, PERCUSSION - 1 - (PERCUSSION - 1 - columns) % 12)
    of_class = COLUMN_COUNT + 12 * (pitches >= IN_BASS) + (pitches + shifts) % 12
    return np.where(pitches == UNPITCHED, PERCUSSION, np.where(pitches >= ANY_OCTAVE, of_class, folded))


def pitches_of(columns: np.ndarray) -> np.ndarray:
    """The inverse of `columns_of`."""
    pitched = np.where(columns < PERCUSSION, columns + LOWEST_PITCH, columns - COLUMN_COUNT + ANY_OCTAVE)
    return np.where(columns == PERCUSSION, UNPITCHED, pitched)


def class_members(columns: np.ndarray) -> np.ndarray:
    """For each column of a pitch class, the four pitches' columns that it stands for. The bass has each twice."""
    members = np.vstack([CHORD_PITCHES.reshape(4, 12).T, np.tile(BASS_PITCHES.reshape(2, 12).T, 2)])
    by_class = np.r_[np.argsort(members[:12, 0] % 12), 12 + np.argsort(members[12:, 0] % 12)]
    return members[by_class][columns - COLUMN_COUNT] - LOWEST_PITCH


def with_pitch_classes(posteriorgram: np.ndarray) -> np.ndarray:
    members = class_members(np.arange(COLUMN_COUNT, WIDE_COLUMN_COUNT))
    return np.concatenate([posteriorgram, np.maximum.reduce([posteriorgram[:, octave] for octave in members.T])], 1)


def written_roll(
    columns: np.ndarray, starts: np.ndarray, ends: np.ndarray, *, frame_count: int, column_count: int = COLUMN_COUNT
) -> np.ndarray:
    """Notes as a piano roll. Frame i runs from i to i + 1, and the times may be fractional."""

    roll = np.zeros((2, column_count, frame_count), np.float32)
    for layer, times, sign in (SUSTAIN, starts, 1), (SUSTAIN, ends, -1), (ONSET, starts - 0.5, 1):
        frames, later = np.divmod(np.clip(times, 0, frame_count - 1e-6), 1)
        entries, shares = columns * frame_count + frames.astype(int), sign * later.astype(np.float32)
        np.add.at(roll[layer].ravel(), entries, sign - shares)
        np.add.at(roll[layer].ravel(), entries[frames < frame_count - 1] + 1, shares[frames < frame_count - 1])
    for column in set(columns.tolist()):
        np.cumsum(roll[SUSTAIN, column], out=roll[SUSTAIN, column])
    roll[SUSTAIN, PERCUSSION] = 0
    return np.clip(roll, 0, 1, out=roll)


def pitch_distances(column_count: int) -> np.ndarray:
    """In semitones, between any two columns; -1 where either is not a single pitch."""
    distances = np.full((column_count, column_count), -1)
    distances[:PERCUSSION, :PERCUSSION] = np.abs(np.arange(PERCUSSION)[:, None] - np.arange(PERCUSSION))
    return distances


def blurred(posteriorgram: np.ndarray, *, semitone_share: float) -> np.ndarray:
    """Let each pitch count a little for its octaves, which are easily misheard, and for its neighbours."""
    distances = pitch_distances(posteriorgram.shape[1])
    shares = semitone_share * (distances == 1) + semitone_share**2 * (distances == 2) + 0.2 * (distances == 12)
    return (np.eye(len(shares)) + shares).astype(np.float32) @ posteriorgram


def normalised(layer: np.ndarray, floor: float) -> np.ndarray:
    """Scale each frame of (columns, frames) to unit length, except that faint frames stay faint."""
    return layer / np.sqrt(np.einsum("cf,cf->f", layer, layer) + np.float32(floor**2))
