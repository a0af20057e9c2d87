"""The recording for a video: in its own channels and at its own level, a little at a time."""

from collections.abc import Iterator

import av
import numpy as np

from agogic.audio.media import SoundTrack
from agogic.audio.packets import PacketReader
from agogic.audio.spool import gapless
from agogic.inputs.sound import mono_sound
from agogic.inputs.sources import SourcedResult
from agogic.search import ranges

MIXDOWN_RATE_HZ = 32_000
LAYOUTS = {1: "mono", 2: "stereo", 6: "5.1", 8: "7.1"}  # Of any other number of channels, nothing says where they are.
FRAME_SAMPLES = 8192


def sound_frames(result: SourcedResult) -> Iterator[av.AudioFrame]:
    """The stretch that was aligned, on the clock that it was aligned by."""
    blocks, rate_hz = _blocks(result)
    position = 0
    for block in blocks:
        samples = block if len(block) in LAYOUTS else block.mean(axis=0, keepdims=True)
        for span in ranges.blocks(samples.shape[1], FRAME_SAMPLES):
            part = samples[:, span.start : span.stop].clip(-1, 1)
            frame = av.AudioFrame.from_ndarray(part, format="fltp", layout=LAYOUTS[len(part)])
            frame.sample_rate, frame.pts = rate_hz, position
            position += len(span)
            yield frame


def _blocks(result: SourcedResult) -> tuple[Iterator[np.ndarray], int]:
    if path := result.inputs.sound_file():
        track = SoundTrack(path, result.inputs.track)
        blocks = gapless(PacketReader(track).blocks(), track.rate_hz, result.start_seconds, result.end_seconds)
        return blocks, track.rate_hz
    sound = mono_sound(result.inputs, MIXDOWN_RATE_HZ)
    return sound.blocks(min(sound.peak, 1)), MIXDOWN_RATE_HZ
