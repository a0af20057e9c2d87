"""Any source into a `Score`."""

from pathlib import Path
from typing import Any

from agogic.errors import InputError
from agogic.score.model import Score


def read_score(source: Any, *, number: int | None = None) -> Score:
    from agogic.score.midi import read_midi

    path = Path(source)
    try:
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    score = read_midi(data, str(path))
    if not len(score.notes):
        raise InputError(f"{path}: the score has no notes")
    return score
