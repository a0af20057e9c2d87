"""The cheapest path through a band with every choice softened, so that the answer is a mixture of paths.

Each min(a, b) of the plain search becomes (a + b - sqrt((a - b)² + 1/4)) / 2. The total is then a smooth concave
function of the cells' costs, and its gradient says how likely each boundary is to fall on each of its cells.
"""

from typing import NamedTuple

import numpy as np

from agogic.search.band import Band
from agogic.search.compiled import kernel


class Smoothed(NamedTuple):
    shares: np.ndarray  # By cell; each boundary's add up to 1.
    cost: float


def smoothed_path(band: Band, costs: np.ndarray) -> Smoothed:
    """The costs must be finite. The larger they are, the nearer the mixture is to the cheapest path."""
    return Smoothed(*_smoothed(band.first, band.offsets, costs))


@kernel
def _smoothed(first: np.ndarray, offsets: np.ndarray, costs: np.ndarray) -> tuple[np.ndarray, float]:
    totals, preferences = costs.copy(), np.ones(len(costs))  # Of each cell over all its boundary's earlier ones.
    for event in range(len(first) - 1):
        begin, middle, end = offsets[event], offsets[event + 1], offsets[event + 2]
        before, after, preferred = totals[begin:middle], totals[middle:end], preferences[begin:middle]
        least, lag = before[0], first[event + 1] - first[event]
        for cell in range(1, len(before)):
            saving = least - before[cell]
            root = np.sqrt(saving * saving + 0.25)
            least = 0.5 * (least + before[cell] - root)
            before[cell], preferred[cell] = least, 0.5 + 0.5 * saving / root
        for cell in range(len(after)):
            after[cell] += before[min(lag + cell, len(before)) - 1]
    cost, shares = totals[-1], totals
    shares[:] = 0
    shares[-1] = 1
    for event in range(len(first) - 2, -1, -1):
        begin, middle, end = offsets[event], offsets[event + 1], offsets[event + 2]
        before, after, preferred = shares[begin:middle], shares[middle:end], preferences[begin:middle]
        waiting, lag = 0.0, first[event + 1] - first[event]
        for cell in range(len(after)):
            before[min(lag + cell, len(before)) - 1] += after[cell]
        for cell in range(len(before) - 1, -1, -1):
            waiting += before[cell]
            if waiting < 1e-30:  # Arithmetic on denormal numbers is many times slower.
                waiting = 0.0
            before[cell] = waiting * preferred[cell]
            waiting -= before[cell]
    return shares, cost
