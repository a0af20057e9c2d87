"""Which file an input was, so that it can be known again."""

import hashlib
import os
from pathlib import Path
from typing import Any, NamedTuple

from agogic.files.reading import checked_size
from agogic.files.writing import naming


class InputFile(NamedTuple):
    path: Path  # Absolute.
    sha256: str


def is_path(source: object) -> bool:
    return isinstance(source, str | os.PathLike)


def describe_files(**sources: Any) -> dict[str, InputFile]:
    """Those of the sources that are files, by role."""
    paths = {role: source for role, source in sources.items() if is_path(source)}
    for path in paths.values():
        checked_size(path)  # A device or a pipe may never end.
    return {role: InputFile(Path(os.path.realpath(path)), checksum(path)) for role, path in paths.items()}


def checksum(path: Any) -> str:
    with naming(path, "read"), Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
