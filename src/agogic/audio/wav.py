"""WAV files, written a block at a time."""

import io
import wave
from collections.abc import Iterable
from typing import BinaryIO

import numpy as np

LARGEST_BYTES = 2**32 - 100


def write_wav(
    file: BinaryIO, blocks: Iterable[np.ndarray], *, channel_count: int, rate_hz: int, sample_bytes: int = 2
) -> None:
    """Each block is shaped (channels, samples), and is clipped at 1."""
    most = 2 ** (8 * sample_bytes - 1) - 1
    with wave.open(file, "wb") as writer:
        writer.setparams((channel_count, sample_bytes, rate_hz, 0, "NONE", ""))  # Closing sets the length.
        for block in blocks:
            numbers = np.rint(block.T * most).clip(-most, most).astype("<i2" if sample_bytes == 2 else "<i4", order="C")
            writer.writeframesraw(numbers.view(np.uint8).reshape(-1, numbers.itemsize)[:, :sample_bytes].tobytes())


def wav_bytes(samples: np.ndarray, rate_hz: int) -> bytes:
    """Of a short sound in mono."""
    write_wav(file := io.BytesIO(), [samples[None]], channel_count=1, rate_hz=rate_hz)
    return file.getvalue()
