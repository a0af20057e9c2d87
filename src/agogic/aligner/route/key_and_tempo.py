"""A first look: in what key, and at about what tempo, is the score played?"""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from agogic.aligner.evidence import Evidence, Texture
from agogic.aligner.route.frames import AudioFrames, ScoreFrames
from agogic.aligner.route.gains import TRANSPOSED_NATS, USUAL_WITNESS_SECONDS
from agogic.aligner.route.windows import WINDOW_SECONDS, Windows
from agogic.performance import posteriorgram as grams
from agogic.performance.network import ONSET, SUSTAIN
from agogic.score.model import UNPITCHED, Score
from agogic.threads import in_parallel

POOLING = 4
SLOPES = 1.066 ** np.arange(-7, 8)  # Slots a frame. One layout of the score in slots serves this range of tempi.
STRAY_NATS = 0.4  # For each step of the slopes by which one window's tempo differs from the whole's.
FARTHEST_SEMITONES = 30
FIRST_STATES, MOST_STATES = 400_000, 1_600_000  # Frames times slots, for each key in the first round and the second.
SECOND_ROUND, LAST_ROUND = 8, 3  # How many guesses go on to each.
SHORT_SECONDS = 45.0
CHORD_SECONDS = 0.03
CLEAR_NATS = 12.0  # No wrong key or tempo gains this much in each window.


class Guess(NamedTuple):
    nats: float  # For each window.
    transposition: int
    stretch: float  # How much slower than written it is played.
    layout: ScoreFrames

    @property
    def is_clear(self) -> bool:
        return self.nats > CLEAR_NATS


def guess_key_and_tempo(score: Score, evidence: Evidence) -> list[Guess]:
    """The guesses that deserve a search, best first. Each round looks more closely at fewer of them."""
    pooling = 1 if evidence.texture is Texture.DRUMS else POOLING
    audio = AudioFrames(evidence, pooling)
    layouts = [ScoreFrames(score, pooling, stretch) for stretch in _likely_stretches(score, evidence.with_voice)]
    likely, others = _transpositions(audio, layouts[0])

    def windows(states: int) -> Windows:
        return Windows(audio, layouts[0], evidence.cue_weights, likely[0], 1 - audio.hush, states)

    few = windows(FIRST_STATES)
    # In a short excerpt, even a good fit may be luck.
    is_short = audio.count * audio.frame_seconds < SHORT_SECONDS
    guesses: list[Guess] = []
    for group in [layouts] if is_short else [layouts[:1], layouts[1:]]:
        guesses = _ranked(few, list(product(group, likely)), guesses)
        if guesses[0].is_clear and not is_short:
            return guesses[:1]
    if not guesses[0].is_clear:
        guesses = _ranked(few, list(product(layouts, others)), guesses)
        kept = [*((guess.layout, guess.transposition) for guess in guesses[:SECOND_ROUND]), *product(layouts, [0])]
        guesses = _ranked(windows(MOST_STATES), list(dict.fromkeys(kept)))
    # Where the tempo is free and the tune faint, windows say little: the score as it stands always gets a search.
    as_written = min(layouts, key=lambda layout: abs(np.log(float(layout.stretch))))
    distinct: list[Guess] = []
    for guess in (*guesses[:1], Guess(0, 0, float(as_written.stretch), as_written), *guesses[1:]):
        alike = (other for other in distinct if (other.transposition - guess.transposition) % 12 == 0)
        if all(abs(np.log(guess.stretch / other.stretch)) > np.log(1.25) for other in alike):
            distinct.append(guess)
    chosen = distinct[:LAST_ROUND]
    if not guesses[0].is_clear and not any(guess.transposition for guess in chosen):
        # A window or two cannot pay for another key, though a search may: the best of those gets one too.
        chosen += [guess for guess in guesses if guess.transposition][:1]
    return chosen


