"""The cheapest path through a band with every choice softened, so that the answer is a mixture of paths.

Each min(a, b) of dynamic time warping becomes (a + b - sqrt((a - b)² + 1/4)) / 2. The total is then a smooth concave
function of the events' costs at each frame, and its gradient is the share of each frame that each event has.

The search goes frame by frame and in single precision, so that all the events of a frame are taken at once.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from agogic.kernels import kernel
from agogic.search.band import Band

BLOCK_FRAMES = 128  # These share a window of events, so that their costs are one product of matrices.
UNREACHED = 1e15  # Its square is still finite.
NO_SHARE = 1e-12  # Arithmetic on denormal numbers is many times slower.


class Smoothed(NamedTuple):
    mixed_templates: np.ndarray  # Frames by features.
    durations: np.ndarray  # Their means, in frames.
    shares: np.ndarray  # Windowed; the lattice's next search overwrites it.


class Lattice:
    """A band, seen by frames. In a *windowed* array, [t, j] is for frame t and event `window_starts[t] + j`."""

    def __init__(self, band: Band, templates: np.ndarray) -> None:
        self.band, self.templates = band, templates.astype(np.float32)
        frames = np.arange(band.first[-1])
        firsts, stops = band.last[1:].searchsorted(frames, "right"), band.first[:-1].searchsorted(frames, "right")
        self.window_starts = firsts[frames - frames % BLOCK_FRAMES]
        self._firsts, self._stops = firsts - self.window_starts, stops - self.window_starts
        blocks = (slice(start, start + BLOCK_FRAMES) for start in range(0, len(frames), BLOCK_FRAMES))
        self._blocks = [(rows, slice(firsts[rows][0], stops[rows][-1])) for rows in blocks]
        self.shape = (len(frames), int(self._stops.max()))
        self._cells = np.zeros(self.shape, np.float32)

    def smoothed_path(self, slopes: np.ndarray, constants: np.ndarray, more: np.ndarray | None = None) -> Smoothed:
        """Event i costs `slopes[t] @ templates[i] + constants[i]` at frame t, plus what the windowed `more` says.

        The larger the costs are, the nearer the mixture is to the cheapest path. All arrays are float32.
        """
        cells, templates, spare = self._cells, self.templates, np.empty(self.shape[1], np.float32)
        totals, shares = np.full(len(templates) + 1, UNREACHED, np.float32), np.zeros(len(templates) + 1, np.float32)
        totals[0], shares[-1] = 0, 1  # In both, an event's entry follows one for the time before the first event.
        for rows, events in self._blocks:
            np.matmul(slopes[rows], templates[events].T, out=cells[rows, : events.stop - events.start])
            if more is not None:
                cells[rows] += more[rows]
            own = (constants[events], totals[events.start :], spare)
            _forward(self._firsts[rows], self._stops[rows], cells[rows], *own)
            totals -= totals.min()
        mixed, durations = np.empty(slopes.shape, np.float32), np.zeros(len(templates), np.float32)
        for rows, events in reversed(self._blocks):
            own = (durations[events], shares[events.start :], spare)
            _backward(self._firsts[rows], self._stops[rows], cells[rows], *own)
            np.matmul(cells[rows, : events.stop - events.start], templates[events], out=mixed[rows])
        return Smoothed(mixed, durations, cells)

    def columns(self, windowed: np.ndarray) -> Iterator[np.ndarray]:
        """For each event, its entries at the frames that it may cover."""
        for event, (first, stop) in enumerate(zip(self.band.first[:-1], self.band.last[1:], strict=True)):
            yield windowed[np.arange(first, stop), event - self.window_starts[first:stop]]


@kernel
def _forward(
    firsts: np.ndarray,
    stops: np.ndarray,
    cells: np.ndarray,
    constants: np.ndarray,
    totals: np.ndarray,
    spare: np.ndarray,
) -> None:
    """Each cell's cost is replaced by the share of the paths through it whose event starts there."""
    for frame in range(len(firsts)):
        first, stop = firsts[frame], stops[frame]
        row, own, staying, entering = cells[frame, first:stop], constants[first:], totals[first + 1 :], totals[first:]
        for cell in range(len(row)):
            saving = staying[cell] - entering[cell]
            root = np.sqrt(saving * saving + np.float32(0.25))
            lesser_share = np.float32(0.125) / (root * (root + abs(saving)))
            spare[cell] = row[cell] + own[cell] + min(staying[cell], entering[cell]) - lesser_share * root
            row[cell] = np.float32(1) - lesser_share if saving > 0 else lesser_share
        for cell in range(len(row)):
            staying[cell] = spare[cell]
        entering[0] = UNREACHED


@kernel
def _backward(
    firsts: np.ndarray,
    stops: np.ndarray,
    cells: np.ndarray,
    durations: np.ndarray,
    shares: np.ndarray,
    spare: np.ndarray,
) -> None:
    """Each cell now gets its share of all the paths."""
    for frame in range(len(firsts) - 1, -1, -1):
        first, stop = firsts[frame], stops[frame]
        row, lasting, own, earlier = cells[frame, first:stop], durations[first:], shares[first + 1 :], shares[first:]
        for cell in range(len(row)):
            share = own[cell] if own[cell] > np.float32(NO_SHARE) else np.float32(0)
            spare[cell] = share * row[cell]
            own[cell], row[cell] = share - spare[cell], share
        for cell in range(len(row)):
            earlier[cell] += spare[cell]
            lasting[cell] += row[cell]
        cells[frame, :first] = 0
        cells[frame, stop:] = 0
