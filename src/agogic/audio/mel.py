"""Magnitude spectra on the mel scale."""

import numpy as np

from agogic.audio.recording import Recording
from agogic.audio.spectra import folded_spectra

WINDOW_SAMPLES = 1024


def mel_bank(bands: int, *, highest_hz: float, rate_hz: int) -> np.ndarray:
    """Triangular filters of equal area, shaped (bands, bins), evenly spaced in log(1 + f / 700 Hz)."""
    edges_hz = 700 * np.expm1(np.linspace(0, np.log1p(highest_hz / 700), bands + 2))
    bins_hz = np.fft.rfftfreq(WINDOW_SAMPLES, 1 / rate_hz)
    bank = np.array([np.interp(bins_hz, edges_hz[band : band + 3], (0, 1, 0)) for band in range(bands)], np.float32)
    return bank / bank.sum(axis=1, keepdims=True)


def mel_spectrogram(recording: Recording, *, bands: int, highest_hz: float, hop_seconds: float) -> np.ndarray:
    bank = mel_bank(bands, highest_hz=highest_hz, rate_hz=recording.rate_hz)
    hop_samples = round(hop_seconds * recording.rate_hz)
    return folded_spectra(recording.samples, bank, window_samples=WINDOW_SAMPLES, hop_samples=hop_samples)
