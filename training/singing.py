"""A singer: one unbroken voice through vowels and consonants, from the choir loft to the rock stage."""

from dataclasses import dataclass

import numpy as np
from effects import filtered
from music import Layer
from synthesis import CONTROL_HZ, STEP, add_noise, add_partials, by_sample, resonances, smooth, wobble

from agogic.audio.pitchgram import RATE_HZ
from agogic.audio.spectra import pitch_to_hz

# A man's first three formants.
VOWELS_HZ = np.array(
    [
        *([750, 1200, 2600], [680, 1650, 2450], [620, 1200, 2450], [540, 1800, 2500], [440, 2000, 2600]),
        *([390, 1950, 2550], [300, 2250, 3000], [570, 880, 2500], [450, 850, 2500], [330, 850, 2300]),
        *([500, 1450, 2450], [470, 1300, 1700]),
    ]
)
VOICED_CONSONANTS_HZ = np.array(
    [[260, 1050, 2300], [260, 1550, 2600], [360, 1100, 2800], [340, 1100, 1500], [300, 650, 2250], [270, 2150, 3000]]
)
UPPER_FORMANTS_HZ = np.array([3400, 4350, 5500, 6500, 7500])
BANDWIDTHS_HZ = np.array([100, 120, 180, 250, 320, 500, 700, 900])


@dataclass
class Delivery:
    """Control curves. Those of pitch are in semitones."""

    pitch: np.ndarray
    held_seconds: np.ndarray  # Since the note began.
    gain: np.ndarray
    formants_hz: np.ndarray
    muffled: np.ndarray  # From 0 on a vowel to 1 with closed lips.
    consonants: np.ndarray  # Their noise, by sample.


def sung(layer: Layer, rng, *, freedom: float):
    """A note is timed at its vowel, or the middle of its glide.

    `freedom` runs from 0, for a trained singer, to 1 for one who scoops, falls, growls and half speaks.
    """
    delivery = _delivered(layer, rng, freedom)
    steps, count = len(delivery.gain), layer.sample_count
    fundamental_hz = pitch_to_hz(_contour(delivery, rng, freedom))
    gain = smooth(delivery.gain, rng.uniform(0.015, 0.05)) * np.exp(0.15 * wobble(rng, steps, 50))
    k = np.arange(1, min(int(7000 / np.median(fundamental_hz)), 48) + 1, dtype=np.float32)
    hz = fundamental_hz.astype(np.float32)[:, None] * k
    # A belted voice has strong upper partials, and a breathy one little but its fundamental.
    slope = rng.uniform(0.6, 2.1) + 0.15 * wobble(rng, steps, 120) + 0.5 * (1 - gain / (gain.max() + 1e-9))
    level = np.exp(-slope.astype(np.float32)[:, None] * np.log(k)) * (hz < 7800) * _vocal_tract(delivery, hz, rng)
    level[:, 0] *= rng.lognormal(-0.1, 0.5)
    level *= resonances(rng, rng.uniform(0, 4))(np.arange(0, 8000, 10))[np.minimum(hz / 10, 799).astype(int)]
    level /= 1 + smooth(delivery.muffled, 0.025).astype(np.float32)[:, None] * (hz / 450) ** 2
    level *= gain[:, None] / np.sqrt((level**2).sum(axis=1, keepdims=True))
    level *= 1 + wobble(rng, hz.shape, 5) * (0.07 + rng.uniform(0, 0.5) * hz / 7000)
    sound = np.zeros(count)
    add_partials(sound, 0, hz.astype(float), level.astype(float), rng.uniform(0, 7, len(k)))
    if rng.random() < 0.3 * freedom:  # A rough voice's pulses alternate in strength.
        roughness = (wobble(rng, steps, 100) * rng.uniform(0.1, 0.4)).clip(0, 0.7) * wobble(rng, steps, 6)
        sound *= 1 + by_sample(roughness, count) * np.sin(np.cumsum(by_sample(fundamental_hz, count)) * np.pi / RATE_HZ)
    colour = resonances(rng, 5)
    breath = filtered(rng.standard_normal(count), lambda hz: colour(hz) / np.hypot(1, 1200 / hz))
    return sound + delivery.consonants + breath * by_sample(gain, count) * 10 ** rng.uniform(-3, -1.7 + 0.6 * freedom)


