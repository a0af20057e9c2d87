"""What every reader of a user's file starts with: its bytes, or its text."""

import stat
from os import PathLike
from pathlib import Path

from agogic import limits
from agogic.errors import InputError

FilePath = str | PathLike[str]


def checked_size(path: FilePath) -> int:
    """The size in bytes of a file that exists, is readable and is not empty."""
    try:
        status = Path(path).stat()
        if not stat.S_ISREG(status.st_mode):
            raise InputError(
                f"{path}: {'a folder, not a file' if stat.S_ISDIR(status.st_mode) else 'not a plain file'}"
            )
        Path(path).open("rb").close()
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: {(getattr(error, 'strerror', None) or str(error)).lower()}") from error
    if not status.st_size:
        raise InputError(f"{path}: the file is empty")
    return status.st_size


def check_limit(name: FilePath, size_bytes: int, limit_bytes: int) -> None:
    if size_bytes > limit_bytes:
        raise InputError(f"{name}: larger than the limit of {limit_bytes // 10**6} MB")


def check_note_count(name: FilePath, count: int) -> None:
    if count > limits.NOTES:
        raise InputError(f"{name}: more than {limits.NOTES:,} notes")


def read_bytes(path: FilePath, limit_bytes: int) -> bytes:
    check_limit(path, checked_size(path), limit_bytes)
    return Path(path).read_bytes()


def decode_text(data: bytes, name: FilePath) -> str:
    from charset_normalizer import from_bytes

    # A few accented letters cannot tell one code page from another, so only the commonest is on offer, and last.
    matches = from_bytes(data, cp_isolation=["utf_8", "utf_16", "utf_32", "cp1252"], threshold=10)
    match = min(matches, key=lambda match: match.encoding == "cp1252", default=None)
    if match is None or "\0" in (text := str(match)):
        raise InputError(f"{name}: not text in a known encoding; save it as UTF-8")
    return text.lstrip("\ufeff")
