"""What amplifiers, studios and encoders do to a sound. None of it moves an onset."""

import numpy as np
from scipy import fft, signal
from synthesis import CONTROL_HZ, STEP, by_sample, resonances, smooth, wobble

from agogic.audio.pitchgram import RATE_HZ

FILTER_SAMPLES = 2048


def at_level(sound, decibels: float = 0):
    """Scaled by its level while it plays, so that rests do not make it louder."""
    power = np.square(sound[: len(sound) // 1600 * 1600]).reshape(-1, 1600).mean(axis=1)
    return sound * (10 ** (decibels / 20) / np.sqrt(power[power >= 0.02 * power.max()].mean() + 1e-18))


def filtered(sound, gain_at):
    """Through a filter with no delay, whose gain is this function of the frequency in hertz."""
    response = fft.fftshift(fft.irfft(gain_at(np.maximum(fft.rfftfreq(FILTER_SAMPLES, 1 / RATE_HZ), 1))))
    response = (response * np.hanning(FILTER_SAMPLES + 1)[:-1]).astype(np.float32)
    return signal.oaconvolve(sound.astype(np.float32), response)[FILTER_SAMPLES // 2 :][: len(sound)]


def equalised(sound, rng, *, low_cut_hz: float, brightness: float):
    """Uneven, and tilted by about `brightness` times 6 dB an octave."""
    uneven, tilt = resonances(rng, rng.uniform(1, 4)), rng.normal(brightness, 0.25)
    return filtered(
        sound, lambda hz: uneven(hz) * (hz.clip(250, 4000) / 700) ** tilt / np.hypot(1, (low_cut_hz / hz) ** 2)
    )


def deepened(sound, rng):
    """With up to 12 dB more bass."""
    boost, corner_hz = rng.uniform(0, 3), rng.uniform(70, 150)
    return filtered(sound, lambda hz: 1 + boost / (1 + (hz / corner_hz) ** 2))


def distorted(sound, rng):
    """An overdriven amplifier and its loudspeaker."""
    driven = signal.resample_poly(at_level(equalised(sound, rng, low_cut_hz=120, brightness=0.4)), 2, 1)
    bias = rng.uniform(0, 0.4)
    clipped = signal.resample_poly(np.tanh(driven * 10 ** rng.uniform(0, 1.5) + bias) - np.tanh(bias), 1, 2)
    cabinet, corner_hz = resonances(rng, 4), rng.uniform(2500, 5500)
    return filtered(clipped, lambda hz: cabinet(hz) / np.hypot(1, (hz / corner_hz) ** 3) / np.hypot(1, (90 / hz) ** 2))


def compressed(sound, rng):
    """Turned down while it is loud: quickly, and up again slowly."""
    sound = at_level(sound)
    power = np.square(np.pad(sound, (0, -len(sound) % STEP + STEP))).reshape(-1, STEP).mean(axis=1)
    power = np.maximum(smooth(power, 0.02), 10 ** rng.uniform(-1.2, 0))
    release = np.arange(len(power)) / CONTROL_HZ / rng.uniform(0.02, 0.15)
    held = np.maximum.accumulate(np.log(power) + release) - release
    return sound * by_sample(np.exp(-0.5 * rng.uniform(0.4, 0.9) * smooth(held, 0.01)), len(sound))


def multiplied(sound, rng, *, players: int, cents: float):
    """Several in unison, each with their own vibrato, and drifting a little in pitch and time."""
    steps, positions, total = len(sound) // STEP + 2, np.arange(len(sound)), np.zeros(len(sound))
    for _ in range(players):
        turns = np.cumsum(rng.uniform(4.8, 6.8) * (1 + 0.1 * wobble(rng, steps, 100))) / CONTROL_HZ
        vibrato_seconds = rng.uniform(0, 1.5) * cents / 1731 / (2 * np.pi * 6) * np.sin(2 * np.pi * turns)
        drift_seconds = smooth(wobble(rng, steps, 0.5 * CONTROL_HZ), 0.2) * cents / 1731 * 0.35
        delays = by_sample((vibrato_seconds + drift_seconds + rng.normal(0, 0.005)) * RATE_HZ, len(sound))
        total += np.interp(positions - delays, positions, sound)
    return total


def echoed(sound, rng):
    delay, gain = int(rng.uniform(0.08, 0.45) * RATE_HZ), 10 ** rng.uniform(-1.1, -0.45)
    return sound + sum(gain * 0.35**n * np.pad(sound, ((n + 1) * delay, 0))[: len(sound)] for n in range(3))


def reverberated(sound, rng, *, seconds: float, wet_db: float):
    """With a few early reflections, and a tail that dies away by 60 dB in `seconds`, its treble sooner."""
    time = np.arange(int(seconds * RATE_HZ)) / RATE_HZ
    noise, crossover_hz = rng.standard_normal(len(time)), rng.uniform(800, 6000)
    noise[rng.integers(min(len(time), RATE_HZ // 12), size=8)] *= rng.uniform(1, 12)
    bass = filtered(noise, lambda hz: 1 / (1 + (hz / crossover_hz) ** 2))
    tail = bass * 1e-3 ** (time / seconds) + (noise - bass) * rng.uniform(0, 0.8) * 1e-6 ** (time / seconds)
    tail *= (time > rng.uniform(0.003, 0.025)) * np.minimum(time / (rng.uniform(0.001, 0.025) * seconds), 1)
    response = tail * 10 ** (wet_db / 20) / np.linalg.norm(tail) * (np.linalg.norm(bass) / np.linalg.norm(noise))
    response[0] = 1
    return signal.fftconvolve(sound.astype(np.float32), response.astype(np.float32))[: len(sound)]


def lossily_coded(sound, rng):
    """Each short block's spectrum is rounded, the more coarsely the louder its band, so that weak bins vanish."""
    window = np.sin(np.pi * (np.arange(512) + 0.5) / 512)
    padded = np.pad(sound, (256, 256 + -len(sound) % 256))
    spectra = fft.dct(np.lib.stride_tricks.sliding_window_view(padded, 512)[::256] * window, norm="ortho")
    edges = np.unique(np.r_[0, np.geomspace(12, 512, 20).round().astype(int)])
    band_levels = np.sqrt(np.add.reduceat(spectra**2, edges[:-1], axis=1) / np.diff(edges)) + 1e-9
    steps = (band_levels * rng.uniform(0.4, 1.3) * np.linspace(0.6, 1.6, len(edges) - 1)).repeat(np.diff(edges), axis=1)
    blocks = fft.idct(np.round(spectra / steps) * steps, norm="ortho") * window
    return (blocks[:-1, 256:] + blocks[1:, :256]).ravel()[: len(sound)]
