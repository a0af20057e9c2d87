"""One training clip from one seed: its pitchgram and its notes."""

from pathlib import Path

import music
import numpy as np
import synthesis
from banks import DRUMS, sampled
from music import Composer, Layer
from rooms import record

from agogic.audio.pitchgram import pitchgram

# General MIDI programs that have a clear pitch and sound at the written octave.
KEYBOARDS = [0, 0, 0, 0, 0, 1, 1, 2, 3, 4, 6, 24, 25, 46]
PLUCKED = [0, 1, 2, 4, 5, 6, 7, 8, 11, 12, 13, 15, 24, 25, 26, 27, 28, 29, 30, 45, 46, 105, 107]
ORCHESTRAL = [40, 40, 41, 42, 48, 48, 49, 56, 57, 60, 61, 64, 65, 66, 68, 69, 70, 71, 72, 73, 74]
HELD = [*ORCHESTRAL, 16, 17, 18, 19, 20, 21, 22, 50, 52, 53, 54, 62, 75, 79, 80, 81, 88, 89, 90]
BASSES = [32, 33, 34, 35, 36, 38, 39]
SCENE_SHARES = {"keyboard": 0.3, "chamber": 0.27, "solo": 0.1, "singer": 0.13, "band": 0.1, "orchestra": 0.1}


def keyboard(composer: Composer, rng, bank):
    centre = rng.integers(50, 72)
    written = [composer.melody(centre, centre + rng.integers(16, 36), rng.integers(4))]
    for _ in range(rng.integers(1, 4)):
        low = rng.integers(centre - 28, centre + 8)
        choices = (
            composer.chords(low, low + 16, rng.choice([music.STEADY, music.SONGLIKE, music.SLOW])),
            composer.figuration(low, low + rng.integers(12, 28)),
            composer.melody(low, low + 18, rng.integers(5)),
            [(beat, length, pitch - 12) for beat, length, pitch in written[0]],
        )
        written.append(choices[rng.integers(4)])
    layers = [composer.perform(notes, spread_seconds=rng.uniform(0.002, 0.02), legato=False) for notes in written]
    start, end, pitch, loudness = (
        np.concatenate(field) for field in zip(*(vars(x).values() for x in layers), strict=True)
    )
    # Two hands on one key strike it once.
    order = np.lexsort((start, pitch))
    keep = order[np.r_[True, (np.diff(pitch[order]) != 0) | (np.diff(start[order]) > 0.07)]]
    layer = Layer(start[keep], end[keep], pitch[keep], loudness[keep])
    pedalling = composer.beat_times[:: rng.choice([1, 2, 4])] if rng.random() < 0.55 else np.array([])
    pedalling = pedalling[pedalling < music.CLIP_SECONDS]
    if rng.random() < 0.6:
        return sampled([(layer, rng.choice(KEYBOARDS))], bank, pedalling), [layer]
    lifts = np.r_[pedalling, music.CLIP_SECONDS + 9]
    releases = lifts[np.searchsorted(lifts, layer.end - 0.05)] if len(pedalling) else layer.end
    return synthesis.struck(layer, rng, np.maximum(releases, layer.end)), [layer]


def line(composer: Composer, rng, bank, low, kind, *, voice_share):
    spread_seconds = rng.uniform(0.01, 0.04)
    layer = composer.perform(composer.melody(low, low + 17, kind), spread_seconds=spread_seconds, legato=True)
    if rng.random() < voice_share and 38 < low < 68:
        return synthesis.sung(layer, rng), [layer]
    if rng.random() < 0.75:
        return synthesis.bowed_or_blown(layer, rng), [layer]
    return sampled([(layer, rng.choice(HELD if rng.random() < 0.7 else PLUCKED))], bank), [layer]


def ensemble(composer: Composer, rng, bank, *, band):
    def played(notes, programs):
        return composer.perform(notes, spread_seconds=rng.uniform(0.002, 0.015), legato=False), rng.choice(programs)

    layers = [played(composer.melody(28, 48, rng.integers(3)), BASSES if band else [42, 43, 48, 58, 70])]
    for _ in range(rng.integers(3, 7)):
        low, programs = rng.integers(45, 74), PLUCKED + HELD if band else ORCHESTRAL
        choices = (
            composer.melody(low, low + 18, rng.integers(3)),
            composer.chords(low, low + 14, rng.choice([music.STEADY, music.SONGLIKE, music.SLOW])),
            composer.figuration(low, low + 16),
        )
        layers.append(played(choices[rng.choice(3, p=[0.5, 0.35, 0.15])], programs))
    drums = []
    if band:
        figure = [(step / 4, key) for step in range(16) for key in (36, 38, 42, 42, 46, 54) if rng.random() < 0.25]
        hits = [(bar + beat, 0.2, key) for bar in range(0, composer.beats - 5, 4) for beat, key in figure]
        drums.append(played(hits, [DRUMS]))
    return sampled(layers + drums, bank), [layer for layer, _ in layers]


def clip(seed: list[int], banks: list[Path]) -> tuple[np.ndarray, np.ndarray]:
    """The pitchgram's rows, and a row (start seconds, end seconds, pitch) for each note."""
    rng = np.random.default_rng(seed)
    bank = banks[rng.integers(len(banks))]
    scene = rng.choice(list(SCENE_SHARES), p=list(SCENE_SHARES.values()))
    composer = Composer(rng, rng.uniform(0.38, 1.0))
    if scene == "keyboard":
        stems = [keyboard(composer, rng, bank)]
    elif scene == "chamber":
        lows = np.array([38, 48, 54, 61])[np.sort(rng.permutation(4)[: rng.choice([2, 3, 4, 4, 4])])] + rng.integers(
            -3, 7
        )
        kind, voice_share = rng.choice([music.STEADY, music.STEADY, music.SONGLIKE]), rng.choice([0, 0, 0, 1])
        stems = [line(composer, rng, bank, low, kind, voice_share=voice_share) for low in lows]
    elif scene in ("solo", "singer"):
        low, kinds = (rng.integers(42, 66), 2) if scene == "singer" else (rng.integers(34, 76), 3)
        stems = [line(composer, rng, bank, low, rng.integers(kinds), voice_share=scene == "singer")]
        if rng.random() < 0.25:
            stems.append(keyboard(composer, rng, bank))
    else:
        stems = [ensemble(composer, rng, bank, band=scene == "band")]
    dry = sum(sound / (sound.std() + 1e-9) * 10 ** (rng.normal(0, 3) / 20) for sound, _ in stems)
    notes = [np.c_[layer.start, layer.end, layer.pitch] for _, layers in stems for layer in layers]
    return pitchgram(record(dry, rng), tuning_cents=rng.normal(0, 7)).rows, np.concatenate(notes)
