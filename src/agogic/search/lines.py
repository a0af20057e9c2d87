"""The best straight line through a window of gains: a stretch of music at one steady tempo."""

import numpy as np

from agogic.kernels import kernel


def best_lines(gains: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    """For each slope, the largest sum along a line through gains shaped (frames, positions).

    A line starts at any position and moves on by `slope` positions a frame, rounded. Past the last it earns nothing.
    """
    shifts = np.rint(slopes[:, None] * np.arange(len(gains))).astype(np.int64)
    sums = np.zeros((len(slopes), gains.shape[1]), np.float32)
    _add_lines(np.ascontiguousarray(gains, np.float32), shifts, sums)
    return sums.max(axis=1)


@kernel
def _add_lines(gains: np.ndarray, shifts: np.ndarray, sums: np.ndarray) -> None:
    for slope in range(len(shifts)):
        totals = sums[slope]
        for frame in range(len(gains)):
            row = gains[frame, shifts[slope, frame] :]
            for start in range(len(row)):
                totals[start] += row[start]
