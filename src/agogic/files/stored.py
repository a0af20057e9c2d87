"""Opening what agogic stored. Each such format carries a version, so that an earlier release can leave it alone."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from agogic.errors import InputError
from agogic.files.reading import FilePath
from agogic.files.writing import naming


class LaterFormatError(InputError):
    """The file is a later release's."""


def check_version(path: FilePath, version: int, latest_known: int) -> None:
    if version > latest_known:
        raise LaterFormatError(f"{path}: written by a later agogic (format {version}); upgrade to open it")


@contextmanager
def stored_record(path: Path, kind: str, latest_known: int, *, if_damaged: str) -> Iterator[dict[str, Any]]:
    """A JSON object whose `format` is `kind`. Whatever the block finds missing or misshapen in it is damage too."""
    try:
        with naming(path, "read"):
            record = json.loads(path.read_bytes())
        if record["format"] != kind:
            raise ValueError(record["format"])
        check_version(path, record["version"], latest_known)
        yield record
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path}: {if_damaged}") from error
