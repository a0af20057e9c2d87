"""The recording as the page holds it: compressed, and as the outline of its waveform."""

import io
from collections.abc import Sequence
from typing import NamedTuple

import av
import numpy as np

from agogic.audio.spool import BLOCK_SAMPLES
from agogic.inputs.sound import mono_sound
from agogic.inputs.sources import Inputs
from agogic.threads import in_parallel

RATE_HZ = 32_000
PEAKS_HZ = 100  # A block of a spool holds a whole number of peaks.
BIT_RATES = (96_000, 80_000, 64_000, 56_000, 48_000, 40_000, 32_000)
BUDGET_BYTES = 8_000_000  # For all of a page's sound; a third more once it is text.
PEAK = 0.9  # Of every sound, since switching performances should not change the level.


class Codec(NamedTuple):
    name: str
    options: dict[str, str]
    container: str
    media_type: str


# Browsers seek in AAC to the sample, but in MP3 only to within a frame of 36 ms. VS Code's notebooks have no AAC.
AAC = Codec("aac", {"aac_coder": "fast"}, "mp4", "audio/mp4")
MP3 = Codec("libmp3lame", {"compression_level": "7", "reservoir": "0"}, "mp3", "audio/mpeg")


class Packed(NamedTuple):
    file: bytes
    peaks: bytes  # A byte for each 1 / PEAKS_HZ seconds, with quiet passages enlarged so that their attacks show.


def bit_rate(total_seconds: float) -> int:
    """The best that keeps a page small enough to mail, or else the least."""
    return next((rate for rate in BIT_RATES if rate / 8 * total_seconds <= BUDGET_BYTES), BIT_RATES[-1])


def pack_all(recordings: Sequence[Inputs], total_seconds: float, codec: Codec = AAC) -> list[Packed]:
    return in_parallel(lambda inputs: pack(inputs, codec, bit_rate(total_seconds)), recordings)


def pack(inputs: Inputs, codec: Codec = AAC, bits_per_second: int = BIT_RATES[0]) -> Packed:
    buffer, heights = io.BytesIO(), []
    with av.open(buffer, "w", format=codec.container) as container:
        stream = container.add_stream(codec.name, rate=RATE_HZ, options=codec.options)
        assert isinstance(stream, av.AudioStream)
        stream.codec_context.layout = "mono"
        stream.codec_context.bit_rate = bits_per_second
        for index, block in enumerate(mono_sound(inputs, RATE_HZ).blocks(PEAK)):
            frame = av.AudioFrame.from_ndarray(block, format="fltp", layout="mono")
            frame.sample_rate, frame.pts = RATE_HZ, index * BLOCK_SAMPLES
            container.mux(stream.encode(frame))
            heights.append(np.maximum.reduceat(np.abs(block[0]), np.arange(0, frame.samples, RATE_HZ // PEAKS_HZ)))
        container.mux(stream.encode(None))
    return Packed(buffer.getvalue(), (255 * (np.concatenate(heights) / PEAK) ** 0.8).astype(np.uint8).tobytes())
