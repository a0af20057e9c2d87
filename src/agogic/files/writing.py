"""Writing files so that a failure loses nothing."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from agogic.errors import InputError

PathLike = str | os.PathLike[str]


@contextmanager
def naming(path: PathLike, action: str) -> Iterator[None]:
    """Turn the system's complaints about a file into one line. The OSError stays as the cause."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: cannot be {action}: {(error.strerror or str(error)).lower()}") from error


def check_output(path: PathLike, inputs: Iterable[PathLike | None] = ()) -> None:
    """Refuse, before any work, a name that cannot be written or that is one of the inputs under any spelling."""
    with naming(path, "written"):
        target = Path(os.path.realpath(path))
        folder = next(parent for parent in target.parents if parent.exists())
        if not folder.is_dir():
            raise InputError(f"{path}: cannot be written: {folder} is not a folder")
        if not os.access(folder, os.W_OK):
            raise InputError(f"{path}: cannot be written: the folder is read-only")
        if not target.exists():
            return
        if any(source is not None and Path(source).exists() and target.samefile(source) for source in inputs):
            raise InputError(f"{path}: this is an input, and would be overwritten; choose another name")
        if not target.is_file():
            raise InputError(
                f"{path}: cannot be written: it is {'a folder' if target.is_dir() else 'not a plain file'}"
            )
        if not os.access(target, os.W_OK):
            raise InputError(f"{path}: cannot be written: it is read-only")


@contextmanager
def atomic_write(path: PathLike) -> Iterator[BinaryIO]:
    """Open a binary file that takes the name `path` only when the block has ended well."""
    target = Path(os.path.realpath(path))  # Write through a link, not over it.
    partial = target.with_name(f".{target.name[:40]}.{os.urandom(4).hex()}.part")
    try:
        with naming(path, "written"):
            target.parent.mkdir(parents=True, exist_ok=True)
            with partial.open("xb") as file:
                with suppress(OSError):  # There may be no earlier file, or no permissions on this disk.
                    shutil.copymode(target, partial)
                yield file
                file.flush()
                os.fsync(file.fileno())
            partial.replace(target)
    finally:
        with suppress(OSError):
            partial.unlink()


def write_text(path: PathLike, text: str) -> None:
    with atomic_write(path) as file:
        file.write(encode(text))


def encode(text: str) -> bytes:
    # File names that are not valid Unicode may be part of the text.
    return text.encode("utf-8", "replace")
