"""Decoded sound."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Recording:
    name: str  # The file's, for messages.
    samples: np.ndarray  # Mono float32, finite and not all silent.
    rate_hz: int
    start_seconds: float = 0.0  # Where the first sample lies in the whole file.
    remarks: tuple[str, ...] = ()  # What the user should know of the file: other sound tracks, and lost sound.

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.rate_hz
