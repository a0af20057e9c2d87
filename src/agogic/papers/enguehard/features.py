"""What Enguehard's methods take from a recording."""

import numpy as np

from agogic.audio.recording import Recording
from agogic.audio.spectra import folded_spectra
from agogic.papers.enguehard.settings import Frames
from agogic.papers.mel import mel_bank

HIGHEST_HZ = 4000.0  # Higher bands tell little about pitch.
LOG_GAIN = 10.0  # Over the recording's mean level, before the logarithm.


def features_of(recording: Recording, frames: Frames) -> np.ndarray:
    """Frames by features, each frame of length 1 unless it is silent."""
    window_samples = frames.window_samples
    bank = mel_bank(frames.bands, highest_hz=HIGHEST_HZ, window_samples=window_samples, rate_hz=recording.rate_hz)
    features = folded_spectra(recording.samples, bank, window_samples=window_samples, hop_samples=frames.hop_samples)
    features = features.astype(float)
    if frames.features == "mfcc":
        cosines = np.cos(np.outer(np.arange(frames.bands) + 0.5, np.arange(frames.bands // 2)) * np.pi / frames.bands)
        features = np.log1p(features / (features.mean() or 1) * LOG_GAIN) @ (cosines / np.linalg.norm(cosines, axis=0))
    return features / np.maximum(np.linalg.norm(features, axis=1, keepdims=True), np.finfo(np.float32).tiny)
