"""Strips cut at random from the clips, with what the networks should say about them. They live on the device."""

from dataclasses import dataclass

import numpy as np
import torch

from agogic.audio.pitchgram import FRAME_SECONDS, ROW_COUNT
from agogic.performance.convolution import UNIT
from agogic.performance.network import INPUT_STEPS, StripReader, Strips

CONFUSABLE_SEMITONES = [-24, -19, -12, -12, -7, -2, -1, 1, 2, 5, 7, 12, 12, 19, 24]
UNWANTED_WEIGHT = 0.1  # How much more rarely a strip is drawn near a note that the network should ignore.


@dataclass(frozen=True, eq=False)
class Clips:
    rows: np.ndarray  # All their pitchgrams, end to end.
    notes: np.ndarray  # Of clips.NOTE, with times along those rows.
    weights: np.ndarray  # How often to draw a strip near each note.


class Examples:
    def __init__(self, clips: Clips, *, pooling: int, pitches: range, sung_only: bool, device: str) -> None:
        self.device = device
        self.rows = torch.zeros((ROW_COUNT + 1, clips.rows.shape[1] // pooling), dtype=torch.uint8, device=device)
        for row, levels in zip(self.rows[1:], clips.rows, strict=True):  # Row 0 is what lies beyond the spectrum.
            row[:] = self._tensor(levels).view(-1, pooling).amax(dim=1)
        starts, ends = (
            (clips.notes[name] / FRAME_SECONDS - (pooling - 1) / 2) / pooling
            for name in ("start_seconds", "end_seconds")
        )
        columns = clips.notes["pitch"] - pitches[0]
        wanted = clips.notes["sung"] | (not sung_only)
        self.targets = torch.zeros((2, len(pitches), self.rows.shape[1]), dtype=torch.uint8, device=device)
        for column in range(len(pitches)):
            here = (columns == column) & wanted
            self.targets[:, column] = self._labels(starts[here], ends[here])
        self.starts, self.columns = self._tensor(starts.astype(int)), self._tensor(columns)
        weights = clips.weights * np.where(wanted, 1, UNWANTED_WEIGHT)
        self.cumulative = self._tensor(np.cumsum(weights / weights.sum())[:-1])
        self.confusable = self._tensor(np.array(CONFUSABLE_SEMITONES))
        # Reading rows that hold their own numbers shows where the package takes each input from.
        numbered = np.arange(1, ROW_COUNT + 1, dtype=np.float32)[:, None]
        ones = np.ones(len(pitches), int)
        inputs = StripReader(numbered, Strips(np.array(pitches), ones - 1, ones)).read(0, len(pitches)).T
        inputs = inputs / np.float32(UNIT)
        self.sources = self._tensor(np.rint(inputs[:, :-2] * INPUT_STEPS).astype(int))
        self.constants = self._tensor(inputs[:, -2:])

    def _tensor(self, array: np.ndarray) -> torch.Tensor:
        return torch.from_numpy(np.ascontiguousarray(array)).to(self.device)

    def _labels(self, starts: np.ndarray, ends: np.ndarray) -> torch.Tensor:
        """The sustain and the onsets, from 0 to 255, of notes at one pitch. Their times are in frames."""
        count = self.rows.shape[1]

        def tally(frames: np.ndarray, amounts: np.ndarray) -> torch.Tensor:
            indices, amounts = (
                self._tensor(frames.astype(int).clip(0, count - 1)),
                self._tensor(amounts.astype(np.int32)),
            )
            return torch.zeros(count, dtype=torch.int32, device=self.device).index_add_(0, indices, amounts)

        sounding = tally(np.r_[starts.round(), ends.round() + 1], np.repeat([255, -255], len(starts))).cumsum(0)
        # An onset is shared between the two frames around it.
        onsets = tally(np.r_[starts, starts + 1], 255 * np.r_[1 - starts % 1, starts % 1])
        return torch.stack([sounding, onsets]).clamp(0, 255)

    def batch(self, size: int, *, frames: int, context: int, pitch_shares: tuple[float, float]):
        """Inputs shaped (strips, frames and context, inputs), and targets shaped (strips, 2, frames).

        `pitch_shares` says how many strips are at a note's pitch, and how many at one that is easily taken for it.
        The rest are at any pitch.
        """

        def integers(stop: int) -> torch.Tensor:
            return torch.randint(stop, (size,), device=self.device)

        draws, kinds = torch.rand((2, size), dtype=torch.float64, device=self.device)
        notes = torch.searchsorted(self.cumulative, draws)
        columns = self.columns[notes] + self.confusable[integers(len(self.confusable))] * (kinds > pitch_shares[0])
        columns = torch.where(kinds < sum(pitch_shares), columns, integers(len(self.sources))).clamp(
            0, len(self.sources) - 1
        )
        first = (self.starts[notes] - integers(frames)).clamp(context, self.rows.shape[1] - frames - context)
        levels = self.rows.unfold(1, frames + 2 * context, 1)[self.sources[columns], (first - context)[:, None]]
        constants = self.constants[columns][:, None].expand(-1, levels.shape[2], -1)
        inputs = torch.cat([levels.transpose(1, 2).contiguous() / INPUT_STEPS, constants], dim=2)
        return inputs, self.targets.unfold(2, frames, 1)[:, columns, first].transpose(0, 1) / 255
