"""What happens to sound between the players and the file."""

import numpy as np
from synthesis import SAMPLES, resonances, wobble

from agogic.audio.pitchgram import RATE_HZ

FFT_SAMPLES = 5 * 2**16
HZ = np.maximum(np.fft.rfftfreq(FFT_SAMPLES, 1 / RATE_HZ), 1)


def record(dry, rng):
    """Reverberation, an uneven microphone, noise and sometimes a telephone. The direct sound is not delayed."""
    decay = 10 ** rng.uniform(-0.7, 0.42)
    time = np.arange(int(decay * RATE_HZ)) / RATE_HZ
    tail = rng.standard_normal(len(time)) * 1e-3 ** (time / decay) * (time > rng.uniform(0.003, 0.025))
    darkness = 1 / np.hypot(1, HZ / rng.uniform(800, 6000))
    wet = np.fft.rfft(tail / np.linalg.norm(tail), FFT_SAMPLES) * darkness * 10 ** (rng.uniform(-32, 6) / 20)
    gain = resonances(rng, rng.uniform(0, 4))(HZ) * (HZ.clip(100) / 700) ** rng.uniform(-0.4, 0.4)
    gain /= np.hypot(1, (rng.choice([25, 25, 60, 120]) / HZ) ** 2)
    if rng.random() < 0.15:
        gain /= np.hypot(1, (rng.uniform(150, 350) / HZ) ** 4) * np.hypot(1, (HZ / rng.uniform(2800, 5000)) ** 4)
    sound = np.fft.irfft(np.fft.rfft(dry, FFT_SAMPLES) * (1 + wet) * gain)[:SAMPLES]
    sound /= sound.std() + 1e-9
    if rng.random() < 0.1:
        sound = sound.clip(-3, 3)
    colour = HZ.clip(40) ** rng.uniform(-1, 0) * resonances(rng, 3)(HZ)
    noise = np.fft.irfft(np.fft.rfft(rng.standard_normal(FFT_SAMPLES)) * colour)[:SAMPLES]
    if rng.random() < 0.1:  # Crackle, or clapping.
        noise *= np.exp(wobble(rng, SAMPLES, 150))
    return (sound + noise / noise.std() * 10 ** (-rng.uniform(9, 60) / 20)).astype(np.float32)
