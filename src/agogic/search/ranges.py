"""Ranges of integers, laid end to end."""

import numpy as np


def expand_ranges(firsts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The members of each range, which has `counts[i]` integers from `firsts[i]` on."""
    return np.arange(counts.sum()) + np.repeat(firsts - np.cumsum(counts) + counts, counts)
