"""The map between played quarters and seconds."""

from typing import Literal, NamedTuple

import numpy as np

from agogic.result.visits import NEAR_QUARTERS


class TimeMap(NamedTuple):
    """Linear between knots. Where the playing broke off, a position stands twice: as it stopped, and as it went on."""

    quarters: np.ndarray
    seconds: np.ndarray

    def start_seconds(self, played_quarters: np.ndarray) -> np.ndarray:
        """When whatever starts at these positions starts: after any break there."""
        return self._at(played_quarters, "right")

    def end_seconds(self, played_quarters: np.ndarray) -> np.ndarray:
        """When whatever ends at these positions ends: before any break there."""
        return self._at(played_quarters, "left")

    def played_quarters(self, seconds: np.ndarray) -> np.ndarray:
        """The position at these times. It stands still in a break, and before and after the knots."""
        return np.interp(seconds, self.seconds, self.quarters)

    def without_breaks(self) -> "TimeMap":
        """The same performance on a clock that stops when the playing does."""
        return TimeMap(self.quarters, np.r_[0, np.cumsum(np.diff(self.seconds) * (np.diff(self.quarters) > 0))])

    def _at(self, played_quarters: np.ndarray, side: Literal["left", "right"]) -> np.ndarray:
        quarter_steps, second_steps = np.diff(self.quarters), np.diff(self.seconds)
        moving = quarter_steps > 0
        slopes = np.divide(second_steps, quarter_steps, out=np.zeros(len(moving)), where=moving)
        # Beyond the knots lie only rests and the ends of notes, which go on at the nearest tempo.
        first, last = slopes[moving][[0, -1]] if moving.any() else (0.5, 0.5)
        after = np.searchsorted(self.quarters, played_quarters + (NEAR_QUARTERS if side == "right" else -NEAR_QUARTERS))
        knot = np.clip(after - (side == "right"), 0, len(self.quarters) - 1)
        return self.seconds[knot] + (played_quarters - self.quarters[knot]) * np.r_[first, slopes, last][after]
