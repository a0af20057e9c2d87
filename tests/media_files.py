"""Sound and video files with clicks at known times."""

from fractions import Fraction

import av
import numpy as np

CLICK_SECONDS = (0.5, 1.25, 2.0, 3.5, 6.75, 7.5)


def clicks(rate=44_100, seconds=8.0, starts=CLICK_SECONDS):
    """Tones that start sharply, over faint noise."""
    sound = np.random.default_rng(0).normal(0, 1e-3, round(rate * seconds))
    for start in starts:
        tone = sound[round(start * rate) :][: rate // 2]
        since = np.arange(len(tone)) / rate
        tone += 0.5 * np.sin(2 * np.pi * 1000 * since) * np.exp(-30 * since)
    return sound.astype(np.float32)


def click_times(recording):
    level = np.abs(recording.samples)
    loud = np.flatnonzero(level > 0.4 * level.max())
    firsts = loud[np.diff(loud, prepend=-recording.rate_hz) > 0.1 * recording.rate_hz]
    return recording.start_seconds + firsts / recording.rate_hz


def write_media(path, channels, rate, codec, *, video=None, delay=0.0, gap=None, options=None, codec_options=None):
    """`delay` starts the sound after the picture, and `gap` is a span of seconds that drops out of it."""
    channels = np.atleast_2d(channels).astype(np.float32)
    layout = {1: "mono", 2: "stereo", 6: "5.1", 8: "7.1"}[len(channels)]
    with av.open(str(path), "w", container_options=options or {}) as container:
        sound = container.add_stream(codec, rate, {"strict": "-2", **(codec_options or {})}, layout=layout)
        if video:
            picture = container.add_stream(video, 10, width=32, height=32, pix_fmt="yuv420p")
            for index in range(10 * channels.shape[1] // rate):
                frame = av.VideoFrame.from_ndarray(np.full((32, 32, 3), index % 256, np.uint8), "rgb24")
                frame.pts = index
                container.mux(picture.encode(frame))
            container.mux(picture.encode(None))
        for first in range(round(delay * rate), channels.shape[1], 1024):
            if not gap or not gap[0] <= first / rate < gap[1]:
                frame = av.AudioFrame.from_ndarray(channels[:, first : first + 1024].copy(), "fltp", layout)
                frame.rate, frame.pts, frame.time_base = rate, first, Fraction(1, rate)
                container.mux(sound.encode(frame))
        container.mux(sound.encode(None))
    return path
