"""A small synthesizer: a struck string for pitches, and a burst of noise for drums."""

import numpy as np

RING_SECONDS = 5.0
RELEASE_SECONDS = 0.06
ATTACK_SECONDS = 0.003
PARTIALS = 8
PEAK = 0.9


def synthesize(
    start_seconds: np.ndarray,
    end_seconds: np.ndarray,
    pitches: np.ndarray,
    velocities: np.ndarray,
    *,
    rate_hz: int,
    sample_count: int,
) -> np.ndarray:
    """Pitches are MIDI numbers, which may be fractional, or NaN for a drum."""
    sound = np.zeros(sample_count, np.float32)
    release = np.linspace(1, 0, round(RELEASE_SECONDS * rate_hz), dtype=np.float32)
    starts = np.clip(np.round(start_seconds * rate_hz), 0, sample_count).astype(int)
    holds = np.round(np.clip(end_seconds - start_seconds, 0, RING_SECONDS) * rate_hz).astype(int)
    distinct, kinds = np.unique(pitches, return_inverse=True)
    for kind, pitch in enumerate(distinct):
        chosen = kinds == kind
        tone = _tone(pitch, np.arange(holds[chosen].max() + len(release), dtype=np.float32) / rate_hz, rate_hz)
        for start, hold, velocity in zip(starts[chosen], holds[chosen], velocities[chosen].tolist(), strict=True):
            note = tone[: hold + len(release)] * (velocity / 127) ** 2
            note[hold:] *= release
            sound[start : start + len(note)] += note[: sample_count - start]
    return sound


def gain(sound: np.ndarray, peak: float = PEAK) -> float:
    """What brings the sound to that peak."""
    return peak / float(max(sound.max(), -sound.min(), 1e-12))


def _tone(pitch: float, seconds: np.ndarray, rate_hz: int) -> np.ndarray:
    if np.isnan(pitch):
        return np.random.default_rng(0).standard_normal(len(seconds), np.float32) * np.exp(-60 * seconds) / 2
    hertz = 440 * 2 ** (float(pitch - 69) / 12)
    tone = np.zeros_like(seconds)
    for partial in range(1, min(PARTIALS, int(rate_hz / 2 / hertz)) + 1):
        decay = 0.6 + hertz * partial / 500  # High partials die away sooner.
        tone += np.sin(2 * np.pi * hertz * partial * seconds) * np.exp(-decay * seconds) / partial**1.4
    return tone * np.minimum(seconds / ATTACK_SECONDS, 1)
