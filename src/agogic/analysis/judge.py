"""The network that says of each stroke whether it was played, and how loudly."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from agogic.analysis.signs import Signs
from agogic.analysis.strokes import is_written
from agogic.audio.pitchgram import Pitchgram
from agogic.search.ranges import blocks
from agogic.threads import in_parallel

WEIGHTS = Path(__file__).with_name("weights.npz")
SECTION_STROKES, BLOCK_STROKES = 8000, 1024


class Judgement(NamedTuple):
    log_odds: np.ndarray  # That it was played, where mistakes are as common as they were in training.
    decibels: np.ndarray  # Of its velocity, from a level of the recording's own.


@cache
def shipped_weights() -> dict[str, np.ndarray]:
    with np.load(WEIGHTS) as stored:
        return dict(stored)


def judge(gram: Pitchgram, posteriorgram: np.ndarray, strokes: np.ndarray) -> Judgement:
    """A long recording is judged in sections, since its instruments may change, and so that memory does not grow."""
    count = np.ceil(is_written(strokes).sum() / SECTION_STROKES)
    firsts = [each[0] for each in np.array_split(np.flatnonzero(is_written(strokes)), count)[1:]]
    log_odds, decibels = map(
        np.concatenate, zip(*(_judged(gram, posteriorgram, part) for part in np.split(strokes, firsts)), strict=True)
    )
    return Judgement(log_odds, decibels)


def _judged(gram: Pitchgram, posteriorgram: np.ndarray, strokes: np.ndarray) -> Judgement:
    signs, weights = Signs(gram, posteriorgram, strokes), shipped_weights()
    *inner, last = (weights[f"judge_{index}"] for index in range(3))

    def outputs(block: range) -> np.ndarray:
        hidden = signs.read(slice(block.start, block.stop))
        for matrix in inner:
            hidden = np.maximum(hidden @ matrix[:-1] + matrix[-1], 0)
        return hidden @ last[:-1] + last[-1]

    log_odds, decibels = np.concatenate(in_parallel(outputs, blocks(len(strokes), BLOCK_STROKES))).T.astype(float)
    return Judgement(log_odds, decibels + signs.usual_decibels)
