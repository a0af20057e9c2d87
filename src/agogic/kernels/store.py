"""Where kernels' machine code is kept between runs."""

import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from agogic.errors import InputError
from agogic.files.writing import write_files
from agogic.kernels import machine
from agogic.kernels.kinds import Kind

CHECK_BYTES = 4


def entry_of(
    function: Callable[..., Any], kinds: tuple[Kind, ...], on_compiling: list[Callable[[], None]]
) -> Callable[[bytes], int]:
    """A file that is stale, damaged or out of reach only costs a compilation."""
    variant = repr((kinds, machine.PROCESSOR))
    name = f"{function.__module__}.{function.__name__}.{zlib.crc32(variant.encode()):08x}.kernel"
    recipe = zlib.crc32(repr((variant, _compiler_stamp(), *_recipe(function))).encode())
    symbol = f"{function.__name__}_{recipe:08x}"

    def check_of(code: bytes) -> bytes:
        return zlib.crc32(code, recipe).to_bytes(CHECK_BYTES)

    for folder in _folders():
        with suppress(OSError):
            stored = (folder / name).read_bytes()
            if stored[:CHECK_BYTES] == check_of(code := stored[CHECK_BYTES:]):
                return machine.loaded(code, symbol)
    for notify in on_compiling:
        notify()
    from agogic.kernels.compiler import compiled

    code = compiled(function, kinds, symbol)
    for folder in _folders():
        with suppress(InputError):
            write_files({folder / name: check_of(code) + code})
            break
    return machine.loaded(code, symbol)


def _folders() -> Iterator[Path]:
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        yield Path(chosen, "agogic")
        return
    yield Path(__file__).with_name("__pycache__")
    from platformdirs import user_cache_path

    with suppress(RuntimeError):  # A container's user may have no home.
        yield user_cache_path("agogic", appauthor=False)


def _recipe(function: Callable[..., Any]) -> Iterator[object]:
    """All that the machine code is made from: the function, its constants, and the kernels that it calls."""
    code = function.__code__
    yield code.co_code, code.co_consts, code.co_names
    for value in map(function.__globals__.get, code.co_names):
        if isinstance(value, int | float) or getattr(value, "shape", None) == ():
            yield value
        elif called := getattr(value, "function", None):
            yield from _recipe(called)


@cache
def _compiler_stamp() -> int:
    return zlib.crc32(b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))))
