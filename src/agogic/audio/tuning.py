"""How far a recording lies from the semitones of A = 440 Hz, and how that moves."""

import numpy as np

from agogic.audio.spectra import BLOCK_FRAMES, hann, hz_to_pitch
from agogic.search.ranges import blocks

WINDOW_SECONDS = 0.128
LOWEST_HZ, HIGHEST_HZ = 150, 2500  # Lower peaks are too coarse to place, and higher partials too inharmonic.
PROBES_A_STEP = 6
SMOOTHING_SECONDS = 8.0
DRIFT_CENTS = 15  # A piano's stretched octaves move the estimate by less than this from passage to passage.


def tuning_curve_cents(samples: np.ndarray, *, rate_hz: int, step_samples: int) -> np.ndarray:
    """The tuning in each step of the sound. It is one constant within ±50 unless the pitch clearly drifts."""
    votes = _votes(samples, rate_hz, step_samples)
    steady_cents = np.angle(votes.sum()) * 50 / np.pi
    width = SMOOTHING_SECONDS * rate_hz / step_samples
    reach = int(3 * width)
    kernel = np.exp(-0.5 * (np.arange(-reach, reach + 1) / width) ** 2)
    local = np.convolve(votes, kernel)[reach : reach + len(votes)]
    # Passages with no clear pitch keep the tuning of their neighbours.
    clear = np.flatnonzero(np.abs(local) >= 0.3 * np.percentile(np.abs(local), 75))
    cents = np.interp(np.arange(len(votes)), clear, np.unwrap(np.angle(local[clear])) * 50 / np.pi)
    cents -= 100 * np.round((np.median(cents) - steady_cents) / 100)
    if np.percentile(np.abs(cents - steady_cents), 90) < DRIFT_CENTS:
        return np.full(len(votes), steady_cents)
    return cents


def _votes(samples: np.ndarray, rate_hz: int, step_samples: int) -> np.ndarray:
    """For each step, the sum of its spectral peaks as points on a circle that turns once a semitone."""
    window = hann(round(WINDOW_SECONDS * rate_hz))
    step_count = len(samples) // step_samples + 1
    # Short recordings can afford to be looked at closely.
    probes = PROBES_A_STEP * int(np.clip(100 // step_count, 1, 6))
    if len(samples) < len(window):
        return np.zeros(step_count, complex)
    starts = np.minimum(np.arange(step_count * probes) * step_samples // probes, len(samples) - len(window))
    votes = np.zeros(step_count, complex)
    for block in blocks(len(starts), BLOCK_FRAMES):
        frames = np.lib.stride_tricks.sliding_window_view(samples, len(window))[starts[block]] * window
        frame, points = _peaks(frames, bin_hz=rate_hz / len(window))
        np.add.at(votes, (block.start + frame) // probes, points)
    return votes


def _peaks(frames: np.ndarray, *, bin_hz: float) -> tuple[np.ndarray, np.ndarray]:
    """Each peak's frame, and its point on the circle."""
    spectra = np.abs(np.fft.rfft(frames, norm="ortho")[:, : round(HIGHEST_HZ / bin_hz)])
    spectra[:, : round(LOWEST_HZ / bin_hz) - 2] = np.inf
    middle = spectra[:, 1:-1]
    loudest = spectra[:, round(LOWEST_HZ / bin_hz) :].max(axis=1, keepdims=True)
    frame, below = np.nonzero((middle > spectra[:, :-2]) & (middle > spectra[:, 2:]) & (middle > 0.1 * loudest))
    left, peak, right = (np.log(spectra[frame, below + offset].astype(float) + 1e-20) for offset in range(3))
    bins = below + 1 + 0.5 * (left - right) / np.minimum(left - 2 * peak + right, -1e-9)
    return frame, np.exp(0.7 * peak + 2j * np.pi * hz_to_pitch(bins * bin_hz))
