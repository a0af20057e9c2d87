"""Filters on the mel scale."""

import numpy as np


def mel_bank(bands: int, *, highest_hz: float, window_samples: int, rate_hz: int) -> np.ndarray:
    """Triangular filters of equal area, shaped (bands, bins), evenly spaced in log(1 + f / 700 Hz)."""
    edges_hz = 700 * np.expm1(np.linspace(0, np.log1p(highest_hz / 700), bands + 2))
    bins_hz = np.fft.rfftfreq(window_samples, 1 / rate_hz)
    bank = np.array([np.interp(bins_hz, edges_hz[band : band + 3], (0, 1, 0)) for band in range(bands)], np.float32)
    return bank / bank.sum(axis=1, keepdims=True)
