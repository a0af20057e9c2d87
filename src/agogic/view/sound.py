"""The recording as the page holds it: compressed, and as the outline of its waveform."""

import io
from typing import NamedTuple

import av
import numpy as np

RATE_HZ = 32_000
PEAKS_HZ = 100
BIT_RATES = (96_000, 80_000, 64_000, 56_000, 48_000, 40_000, 32_000)
BUDGET_BYTES = 8_000_000  # For all of a page's sound; a third more once it is text.
BLOCK_SAMPLES = 1024 * 256


class Codec(NamedTuple):
    name: str
    options: dict[str, str]
    container: str
    media_type: str


# Browsers seek in AAC to the sample, but in MP3 only to within a frame of 36 ms. VS Code's notebooks have no AAC.
AAC = Codec("aac", {"aac_coder": "fast"}, "mp4", "audio/mp4")
MP3 = Codec("libmp3lame", {"compression_level": "7", "reservoir": "0"}, "mp3", "audio/mpeg")


def bit_rate(total_seconds: float) -> int:
    """The best that keeps a page small enough to mail, or else the least."""
    return next((rate for rate in BIT_RATES if rate / 8 * total_seconds <= BUDGET_BYTES), BIT_RATES[-1])


def packed(samples: np.ndarray, codec: Codec, bits_per_second: int) -> tuple[bytes, bytes]:
    """The compressed file and the waveform of samples at RATE_HZ."""
    return _encoded(samples, codec, bits_per_second), _peaks(samples)


def _encoded(samples: np.ndarray, codec: Codec, bits_per_second: int) -> bytes:
    gain = np.float32(0.9 / max(samples.max(), -samples.min()))  # Switching performances should not change the level.
    buffer = io.BytesIO()
    with av.open(buffer, "w", format=codec.container) as container:
        stream = container.add_stream(codec.name, rate=RATE_HZ, options=codec.options)
        assert isinstance(stream, av.AudioStream)
        stream.codec_context.layout = "mono"
        stream.codec_context.bit_rate = bits_per_second
        for start in range(0, len(samples), BLOCK_SAMPLES):
            block = samples[None, start : start + BLOCK_SAMPLES] * gain
            frame = av.AudioFrame.from_ndarray(block, format="fltp", layout="mono")
            frame.sample_rate, frame.pts = RATE_HZ, start
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return buffer.getvalue()


def _peaks(samples: np.ndarray) -> bytes:
    """A byte for each 1 / PEAKS_HZ seconds, with quiet passages enlarged so that their attacks show."""
    starts = np.arange(0, len(samples), RATE_HZ // PEAKS_HZ)
    heights = np.maximum(np.maximum.reduceat(samples, starts), -np.minimum.reduceat(samples, starts))
    return (255 * (heights / heights.max()) ** 0.8).astype(np.uint8).tobytes()
