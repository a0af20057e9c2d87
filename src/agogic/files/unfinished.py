"""The hidden `.part` file that stands in for an output while it is written, and that a kill can leave behind.

Its name says which process on which machine writes it, so that a later one can tell whether it has been abandoned.
"""

import os
import platform
import re
import time
import zlib
from contextlib import suppress
from pathlib import Path

ABANDONED_SECONDS = 3600  # A file is written in one go, so nobody is still at work on one that is this old.

_NAME = re.compile(r"\..+\.[0-9a-f]{8}(?:-(?P<machine>[0-9a-f]{8})-(?P<process>[0-9]{1,10}))?\.part", re.DOTALL)


def unfinished_path(target: Path) -> Path:
    return target.with_name(f".{target.name[:40]}.{os.urandom(4).hex()}-{_machine()}-{os.getpid()}.part")


def remove_abandoned(folder: Path) -> None:
    """Remove the unfinished files whose writers have died. They never had a result's name."""
    with suppress(OSError):
        for name in os.listdir(folder):  # noqa: PTH208 - a Path for each of many thousand results would be slow.
            if name.endswith(".part") and (fields := _NAME.fullmatch(name)):
                with suppress(OSError):
                    if _is_abandoned(folder / name, fields):
                        (folder / name).unlink()


def _is_abandoned(path: Path, fields: re.Match[str]) -> bool:
    if not fields["process"] or time.time() - path.lstat().st_mtime > ABANDONED_SECONDS:
        return True
    return fields["machine"] == _machine() and not _is_running(int(fields["process"]))


def _is_running(process_id: int) -> bool:
    if process_id == os.getpid():
        return True
    import psutil

    try:
        return bool(psutil.Process(process_id).status() != psutil.STATUS_ZOMBIE)
    except psutil.Error as error:
        return not isinstance(error, psutil.NoSuchProcess)


def _machine() -> str:
    return f"{zlib.crc32(os.fsencode(platform.node())):08x}"
