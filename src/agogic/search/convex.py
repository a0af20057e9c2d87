"""The cheapest path through a band when each event's duration has a convex cost, in time linear in the cells.

Once a later start of an event beats an earlier one, convexity keeps it ahead. So a queue of starts, each with the
frame at which it takes over, gives the best start for every end. Without duration costs this is plain DTW.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from agogic.kernels import kernel
from agogic.search.band import Band


class Quadratic(NamedTuple):
    """Event i costs weights[i] * (duration - lengths[i])², in frames."""

    lengths: np.ndarray
    weights: np.ndarray


Convex = Callable[[int, np.ndarray], np.ndarray]  # Given an event and durations in frames, their finite costs.


class Path(NamedTuple):
    boundaries: np.ndarray
    cost: float


def cheapest_path(band: Band, costs: np.ndarray, durations: Quadratic | Convex | None = None) -> Path:
    """An infinite cost forbids a cell. If that leaves no path, the cost is infinite."""
    totals, starts = _forward(band, costs, durations)
    boundaries = band.first.copy()
    _backtrack(band.offsets, starts, boundaries)
    return Path(boundaries, float(totals[-1]))


def costs_through(band: Band, costs: np.ndarray, durations: Quadratic | None = None) -> np.ndarray:
    """For each cell, the cost of the cheapest path through it. The cells' costs must be finite."""
    mirrored = None if durations is None else Quadratic(durations.lengths[::-1].copy(), durations.weights[::-1].copy())
    backward = _forward(band.mirrored(), costs[::-1].copy(), mirrored)[0][::-1]
    return _forward(band, costs, durations)[0] + backward - costs


def _forward(band: Band, costs: np.ndarray, durations: Quadratic | Convex | None) -> tuple[np.ndarray, np.ndarray]:
    """For each cell, the least cost up to it and the best start of the event that ends there."""
    totals, starts = np.empty(band.size), np.zeros(band.size, np.int32)
    totals[0] = costs[0]
    first, events, results = band.first, len(band.first) - 1, (totals, starts, *queue_for(band))
    if not callable(durations):
        lengths, weights = durations or (np.zeros(events), np.zeros(events))
        _sweep(first, band.offsets, costs, lengths, weights, np.empty(0), *results)
        return totals, starts
    for event, longest in enumerate(band.last[1:] - first[:-1]):
        table = np.r_[np.inf, durations(event, np.arange(1.0, longest + 1))]
        step = slice(event, event + 2)
        _sweep(first[step], band.offsets[event : event + 3], costs, np.ones(1), np.ones(1), table, *results)
    return totals, starts


def queue_for(band: Band) -> tuple[np.ndarray, np.ndarray]:
    """Room for `relax` to work in: the starts, and the frames at which they take over."""
    widest = band.widths.max()
    return np.empty(widest, np.int64), np.empty(widest)


@kernel
def _sweep(
    first: np.ndarray,
    offsets: np.ndarray,
    costs: np.ndarray,
    lengths: np.ndarray,
    weights: np.ndarray,
    table: np.ndarray,
    totals: np.ndarray,
    starts: np.ndarray,
    queue: np.ndarray,
    takeovers: np.ndarray,
) -> None:
    for event in range(len(first) - 1):
        begin, middle, end = offsets[event], offsets[event + 1], offsets[event + 2]
        after, lag = totals[middle:end], first[event + 1] - first[event]
        before, best = totals[begin:middle], starts[middle:end]
        relax(before, after, best, lag, lengths[event], weights[event], table, queue, takeovers)
        own = costs[middle:end]
        for cell in range(len(after)):
            after[cell] += own[cell]


@kernel
def relax(
    before: np.ndarray,
    after: np.ndarray,
    starts: np.ndarray,
    lag: int,
    length: float,
    weight: float,
    table: np.ndarray,
    queue: np.ndarray,
    takeovers: np.ndarray,
) -> None:
    """after[j] = least before[i] + cost(d) with d = lag + j - i >= 1, and starts[j] = that i.

    The cost is table[d] or, if the table is empty, weight * (d - length)².
    """
    if weight == 0:
        least, best, start = np.inf, 0, 0
        for end in range(len(after)):
            while start < min(lag + end, len(before)):
                if before[start] < least:
                    least, best = before[start], start
                start += 1
            after[end], starts[end] = least, best
        return
    head, tail, start, reciprocal = 0, 0, 0, 0.5 / weight
    for end in range(len(after)):
        now = lag + end
        while start < min(now, len(before)):
            if before[start] < np.inf:
                takeover = -np.inf
                while tail > head:
                    rival = queue[tail - 1]
                    excess = before[start] - before[rival]
                    if len(table):
                        takeover = _bisect(table, rival, start, excess, now, lag + len(after))
                    else:
                        takeover = 0.5 * (rival + start) + length + excess * reciprocal / (start - rival)
                    if takeover > takeovers[tail - 1]:
                        break
                    tail, takeover = tail - 1, -np.inf
                queue[tail], takeovers[tail] = start, takeover
                tail += 1
            start += 1
        while tail - head > 1 and takeovers[head + 1] <= now:
            head += 1
        if tail == head:
            after[end], starts[end] = np.inf, 0
        else:
            best = queue[head]
            after[end] = before[best] + (table[now - best] if len(table) else weight * (now - best - length) ** 2)
            starts[end] = best


@kernel
def _bisect(table: np.ndarray, rival: int, start: int, excess: float, low: int, high: int) -> float:
    """The first end from low at which the later start is no worse, or high if there is none before it."""
    while low < high:
        end = (low + high) // 2
        if excess + table[end - start] <= table[end - rival]:
            high = end
        else:
            low = end + 1
    return float(low)


@kernel
def _backtrack(offsets: np.ndarray, starts: np.ndarray, boundaries: np.ndarray) -> None:
    """The boundaries are moved on from their earliest frames."""
    cell = 0
    for boundary in range(len(boundaries) - 1, 0, -1):
        cell = starts[offsets[boundary] + cell]
        boundaries[boundary - 1] += cell
