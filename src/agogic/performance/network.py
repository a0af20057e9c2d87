"""A small network that listens for one pitch at a time: is it sounding, and does it start here?

It reads a *strip*: the pitchgram's rows at that pitch's partials and their neighbours, over a run of frames.
The weights are the same for every pitch, so only the strips that a score asks about need be computed.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from agogic.audio import pitchgram
from agogic.audio.pitchgram import BIN_COUNT, LEVEL_ROW, ROW_COUNT
from agogic.audio.spectra import blocks
from agogic.search.compiled import kernel
from agogic.threads import in_parallel

# Quarter tones above the pitch. Those below it, and 14, show whether its partials belong to another note.
LONG_OFFSETS = (
    *(-38, -24, -14, -4, -2, -1, 0, 1, 2, 4, 14, 22, 23, 24, 25, 26),
    *(32, 36, 37, 38, 39, 40, 46, 48, 50, 54, 56, 58, 62, 67, 72),
)
SHORT_OFFSETS = (-24, -3, 0, 3, 14, 21, 24, 27, 36, 38, 40, 48, 56, 62, 67)
INPUT_COUNT = len(LONG_OFFSETS) + len(SHORT_OFFSETS) + ROW_COUNT - LEVEL_ROW + 2
SUSTAIN, ONSET = 0, 1
COARSE_POOLING = 4  # Pitchgram frames in a frame of the coarse network.
CHUNK_CELLS = 2048  # Small enough to stay in the processor's cache.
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
        heights = (bins / BIN_COUNT * 4 - 1.5).astype(np.float32)
        self._arguments = (rows, np.hstack(sources), heights, strips.first_frames.astype(np.int64), strips.offsets)

    def read(self, first_cell: int, cell_count: int) -> np.ndarray:
        """Shaped (INPUT_COUNT, cell_count). The last two rows are the pitch's height and a constant 1."""
        inputs = np.zeros((INPUT_COUNT, cell_count), np.float32)
        first_strip = int(self._arguments[-1].searchsorted(first_cell, side="right")) - 1
        _gather(*self._arguments, first_strip, first_cell, inputs)
        return inputs


@kernel
def _gather(
    rows: np.ndarray,
    sources: np.ndarray,
    heights: np.ndarray,
    first_frames: np.ndarray,
    offsets: np.ndarray,
    first_strip: int,
    first_cell: int,
    inputs: np.ndarray,
) -> None:
    stop_cell = first_cell + inputs.shape[1]
    for strip in range(first_strip, len(first_frames)):
        if offsets[strip] >= stop_cell:
            break
        start, stop = max(offsets[strip], first_cell), min(offsets[strip + 1], stop_cell)
        for cell in range(start - first_cell, stop - first_cell):
            inputs[-2, cell] = heights[strip]
            inputs[-1, cell] = 1
        shift = first_frames[strip] - offsets[strip]
        start, stop = max(start, -shift), min(stop, rows.shape[1] - shift)
        for feature in range(sources.shape[1]):
            if sources[strip, feature] >= 0 and start < stop:
                source = rows[sources[strip, feature], start + shift : stop + shift]
                target = inputs[feature, start - first_cell : stop - first_cell]
                for cell in range(len(source)):
                    target[cell] = np.float32(source[cell]) * np.float32(1 / 40)


@dataclass(frozen=True, eq=False)
class Network:
    """Three-tap dilated convolutions along time. Each matrix's last column is its bias."""

    entry: np.ndarray  # (channels, INPUT_COUNT)
    layers: np.ndarray  # (layers, channels, 3 * channels + 1)
    dilations: np.ndarray
    readout: np.ndarray  # (outputs, channels + 1)

    @property
    def context_frames(self) -> int:
        return int(self.dilations.sum())

    def listen(self, rows: np.ndarray, strips: Strips) -> np.ndarray:
        """Probabilities shaped (SUSTAIN or ONSET, the strips' cells end to end)."""
        context = self.context_frames
        padded = strips.widened(context)
        reader = StripReader(rows, padded)
        outputs = np.empty((2, int(padded.offsets[-1])), np.float32)

        def fill(cells: range) -> None:
            log_odds = self.readout[:, :-1] @ self._hidden(reader.read(cells.start, len(cells) + 2 * context))
            outputs[:, cells.start : cells.stop] = 1 / (1 + np.exp(np.minimum(-log_odds - self.readout[:, -1:], 30)))

        in_parallel(fill, blocks(outputs.shape[1], CHUNK_CELLS))
        # What was computed across the seam between two strips is dropped.
        lengths = np.c_[strips.frame_counts, np.full(len(strips.frame_counts), 2 * context)].ravel()
        return outputs.compress(np.repeat(np.arange(len(lengths)) % 2 == 0, lengths), axis=1)

    def _hidden(self, inputs: np.ndarray) -> np.ndarray:
        hidden = self.entry @ inputs
        for weights, dilation in zip(self.layers, self.dilations, strict=True):
            taps = np.empty((weights.shape[1], hidden.shape[1] - 2 * dilation), np.float32)
            _rectified_taps(hidden, dilation, taps)
            hidden = weights @ taps
        return np.maximum(hidden, 0, out=hidden)


@kernel
def _rectified_taps(hidden: np.ndarray, dilation: int, taps: np.ndarray) -> None:
    channels = len(hidden)
    for row in range(3 * channels):
        source, target = hidden[row % channels, row // channels * dilation :], taps[row]
        for cell in range(len(target)):
            target[cell] = max(source[cell], np.float32(0))
    for cell in range(taps.shape[1]):
        taps[3 * channels, cell] = 1


@cache
def shipped(name: str) -> Network:
    """The "coarse" network, for frames of 40 ms, or the "fine" one, for frames of 10 ms."""
    with np.load(WEIGHTS) as weights:
        return Network(*(weights[f"{name}_{part}"] for part in ("entry", "layers", "dilations", "readout")))
