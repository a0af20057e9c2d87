"""What the page and the plots share about a set of results."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from agogic.errors import InputError
from agogic.inputs.sources import SourcedResult
from agogic.result.summary import clock
from agogic.text import one_line

_DESCRIPTIONS: tuple[Callable[[SourcedResult, Path], str], ...] = (
    lambda result, audio: audio.stem,
    lambda result, audio: audio.name,
    lambda result, audio: f"{audio.parent.name}/{audio.stem}",
    lambda result, audio: f"{audio.stem} ({result.method})",
    lambda result, audio: f"{audio.stem} from {clock(result.start_seconds)}",
)


def of_one_score(results: SourcedResult | Sequence[SourcedResult]) -> list[SourcedResult]:
    results = [results] if isinstance(results, SourcedResult) else list(results)
    if not results:
        raise InputError("there is no alignment to show")
    for name, result in zip(names(results), results, strict=True):
        if _score_key(result) != _score_key(results[0]):
            raise InputError(f"{name}: aligned with another score than {names(results)[0]}; show them apart")
    return results


def title(result: SourcedResult) -> str:
    score = result.inputs.files.get("score")
    return one_line(result.title or (score.path.stem if score else ""))


def names(results: Sequence[SourcedResult]) -> list[str]:
    """The shortest names that tell the performances apart."""
    if all("audio" in result.inputs.files for result in results):
        for describe in _DESCRIPTIONS:
            candidates = [one_line(describe(result, result.inputs.files["audio"].path)) for result in results]
            if len(set(candidates)) == len(results):
                return candidates
    return [f"Performance {number}" for number in range(1, len(results) + 1)]


def unbroken_runs(rows: np.ndarray) -> list[np.ndarray]:
    """Split rows of a beat or measure table wherever the playing goes back, or skips a measure."""
    leaps = (np.diff(rows["quarter"]) <= 0) | (np.diff(rows["measure_index"]) > 1)
    return [run for run in np.split(rows, np.flatnonzero(leaps) + 1) if len(run)]


def _score_key(result: SourcedResult) -> object:
    score = result.inputs.files.get("score")
    return (score and score.sha256, result.inputs.number, result.visits.barline_quarters.tolist())
