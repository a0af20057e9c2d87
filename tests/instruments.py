"""Instruments for the tests. They share no code with the product's synthesizer, nor with what trained the networks."""

import numpy as np

RATE_HZ = 16_000


def _hz(pitch):
    return 440 * 2 ** ((pitch - 69) / 12)


def _tone(hz, levels, envelopes=1.0):
    """`hz` is the fundamental at each sample."""
    numbers = np.arange(1, len(levels) + 1)
    audible = np.asarray(levels) * (numbers * hz.max() < 7500)
    phases = (2 * np.pi / RATE_HZ * np.cumsum(hz))[:, None] * numbers
    return (np.sin(phases.astype(np.float32)) * envelopes) @ audible


def _time(seconds):
    return np.arange(int(seconds * RATE_HZ)) / RATE_HZ


def struck(pitch, seconds, rng):
    time = _time(seconds + 0.06)
    decays = np.exp(-time[:, None] * (1.2 + 0.7 * np.arange(6))).astype(np.float32)
    tone = _tone(np.full(len(time), _hz(pitch)), [1, 0.6, 0.35, 0.25, 0.12, 0.08], decays)
    return tone * np.minimum(time / 0.003, 1) * np.minimum(time[::-1] / 0.06, 1)


def blown(pitch, seconds, rng, *, attack_seconds=0.03):
    time = _time(seconds + attack_seconds)
    hz = _hz(pitch + 0.1 * np.sin(2 * np.pi * 5 * time + rng.uniform(0, 6)))
    swell = np.minimum(np.minimum(time, time[::-1]) / attack_seconds, 1)
    return 0.7 * _tone(hz, [1, 0.5, 0.3, 0.1, 0.05]) * swell


def swelling(pitch, seconds, rng):
    """With no attack to speak of."""
    return blown(pitch, seconds + 0.2, rng, attack_seconds=0.45)


def sung(pitch, seconds, rng):
    time = _time(seconds * 0.92)
    hz = _hz(pitch - 0.7 * np.exp(-time / 0.04) + 0.3 * np.sin(2 * np.pi * 5.6 * time) * np.minimum(time / 0.3, 1))
    partials = _hz(pitch) * np.arange(1, 13)
    vowel = sum(gain / (1 + ((partials - centre) / 250) ** 2) for centre, gain in ((600, 1), (1300, 0.5), (2700, 0.2)))
    return _tone(hz, vowel + 0.2 / np.arange(1, 13)) * np.minimum(np.minimum(time / 0.02, time[::-1] / 0.04), 1)


def drum(rng):
    time = _time(0.12)
    return (0.8 * rng.standard_normal(len(time)) + np.sin(2 * np.pi * 70 * time)) * np.exp(-time / 0.025)


def render(starts, ends, pitches, seconds, instrument=struck):
    """A negative pitch is a drum."""
    samples, rng = np.zeros(int(seconds * RATE_HZ), np.float32), np.random.default_rng(0)
    for start, end, pitch in zip(starts, ends, pitches, strict=True):
        sound = drum(rng) if pitch < 0 else instrument(pitch, max(end - start, 0.03), rng)
        room = samples[round(start * RATE_HZ) :][: len(sound)]
        room += 0.1 * sound[: len(room)]
    return samples
