"""A performance as evidence for one score."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from agogic.aligner.calibration import Calibration
from agogic.performance import posteriorgram as grams
from agogic.performance.model import Performance
from agogic.performance.network import SUNG_PITCHES, SUSTAIN
from agogic.score.model import UNPITCHED, Score
from agogic.search.means import running_mean

# The ranges over which a pause sets in: of loudness below the usual, and of the clearest pitch. Both are smoothed.
PAUSE_DECIBELS, PAUSE_LEVELS, PAUSE_FRAMES = (15.0, 25.0), (0.4, 0.7), 6
SURELY_SUNG, SUNG_SHARE = 0.85, 1 / 6  # In a song, so much of the time is so surely sung. Violins come halfway.


class Texture(IntEnum):
    """What the score and the sound have in common. Each kind has its own usual weights for the route's cues."""

    NOTES = 0
    SOLO = 1  # One line in both, whose pitches may well be off.
    CHORDS = 2  # The score's chord symbols are followed, with any notes that it has.
    DRUMS = 3  # The score has no pitch.
    PART = 4  # One line among other sound.
    SONG = 5  # The same, where it is in a voice's range and somebody sings.


@dataclass(frozen=True, eq=False)
class Evidence:
    performance: Performance
    calibration: Calibration
    texture: Texture
    remarks: tuple[str, ...] = ()

    @property
    def solo(self) -> bool:
        return self.texture is Texture.SOLO

    @property
    def chordal(self) -> bool:
        return self.texture is Texture.CHORDS

    @property
    def is_partial(self) -> bool:
        """Much sounds that the score does not have, and may mask what it has."""
        return self.texture in (Texture.PART, Texture.SONG, Texture.CHORDS)

    @property
    def cue_weights(self) -> np.ndarray:
        return self.calibration.cue_weights[self.texture]

    @cached_property
    def posteriorgram(self) -> np.ndarray:
        heard = self.performance.posteriorgram
        if self.texture is Texture.DRUMS:
            return heard * (np.arange(grams.COLUMN_COUNT) == grams.PERCUSSION)[:, None]
        return grams.with_pitch_classes(heard) if self.chordal else heard

    @cached_property
    def with_voice(self) -> np.ndarray:
        """For a song, two more layers: the same again, of singing alone."""
        if self.texture is not Texture.SONG:
            return self.posteriorgram
        return np.concatenate([self.posteriorgram, self.performance.detail.singing])

    @cached_property
    def pauses(self) -> np.ndarray:
        """For each frame, from 0 to 1, how surely it is only noise: very quiet, and with no clear pitch."""
        decibels = self.performance.decibels
        clearest = running_mean(self.performance.posteriorgram[SUSTAIN].max(axis=0), PAUSE_FRAMES)
        quiet = np.interp(np.median(decibels) - decibels, PAUSE_DECIBELS, (0, 1))
        return (quiet * np.interp(clearest, PAUSE_LEVELS, (1, 0))).astype(np.float32)

    @cached_property
    def blurred(self) -> np.ndarray:
        return grams.blurred(self.posteriorgram, semitone_share=0.4 if self.solo else 0.05)


def evidence_for(score: Score, performance: Performance, calibration: Calibration) -> Evidence:
    return Evidence(performance, calibration, _texture_of(score, performance))


def _texture_of(score: Score, performance: Performance) -> Texture:
    """If both score and sound have mostly one note at a time, it is a solo, and nobody plays the chord symbols."""
    sustain = performance.posteriorgram[SUSTAIN, :, :: max(performance.frame_count // 500, 1)] ** 2
    strongest = (sustain[:-2] + sustain[1:-1] + sustain[2:]).max(axis=0)
    pitched = score.notes["quarter"][score.notes["pitch"] != UNPITCHED]
    one_line = len(np.unique(pitched)) > 0.8 * len(pitched)
    if one_line and strongest.sum() > 0.7 * sustain.sum():
        return Texture.SOLO
    if any(chord.pitch_classes for chord in score.chords):
        return Texture.CHORDS
    if not one_line:
        return Texture.NOTES if len(pitched) else Texture.DRUMS
    singable = SUNG_PITCHES.start + 6 < np.median(score.notes["pitch"]) < SUNG_PITCHES.stop
    sung = singable and np.mean(performance.detail.singing[SUSTAIN].max(axis=0) > SURELY_SUNG) > SUNG_SHARE
    return Texture.SONG if sung else Texture.PART