def _ranked(windows: Windows, trials: Sequence[tuple[ScoreFrames, int]], earlier: Sequence[Guess] = ()) -> list[Guess]:
    strays = STRAY_NATS * np.abs(np.arange(len(SLOPES)) - np.arange(len(SLOPES))[:, None])

    def guess(trial: tuple[ScoreFrames, int]) -> Guess:
        layout, transposition = trial
        nats = windows.fits(layout, transposition, SLOPES) * (WINDOW_SECONDS / USUAL_WITNESS_SECONDS)
        # A window of other sound counts for nothing, rather than against.
        merits = np.logaddexp(0, (nats[:, None] - strays).max(axis=2)).sum(axis=0)
        merit = (merits.max() - TRANSPOSED_NATS * (transposition != 0)) / len(windows)
        return Guess(merit, transposition, float(layout.stretch) / SLOPES[merits.argmax()], layout)

    return sorted([*earlier, *in_parallel(guess, trials)], key=lambda guess: -guess.nats)


def _likely_stretches(score: Score, posteriorgram: np.ndarray) -> list[float]:
    """From how often notes start, from the two lengths, and from the written tempo; each far from those before it."""
    onsets = np.unique(score.nominal_seconds(score.notes["quarter"]))
    onsets = onsets[np.diff(onsets, prepend=-np.inf) > CHORD_SECONDS]  # A score that was played in has ragged chords.
    written_seconds = max(onsets[-1] - onsets[0], 1e-3) * (len(onsets) + 1) / len(onsets)
    is_pitched = bool(np.any(score.notes["pitch"] != UNPITCHED))
    strength = np.pad(posteriorgram[ONSET, : grams.COLUMN_COUNT - is_pitched].max(axis=0), 2)
    peaks = strength[2:-2] >= np.max([strength[lag : len(strength) - 4 + lag] for lag in range(5)], axis=0)
    heard = np.flatnonzero(peaks & (strength[2:-2] > 0.35 * np.percentile(strength, 99))) * grams.FRAME_SECONDS
    if len(heard) < 4 or len(onsets) < 4:
        seconds = posteriorgram.shape[2] * grams.FRAME_SECONDS
        return [seconds / (score.nominal_seconds(score.barline_quarters[-1:])[0] + 1e-3)]
    by_length = np.minimum(np.diff(heard), 3).sum() / written_seconds
    # Onsets that are too close to be told apart count as one.
    by_density = by_length
    for _ in range(4):
        audible = np.minimum(np.diff(onsets) * by_density / 0.12, 1).sum()
        by_density = float(np.clip(by_length * audible / len(heard), by_length / 30, by_length * 1000))
    if abs(np.log(by_density / by_length)) < np.log(1.5):
        by_density = by_length = np.sqrt(by_length * by_density)
    # A score that holds only some of what sounds has fewer onsets, but not ten times fewer; nor are they ever far more.
    least, most = np.array([0.07, 2.0]) / np.median(np.diff(onsets))
    by_density = float(np.clip(by_density, 1.5 * least, most))
    stretches = [by_density]
    # Any stroke matches any other, so for drums a layout that is too slow, and mostly rests, would win by chance.
    for stretch in (1.0, by_length, *[2.5 * by_density] * is_pitched):
        if least < stretch < most and all(abs(np.log(stretch / s)) > np.log(1.45) for s in stretches):
            stretches.append(stretch)
    return stretches


def _transpositions(audio: AudioFrames, layout: ScoreFrames) -> tuple[list[int], list[int]]:
    """The written key and those under which the same pitches are common; and then the others worth a try."""
    single = (layout.pitches != UNPITCHED) & (layout.pitches < grams.ANY_OCTAVE)
    if not single.any():
        return [0], [each for each in range(-5, 7) if each and np.any(layout.pitches != UNPITCHED)]
    heard, written = np.sqrt(audio.levels[SUSTAIN, : grams.PERCUSSION].mean(axis=1)), np.zeros(grams.PERCUSSION)
    written[grams.columns_of(layout.pitches[single])] = np.sqrt(layout.templates[SUSTAIN, :-1][single].mean(axis=1))
    fits = np.correlate(np.pad(heard - heard.mean(), FARTHEST_SEMITONES), written - written.mean(), "valid")
    common = (np.argsort(-fits, kind="stable")[:4] - FARTHEST_SEMITONES).tolist()
    likely = list(dict.fromkeys([common[0], 0]))
    return likely, [each for each in dict.fromkeys([*common, *range(-17, 13), -24, 24]) if each not in likely]
