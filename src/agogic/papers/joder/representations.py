"""Joder's three views of pitch content, and his onset feature. All have a frame every 20 ms."""

from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from agogic.audio.onsets import spectral_flux
from agogic.audio.spectra import folded_spectra, pitch_bank
from agogic.methods import RATES_HZ
from agogic.papers.mel import mel_bank

Representation = Literal["spectrogram", "semigram", "chroma"]

RATE_HZ = RATES_HZ["papers.joder"]
HOP_SAMPLES = 320
HOP_SECONDS = HOP_SAMPLES / RATE_HZ
WINDOW_SAMPLES = 1600
BIN_HZ = RATE_HZ / WINDOW_SAMPLES
SPECTROGRAM_HZ = np.arange(3, 401) * BIN_HZ
SEMIGRAM_PITCHES = np.arange(21, 109)
FLOOR = 0.01  # Added to every bin, as a share of the mean bin, so that silence looks flat whatever its hum.

FLUX_WINDOW_SAMPLES = 640
FLUX_BANDS = 64
FLUX_GAIN = 10.0  # Over the mean level, before the logarithm.
FLUX_MEDIAN_FRAMES = 51


def pitch_frames(
    samples: np.ndarray, representation: Representation, *, tuning_cents: float, power: float
) -> np.ndarray:
    """Frames by bins, each frame summing to 1. A power of 1 gives magnitudes, and 2 energies."""
    if representation == "spectrogram":
        centres = SPECTROGRAM_HZ[:, None] / BIN_HZ * 2 ** (tuning_cents / 1200)
        bank = np.maximum(1 - np.abs(np.arange(WINDOW_SAMPLES // 2 + 1) - centres), 0).astype(np.float32)
    else:
        bank = pitch_bank(SEMIGRAM_PITCHES + tuning_cents / 100, window_samples=WINDOW_SAMPLES, rate_hz=RATE_HZ)
    frames = folded_spectra(samples, bank, window_samples=WINDOW_SAMPLES, hop_samples=HOP_SAMPLES, squared=True)
    frames = (frames / (frames.max() or 1)) ** (power / 2)
    level = frames.mean(axis=0)
    frames /= level + (level.mean() or 1)  # So that a loud bass or drum does not decide the match.
    if representation == "chroma":
        frames = frames @ np.eye(12, dtype=np.float32)[SEMIGRAM_PITCHES % 12]
    frames += FLOOR**power * (frames.mean() or 1)
    return frames / frames.sum(axis=1, keepdims=True)


def onset_strength(samples: np.ndarray) -> np.ndarray:
    """Spectral flux above its running median, scaled so that the strong onsets are about 1."""
    bank = mel_bank(FLUX_BANDS, highest_hz=RATE_HZ / 2, window_samples=FLUX_WINDOW_SAMPLES, rate_hz=RATE_HZ)
    levels = folded_spectra(samples, bank, window_samples=FLUX_WINDOW_SAMPLES, hop_samples=HOP_SAMPLES)
    flux = spectral_flux(np.log1p(levels / (levels.mean() or 1) * FLUX_GAIN))
    windows = sliding_window_view(np.pad(flux, FLUX_MEDIAN_FRAMES // 2), FLUX_MEDIAN_FRAMES)
    flux = np.maximum(flux - np.median(windows, axis=1), 0)
    # Where under one frame in a hundred is an onset, the percentile alone would be noise.
    return flux / (max(np.percentile(flux, 99), 0.1 * flux.max()) or 1)
