"""The receipt that lets a later batch skip a case: what its results were made from, and what they were."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass
from os import stat_result
from pathlib import Path
from typing import Self

from agogic.corpus.outcomes import Outcome
from agogic.files.writing import write_files

VERSION = 2  # Those of version 1 have no number, and do not say what the results were. They vouch for nothing.

Stamp = list[int]  # What changes whenever a file does, and costs no reading.


@dataclass(frozen=True)
class Output:
    by: str | None
    checksum: str
    stamp: Stamp | None


@dataclass(frozen=True)
class Receipt:
    recipe: str
    stamps: dict[str, Stamp | None]  # Of the inputs, by role.
    checksums: dict[str, str]
    outputs: dict[str, Output]  # By file name.
    outcome: Outcome

    @classmethod
    def read(cls, path: Path, recipe: str) -> Self | None:
        """None if it is missing, damaged, or for results that were made in another way."""
        try:
            stored = json.loads(path.read_bytes())
            if (stored["version"], stored["recipe"]) != (VERSION, recipe):
                return None
            outputs = {name: Output(**output) for name, output in stored["outputs"].items()}
            return cls(recipe, stored["stamps"], stored["checksums"], outputs, Outcome(**stored["outcome"]))
        except (OSError, AttributeError, KeyError, TypeError, ValueError):
            return None

    def write(self, path: Path) -> None:
        write_files({path: json.dumps({"version": VERSION, **asdict(self)})}, tidy=False)

    def covers(self, names: list[str], by: str | None, is_unchanged: Callable[[str, Output], bool]) -> bool:
        """Whether a case that wants these files lacks none."""
        return self.outcome.status == "mismatch" or all(
            (output := self.outputs.get(name)) and output.by == by and is_unchanged(name, output) for name in names
        )


def stamp(path: Path, status_of: Callable[[Path], stat_result] = Path.stat) -> Stamp | None:
    try:
        status = status_of(path)
    except (OSError, ValueError):
        return None
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]
