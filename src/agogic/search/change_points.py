"""Cut a series into a given number of segments, with the least squared deviation within them."""

import numpy as np

from agogic.kernels import kernel
from agogic.search.convex import Path


def change_points(features: np.ndarray, segments: int, longest_frames: int) -> Path:
    """Takes time in frames x segments x longest_frames, and memory in frames x segments."""
    if not segments <= len(features) <= segments * longest_frames:
        raise ValueError(f"{len(features)} frames cannot make {segments} segments of 1 to {longest_frames} frames")
    features = features.astype(np.float64)
    sums = np.cumsum(np.r_[np.zeros_like(features[:1]), features], axis=0)
    totals = np.full((len(sums), segments + 1), np.inf)  # By frames covered, then segments used.
    boundaries = np.full(segments + 1, len(features))
    _segment(sums, longest_frames, totals, boundaries)
    return Path(boundaries, float(totals[-1, -1] + np.vdot(features, features)))


@kernel
def _segment_cost(sums: np.ndarray, start: int, end: int) -> float:
    """Less the frames' own squares, whose total is the same for all cuts."""
    squares = 0.0
    for feature in range(sums.shape[1]):
        squares += (sums[end, feature] - sums[start, feature]) ** 2
    return -squares / (end - start)


@kernel
def _segment(sums: np.ndarray, longest: int, totals: np.ndarray, boundaries: np.ndarray) -> None:
    frames, segments = len(sums) - 1, len(boundaries) - 1
    totals[0, 0] = 0
    for end in range(1, frames + 1):
        row = totals[end, 1:]
        for start in range(max(end - longest, 0), end):
            cost, source = _segment_cost(sums, start, end), totals[start]
            for used in range(min(start + 1, segments)):
                total = source[used] + cost
                row[used] = total if total < row[used] else row[used]
    for used in range(segments - 1, -1, -1):
        end, least = boundaries[used + 1], np.inf
        for start in range(max(end - longest, 0), end):
            total = totals[start, used] + _segment_cost(sums, start, end)
            if total < least:
                least, boundaries[used] = total, start
