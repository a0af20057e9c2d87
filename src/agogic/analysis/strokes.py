"""Strokes: notes that may have sounded, whether the score has them or only the sound suggests them."""

import numpy as np

from agogic.performance import posteriorgram as grams
from agogic.performance.network import ONSET, SUSTAIN

# Arrays of these are in order of time, and have only the posteriorgram's pitches.
STROKE = np.dtype(
    [
        ("pitch", "i8"),  # As it sounds.
        ("seconds", "f8"),
        ("due_seconds", "f8"),  # When its written length runs out; NaN if it is not written.
    ]
)
SAME_SECONDS = 0.09  # Two strokes of one pitch cannot be told apart if they are nearer.
UNISON_SECONDS = 0.04
LEAST_NOVELTY = 0.1
RISE_SHARE = 0.4  # What a rise in sustain counts for, against an onset. A slurred note has little else.
PITCH_STRIDE_SECONDS = 1e6  # Longer than any recording.


class ByPitch:
    """Finds, around any moment, the strokes of any pitch."""

    def __init__(self, strokes: np.ndarray) -> None:
        keys = _keys(strokes["pitch"], strokes["seconds"])
        self._order = np.argsort(keys, kind="stable")
        self._keys = np.r_[-PITCH_STRIDE_SECONDS, keys[self._order], 1000 * PITCH_STRIDE_SECONDS]
        self._indices = np.r_[-1, self._order, -1]

    def around(self, pitches: np.ndarray, seconds: np.ndarray, *, apart_seconds: float = 0.0) -> tuple[np.ndarray, ...]:
        """The index of the stroke before and the time since it, and the same for the one after.

        Strokes within `apart_seconds` are passed over. Where the pitch has none, the time is huge.
        """
        keys = _keys(pitches, seconds)
        after = self._keys.searchsorted(keys + apart_seconds, "right")
        before = (self._keys.searchsorted(keys - apart_seconds, "right") if apart_seconds else after) - 1
        return self._indices[before], keys - self._keys[before], self._indices[after], self._keys[after] - keys

    def nearest(self, pitches: np.ndarray, seconds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The index of the nearest stroke, and its distance in seconds."""
        before, since, after, until = self.around(pitches, seconds)
        return np.where(since <= until, before, after), np.minimum(since, until)


def _keys(pitches: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    return pitches * PITCH_STRIDE_SECONDS + seconds


def is_written(strokes: np.ndarray) -> np.ndarray:
    return ~np.isnan(strokes["due_seconds"])


def coarse_frames(seconds: np.ndarray) -> np.ndarray:
    """Fractional frames of the posteriorgram."""
    return (seconds - grams.CENTRE_SECONDS) / grams.FRAME_SECONDS


def without_unisons(strokes: np.ndarray) -> np.ndarray:
    """The indices of those that stay, in order of time. Of two that start together, that is the longer."""
    order = np.lexsort((strokes["seconds"], strokes["pitch"]))
    is_apart = (np.diff(strokes["pitch"][order]) != 0) | (np.diff(strokes["seconds"][order]) > UNISON_SECONDS)
    unisons = np.cumsum(np.r_[0, is_apart])
    kept = order[np.lexsort((-strokes["due_seconds"][order], unisons))][np.r_[True, is_apart]]
    return kept[np.argsort(strokes["seconds"][kept], kind="stable")]


def unwritten_strokes(posteriorgram: np.ndarray, written: np.ndarray) -> np.ndarray:
    """Wherever a pitch seems to start, however faintly, and the score does not have it."""
    found, padded = [], np.zeros((2, posteriorgram.shape[2] + 10), np.float32)
    for column in range(grams.PERCUSSION):
        padded[:, 5:-5] = posteriorgram[:, column]
        onsets, sustain = padded[ONSET], padded[SUSTAIN]
        summed = onsets[2:-4] + onsets[3:-3] + onsets[4:-2]
        rise = sustain[4:-2] + sustain[5:-1] + sustain[6:] - sustain[:-6] - sustain[1:-5] - sustain[2:-4]
        novelty = summed + onsets[3:-3] * np.float32(0.2) + np.maximum(rise, 0) * np.float32(RISE_SHARE / 3)
        frames = np.flatnonzero(novelty[2:-2] > LEAST_NOVELTY)
        frames = frames[novelty[frames[:, None] + np.arange(5)].argmax(axis=1) == 2]
        centres = frames + (onsets[frames + 6] - onsets[frames + 4]) / (summed[frames + 2] + 0.02)
        found.append((column, centres))
    strokes = np.zeros(sum(len(centres) for _, centres in found), STROKE)
    strokes["pitch"] = np.repeat(np.arange(grams.PERCUSSION), [len(centres) for _, centres in found])
    strokes["pitch"] += grams.LOWEST_PITCH
    strokes["seconds"] = np.concatenate([centres for _, centres in found]) * grams.FRAME_SECONDS + grams.CENTRE_SECONDS
    strokes["due_seconds"] = np.nan
    return strokes[ByPitch(written).nearest(strokes["pitch"], strokes["seconds"])[1] > SAME_SECONDS]


def with_unwritten(posteriorgram: np.ndarray, written: np.ndarray) -> np.ndarray:
    """The written strokes stay in their order."""
    strokes = np.concatenate([written, unwritten_strokes(posteriorgram, written)])
    return strokes[np.argsort(strokes["seconds"], kind="stable")]
