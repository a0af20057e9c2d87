"""Averages of frames and of templates, for the searches that come before the fine one."""

import numpy as np


def pooled(frames: np.ndarray, pool: int) -> np.ndarray:
    """The mean of each `pool` frames, and of those left over."""
    starts = np.arange(0, len(frames), pool)
    return np.add.reduceat(frames, starts) / np.diff(starts, append=len(frames))[:, None].astype(frames.dtype)


def averaged(templates: np.ndarray, edges: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """The mean template over each span, where templates[i] holds from edges[i] to edges[i + 1]."""
    sums = np.r_[np.zeros_like(templates[:1]), np.cumsum(templates * np.diff(edges)[:, None], axis=0)]

    def sum_until(places: np.ndarray) -> np.ndarray:
        index = np.searchsorted(edges[1:-1], places, side="right")
        return sums[index] + templates[index] * (places - edges[index])[:, None]

    means = (sum_until(ends) - sum_until(starts)) / np.maximum(ends - starts, 1e-9)[:, None]
    return np.maximum(means, templates.min()).astype(templates.dtype)
