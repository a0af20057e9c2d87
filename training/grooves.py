"""What a rhythm section plays: a random figure of one bar, again and again over the composer's chords."""

import numpy as np
from music import Composer, Layer, Written

KICK, SIDE_STICK, SNARE, CLAP, CLOSED_HAT, OPEN_HAT, CRASH, RIDE, TAMBOURINE = 36, 37, 38, 39, 42, 46, 49, 51, 54
SHAKER, TOMS = 70, (50, 48, 47, 45, 43, 41)


def figure(composer: Composer, step: float, density: float) -> list[tuple[float, float]]:
    """The beat and the length of each stroke, on a grid of `step` beats. Each lasts until the next."""
    grid = np.arange(0, 4, step)
    bar = grid[(composer.rng.random(len(grid)) < density * np.where(grid % 0.5, 0.6, 1)) | (grid == 0)]
    beats = (np.arange(0, composer.beats - 8, 4)[:, None] + bar).ravel()
    return list(zip(beats, np.diff(beats, append=beats[-1] + 1), strict=True))


def drumming(composer: Composer) -> Written:
    """A backbeat under a cymbal, with crashes and fills."""
    rng, bars = composer.rng, range(0, composer.beats - 8, 4)
    cymbal = rng.choice([CLOSED_HAT, CLOSED_HAT, CLOSED_HAT, OPEN_HAT, OPEN_HAT, RIDE, RIDE, CRASH])
    snare = rng.choice([SNARE, SNARE, SNARE, SNARE + 2, SNARE + 2, SIDE_STICK, CLAP])
    hits = [(beat, KICK) for beat, _ in figure(composer, rng.choice([0.25, 0.5, 1]), rng.uniform(0.25, 0.6))]
    hits += [(bar + beat, snare) for bar in bars for beat in (1, 3, 3.75)[: 2 + (rng.random() < 0.2)]]
    hits += [(beat, cymbal) for beat in np.arange(0, bars.stop, rng.choice([0.25, 0.5, 0.5, 1]))]
    hits += [(bar, CRASH) for bar in bars if rng.random() < 0.25]
    for bar in bars:
        if rng.random() < 0.2:
            hits += [(bar + beat, rng.choice([snare, *TOMS])) for beat in np.arange(rng.choice([2, 3]), 4, 0.25)]
    if rng.random() < 0.35:
        shaken = rng.choice([TAMBOURINE, SHAKER])
        hits += [(beat, shaken) for beat, _ in figure(composer, 0.25, 1)]
    return [(beat, 0.5, key) for beat, key in hits]


def bass_line(composer: Composer) -> Written:
    rng, low = composer.rng, composer.rng.integers(28, 37)
    if rng.random() < 0.25:
        return composer.melody(low, low + 17, rng.integers(3))
    strokes = figure(composer, rng.choice([0.25, 0.5, 0.5, 1]), rng.uniform(0.3, 1.2))
    return [(beat, length, composer.root(beat, low) + rng.choice([0] * 6 + [7, 12])) for beat, length in strokes]


def strumming(composer: Composer, *, power_chords: bool, stroke_seconds: float) -> Layer:
    """Chords whose strings are struck in turn over `stroke_seconds`: down on the beat, and up between beats."""
    rng, notes, places = composer.rng, [], []
    low, string_count, colour = (
        rng.integers(40, 46 if power_chords else 56),
        rng.integers(3, 7),
        rng.choice([0, 0, 1, 6]),
    )
    for beat, length in figure(composer, rng.choice([0.25, 0.5, 0.5, 0.5, 1, 2]), rng.uniform(0.4, 1.3)):
        root = composer.root(beat, low)
        if power_chords:
            pitches = root + np.array([0, 7, 12])[: 2 + string_count % 2]
        else:
            # The colour is a ninth or a seventh.
            added = composer.scale[composer.scale.searchsorted(root + 12) + colour - 7 * (colour > 3)]
            above = composer.chord(beat, root + 5, root + 30)[: string_count - 1]
            pitches = np.unique([root, *above, added])
        notes += [(beat, length, pitch) for pitch in pitches]
        places += list(np.linspace(-0.5, 0.5, len(pitches)) * (-1 if beat % 1 else 1))
    beat_seconds = composer.beat_times[1] - composer.beat_times[0]
    ring = rng.choice([1, 1.4, 1.8])
    strummed = [
        (max(beat + place * stroke_seconds / beat_seconds, 0), min(length * ring, 4), pitch)
        for (beat, length, pitch), place in zip(notes, places, strict=True)
    ]
    return composer.perform(strummed, spread_seconds=0.003, legato=False)
