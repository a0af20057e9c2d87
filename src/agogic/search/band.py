"""Where the boundaries between events may fall, and prices on those places.

A path through E events is its E + 1 boundaries, strictly rising from frame 0 to the number of frames; event i covers
the frames from boundary i up to boundary i + 1. A *cell* is one boundary at one frame. Summing an event's frame costs
by prefix sums turns them into costs of cells, so a path's cost is the sum of its cells' and its durations'.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from agogic.kernels import kernel

MAX_CELLS = 40_000_000  # A search of this many takes about 1 GB.


class Band(NamedTuple):
    first: np.ndarray  # Each boundary's earliest frame.
    offsets: np.ndarray  # Boundary i has the cells offsets[i]:offsets[i + 1] of any array of cells.

    @property
    def widths(self) -> np.ndarray:
        return np.diff(self.offsets)

    @property
    def last(self) -> np.ndarray:
        return self.first + self.widths - 1

    @property
    def size(self) -> int:
        return int(self.offsets[-1])

    def cells(self, boundary: int) -> slice:
        return slice(self.offsets[boundary], self.offsets[boundary + 1])

    def cells_of(self, path: np.ndarray) -> np.ndarray:
        return self.offsets[:-1] + path - self.first

    def frames(self) -> np.ndarray:
        """Each cell's frame."""
        return np.arange(self.size) - np.repeat(self.offsets[:-1] - self.first, self.widths)

    def mirrored(self) -> "Band":
        """With time running backwards, which reverses any array of cells."""
        return Band(self.first[-1] - self.last[::-1], self.size - self.offsets[::-1])


def band_between(earliest: np.ndarray, latest: np.ndarray, frames: int) -> Band:
    """The cells within these limits, moved no more than it takes for every cell to lie on some path."""
    first = nearest_path(np.floor(earliest), frames)
    last = np.maximum(first, frames - nearest_path(frames - np.ceil(latest[::-1]), frames)[::-1])
    return Band(first, np.r_[0, np.cumsum(last - first + 1)])


def band_around(path: np.ndarray, reach_frames: float) -> Band:
    """The cells within reach of a path, or as many of them as MAX_CELLS allows."""
    reach_frames = min(reach_frames, MAX_CELLS / 2 / len(path))
    return band_between(path - reach_frames, path + reach_frames, path[-1])


def nearest_path(boundaries: np.ndarray, frames: int) -> np.ndarray:
    """Round the boundaries, and push them apart until each event has a frame."""
    events = len(boundaries) - 1
    if frames < events:
        raise ValueError(f"{events} events cannot fit in {frames} frames")
    index = np.arange(events + 1)
    slack = np.clip(np.rint(boundaries) - index, 0, frames - events).astype(np.int64)
    slack[0], slack[-1] = 0, frames - events
    return np.maximum.accumulate(slack) + index


def summed_costs(band: Band, frame_costs: Iterable[np.ndarray]) -> np.ndarray:
    """The cells' costs, given each event's costs at the frames that it may cover."""
    costs, first, widths = np.zeros(band.size), band.first, band.widths
    for event, own in enumerate(frame_costs):
        sums = np.zeros(len(own) + 1)
        np.cumsum(own, dtype=np.float64, out=sums[1:])
        costs[band.cells(event)] -= sums[: widths[event]]
        costs[band.cells(event + 1)] += sums[first[event + 1] - first[event] :]
    return costs


def prefix_sums(features: np.ndarray) -> np.ndarray:
    """From frames by features, to features by boundary frames: the sum of all earlier frames."""
    sums = np.zeros((features.shape[1], len(features) + 1))
    for feature, row in zip(features.T, sums, strict=True):  # All at once, they would first be copied as float64.
        np.cumsum(feature, dtype=np.float64, out=row[1:])
    return sums


def linear_costs(band: Band, sums: np.ndarray, templates: np.ndarray, constants: np.ndarray) -> np.ndarray:
    """The cells' costs when event i costs `features[t] @ templates[i] + constants[i]` at frame t."""
    changes = -np.diff(np.c_[templates, constants].astype(np.float64), axis=0, prepend=0, append=0)
    costs = np.empty(band.size)
    _linear_costs(band.first, band.offsets, sums, np.ascontiguousarray(changes), costs)
    return costs


@kernel
def _linear_costs(
    first: np.ndarray, offsets: np.ndarray, sums: np.ndarray, changes: np.ndarray, costs: np.ndarray
) -> None:
    for boundary in range(len(first)):
        row, start = costs[offsets[boundary] : offsets[boundary + 1]], first[boundary]
        constant = changes[boundary, -1]
        for cell in range(len(row)):
            row[cell] = constant * (start + cell)
        for feature in range(len(sums)):
            change = changes[boundary, feature]
            if change != 0:  # Few notes start or end at any one boundary.
                column = sums[feature, start:]
                for cell in range(len(row)):
                    row[cell] += change * column[cell]


def weighted_sums(first: np.ndarray, offsets: np.ndarray, sums: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Boundaries by features: the prefix sums at each boundary's cells, added up with these cells' weights."""
    totals = np.empty((len(first), len(sums)))
    _weigh_sums(first, offsets, sums, weights, totals)
    return totals


@kernel
def _weigh_sums(
    first: np.ndarray, offsets: np.ndarray, sums: np.ndarray, weights: np.ndarray, totals: np.ndarray
) -> None:
    for boundary in range(len(first)):
        row = weights[offsets[boundary] : offsets[boundary + 1]]
        for feature in range(len(sums)):
            column, total = sums[feature, first[boundary] :], 0.0
            for cell in range(len(row)):
                total += row[cell] * column[cell]
            totals[boundary, feature] = total


def mixed_templates(band: Band, shares: np.ndarray, templates: np.ndarray) -> np.ndarray:
    """Frames by features: the mean template at each frame, when the boundaries fall on the cells with these shares."""
    changes = np.diff(templates.astype(np.float64), axis=0, prepend=0, append=0)
    mixed = np.zeros((changes.shape[1], band.first[-1] + 1))
    _mix_changes(band.first, band.offsets, shares, changes, mixed)
    return np.ascontiguousarray(np.cumsum(mixed[:, :-1], axis=1).T)


@kernel
def _mix_changes(
    first: np.ndarray, offsets: np.ndarray, shares: np.ndarray, changes: np.ndarray, mixed: np.ndarray
) -> None:
    for boundary in range(len(first)):
        row = shares[offsets[boundary] : offsets[boundary + 1]]
        for feature in range(len(mixed)):
            change = changes[boundary, feature]
            if change != 0:
                column = mixed[feature, first[boundary] :]
                for cell in range(len(row)):
                    column[cell] += change * row[cell]
