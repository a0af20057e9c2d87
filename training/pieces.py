"""Random pieces with a score, a recording and true onsets, as varied and as faulty as those that people bring."""

from dataclasses import dataclass, replace
from pathlib import Path

import clips
import numpy as np
import rooms
from music import Composer
from stems import KITS, Players

from agogic.audio.pitchgram import RATE_HZ
from agogic.score.model import NOTE, UNPITCHED, ChordSymbol, Form, Measure, Part, Score

SCENE_SHARES = {
    clips.keyboard: 0.22,
    clips.chamber: 0.1,
    clips.solo: 0.08,
    clips.singer: 0.2,
    clips.choir: 0.04,
    clips.orchestra: 0.12,
    clips.band: 0.24,
}
PLAYED = np.dtype([("quarter", "f8"), ("length_quarters", "f8"), ("pitch", "i8"), ("stem", "i8"), ("seconds", "f8")])


@dataclass(frozen=True)
class Piece:
    score: Score
    samples: np.ndarray
    onsets: np.ndarray  # Of PLAYED, with the written pitches: each time that a note or a chord symbol's beat is played.
    transposition: int
    straight: bool  # Played once through.


class Scribe(Composer):
    """Keeps what it gives the players. An unsteady one stretches single beats, as learners and soloists do."""

    def __init__(self, rng, *, seconds: float, band: bool) -> None:
        super().__init__(rng, rng.uniform(0.35, 0.8 if band else 1.0), seconds=seconds, band=band)
        self.written: list[tuple[float, float, int]] = []
        if not band:
            unsteadiness = rng.choice([0, 0.03, 0.08, 0.2])
            lengths = np.diff(self.beat_times) * rng.lognormal(0, unsteadiness, self.beats)
            lengths += (rng.random(self.beats) < unsteadiness / 4) * rng.exponential(0.8, self.beats)
            self.beat_times = self.beat_times[0] + np.r_[0, np.cumsum(lengths)]

    def perform(self, notes, **manner):
        self.written += notes
        return super().perform(notes, **manner)

    def transcribed(self, layer, stem: int) -> np.ndarray:
        """Each note of a layer as the nearest written note of its pitch."""
        quarters, lengths, pitches = np.array(self.written).T
        played = np.interp(layer.start, self.beat_times, np.arange(self.beats + 1))
        nearest = (np.abs(played[:, None] - quarters) + 9 * (layer.pitch[:, None] != pitches)).argmin(axis=1)
        fields = quarters[nearest].round(5), lengths[nearest], layer.pitch, np.full(len(nearest), stem), layer.start
        return np.array(list(zip(*fields, strict=True)), PLAYED)


def pieces(seed: list[int], banks: list[Path]) -> list[Piece]:
    """One performance, with each kind of score that it might be given."""
    rng = np.random.default_rng(seed)
    scene = rng.choice(list(SCENE_SHARES), p=list(SCENE_SHARES.values()))
    scribe = Scribe(rng, seconds=rng.uniform(30, 80 if scene is clips.band else 55), band=scene is clips.band)
    stems = scene(Players(scribe, banks[rng.integers(len(banks))]))
    places = clips.SCENES[scene][1]
    samples = rooms.record(sum(stem.sound for stem in stems), rng, places[rng.integers(len(places))])
    voiced = [stem for stem in stems if stem.layer]
    notes = np.concatenate([scribe.transcribed(stem.layer, index) for index, stem in enumerate(voiced)])
    scores = [(notes, ())]
    if len(voiced) > 1:
        lead = next((index for index, stem in enumerate(voiced) if stem.sung), rng.integers(len(voiced)))
        scores.append((notes[notes["stem"] == lead], ()))
    if scene is clips.band:
        chart = _chart(scribe, rng)
        scores.append((scores[-1][0][: rng.choice([0, len(notes)])], chart))
        scores += [(_block_chords(scribe, chart), ())] * (rng.random() < 0.5)
    elif scene is not clips.keyboard and len(voiced) == 1:
        scores.append((notes, ()))
    faultiness = [0, 0.02, 0.1, 0.2] if scene is clips.singer else [0, 0, 0.01, 0.05]
    made = [_piece(scribe, samples, *score, rng, rng.choice(faultiness)) for score in scores]
    made += [_practised(made[0], rng)] if scene in (clips.keyboard, clips.solo, clips.chamber) else []
    return [*made, _excerpt(made[rng.integers(len(scores))], rng)]


