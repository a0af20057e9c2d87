"""One training clip from one seed: a scene of several players, mixed and recorded."""

from pathlib import Path

import effects
import music
import numpy as np
import rooms
from music import Composer
from singing import sung
from stems import BASSES, HELD, ORCHESTRAL, PLUCKED, Players, Stem

from agogic.audio.pitchgram import pitchgram

NOTE = np.dtype([("start_seconds", "f8"), ("end_seconds", "f8"), ("pitch", "i8"), ("sung", "?")])


def balanced(stems: list[Stem], rng, spread_db: float = 3) -> list[Stem]:
    for stem in stems:
        stem.sound = effects.at_level(stem.sound, rng.normal(0, spread_db))
    return stems


def four_parts(players: Players, kinds: list[int]) -> list[music.Written]:
    """Two to four of bass, tenor, alto and soprano."""
    rng = players.rng
    lows = rng.permutation([39, 48, 54, 60])[: rng.choice([2, 3, 4, 4, 4])] + rng.integers(-3, 7)
    kind = rng.choice(kinds)
    return [players.composer.melody(low, low + 17, kind) for low in lows]


def keyboard(players: Players) -> list[Stem]:
    return [players.keyboard()]


def chamber(players: Players) -> list[Stem]:
    parts = four_parts(players, [music.STEADY, music.STEADY, music.STEADY, music.SONGLIKE, music.SONGLIKE, music.BUSY])
    return balanced([players.soloist(part) for part in parts], players.rng)


def solo(players: Players) -> list[Stem]:
    low = players.rng.integers(34, 76)
    stems = [players.soloist(players.composer.melody(low, low + 17, players.rng.integers(3)))]
    return balanced(stems + ([players.keyboard()] if players.rng.random() < 0.3 else []), players.rng)


def singer(players: Players) -> list[Stem]:
    rng, low = players.rng, players.rng.integers(42, 66)
    melody = players.composer.melody(low, low + 17, rng.choice([music.STEADY, music.SONGLIKE, music.SPEECHLIKE]))
    stems = [players.singer(melody, freedom=rng.random())]
    if rng.random() < 0.4:
        stems.append(players.keyboard() if rng.random() < 0.6 else players.guitar(driven=False))
    return balanced(stems, rng)


def choir(players: Players) -> list[Stem]:
    parts = four_parts(players, [music.STEADY, music.STEADY, music.SONGLIKE, music.SLOW])
    if players.rng.random() < 0.35:
        return balanced([players.singer(part, freedom=0.2) for part in parts], players.rng)
    return balanced([players.section(part, choir=True) for part in parts], players.rng)


def orchestra(players: Players) -> list[Stem]:
    rng, composer = players.rng, players.composer
    bass, tune = composer.melody(29, 50, rng.choice([0, 1, 2, 4])), composer.melody(62, 88, rng.integers(5))
    lines = [bass, tune] + [composer.melody(low, low + 17, rng.integers(5)) for low in (48, 55) if rng.random() < 0.6]
    for line, octave in (bass, 12), (tune, -12):
        if rng.random() < 0.4:
            lines.append([(beat, length, pitch + octave) for beat, length, pitch in line])
    stems = [players.section(line, choir=False) for line in lines]
    for _ in range(rng.choice([0, 1, 2, 3, 4])):
        part = tune if rng.random() < 0.2 else players.any_part(rng.integers(45, 74))
        stems.append(players.on_bank(players.detached(part), [*ORCHESTRAL, 6, 45, 46]))
    return balanced(stems, rng, spread_db=4)


def band(players: Players) -> list[Stem]:
    """A rhythm section, and mostly a singer in front of it."""
    rng, stems = players.rng, []

    def add(stem: Stem, decibels: float, *, low_cut_hz: float) -> None:
        sound = effects.equalised(stem.sound, rng, low_cut_hz=low_cut_hz, brightness=0.15)
        sound = effects.compressed(sound, rng) if rng.random() < 0.4 else sound
        stems.append(Stem(effects.at_level(sound, rng.normal(decibels, 3)), stem.layer, stem.sung))

    if rng.random() < 0.85:
        kit = players.drums()
        kit.sound = effects.deepened(kit.sound, rng)
        add(kit, 2, low_cut_hz=30)
    if rng.random() < 0.9:
        bass = players.bass()
        bass.sound = effects.deepened(bass.sound, rng)
        add(bass, 1, low_cut_hz=30)
    chords = (
        lambda: players.guitar(driven=False),
        lambda: players.guitar(driven=True),
        players.comping,
        players.pad,
        lambda: players.on_bank(players.detached(players.any_part(rng.integers(45, 74))), PLUCKED + HELD),
    )
    for kind in rng.choice(len(chords), rng.integers(1, 5), p=[0.25, 0.22, 0.13, 0.13, 0.27]):
        add(chords[kind](), -2, low_cut_hz=rng.uniform(50, 200))
    backing_db = 20 * np.log10(sum(stem.sound for stem in stems).std() + 1e-9)
    for stem in front_line(players):
        stem.sound = stem.sound * 10 ** (backing_db / 20)
        stems.append(stem)
    return stems


