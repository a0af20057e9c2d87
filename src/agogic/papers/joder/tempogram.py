"""How strongly the onsets pulse at each tempo, with tempi an octave apart taken as one (Grosche's cyclic tempogram)."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from agogic.audio.spectra import hann

WINDOW_SECONDS = 6.0
STEP_FRAMES = 10
SLOWEST_PER_MINUTE = 30
OCTAVES = 4


def cyclic_tempogram(onset_strength: np.ndarray, tempi_per_minute: np.ndarray, *, hop_seconds: float) -> np.ndarray:
    """Tempi by frames, with the strongest tempo of each frame at 1."""
    window = hann(round(WINDOW_SECONDS / hop_seconds))
    octaves = np.log2(tempi_per_minute / SLOWEST_PER_MINUTE).round(9) % 1 + np.arange(OCTAVES)[:, None]
    cycles = np.multiply.outer(SLOWEST_PER_MINUTE / 60 * 2**octaves, np.arange(len(window)) * hop_seconds)
    padded = np.pad(onset_strength, (len(window) // 2, len(window)))
    windows = sliding_window_view(padded, len(window))[: len(onset_strength) + STEP_FRAMES : STEP_FRAMES] * window
    strengths = np.abs(np.exp(-2j * np.pi * cycles).astype(np.complex64) @ windows.T).sum(axis=0)
    strengths /= np.maximum(strengths.max(axis=0), np.finfo(np.float32).tiny)
    return strengths[:, (np.arange(len(onset_strength)) + STEP_FRAMES // 2) // STEP_FRAMES]
