"""A recording as the default method hears it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from agogic.audio import pitchgram
from agogic.audio.recording import Recording
from agogic.performance import roll as rolls
from agogic.performance.network import COARSE_POOLING, ONSET, SUSTAIN, Strips, shipped
from agogic.score.model import UNPITCHED, Score
from agogic.search.band import Band


@dataclass(frozen=True, eq=False)
class Heard:
    name: str
    seconds: float  # The whole recording's.
    rows: np.ndarray  # The pitchgram's, in frames of 10 ms.
    roll: np.ndarray  # In frames of 40 ms.
    tuning_cents: np.ndarray  # For each frame of the roll.
    kept_frames: np.ndarray  # Where each frame of the roll lies in the recording, once long gaps are cut out.
    solo: bool = False  # One line, whose pitches may well be off.

    @cached_property
    def blurred_roll(self) -> np.ndarray:
        return rolls.blurred(self.roll, semitone_share=0.4 if self.solo else 0.05)

    def against(self, score: Score) -> "Heard":
        """For drums alone, ignore pitch. If both score and sound have mostly one note at a time, it is a solo."""
        if np.all(score.notes["pitch"] == UNPITCHED):
            return replace(self, roll=self.roll * (np.arange(rolls.COLUMN_COUNT) == rolls.PERCUSSION)[:, None])
        sustain = self.roll[SUSTAIN, :, :: max(self.roll.shape[2] // 500, 1)] ** 2
        strongest = (sustain[:-2] + sustain[1:-1] + sustain[2:]).max(axis=0)
        one_line = len(np.unique(score.notes["quarter"])) > 0.8 * len(score.notes)
        return replace(self, solo=bool(one_line and strongest.sum() > 0.7 * sustain.sum()))

    def without(self, dropped: np.ndarray) -> "Heard":
        """Less the frames of the roll that this mask marks."""
        if not dropped.any():
            return self
        kept = ~dropped
        roll, tuning_cents = self.roll.compress(kept, axis=2), self.tuning_cents[kept]
        return replace(self, roll=roll, tuning_cents=tuning_cents, kept_frames=self.kept_frames[kept])

    @property
    def fine_frame_count(self) -> int:
        return len(self.kept_frames) * COARSE_POOLING

    def row_frames(self, fine_frames: np.ndarray) -> np.ndarray:
        """Where frames of 10 ms here lie in `rows`, from which nothing is cut."""
        frames = (fine_frames // COARSE_POOLING).clip(0, len(self.kept_frames) - 1)
        return fine_frames + (self.kept_frames[frames] - frames) * COARSE_POOLING

    def closely(self, strips: Strips) -> np.ndarray:
        """Probabilities shaped (SUSTAIN or ONSET, these strips' cells), in frames of 10 ms."""
        half = strips.frame_counts // 2
        strips = replace(strips, first_frames=self.row_frames(strips.first_frames + half) - half)
        heard = shipped("fine").listen(self.rows, strips)
        unpitched = strips.pitches >= rolls.LOWEST_PITCH + rolls.PERCUSSION
        if unpitched.any():
            cells = np.repeat(unpitched, strips.frame_counts)
            frames = Band(strips.first_frames, strips.offsets).frames()[cells]
            heard[SUSTAIN, cells] = 0
            heard[ONSET, cells] = 0.1 * rolls.percussiveness(self.rows, reach_frames=100).take(frames, mode="clip")
        return heard

    def recording_seconds(self, seconds: np.ndarray) -> np.ndarray:
        """Times here as times in the recording."""
        frames = np.clip(seconds / rolls.FRAME_SECONDS, 0, len(self.kept_frames) - 1).astype(int)
        return np.clip(seconds + (self.kept_frames[frames] - frames) * rolls.FRAME_SECONDS, 0, self.seconds)

    def own_seconds(self, recording_seconds: np.ndarray) -> np.ndarray:
        kept_seconds = np.r_[self.kept_frames, self.kept_frames[-1] + 1] * rolls.FRAME_SECONDS
        return np.interp(recording_seconds, kept_seconds, np.arange(len(kept_seconds)) * rolls.FRAME_SECONDS)


def listen(recording: Recording) -> Heard:
    gram = pitchgram.pitchgram(recording.samples)
    roll = rolls.heard_roll(pitchgram.pooled(gram.rows, COARSE_POOLING))
    frames = np.arange(roll.shape[2])
    tuning = gram.tuning_cents[frames * COARSE_POOLING // pitchgram.BLOCK_FRAMES]
    return Heard(recording.name, recording.seconds, gram.rows, roll, tuning, frames)