def front_line(players: Players) -> list[Stem]:
    """A band's tune, at its level against a backing of unit power."""
    rng, composer = players.rng, players.composer
    low, decibels = round(rng.triangular(42, 50, 66)), rng.normal(-4.5, 3.5)
    melody = composer.melody(low, low + 15, rng.choice([music.SONGLIKE, music.SPEECHLIKE, music.SPEECHLIKE]))
    if rng.random() < 0.15:
        raised = [(beat, length, pitch + 12) for beat, length, pitch in melody]
        stem = rng.choice([players.lead_guitar, players.soloist])(raised if low < 56 else melody)
        return [Stem(effects.at_level(stem.sound, decibels), stem.layer)]
    freedom = rng.uniform(0.3, 1)
    voices = [(players.singer(melody, freedom=freedom), decibels)]
    if rng.random() < 0.25:  # The same part, sung again.
        layer = voices[0][0].layer
        voices.append((Stem(sung(layer, rng, freedom=freedom), None), decibels - rng.uniform(0, 8)))
    for _ in range(rng.choice([0, 0, 0, 0, 1, 1, 2])):
        part = composer.harmony(melody) if rng.random() < 0.7 else composer.melody(low + 3, low + 15, music.SLOW)
        voices.append((players.singer(part, freedom=freedom / 2), decibels - rng.uniform(2, 9)))
    for stem, level_db in voices:
        sound = effects.equalised(stem.sound, rng, low_cut_hz=rng.uniform(70, 260), brightness=0.3)
        sound = effects.compressed(sound, rng) if rng.random() < 0.7 else sound
        sound = effects.distorted(sound, rng) if rng.random() < 0.04 else sound
        sound = effects.echoed(sound, rng) if rng.random() < 0.3 else sound
        sound = effects.reverberated(sound, rng, seconds=rng.uniform(0.4, 2.2), wet_db=rng.uniform(-24, -4))
        stem.sound = effects.at_level(sound, level_db)
    return [stem for stem, _ in voices]


def sampled_ensemble(players: Players, basses: list[int], programs: list[int]) -> list[Stem]:
    """Several parts straight from the bank, at its own balance."""
    rng = players.rng
    stems = [players.on_bank(players.detached(players.composer.melody(28, 48, rng.integers(3))), basses)]
    parts = (players.any_part(rng.integers(45, 74)) for _ in range(rng.integers(3, 7)))
    return stems + [players.on_bank(players.detached(part), programs) for part in parts]


def sampled_band(players: Players) -> list[Stem]:
    return [*sampled_ensemble(players, BASSES, PLUCKED + HELD), players.drums()]


def sampled_orchestra(players: Players) -> list[Stem]:
    return sampled_ensemble(players, [42, 43, 48, 58, 70], ORCHESTRAL)


# Each scene's share of the clips, and the rooms that it is recorded in.
SCENES = {
    keyboard: (0.03, [rooms.ANY_ROOM]),
    chamber: (0.06, [rooms.ANY_ROOM] * 5 + [rooms.HALL]),
    solo: (0.04, [rooms.ANY_ROOM]),
    singer: (0.12, [rooms.ANY_ROOM]),
    choir: (0.03, [rooms.ANY_ROOM, rooms.HALL]),
    orchestra: (0.07, [rooms.ANY_ROOM, rooms.HALL, rooms.HALL]),
    band: (0.65, [rooms.STUDIO] * 5 + [rooms.ANY_ROOM]),
}
# For the networks that must answer for every note. Where most notes are drowned, they learn to guess them from the
# chord, which blurs them in time.
CLEAR_SCENES = {
    keyboard: (0.3, [rooms.ANY_ROOM]),
    chamber: (0.24, [rooms.ANY_ROOM]),
    solo: (0.1, [rooms.ANY_ROOM]),
    singer: (0.13, [rooms.ANY_ROOM]),
    choir: (0.03, [rooms.ANY_ROOM]),
    sampled_band: (0.1, [rooms.ANY_ROOM]),
    sampled_orchestra: (0.1, [rooms.ANY_ROOM]),
}


def clip(seed: list[int], scenes: dict, banks: list[Path], *, seconds: float) -> tuple[np.ndarray, np.ndarray]:
    """The pitchgram's rows and the notes (of NOTE) of one of these scenes."""
    rng = np.random.default_rng(seed)
    scene = rng.choice(list(scenes), p=[share for share, _ in scenes.values()])
    bank = banks[rng.integers(len(banks))]
    beat_seconds = rng.uniform(0.33, 0.8) if scene is band else rng.uniform(0.38, 1.0)
    stems = scene(Players(Composer(rng, beat_seconds, seconds=seconds, band=scene is band), bank))
    notes = [
        (start, end, pitch, stem.sung)
        for stem in stems
        if stem.layer
        for start, end, pitch in zip(stem.layer.start, stem.layer.end, stem.layer.pitch, strict=True)
    ]
    places = scenes[scene][1]
    samples = rooms.record(sum(stem.sound for stem in stems), rng, places[rng.integers(len(places))])
    return pitchgram(samples, tuning_cents=rng.normal(0, 7)).rows, np.array(notes, NOTE)
