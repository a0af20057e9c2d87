"""Sound as it was recorded: every channel, at its own rate and level."""

from dataclasses import dataclass

import numpy as np

from agogic.audio.media import SoundTrack
from agogic.audio.packets import PacketReader
from agogic.files.reading import FilePath

DEEP_CODECS = ("pcm_s24", "pcm_s32", "pcm_f")
LOSSLESS_CODECS = ("flac", "alac", "wavpack", "ape")


@dataclass(frozen=True, eq=False)
class Channels:
    samples: np.ndarray  # Float32, shaped (channels, samples).
    rate_hz: int
    start_seconds: float = 0.0  # Where the first sample lies in the whole file.
    sample_bytes: int = 2  # What it takes to store a sample without losing much of it.


def read_channels(path: FilePath, track: int | None, start_seconds: float, end_seconds: float) -> Channels:
    """The stretch between these times, with silence where the file has no sound."""
    sound = SoundTrack(path, track)
    with sound.open() as container:
        codec = container.streams.audio[sound.number - 1].codec_context
        is_wide = codec.format is not None and codec.format.bytes > 2
        is_deep = codec.name.startswith(DEEP_CODECS) or (codec.name in LOSSLESS_CODECS and is_wide)
        first, stop = round(start_seconds * sound.rate_hz), round(end_seconds * sound.rate_hz)
        samples = np.zeros((codec.channels, stop - first), np.float32)
    for seconds, block in PacketReader(sound).blocks():
        start = round(seconds * sound.rate_hz) - first
        if start >= samples.shape[1]:
            break
        kept = np.array(block)[:, max(-start, 0) : samples.shape[1] - start]
        samples[:, max(start, 0) :][:, : kept.shape[1]] = kept
    return Channels(samples, sound.rate_hz, start_seconds, 3 if is_deep else 2)


def array_channels(samples: np.ndarray, rate_hz: float) -> Channels:
    return Channels(as_floats(by_channel(samples)), round(rate_hz))


def by_channel(samples: np.ndarray) -> np.ndarray:
    """A user's array has its channels along the shorter axis."""
    array = np.atleast_2d(samples)
    return array.T if array.shape[0] > array.shape[1] else array


def as_floats(samples: np.ndarray) -> np.ndarray:
    """Integers span their type's range."""
    with np.errstate(over="ignore"):
        floats = samples.astype(np.float32, order="C")
    if samples.dtype.kind != "f":
        floats /= 2 ** (8 * min(samples.itemsize, 4) - 1)
        floats -= samples.dtype.kind == "u"
    return floats
