"""Ranges of integers, laid end to end."""

from collections.abc import Iterator

import numpy as np


def blocks(count: int, size: int) -> Iterator[range]:
    """`range(count)` in pieces of this size, and a last one that may be shorter."""
    return (range(start, min(start + size, count)) for start in range(0, count, size))


def expand_ranges(firsts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The members of each range, which has `counts[i]` integers from `firsts[i]` on."""
    return np.arange(counts.sum()) + np.repeat(firsts - np.cumsum(counts) + counts, counts)


def spread(starts: np.ndarray, stops: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For ranges of integers: which range each member belongs to, and the members."""
    counts = np.maximum(stops - starts, 0)
    return np.repeat(np.arange(len(counts)), counts), expand_ranges(starts, counts)


def true_runs(flags: np.ndarray) -> np.ndarray:
    """The start and stop of each run of true values, shaped (runs, 2)."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)