def _delivered(layer: Layer, rng, freedom: float) -> Delivery:
    """Give the notes their syllables, and each syllable its way into and out of the pitch."""
    time = np.arange(layer.sample_count // STEP + 2) / CONTROL_HZ
    note = np.maximum(np.searchsorted(layer.start, time, side="right") - 1, 0)
    lengths = layer.end - layer.start
    errors = rng.normal(0, rng.uniform(0.08, 0.33), len(lengths)) * (1 + 0.6 * freedom * (lengths < 0.2))
    held = np.maximum(time - layer.start[note], 0)
    gain = ((time >= layer.start[note]) & (time < layer.end[note])) * layer.loudness[note]
    gain *= rng.lognormal(0, 0.25 * freedom, len(lengths))[note] * np.exp(-rng.uniform(-0.1, 0.7) * freedom * held)
    gain *= 1 - rng.uniform(0, 0.7) * np.exp(-held / 0.08) * (rng.random() > 0.6 * freedom)
    gain *= 1 - rng.uniform(0, 0.8) * np.exp(-np.abs(layer.end[note] - time) / 0.07)
    formants_hz, noise = np.empty((len(time), 3)), np.zeros(layer.sample_count)
    delivery = Delivery((layer.pitch + errors)[note], held, gain, formants_hz, np.zeros(len(time)), noise)
    vowel = formants_hz[:] = VOWELS_HZ[0]
    syllable_share, scoop = rng.choice([0.3 + 0.5 * freedom, 0.85, 1]), rng.uniform(0, 1.3)
    fall, spoken_share = rng.uniform(0, 1.5) * freedom, rng.choice([0, 0.05, 0.25]) * freedom
    bounds = np.r_[np.searchsorted(time, layer.start), len(time)]
    for index, (start, length) in enumerate(zip(layer.start, lengths, strict=True)):
        span = slice(bounds[index], bounds[index + 1])
        progress = np.minimum(held[span] / length, 1)
        delivery.pitch[span] += (progress - 0.5) * rng.normal(0, 1.8 if rng.random() < spoken_share else 0.3 * freedom)
        joined = index > 0 and start - layer.end[index - 1] < 0.005
        if joined and rng.random() > syllable_share and layer.pitch[index] != layer.pitch[index - 1]:
            formants_hz[span] = vowel
            continue
        first, vowel = VOWELS_HZ[rng.integers(len(VOWELS_HZ), size=2)] * rng.lognormal(0, 0.06, (2, 3))
        vowel = vowel if rng.random() < 0.15 + 0.35 * freedom else first  # A diphthong ends on another vowel.
        formants_hz[span] = first + (vowel - first) * progress[:, None] ** 2
        depth = rng.normal(scoop, 0.7) + rng.uniform(1, 3) * (rng.random() < 0.12 * freedom)
        delivery.pitch[span] -= depth * np.exp(-held[span] / min(rng.uniform(0.02, 0.09 + 0.04 * freedom), length / 3))
        if index:
            before = slice(bounds[index - 1], bounds[index])
            remaining = np.maximum(layer.end[index - 1] - time[before], 0)
            fall_seconds = min(rng.uniform(0.03, 0.12), lengths[index - 1] / 4)
            delivery.pitch[before] -= rng.exponential(fall) * np.exp(-remaining / fall_seconds) * (1.6 - joined)
        room_seconds = 0.45 * (start - (layer.start[index - 1] if index else 0))
        _add_consonant(delivery, rng, start, min(rng.uniform(0.03, 0.19), room_seconds), layer.loudness[index])
    return delivery


def _add_consonant(delivery: Delivery, rng, vowel_start: float, seconds: float, loudness: float) -> None:
    stop = int(np.ceil(vowel_start * CONTROL_HZ))
    span = slice(max(stop - int(seconds * CONTROL_HZ), 0), stop)
    delivery.pitch[span] = delivery.pitch[stop + 1] * 0.6 + delivery.pitch[span] * 0.4
    delivery.formants_hz[span] = VOICED_CONSONANTS_HZ[rng.integers(len(VOICED_CONSONANTS_HZ))]
    if rng.random() < 0.5:
        delivery.gain[span], delivery.muffled[span] = loudness * rng.uniform(0.15, 0.75), rng.uniform(0, 1) ** 2
        delivery.pitch[span] -= rng.exponential(0.3)
    else:
        delivery.gain[span] = 0
        seconds *= rng.choice([0.25, 1])
        hiss = {"level": 10 ** rng.uniform(-2.2, -0.7), "centre_hz": rng.uniform(1500, 7500), "decays": False}
        add_noise(delivery.consonants, rng, start=vowel_start - seconds, seconds=seconds, **hiss)


def _contour(delivery: Delivery, rng, freedom: float) -> np.ndarray:
    """The pitch that comes out: the intended one with glides, overshoot, vibrato and unsteadiness."""
    steps, glide_seconds = len(delivery.pitch), rng.uniform(0.05, 0.16)
    pitch = smooth(delivery.pitch, glide_seconds)
    pitch += rng.uniform(0, 0.5) * (pitch - smooth(pitch, 2 * glide_seconds))
    depth = rng.choice([0, 0.15, 0.4, 0.8]) * (1 - 0.4 * freedom) * (1 + 0.3 * wobble(rng, steps, 200))
    depth *= smooth(np.clip((delivery.held_seconds - 0.1 - 0.15 * freedom) / 0.3, 0.15, 1), 0.08)
    vibrato_hz = rng.uniform(4.5, 6.8) * (1 + 0.07 * wobble(rng, steps, 100))
    pitch += depth * np.sin(2 * np.pi * np.cumsum(vibrato_hz) / CONTROL_HZ)
    for semitones, steps_apart in (0.15, 60), (0.12, 18), (0.07, 3):
        pitch += semitones * rng.uniform(0.3, 1.2) * wobble(rng, steps, steps_apart)
    return pitch


def _vocal_tract(delivery: Delivery, hz: np.ndarray, rng) -> np.ndarray:
    """The gain at each partial of a chain of two-pole resonators, one for each formant."""
    size = np.interp(np.median(delivery.pitch) + rng.normal(0, 4), [55, 67], [1, 1.17]) * rng.lognormal(0, 0.04)
    centres = [smooth(formant * size, rng.uniform(0.05, 0.11))[:, None] for formant in delivery.formants_hz.T]
    centres[0] = np.maximum(centres[0], hz[:, :1] * rng.uniform(0.8, 1.15))  # The jaw drops for high notes.
    upper = UPPER_FORMANTS_HZ * size * rng.lognormal(0, 0.05, len(UPPER_FORMANTS_HZ))
    centres += list(upper[upper < 7900])
    cosine, power = np.cos(hz * (2 * np.pi / RATE_HZ)), np.ones_like(hz)
    sine_squared = 1 - cosine**2
    for centre, width in zip(centres, BANDWIDTHS_HZ * rng.uniform(0.7, 1.6), strict=False):
        radius = np.exp(-np.pi * width / RATE_HZ)
        real = np.float32(1 + radius**2) * cosine - np.float32(2 * radius * np.cos(2 * np.pi * centre / RATE_HZ))
        power *= real**2 + np.float32((1 - radius**2) ** 2) * sine_squared
    return power**-0.5
