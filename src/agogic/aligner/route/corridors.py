"""The slots that a search looks at, for each block of frames. They keep its cost in step with the sound's length."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from agogic.search.ranges import blocks

BLOCK_FRAMES = 128
MOST_STATES = 32_000_000  # Frames times slots, up to which the whole score is searched.
BEAM_SLOTS = 5600  # Beyond that, so many are.
GUIDE_SECONDS, REACH_SECONDS = 3.0, 6.0  # How far from a guide a search looks, in the recording and in the score.
REACH_FRAMES = 16  # Of the guide's, if they are longer than that.
FAR_SLOTS = 4000  # A guide's move that is longer than this is made at the guide's own time.

Corridor = Iterator[tuple[range, tuple[int, int]]]  # Frames, and their first slot and the one after their last.


def around_leaders(frame_count: int, slot_count: int, leaders: list[int]) -> Corridor:
    """The whole score or, for hours of it against hours of sound, the part around the slot that has led so far."""
    for frames in blocks(frame_count, BLOCK_FRAMES):
        if frame_count * slot_count <= MOST_STATES or not leaders:
            yield frames, (0, slot_count)
        else:
            first = max(min(leaders[-1] - BEAM_SLOTS // 2, slot_count - BEAM_SLOTS), 0)
            yield frames, (first, min(first + BEAM_SLOTS, slot_count))


def around_guide(
    frame_count: int, slot_count: int, frame_seconds: float, guide_slots: np.ndarray, guide_frame_seconds: float
) -> Corridor:
    """All that another route, in frames of its own, passes at about the same time."""
    ratio, margin = frame_seconds / guide_frame_seconds, round(GUIDE_SECONDS / guide_frame_seconds) + 2
    reach = max(REACH_SECONDS, REACH_FRAMES * guide_frame_seconds) / frame_seconds
    seams = [0, *(1 + np.flatnonzero(np.abs(np.diff(guide_slots)) > FAR_SLOTS)), len(guide_slots)]
    for low, high in pairwise(seams):
        start, stop = round(low / ratio), frame_count if high == len(guide_slots) else round(high / ratio)
        for first_frame in range(start, stop, BLOCK_FRAMES):
            frames = range(first_frame, min(first_frame + BLOCK_FRAMES, stop))
            earliest, latest = int(frames.start * ratio) - margin, int(frames.stop * ratio) + margin
            passed = guide_slots[max(earliest, low) : min(latest, high)]
            yield frames, (max(int(passed.min() - reach), 0), min(int(passed.max() + reach) + 1, slot_count))
