"""How well a frame suits a slot: a weighted sum of cues, each read only at the pitches that the slot has.

The sum is a log likelihood, up to a constant for each frame. Its weights are fitted so that the softmax over a
score's slots picks out the slot that is being played.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from agogic.aligner.route.frames import AudioFrames, ScoreFrames
from agogic.performance import posteriorgram as grams
from agogic.performance.network import VOICE

FIT_FRAMES, FIT_RIVALS = 256, 32


class Cues(NamedTuple):
    """The weights for one layer, that of what sounds or that of what starts."""

    level: float  # The posteriorgram at the written pitch.
    root: float  # Its square root, which heeds faint traces.
    usual: float  # What that pitch does in the seconds around.
    octave: float  # The posteriorgram an octave away,
    semitone: float  # and a semitone away.
    voice: float  # The same three in the layer that hears only singing.
    voice_octave: float
    voice_semitone: float
    chord: float  # The level of a chord symbol's pitch classes,
    bass: float  # and of its bass.
    harmony: float  # The mean level of all pitch classes, against which those count.
    size: float  # For there being any note in the slot.
    activity: float  # For that, times how much more than usual is going on at any pitch.


WEIGHT_COUNT = 2 * len(Cues._fields)


def weighted_cues(audio: AudioFrames, weights: np.ndarray, frames: np.ndarray) -> np.ndarray:
    """Shaped (SUSTAIN or ONSET, the columns and one more, frames), to match a score's templates."""
    return _weighted(audio.levels.take(frames, axis=2), audio.usual(frames), weights)


def _weighted(levels: np.ndarray, usual: np.ndarray, weights: np.ndarray) -> np.ndarray:
    result = np.zeros((2, levels.shape[1] + 1, levels.shape[2]), np.float32)
    for layer, cues in enumerate(map(Cues._make, weights.reshape(2, -1).astype(np.float32))):
        heard, sung = levels[layer], levels[VOICE + layer :: 2]
        mixes = (
            (heard, (cues.level, cues.octave, cues.semitone, cues.chord, cues.bass, cues.harmony)),
            *((voice, (cues.voice, cues.voice_octave, cues.voice_semitone)) for voice in sung),
        )
        for source, shares in mixes:
            if any(shares):
                result[layer, :-1] += np.tensordot(shares, _relations(len(heard))[: len(shares)], 1) @ source
        result[layer, :-1] += cues.root * np.sqrt(heard) + cues.usual * usual[layer]
        now, around = heard.sum(axis=0), usual[layer].sum(axis=0)
        result[layer, -1] = cues.size + cues.activity * (now - around) / (now + around + 0.1)
    return result


@cache
def _relations(column_count: int) -> np.ndarray:
    """Which columns are the same pitch, an octave apart and a semitone apart; the same pitch class, and the same in
    the bass; and which are pitch classes alike."""
    distances, same = grams.pitch_distances(column_count), np.eye(column_count, dtype=bool)
    kinds = np.searchsorted([grams.COLUMN_COUNT, grams.COLUMN_COUNT + 12], np.arange(column_count), "right")
    pitches = same & (kinds == 0), distances == 12, distances == 1
    classes = same & (kinds == 1), same & (kinds == 2), ((kinds == kinds[:, None]) & (kinds > 0)) / 12
    return np.array([*pitches, *classes], np.float32)


def at_pitches(cues: np.ndarray, score: ScoreFrames, transposition: int) -> np.ndarray:
    """Weighted cues as a matrix of frames by the rows of the score's flat templates."""
    return cues.take(score.rows(transposition), axis=1).reshape(-1, cues.shape[2]).T


def cue_choices(
    audio: AudioFrames, score: ScoreFrames, frames: np.ndarray, slots: np.ndarray, transposition: int
) -> np.ndarray:
    """For some of these frames, each cue at the frame's own slot and then at others: (frames, slots, cues)."""
    chosen = np.unique(np.linspace(0, len(frames) - 1, FIT_FRAMES).astype(int))
    levels, usual = audio.levels.take(frames[chosen], axis=2), audio.usual(frames[chosen])
    rivals = np.random.default_rng(0).choice(np.flatnonzero(~score.grid.dead), FIT_RIVALS)
    own, others = score.templates.take(slots[chosen], axis=2), score.templates.take(rivals, axis=2)
    choices = np.empty((len(chosen), FIT_RIVALS + 1, 2, len(Cues._fields)), np.float32)
    for cue, unit in enumerate(np.eye(len(Cues._fields))):
        heard = _weighted(levels, usual, np.tile(unit, 2)).take(score.rows(transposition), axis=1)
        choices[:, 0, :, cue] = np.einsum("lrf,lrf->fl", heard, own)
        choices[:, 1:, :, cue] = (heard.transpose(0, 2, 1) @ others).transpose(1, 2, 0)
    return choices.reshape(len(chosen), FIT_RIVALS + 1, WEIGHT_COUNT)


def fit_weights(choices: np.ndarray, mean: np.ndarray, precision: np.ndarray, *, steps: int = 4) -> np.ndarray:
    """The weights under which each frame's first slot is likeliest, given a normal prior. By Newton's method."""
    weights, flat = mean.copy(), choices.reshape(-1, len(mean))

    def softmax_and_loss(weights: np.ndarray) -> tuple[np.ndarray, float]:
        logits = (flat @ weights.astype(np.float32)).reshape(len(choices), -1)
        logits -= logits.max(axis=1, keepdims=True)
        shares = np.exp(logits)
        totals = shares.sum(axis=1, keepdims=True)
        penalty = (weights - mean) @ precision @ (weights - mean) / 2
        return shares / totals, float(np.log(totals).sum() - logits[:, 0].sum() + penalty)

    shares, loss = softmax_and_loss(weights)
    for _ in range(steps):
        expected = (shares[:, None] @ choices)[:, 0]
        curvature = (flat * shares.reshape(-1, 1)).T @ flat - expected.T @ expected + precision
        step = np.linalg.solve(curvature, (choices[:, 0] - expected).sum(axis=0) - precision @ (weights - mean))
        while (trial := softmax_and_loss(weights + step))[1] > loss + 1e-2:
            step /= 2
        weights, (shares, loss) = weights + step, trial
    return weights
