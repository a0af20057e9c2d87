"""Short-time spectra, made in blocks so that only their folded form is ever held whole."""

import numpy as np

from agogic.audio.fourier import FilterBank
from agogic.search.ranges import blocks

BLOCK_FRAMES = 256


def frame_count(sample_count: int, hop_samples: int) -> int:
    """Frame t is centred on sample t * hop_samples."""
    return sample_count // hop_samples + 1


def hann(window_samples: int) -> np.ndarray:
    """Scaled so that a sinusoid's peak in the spectrum is its amplitude."""
    window = np.hanning(window_samples + 1)[:-1]
    return (window * (2 / window.sum())).astype(np.float32)


def folded_spectra(
    samples: np.ndarray, bank: np.ndarray, *, window_samples: int, hop_samples: int, squared: bool = False
) -> np.ndarray:
    """Magnitudes or their squares, through a filter bank shaped (bands, bins). The result is (frames, bands)."""
    window, filters = hann(window_samples), FilterBank(bank)
    folded = np.empty((frame_count(len(samples), hop_samples), len(bank)), np.float32)
    for frames in blocks(len(folded), BLOCK_FRAMES):
        bands = filters.bands(samples, frames, window=window, hop_samples=hop_samples, squared=squared)
        folded[frames.start : frames.stop] = bands.T
    return folded


def pitch_to_hz(pitch: np.ndarray | float) -> np.ndarray:
    return 440 * np.exp2((np.asarray(pitch) - 69) / 12)


def hz_to_pitch(hz: np.ndarray) -> np.ndarray:
    return 69 + 12 * np.log2(hz / 440)


def pitch_bank(pitches: np.ndarray, *, window_samples: int, rate_hz: int) -> np.ndarray:
    """Triangular filters, shaped (pitches, bins), centred on evenly spaced MIDI pitches.

    Where the filters would be narrower than a bin, they interpolate between the two nearest.
    """
    bin_hz = rate_hz / window_samples
    centres = pitch_to_hz(pitches)[:, None] / bin_hz
    widths = np.maximum(centres * (2 ** ((pitches[1] - pitches[0]) / 12) - 1), 1)
    distances = np.abs(np.arange(window_samples // 2 + 1, dtype=np.float32) - centres.astype(np.float32))
    return np.maximum(1 - distances / widths.astype(np.float32), 0)
