"""What happens to sound between the players and the file."""

import numpy as np
from effects import compressed, filtered, lossily_coded, reverberated
from synthesis import resonances, wobble

# The ranges of the reverberation's seconds and of its decibels over the direct sound.
ANY_ROOM, HALL, STUDIO = ((0.2, 2.6), (-32, 6)), ((1.3, 4.0), (-6, 13)), ((0.2, 1.8), (-30, -6))


def record(dry, rng, room=ANY_ROOM):
    """Reverberation, an uneven microphone and noise, and sometimes a telephone, a compressor or an encoder.

    The direct sound is not delayed.
    """
    seconds, wet_db = room
    sound = reverberated(dry, rng, seconds=np.exp(rng.uniform(*np.log(seconds))), wet_db=rng.uniform(*wet_db))
    sound = filtered(sound, _microphone(rng))
    if rng.random() < (0.7 if room == STUDIO else 0.1):
        sound = compressed(sound, rng)
    sound /= sound.std() + 1e-9
    if rng.random() < (0.4 if room == STUDIO else 0.1):
        sound = sound.clip(-3, 3)
    slope, uneven = rng.uniform(-1, 0), resonances(rng, 3)
    noise = filtered(rng.standard_normal(len(sound)), lambda hz: hz.clip(40) ** slope * uneven(hz))
    if rng.random() < 0.1:  # Crackle, or clapping.
        noise *= np.exp(wobble(rng, len(sound), 150))
    sound = sound + noise / noise.std() * 10 ** (-rng.uniform(20 if room == STUDIO else 9, 60) / 20)
    return (lossily_coded(sound, rng) if rng.random() < 0.3 else sound).astype(np.float32)


def _microphone(rng):
    uneven, tilt, lowest_hz = resonances(rng, rng.uniform(0, 4)), rng.uniform(-0.4, 0.4), rng.choice([25, 25, 60, 120])
    low_hz, high_hz = (rng.uniform(150, 350), rng.uniform(2800, 5000)) if rng.random() < 0.12 else (0, np.inf)

    def gain_at(hz):
        telephone = np.hypot(1, (low_hz / hz) ** 4) * np.hypot(1, (hz / high_hz) ** 4)
        return uneven(hz) * (hz.clip(100) / 700) ** tilt / np.hypot(1, (lowest_hz / hz) ** 2) / telephone

    return gain_at
