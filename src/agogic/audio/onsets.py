"""Where a spectrum rises."""

import numpy as np


def spectral_flux(levels: np.ndarray, *, lag_frames: int = 1) -> np.ndarray:
    """The summed rise into each frame of logarithmic levels shaped (frames, bands)."""
    now, before = levels[lag_frames:], levels[: max(len(levels) - lag_frames, 0)]
    flux = np.zeros(len(levels), np.float32)
    # Written so that unsigned levels cannot wrap round.
    flux[lag_frames:] = (np.maximum(now, before) - before).sum(axis=1, dtype=np.float32)
    return flux
