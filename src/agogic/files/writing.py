"""Writing files so that a failure loses nothing."""

import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from agogic.errors import InputError
from agogic.files.reading import FilePath
from agogic.files.unfinished import remove_abandoned, unfinished_path

Content = str | bytes | Callable[[Path], None]  # A function fills the path that it is given, a little at a time.


@contextmanager
def naming(path: FilePath, action: str) -> Iterator[None]:
    """Turn the system's complaints about a file into one line. The OSError stays as the cause."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: cannot be {action}: {(error.strerror or str(error)).lower()}") from error


def check_folder(folder: Path, name: FilePath) -> None:
    """Refuse, under that name, a folder that can be neither written into nor made."""
    with naming(name, "written"):
        target = Path(os.path.realpath(folder))
        nearest = next(place for place in (target, *target.parents) if place.exists())
        if not nearest.is_dir():
            raise InputError(f"{name}: cannot be written: {nearest} is not a folder")
        if not os.access(nearest, os.W_OK):
            raise InputError(f"{name}: cannot be written: the folder is read-only")


def check_output(path: FilePath, inputs: Iterable[FilePath | None] = ()) -> None:
    """Refuse, before any work, a name that cannot be written or that is one of the inputs under any spelling."""
    with naming(path, "written"):
        target = Path(os.path.realpath(path))
        check_folder(target.parent, path)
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
def atomic_write(path: FilePath, *, tidy: bool = True) -> Iterator[BinaryIO]:
    """Open a binary file that takes the name `path` only when the block has ended well.

    `tidy` removes what killed writers left in the folder. It lists the folder, so a writer of many files does it once.
    """
    target = Path(os.path.realpath(path))  # Write through a link, not over it.
    partial = unfinished_path(target)
    if tidy:
        remove_abandoned(target.parent)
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


def write_files(contents: Mapping[Path, Content], *, tidy: bool = True) -> None:
    """Write every file or, if one cannot be written, none."""
    with ExitStack() as stack:
        for path, content in contents.items():
            file = stack.enter_context(atomic_write(path, tidy=tidy))
            if callable(content):
                content(Path(file.name))
            else:
                file.write(as_bytes(content))
            file.flush()  # A full disk must show before the first file takes its name.


def write_text(path: FilePath, text: str) -> None:
    write_files({Path(path): text})


def as_bytes(content: Content) -> bytes:
    if callable(content):
        from tempfile import TemporaryDirectory

        with TemporaryDirectory() as folder:
            content(path := Path(folder, "content"))
            return path.read_bytes()
    return encode(content) if isinstance(content, str) else content


def encode(text: str) -> bytes:
    # File names that are not valid Unicode may be part of the text.
    return text.encode("utf-8", "replace")
