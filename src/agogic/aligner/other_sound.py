"""Which of the spans without the score hold other sound, rather than silence or the ring of the last notes?"""

import numpy as np

from agogic.performance.model import Performance
from agogic.performance.network import ONSET, SUSTAIN
from agogic.performance.posteriorgram import FRAME_SECONDS, PERCUSSION

SILENT_DECIBELS = 25.0  # Below the playing.
LEAST_SECONDS = 2.0
STEP_FRAMES = 12  # About half a second.
DECAY_DECIBELS = 0.5  # The least by which a dying sound falls in a step.


def other_sound(
    gaps: list[tuple[float, float]], playing_seconds: np.ndarray, performance: Performance
) -> tuple[tuple[float, float], ...]:
    """Each gap from its first other sound to its last, if there is enough of that."""
    decibels = performance.decibels
    playing = decibels.take((playing_seconds / FRAME_SECONDS).astype(int), mode="clip")
    audible = decibels > np.median(playing) - SILENT_DECIBELS
    spans = []
    for start_seconds, end_seconds in sorted(gaps):
        start, stop = int(start_seconds / FRAME_SECONDS), min(int(end_seconds / FRAME_SECONDS), len(audible))
        if (stop - start) * FRAME_SECONDS < LEAST_SECONDS:
            continue
        first = start + (_ringing_frames(performance, decibels, start, stop) if start else 0)
        frames = first + np.flatnonzero(audible[first:stop])
        if len(frames) * FRAME_SECONDS >= LEAST_SECONDS:
            low = start_seconds if frames[0] == start else frames[0] * FRAME_SECONDS
            spans.append((float(low), float(end_seconds if frames[-1] == stop - 1 else frames[-1] * FRAME_SECONDS)))
    return tuple(spans)


def _ringing_frames(performance: Performance, decibels: np.ndarray, start: int, stop: int) -> int:
    """For how long nothing starts, while the sound dies away or the same pitches are held."""
    sustain, onsets = performance.posteriorgram[[SUSTAIN, ONSET], :PERCUSSION, max(start - STEP_FRAMES, 0) : stop]
    held = sustain[:, :STEP_FRAMES].mean(axis=1) @ sustain
    frames = np.arange(start, stop)
    dying = decibels.take(frames + STEP_FRAMES, mode="clip") < decibels[frames] - DECAY_DECIBELS
    ringing = (dying | (held[-len(frames) :] > max(held[0], 0.1) / 2)) & (onsets[:, -len(frames) :].max(axis=0) < 0.5)
    return int(np.argmin(np.r_[ringing, False]))
