"""What every reader of a user's file starts with: its bytes, or its text."""

import re
import stat
from os import PathLike
from pathlib import Path

from agogic import limits
from agogic.errors import InputError

FilePath = str | PathLike[str]

# The encodings on offer, and what is added to the disorder (from 0, for clean text) that each one's reading shows.
# A few accented letters cannot tell one code page from another, so a rarer one has to read clearly better.
ENCODING_HANDICAPS = {
    **dict.fromkeys(["utf_8", "utf_16", "utf_32"], -100.0),
    "cp1252": 0.0,
    "cp932": 0.42,  # Shift-JIS.
    **dict.fromkeys(["gbk", "cp949", "cp950"], 0.45),  # Chinese, Korean and Big5.
    **dict.fromkeys(["cp1251", "cp1253", "cp874"], 0.6),  # Cyrillic, Greek and Thai.
}
WESTERN_ENCODINGS = ("utf_8", "utf_16", "utf_32", "cp1252")
# A lone "Flöte" must not pass for another script, which has three bytes beyond ASCII in a row, or two Shift-JIS pairs.
OTHER_SCRIPT = re.compile(rb"[\x80-\xff]{3}|(?:[\x81-\x9f].){2}")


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


def text_encoding(data: bytes) -> str | None:
    if data.isascii() and b"\0" not in data:  # Most files, for which the detector need not be loaded.
        return "utf_8"
    from charset_normalizer import from_bytes

    offered = ENCODING_HANDICAPS if OTHER_SCRIPT.search(data) else WESTERN_ENCODINGS
    matches = from_bytes(data, cp_isolation=list(offered), threshold=10, preemptive_behaviour=False)
    readings = [
        (match.chaos + ENCODING_HANDICAPS[name], -match.coherence, name)
        for match in matches
        for name in match.could_be_from_charset
    ]
    return min(readings)[-1] if readings else None


def decode_text(data: bytes, name: FilePath) -> str:
    encoding = text_encoding(data)
    if encoding is None or "\0" in (text := data.decode(encoding, "replace")):
        raise InputError(f"{name}: not text in a known encoding; save it as UTF-8")
    return text.lstrip("\ufeff")
