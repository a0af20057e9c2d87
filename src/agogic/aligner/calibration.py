"""Every fitted number of the default method. `training/calibrate.py` fits them, and stores them with the networks."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from agogic.performance.network import WEIGHTS


class Judge(NamedTuple):
    """Turns signs into log odds: a weighted sum of them, and of a few bent sums of them."""

    bends: np.ndarray  # (signs + 1, sums)
    weights: np.ndarray  # (signs + 1 + sums)

    def log_odds(self, signs: np.ndarray) -> np.ndarray:
        """For each row of signs."""
        signs = np.c_[signs, np.ones(len(signs))]
        return np.c_[signs, np.tanh(signs @ self.bends)] @ self.weights


class Calibration(NamedTuple):
    cue_weights: np.ndarray  # The usual weights of the route's cues: a row for each texture.
    cue_precision: np.ndarray  # The inverse of their covariance from one recording to the next.
    note_judge: Judge  # Is an attack within 100 ms?
    played_judge: Judge  # Was it played at all, about then? As a log likelihood ratio.
    piece_judge: Judge  # Is the recording of this score?

    def arrays(self) -> dict[str, np.ndarray]:
        judges = {f"{name}_{part}": array for name in _JUDGES for part, array in getattr(self, name)._asdict().items()}
        return {"cue_weights": self.cue_weights, "cue_precision": self.cue_precision, **judges}


_JUDGES = "note_judge", "played_judge", "piece_judge"


def load_calibration(path: Path) -> Calibration:
    with np.load(path) as stored:
        judges = (Judge(*(stored[f"{name}_{part}"] for part in Judge._fields)) for name in _JUDGES)
        return Calibration(stored["cue_weights"], stored["cue_precision"], *judges)


@cache
def shipped_calibration() -> Calibration:
    return load_calibration(WEIGHTS)
