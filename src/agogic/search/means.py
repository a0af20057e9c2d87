"""Running means, plain or weighted, and medians."""

from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from agogic.kernels import kernel

RUN_VALUES = 1024  # Few enough to stay in the processor's cache.


def running_mean(values: np.ndarray, reach: int, places: np.ndarray | None = None) -> np.ndarray:
    """Along the last axis, the mean of each value and up to `reach` more on either side; or only of those at `places`.

    Several rows give float32, and one gives float64.
    """
    count, kind = values.shape[-1], np.float32 if values.ndim > 1 else np.float64
    places = np.arange(count) if places is None else places
    means = np.empty((*values.shape[:-1], len(places)), kind)
    if means.size:
        lows, highs = np.maximum(places - reach, 0), np.minimum(places + reach + 1, count)
        rows, first = np.ascontiguousarray(values, kind).reshape(-1, count), lows.min()
        sums = np.zeros(highs.max() - first + 1)
        _fill_means(rows, first, lows - first, highs - first, 1 / (highs - lows), sums, means.reshape(len(rows), -1))
    return means


def convolved(values: np.ndarray, taps: np.ndarray) -> np.ndarray:
    """As `np.convolve` in its mode "same", for an odd number of taps, and several times as fast for a few of them."""
    result = np.zeros(len(values), values.dtype)
    _convolve(np.pad(values, len(taps) // 2), taps[::-1].astype(values.dtype), result)
    return result


@kernel
def _convolve(padded: np.ndarray, taps: np.ndarray, result: np.ndarray) -> None:
    for first in range(0, len(result), RUN_VALUES):
        sums = result[first : first + RUN_VALUES]
        for lag in range(len(taps)):
            values, tap = padded[first + lag :], taps[lag]
            for index in range(len(sums)):
                sums[index] += tap * values[index]


def running_median(values: np.ndarray, reach: int, mirror: Literal["reflect", "symmetric"]) -> np.ndarray:
    """Of each value and `reach` more on either side. Beyond the ends the values are mirrored, as by `np.pad`."""
    return np.sort(sliding_window_view(np.pad(values, reach, mirror), 2 * reach + 1), axis=1)[:, reach].copy()


@kernel
def _fill_means(
    rows: np.ndarray,
    first: int,
    lows: np.ndarray,
    highs: np.ndarray,
    shares: np.ndarray,
    sums: np.ndarray,
    means: np.ndarray,
) -> None:
    for row in range(len(rows)):
        values, total = rows[row, first:], 0.0
        for index in range(len(sums) - 1):
            total += values[index]
            sums[index + 1] = total
        for index in range(len(lows)):
            means[row, index] = (sums[np.uint64(highs[index])] - sums[np.uint64(lows[index])]) * shares[index]
