"""The cheapest path through a band when each event also has a hidden tempo, with quadratic duration costs."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from agogic.kernels import kernel
from agogic.search.band import Band
from agogic.search.convex import Quadratic, queue_for, relax


class TempoPath(NamedTuple):
    boundaries: np.ndarray
    tempi: np.ndarray  # Each event's, as an index.
    cost: float


def cheapest_tempo_path(
    band: Band, costs: np.ndarray, frame_costs: Iterable[np.ndarray], durations: Quadratic, change_costs: np.ndarray
) -> TempoPath:
    """Run the convex queue once for each event and tempo.

    `costs` prices the cells. `frame_costs` yields, event by event, a float32 array of tempi by the frames that the
    event may cover, so that these need never all be in memory. The arrays of `durations` are events by tempi, and
    `change_costs` is tempi by tempi.
    """
    tempo_count, first, widths = len(change_costs), band.first, np.diff(band.offsets)
    start_type = np.uint16 if widths.max() <= 1 << 16 else np.uint32
    totals: np.ndarray = np.zeros((tempo_count, 1))
    queue, best, trail = queue_for(band), np.empty(widths.max(), np.int64), []
    for event, own in enumerate(frame_costs):
        earlier = np.empty(totals.shape, np.uint8)
        starts = np.empty((tempo_count, widths[event + 1]), start_type)
        entering, sums = np.empty(totals.shape), np.zeros(own.shape[1] + 1)
        _change_tempo(totals, costs[band.cells(event)], change_costs, entering, earlier, best)
        totals, lag = np.empty(starts.shape), first[event + 1] - first[event]
        prices = own, durations.lengths[event], durations.weights[event]
        _cross(entering, lag, *prices, totals, starts, sums, best, *queue)
        trail.append((earlier, starts))
    boundaries, tempi = first.copy(), np.empty(len(trail), np.int64)
    tempo, cell = int(totals[:, 0].argmin()), 0
    for event in reversed(range(len(trail))):
        earlier, starts = trail[event]
        tempi[event], cell = tempo, int(starts[tempo, cell])
        boundaries[event] += cell
        tempo = earlier[tempo, cell]
    return TempoPath(boundaries, tempi, float(totals.min() + costs[-1]))


@kernel
def _change_tempo(
    totals: np.ndarray,
    costs: np.ndarray,
    change_costs: np.ndarray,
    entering: np.ndarray,
    earlier: np.ndarray,
    best: np.ndarray,
) -> None:
    for tempo in range(len(totals)):
        row = entering[tempo]
        for cell in range(len(row)):
            row[cell], best[cell] = np.inf, 0
        for old in range(len(totals)):
            change, source = change_costs[old, tempo], totals[old]
            for cell in range(len(row)):
                total = source[cell] + change
                best[cell] = old if total < row[cell] else best[cell]
                row[cell] = total if total < row[cell] else row[cell]
        for cell in range(len(row)):
            row[cell] += costs[cell]
            earlier[tempo, cell] = best[cell]


@kernel
def _cross(
    entering: np.ndarray,
    lag: int,
    frame_costs: np.ndarray,
    lengths: np.ndarray,
    weights: np.ndarray,
    leaving: np.ndarray,
    starts: np.ndarray,
    sums: np.ndarray,
    best: np.ndarray,
    queue: np.ndarray,
    takeovers: np.ndarray,
) -> None:
    """Fill `leaving` and `starts`. The last four are room to work in."""
    for tempo in range(len(entering)):
        before, after, total = entering[tempo], leaving[tempo], 0.0
        for frame in range(frame_costs.shape[1]):
            total += frame_costs[tempo, frame]
            sums[frame + 1] = total
        for cell in range(len(before)):
            before[cell] -= sums[cell]
        relax(before, after, best, lag, lengths[tempo], weights[tempo], sums[:0], queue, takeovers)
        for cell in range(len(after)):
            after[cell] += sums[lag + cell]
            starts[tempo, cell] = best[cell]
