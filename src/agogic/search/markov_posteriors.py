"""Forward-backward over a band with no duration costs, where a path's probability goes as exp(-cost)."""

import math
from typing import NamedTuple

import numpy as np

from agogic.kernels import kernel
from agogic.search.band import Band

NEGLIGIBLE_NATS = 36.0  # A term this much smaller than another is lost in their sum's rounding.


class Posteriors(NamedTuple):
    cells: np.ndarray  # The probability that the path goes through each.
    log_normaliser: float


def markov_posteriors(band: Band, costs: np.ndarray) -> Posteriors:
    """The cells' costs must be finite."""
    forward, backward = -costs, -costs[::-1]
    _sum_forward(*band, forward)
    _sum_forward(*band.mirrored(), backward)
    logs = forward + backward[::-1] + costs - forward[-1]
    return Posteriors(np.exp(logs, where=logs > -NEGLIGIBLE_NATS, out=np.zeros(band.size)), float(forward[-1]))


@kernel
def _sum_forward(first: np.ndarray, offsets: np.ndarray, logs: np.ndarray) -> None:
    """Each cell's own log weight becomes that of all the paths up to it."""
    for event in range(len(first) - 1):
        before, after = logs[offsets[event] : offsets[event + 1]], logs[offsets[event + 1] : offsets[event + 2]]
        total, start, lag = -np.inf, 0, first[event + 1] - first[event]
        for end in range(len(after)):
            while start < min(lag + end, len(before)):
                total, gap = max(total, before[start]), abs(total - before[start])
                if gap < NEGLIGIBLE_NATS:
                    total += math.log1p(math.exp(-gap))
                start += 1
            after[end] += total
