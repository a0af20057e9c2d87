"""What the page and the plots share about a set of results."""

from collections.abc import Callable, Sequence
from pathlib import Path

from agogic.errors import InputError
from agogic.inputs.sources import SourcedResult
from agogic.result.summary import clock
from agogic.text import one_line

_BY_PATH: tuple[Callable[[Path], str], ...] = (
    lambda path: path.stem,
    lambda path: path.name,
    lambda path: f"{path.absolute().parent.name}/{path.stem}",
)


def of_one_score(results: SourcedResult | Sequence[SourcedResult]) -> list[SourcedResult]:
    results = [results] if isinstance(results, SourcedResult) else list(results)
    if not results:
        raise InputError("there is no alignment to show")
    for name, result in zip(names(results), results, strict=True):
        if score_key(result) != score_key(results[0]):
            raise InputError(f"{name}: aligned with another score than {names(results)[0]}; show them apart")
    return results


def title(result: SourcedResult) -> str:
    score = result.inputs.files.get("score")
    return one_line(result.title or (score.path.stem if score else ""))


def names(results: Sequence[SourcedResult]) -> list[str]:
    """The shortest names that tell the performances apart."""
    paths = [result.inputs.audio_path for result in results]
    remarks = [f"({result.method})" for result in results], [f"from {clock(one.start_seconds)}" for one in results]
    return file_names(paths, *remarks)


def file_names(paths: Sequence[Path | None], *remarks: Sequence[str]) -> list[str]:
    """The shortest names that tell these files apart. Failing that, each list of remarks is tried after the stems."""
    if len(files := [path for path in paths if path]) == len(paths):
        tries = [list(map(describe, files)) for describe in _BY_PATH]
        tries += [[f"{path.stem} {remark}" for path, remark in zip(files, each, strict=True)] for each in remarks]
        for candidates in tries:
            if len(set(map(one_line, candidates))) == len(paths):
                return list(map(one_line, candidates))
    return [f"Performance {number}" for number in range(1, len(paths) + 1)]


def score_key(result: SourcedResult) -> object:
    score = result.inputs.files.get("score")
    return (score and score.sha256, result.inputs.number, result.visits.barline_quarters.tolist())
