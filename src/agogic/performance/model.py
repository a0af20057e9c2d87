"""A performance as the aligner takes it, whatever its source."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from agogic.audio.pitchgram import BIN_COUNT, BINS_A_SEMITONE, Pitchgram
from agogic.performance.network import Strips
from agogic.search.means import running_mean

LEVEL_COUNT = BIN_COUNT // BINS_A_SEMITONE
LOUDNESS_REACH_FRAMES = 6


class Detail(Protocol):
    """A closer look than the posteriorgram gives, taken only if it is asked for."""

    @property
    def singing(self) -> np.ndarray:
        """Like the posteriorgram, but of sung notes alone."""

    def posteriors(self, strips: Strips) -> np.ndarray:
        """Probabilities shaped (SUSTAIN or ONSET, the strips' frames of 10 ms end to end)."""

    def levels(self, frames: np.ndarray) -> np.ndarray:
        """Each semitone's level in these frames of 10 ms, from 0 to 1, shaped (LEVEL_COUNT, frames)."""


@dataclass(frozen=True, eq=False)
class Performance:
    """What was played. Times count from its own start, which need not be that of a file."""

    name: str  # For messages.
    seconds: float
    posteriorgram: np.ndarray  # Shaped (SUSTAIN or ONSET, COLUMN_COUNT, frames of 40 ms).
    tuning_cents: np.ndarray  # Of the posteriorgram's pitches, for each frame.
    power: np.ndarray  # Of the sound in each frame, on any scale.
    detail: Detail
    listener: str  # The fingerprint of the networks that heard it; empty if it was given as notes.
    pitchgram: Pitchgram | None = None  # What they read.

    @property
    def frame_count(self) -> int:
        return self.posteriorgram.shape[2]

    @cached_property
    def decibels(self) -> np.ndarray:
        """The power over about half a second around each frame."""
        return 10 * np.log10(running_mean(self.power, LOUDNESS_REACH_FRAMES) + 1e-20)
