"""How weight is spread over each boundary's cells of a band, each cell being a frame wide."""

import numpy as np

from agogic.search.band import Band


class Spreads:
    def __init__(self, band: Band, weights: np.ndarray) -> None:
        self.band, self._sums = band, np.zeros(band.size + 1)
        np.cumsum(weights, dtype=np.float64, out=self._sums[1:])

    def quantile_frames(self, share: float) -> np.ndarray:
        """For each boundary, the frame below which that share of its weight lies."""
        sums, starts, stops = self._sums, self.band.offsets[:-1], self.band.offsets[1:]
        wanted = sums[starts] + share * (sums[stops] - sums[starts])
        cells = np.clip(np.searchsorted(sums, wanted) - 1, starts, stops - 1)
        within = np.clip((wanted - sums[cells]) / np.maximum(sums[cells + 1] - sums[cells], 1e-300), 0, 1)
        return self.band.first + cells - starts + within - 0.5

    def share_near(self, frames: np.ndarray, reach_frames: float) -> np.ndarray:
        """For each boundary, the weight within reach of the given frame, up to 1."""
        edges = frames + np.array([[-reach_frames], [reach_frames]]) - self.band.first + 0.5
        places = self.band.offsets[:-1] + np.clip(edges, 0, self.band.widths)
        cells = np.minimum(places.astype(int), self.band.size - 1)
        below, above = self._sums[cells] + (places - cells) * (self._sums[cells + 1] - self._sums[cells])
        return np.clip(above - below, 0, 1)
