"""A small network that listens for one pitch at a time: is it sounding, and does it start here?

It reads a *strip*: the pitchgram's rows at that pitch's partials and their neighbours, over a run of frames.
The weights are the same for every pitch, so only the strips that a score asks about need be computed.
"""

import hashlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from agogic.audio import pitchgram
from agogic.audio.pitchgram import BIN_COUNT, LEVEL_ROW, ROW_COUNT
from agogic.kernels import kernel
from agogic.performance.convolution import UNIT, Network, fixed_point
from agogic.search.ranges import blocks, expand_ranges
from agogic.threads import in_parallel

# Quarter tones above the pitch. Those below it, and 14, show whether its partials belong to another note.
LONG_OFFSETS = (
    *(-38, -24, -14, -4, -2, -1, 0, 1, 2, 4, 14, 22, 23, 24, 25, 26),
    *(32, 36, 37, 38, 39, 40, 46, 48, 50, 54, 56, 58, 62, 67, 72),
)
SHORT_OFFSETS = (-24, -3, 0, 3, 14, 21, 24, 27, 36, 38, 40, 48, 56, 62, 67)
INPUT_COUNT = len(LONG_OFFSETS) + len(SHORT_OFFSETS) + ROW_COUNT - LEVEL_ROW + 2
INPUT_STEPS = 40  # The levels' steps in one unit of an input.
SUSTAIN, ONSET, VOICE = 0, 1, 2
SUNG_PITCHES = range(40, 85)
COARSE_POOLING = pitchgram.POOLING  # Pitchgram frames in a frame of the coarse network.
CHUNK_POINTS = 8000
WEIGHTS = Path(__file__).with_name("weights.npz")


@dataclass(frozen=True, eq=False)
class Strips:
    pitches: np.ndarray  # MIDI numbers, to the nearest quarter tone.
    first_frames: np.ndarray
    frame_counts: np.ndarray

    @property
    def offsets(self) -> np.ndarray:
        """Where each strip starts, and the last one ends, when they are laid end to end."""
        return np.r_[0, np.cumsum(self.frame_counts)]

    def frames(self) -> np.ndarray:
        """The frame of each *point*, which is one frame of one strip."""
        return expand_ranges(self.first_frames, self.frame_counts)

    def widened(self, frames: int) -> "Strips":
        return Strips(self.pitches, self.first_frames - frames, self.frame_counts + 2 * frames)


class StripReader:
    """Reads the network's inputs from strips laid end to end."""

    def __init__(self, rows: np.ndarray, strips: Strips) -> None:
        bins = np.rint((strips.pitches - pitchgram.LOWEST_PITCH) * pitchgram.BINS_A_SEMITONE).astype(np.int64)
        sources = []
        for first_row, offsets in ((pitchgram.LONG_ROW, LONG_OFFSETS), (pitchgram.SHORT_ROW, SHORT_OFFSETS)):
            wanted = bins[:, None] + offsets
            sources.append(np.where((wanted >= 0) & (wanted < BIN_COUNT), first_row + wanted, -1))
        sources.append(np.tile(np.arange(LEVEL_ROW, ROW_COUNT), (len(bins), 1)))
        heights = fixed_point(bins / BIN_COUNT * 4 - 1.5)
        self._arguments = (rows, np.hstack(sources), heights, strips.first_frames.astype(np.int64), strips.offsets)

    def read(self, first_point: int, point_count: int) -> np.ndarray:
        """In fixed point, shaped (INPUT_COUNT, point_count). The last two rows are the pitch's height and 1."""
        inputs = np.zeros((INPUT_COUNT, point_count), np.int16)
        first_strip = int(self._arguments[-1].searchsorted(first_point, side="right")) - 1
        _gather(*self._arguments, first_strip, first_point, inputs)
        return inputs


@kernel
def _gather(
    rows: np.ndarray,
    sources: np.ndarray,
    heights: np.ndarray,
    first_frames: np.ndarray,
    offsets: np.ndarray,
    first_strip: int,
    first_point: int,
    inputs: np.ndarray,
) -> None:
    stop_point = first_point + inputs.shape[1]
    for strip in range(first_strip, len(first_frames)):
        if offsets[strip] >= stop_point:
            break
        start, stop = max(offsets[strip], first_point), min(offsets[strip + 1], stop_point)
        for point in range(start - first_point, stop - first_point):
            inputs[-2, point] = heights[strip]
            inputs[-1, point] = UNIT
        shift = first_frames[strip] - offsets[strip]
        start, stop = max(start, -shift), min(stop, rows.shape[1] - shift)
        for feature in range(sources.shape[1]):
            if sources[strip, feature] >= 0 and start < stop:
                source = rows[sources[strip, feature], start + shift : stop + shift]
                target = inputs[feature, start - first_point : stop - first_point]
                for point in range(len(source)):
                    target[point] = source[point] * (UNIT // INPUT_STEPS)


def probabilities(network: Network, rows: np.ndarray, strips: Strips) -> np.ndarray:
    """Shaped (outputs, the strips' points end to end)."""
    context = network.context_frames
    joined, places = _joined(strips.widened(context))
    reader = StripReader(rows, joined)
    outputs = np.empty((len(network.readout), int(joined.offsets[-1])), np.float32)

    def fill(points: range) -> None:
        odds_against = network.outputs(reader.read(points.start, len(points) + 2 * context))
        np.exp(np.minimum(-odds_against, 30, out=odds_against), out=odds_against)
        np.divide(1, 1 + odds_against, out=outputs[:, points.start : points.stop])

    in_parallel(fill, blocks(outputs.shape[1], CHUNK_POINTS))
    return outputs.take(expand_ranges(places, strips.frame_counts), axis=1)


def _joined(strips: Strips) -> tuple[Strips, np.ndarray]:
    """Those of one pitch that overlap as one, and the point at which each of the given ones starts among these."""
    order = np.lexsort((strips.first_frames, strips.pitches))
    pitches, firsts = strips.pitches[order], strips.first_frames[order]
    shifts = np.rint(pitches * pitchgram.BINS_A_SEMITONE).astype(np.int64) << 32
    stops = np.maximum.accumulate(shifts + firsts + strips.frame_counts[order])
    is_new = shifts + firsts >= np.r_[-np.inf, stops[:-1]]
    counts = (stops - shifts)[np.roll(is_new, -1)] - firsts[is_new]
    joined, places = Strips(pitches[is_new], firsts[is_new], counts), np.empty(len(order), np.int64)
    places[order] = firsts + (joined.offsets[:-1] - joined.first_frames)[np.cumsum(is_new) - 1]
    return joined, places


class Networks(NamedTuple):
    coarse: Network  # For frames of 40 ms.
    fine: Network  # For frames of 10 ms.
    voice: Network  # For frames of 40 ms. It hears only singing.

    @property
    def fingerprint(self) -> str:
        """Identifies the coarse network, on whose output a learnt model depends."""
        arrays = (self.coarse.entry, self.coarse.layers, self.coarse.readout)
        return hashlib.sha256(b"".join(array.astype("<f4").tobytes() for array in arrays)).hexdigest()[:16]


def load_networks(path: Path) -> Networks:
    with np.load(path) as weights:
        return Networks(*(Network.stored(weights, name) for name in Networks._fields))


@cache
def shipped_networks() -> Networks:
    return load_networks(WEIGHTS)
