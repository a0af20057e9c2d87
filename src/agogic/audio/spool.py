"""Sound kept in a temporary file, for the outputs that go through it twice or out of order. Hours take no memory."""

import weakref
from collections.abc import Callable, Iterable, Iterator
from tempfile import TemporaryFile
from threading import Lock

import numpy as np

from agogic.audio.bulk import IrregularError, bulk_blocks
from agogic.audio.media import Block, SoundTrack
from agogic.audio.mixdown import Mixdown
from agogic.audio.packets import PacketReader
from agogic.search import ranges

BLOCK_SAMPLES = 320 * 1024
DEEP_CODECS = ("pcm_s24", "pcm_s32", "pcm_f")
LOSSLESS_CODECS = ("flac", "alac", "wavpack", "ape")


class Spool:
    def __init__(
        self, blocks: Iterable[np.ndarray], rate_hz: int, start_seconds: float = 0.0, sample_bytes: int = 2
    ) -> None:
        """The blocks follow each other, and each is mono or shaped (channels, samples)."""
        self.rate_hz = rate_hz
        self.start_seconds = start_seconds  # Where the first sample lies in the whole file.
        self.sample_bytes = sample_bytes  # What it takes to store a sample without losing much of it.
        self.channel_count, self.sample_count, self.peak = 1, 0, 1e-12
        self._file, self._lock = TemporaryFile(), Lock()  # noqa: SIM115 - it lasts as long as the spool.
        weakref.finalize(self, self._file.close)
        for block in map(np.atleast_2d, blocks):
            self._file.write(np.ascontiguousarray(block.T, np.float32).data)
            self.channel_count, self.sample_count = len(block), self.sample_count + block.shape[1]
            self.peak = max(self.peak, float(block.max(initial=0)), -float(block.min(initial=0)))

    def read(self, first: int, count: int) -> np.ndarray:
        """Shaped (channels, count), with silence before the start and after the end."""
        frames = np.zeros((count, self.channel_count), np.float32)
        with self._lock:
            self._file.seek(max(first, 0) * frames.itemsize * self.channel_count)
            self._file.readinto(frames[max(-first, 0) :].data)
        return frames.T

    def blocks(self, peak: float) -> Iterator[np.ndarray]:
        """All of it, brought to that peak."""
        for span in ranges.blocks(self.sample_count, BLOCK_SAMPLES):
            yield self.read(span.start, len(span)) * np.float32(peak / self.peak)


def spool_channels(track: SoundTrack, start_seconds: float, end_seconds: float) -> Spool:
    """A stretch as it was recorded: every channel, at its own rate and level."""
    with track.open() as container:
        codec = container.streams.audio[track.number - 1].codec_context
        is_wide = codec.format is not None and codec.format.bytes > 2
        is_deep = codec.name.startswith(DEEP_CODECS) or (codec.name in LOSSLESS_CODECS and is_wide)

    def spool(blocks: Iterator[Block]) -> Spool:
        stretch = gapless(blocks, track.rate_hz, start_seconds, end_seconds)
        return Spool(stretch, track.rate_hz, start_seconds, 3 if is_deep else 2)

    return _decoded(track, start_seconds, spool)


def spool_mono(track: SoundTrack, rate_hz: int, start_seconds: float, end_seconds: float | None) -> Spool:
    """A stretch as the aligner hears it, but for its level."""

    def mixed(blocks: Iterator[Block]) -> Iterator[np.ndarray]:
        mixdown = Mixdown(str(track.path), track.rate_hz, rate_hz, start_seconds, end_seconds)
        for seconds, channels in blocks:
            mixdown.add_at(seconds, channels)
            yield mixdown.drained()
            if mixdown.is_full:
                break
        yield mixdown.drained(last=True)

    return _decoded(track, start_seconds, lambda blocks: Spool(mixed(blocks), rate_hz, start_seconds))


def gapless(blocks: Iterable[Block], rate_hz: int, start_seconds: float, end_seconds: float) -> Iterator[np.ndarray]:
    """The stretch between these times, shaped (channels, samples), with silence where sound was lost."""
    position, stop = round(start_seconds * rate_hz), round(end_seconds * rate_hz)
    for seconds, channels in blocks:
        start = round(seconds * rate_hz)
        start = position if abs(start - position) <= 1 else min(start, stop)  # Within a sample is only rounding.
        for span in ranges.blocks(start - position, BLOCK_SAMPLES):
            yield np.zeros((len(channels), len(span)), np.float32)
        position = max(position, start)
        kept = np.array([channel[position - start : stop - start] for channel in channels])
        yield kept
        if (position := position + kept.shape[1]) >= stop:
            return


def _decoded(track: SoundTrack, start_seconds: float, spool: Callable[[Iterator[Block]], Spool]) -> Spool:
    try:
        return spool(bulk_blocks(track, start_seconds))
    except IrregularError:
        return spool(PacketReader(track).blocks())
