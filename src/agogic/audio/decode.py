"""Sound files, videos and arrays into a mono `Recording`."""

from os import PathLike

import av
import numpy as np
import soxr

from agogic.audio.recording import Recording
from agogic.errors import InputError


def read_audio(
    path: str | PathLike[str], *, rate_hz: int, start_seconds: float = 0.0, end_seconds: float | None = None
) -> Recording:
    try:
        with av.open(str(path)) as container:
            stream = container.streams.audio[0]
            planar = av.AudioResampler("fltp", frame_size=1 << 18)
            resampler = soxr.ResampleStream(stream.rate, rate_hz, 1)
            blocks = [
                resampler.resample_chunk(block.to_ndarray().mean(0))
                for frame in _then_none(container.decode(stream))
                for block in planar.resample(frame)
            ]
    except (av.FFmpegError, IndexError) as error:
        raise InputError(f"{path}: not readable as sound") from error
    blocks.append(resampler.resample_chunk(np.zeros(0, np.float32), last=True))
    return from_array(
        np.concatenate(blocks),
        rate_hz,
        rate_hz=rate_hz,
        start_seconds=start_seconds,
        end_seconds=end_seconds,
        name=str(path),
    )


def _then_none(frames):  # type: ignore[no-untyped-def]
    yield from frames
    yield None


def from_array(
    samples: np.ndarray,
    sample_rate_hz: float,
    *,
    rate_hz: int,
    start_seconds: float = 0.0,
    end_seconds: float | None = None,
    name: str = "the array",
) -> Recording:
    mono = np.asarray(samples, np.float32)
    if mono.ndim == 2:
        mono = mono.mean(int(np.argmin(mono.shape)))
    mono = mono[round(start_seconds * sample_rate_hz) : end_seconds and round(end_seconds * sample_rate_hz)]
    if not mono.any():
        raise InputError(f"{name}: the recording is silent")
    if sample_rate_hz != rate_hz:
        mono = soxr.resample(mono, sample_rate_hz, rate_hz)
    return Recording(name, mono, rate_hz, start_seconds)


def duration_seconds(path: str | PathLike[str]) -> float:
    with av.open(str(path)) as container:
        return (container.duration or 0) / av.time_base