def _chart(scribe: Scribe, rng) -> tuple[ChordSymbol, ...]:
    """A symbol at each change of harmony, now and then left out or a beat early."""
    count = int(np.searchsorted(scribe.beat_times, scribe.seconds - 0.5))
    beats = np.flatnonzero(np.diff(scribe.roots[:count], prepend=-1) * (rng.random(count) > 0.05))
    starts = np.maximum(beats - (rng.random(len(beats)) < 0.05), 0)
    symbols = []
    for beat, start, stop in zip(beats, starts, [*starts[1:], count], strict=True):
        root = scribe.root(beat, 60) % 12
        classes = tuple(dict.fromkeys([root, *scribe.chord(beat, 60, 71) % 12]))
        symbols.append(ChordSymbol(float(start), float(stop - start), start // 4, classes, None, "", ""))
    return tuple(symbols)


def _block_chords(scribe: Scribe, chart: tuple[ChordSymbol, ...]) -> np.ndarray:
    """A chart typed in as held notes, whatever rhythm the band gives them."""
    rows = [
        (chord.quarter, chord.length_quarters, 55 + (each - 55) % 12, 0, scribe.beat_times[int(chord.quarter)])
        for chord in chart
        for each in chord.pitch_classes
    ]
    return np.array(rows, PLAYED)


def off_beat_pieces(seed: list[int], banks: list[Path]) -> list[Piece]:
    """A guitar that is strummed on the beats or only between them, against a chart and against held chords."""
    rng = np.random.default_rng(seed)
    scribe = Scribe(rng, seconds=rng.uniform(25, 45), band=True)
    players, beats = (
        Players(scribe, banks[rng.integers(len(banks))]),
        np.arange(scribe.beats - 5) + rng.choice([0, 0.5]),
    )
    strokes = [(beat, 0.45, pitch) for beat in beats for pitch in scribe.chord(beat, 52, 68)]
    stems = [players.on_bank(players.detached(strokes), [0, 24, 25, 27]), players.bass(), players.drums()]
    dry = sum(stem.sound for stem in clips.balanced(stems[: rng.integers(2, 4)], rng))
    samples, chart = rooms.record(dry, rng, rooms.STUDIO), _chart(scribe, rng)
    scores = (np.zeros(0, PLAYED), chart), (_block_chords(scribe, chart), ())
    return [_piece(scribe, samples, *score, rng, 0) for score in scores]


def drum_pieces(seed: list[int], banks: list[Path]) -> list[Piece]:
    """Drums alone, whose notes have no pitch."""
    rng = np.random.default_rng(seed)
    scribe = Scribe(rng, seconds=rng.uniform(20, 40), band=True)
    steps = np.cumsum(rng.choice([0.25, 0.5, 0.5, 1, 1.5], scribe.beats))
    hits = [(beat, 0.25, rng.choice([36, 38, 42, 45, 48])) for beat in steps[steps < scribe.beats - 5]]
    players = Players(scribe, banks[rng.integers(len(banks))])
    layer = players.detached(hits)
    notes = scribe.transcribed(layer, 0)
    notes["pitch"] = UNPITCHED
    samples = rooms.record(players.on_bank(layer, KITS).sound, rng, rooms.ANY_ROOM)
    piece = Piece(_score(notes, (), notes["quarter"].max() + 1, 120), samples, notes, 0, straight=True)
    return [piece, _excerpt(piece, rng)]


def _piece(scribe: Scribe, samples, notes, chords, rng, faultiness: float) -> Piece:
    """The faults are put into the score, which to the aligner is the same as the player making them."""
    transposition = int(rng.choice([0, 0, 0, 0, 0, 0, 0, 12, -12, *rng.integers(-5, 6, 2)]))
    notes = np.sort(notes, order="quarter")

    def chosen(share: float) -> np.ndarray:
        return rng.random(len(notes)) < share

    notes["pitch"] += chosen(faultiness) * rng.choice([-2, -1, -1, 1, 1, 2], len(notes)) - transposition
    if faultiness >= 0.1:  # A poor singer's key wanders, and the rhythm is not always the written one.
        notes["pitch"] += np.cumsum(chosen(faultiness / 5) * rng.choice([-1, 1], len(notes)))
        notes["quarter"] += chosen(faultiness / 2) * notes["length_quarters"] / 2
    unplayed = notes[chosen(faultiness / 3)]
    unplayed["quarter"] += unplayed["length_quarters"] / 2
    unplayed["pitch"] += rng.integers(-2, 3, len(unplayed))
    notes = notes[~chosen(faultiness / 3)]
    beats = np.zeros(2 * int(chords[-1].quarter + chords[-1].length_quarters) if chords else 0, PLAYED)
    beats["quarter"], beats["pitch"] = np.arange(len(beats)) / 2, UNPITCHED
    beats["seconds"] = np.interp(beats["quarter"], np.arange(scribe.beats + 1), scribe.beat_times)
    chords = tuple(
        chord._replace(pitch_classes=tuple((each - transposition) % 12 for each in chord.pitch_classes))
        for chord in chords
    )
    tempo = 60 / np.median(np.diff(scribe.beat_times)) * rng.lognormal(0, 0.2) if rng.random() < 0.6 else 120
    score = _score(np.r_[notes, unplayed], chords, max(len(beats) / 2, notes["quarter"].max(initial=0) + 2), tempo)
    return Piece(score, samples, np.r_[notes, beats], transposition, straight=True)


def _score(played: np.ndarray, chords, quarters: float, tempo: float) -> Score:
    played, count = np.sort(played, order=["quarter", "pitch"]), int(np.ceil(quarters / 4))
    notes = np.zeros(len(played), NOTE)
    for name in ("quarter", "length_quarters", "pitch"):
        notes[name] = played[name]
    notes["part"], notes["measure_index"] = played["stem"], np.minimum(played["quarter"] // 4, count - 1)
    measures = tuple(Measure(str(index + 1), 4.0 * index, 4.0, 4, 4) for index in range(count))
    form = Form((*((index + 1,) for index in range(count - 1)), ()), (count - 1,), tuple(range(count)))
    parts = (Part(""),) * (played["stem"].max(initial=0) + 1)
    return Score("piece", notes, ("",) * len(notes), measures, parts, form, ((0.0, tempo),), chords=chords)


def _practised(piece: Piece, rng) -> Piece:
    """Every few seconds the player breaks off, and goes back or skips ahead."""
    spans, start, reached = [], 0.0, 0.0
    while (reached := reached + rng.uniform(4, 12)) < len(piece.samples) / RATE_HZ - 4:
        spans.append((start, reached))
        start = max(reached + rng.choice([-1, -1, -1, 1]) * rng.uniform(1.5, 6), 0)
        spans += [(start, reached)] * (rng.integers(2) if start < reached else 0)
        reached = max(reached, start)
    return _spliced(piece, [*spans, (start, len(piece.samples) / RATE_HZ)], rng)


def _excerpt(piece: Piece, rng) -> Piece:
    seconds = rng.uniform(8, 20)
    start = rng.uniform(0, len(piece.samples) / RATE_HZ - seconds)
    return _spliced(piece, [(start, start + seconds)], rng)


def _spliced(piece: Piece, spans, rng) -> Piece:
    sounds, onsets, times = [], [], np.sort(np.r_[piece.onsets["seconds"], len(piece.samples) / RATE_HZ])
    for span in spans:
        start, stop = np.maximum(times[np.searchsorted(times[:-1], span)] - 0.03, 0)
        inside = piece.onsets[(start <= piece.onsets["seconds"]) & (piece.onsets["seconds"] < stop)]
        inside["seconds"] += sum(map(len, sounds)) / RATE_HZ - start
        sound = piece.samples[int(start * RATE_HZ) : int(stop * RATE_HZ)]
        fade = np.minimum(np.arange(len(sound))[::-1] / (rng.uniform(0.02, 0.3) * RATE_HZ), 1)
        sounds += [sound * fade, rng.normal(0, 0.005 * piece.samples.std(), int(rng.uniform(0.05, 2) * RATE_HZ))]
        onsets.append(inside)
    samples = np.concatenate(sounds).astype(np.float32)
    return replace(piece, samples=samples, onsets=np.concatenate(onsets), straight=False)
