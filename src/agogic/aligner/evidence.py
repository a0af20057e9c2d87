"""A performance as evidence for one score."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from agogic.performance import posteriorgram as grams
from agogic.performance.model import Performance
from agogic.performance.network import SUSTAIN
from agogic.score.model import UNPITCHED, Score


@dataclass(frozen=True, eq=False)
class Evidence:
    performance: Performance
    solo: bool = False  # One line, whose pitches may well be off.

    @property
    def posteriorgram(self) -> np.ndarray:
        return self.performance.posteriorgram

    @cached_property
    def blurred(self) -> np.ndarray:
        return grams.blurred(self.posteriorgram, semitone_share=0.4 if self.solo else 0.05)

    def with_posteriorgram(self, posteriorgram: np.ndarray) -> "Evidence":
        return replace(self, performance=replace(self.performance, posteriorgram=posteriorgram))


def evidence_for(score: Score, performance: Performance) -> Evidence:
    """For drums alone, ignore pitch. If both score and sound have mostly one note at a time, it is a solo."""
    heard = performance.posteriorgram
    if np.all(score.notes["pitch"] == UNPITCHED):
        is_percussion = np.arange(grams.COLUMN_COUNT) == grams.PERCUSSION
        return Evidence(performance).with_posteriorgram(heard * is_percussion[:, None])
    sustain = heard[SUSTAIN, :, :: max(performance.frame_count // 500, 1)] ** 2
    strongest = (sustain[:-2] + sustain[1:-1] + sustain[2:]).max(axis=0)
    one_line = len(np.unique(score.notes["quarter"])) > 0.8 * len(score.notes)
    return Evidence(performance, solo=bool(one_line and strongest.sum() > 0.7 * sustain.sum()))
