"""Checks on the many files that a collection's results will take, made before any work."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from agogic.corpus.manifest import Case, folded
from agogic.errors import InputError
from agogic.export import ENDINGS, ending_of
from agogic.files.writing import check_output

FORMATS = ("csv", "json")


def endings_of(formats: str | Sequence[str]) -> tuple[str, ...]:
    names = formats.split(",") if isinstance(formats, str) else formats
    endings = tuple(dict.fromkeys(f".{name.strip().lstrip('.').lower()}" for name in names))
    if not endings or not set(endings) <= set(ENDINGS):
        choices = ", ".join(sorted(ending[1:] for ending in ENDINGS))
        raise InputError(f"{','.join(names)}: no such format; choose from {choices}")
    return endings


def result_paths(
    cases: Iterable[Case], folder: Path, endings: Sequence[str], reserved: Iterable[str] = ()
) -> list[Path]:
    """Every case's files. A name is refused if it is reserved, or would be taken for another format's."""
    taken = {folded(name) for name in reserved}
    paths = []
    for case in cases:
        for ending in endings:
            name = case.name + ending
            if folded(name) in taken or ending_of(name) != ending:
                raise InputError(
                    f"{case.label or case.name}: {name} would be taken for another kind of file; "
                    "rename the case in a manifest's case column"
                )
            paths.append(folder / name)
    return paths


def spare_inputs(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Refuse an output that is any case's input, without comparing each with each."""
    sources = {identity: path for path in inputs if (identity := _identity(path))}
    for path in outputs:
        if (identity := _identity(path)) in sources:
            check_output(path, [sources[identity]])


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino
