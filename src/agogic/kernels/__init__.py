"""Inner loops as machine code.

Numba compiles a kernel once for each kind of arguments. Importing Numba takes longer than aligning a short piece, so
the code is stored in a form that runs without it. A kernel therefore has none of Numba's runtime: it makes no arrays,
and gives its results to Python by filling those that it is handed. Between kernels, any value may be returned.
"""

import struct
from collections.abc import Callable
from functools import update_wrapper
from threading import Lock
from typing import Any, TypeVar, cast

import numpy as np

from agogic.kernels.kinds import Kind, flattened

Function = TypeVar("Function", bound=Callable[..., Any])

on_compiling: list[Callable[[], None]] = []  # Each is called before a kernel is compiled.
_loading = Lock()


def kernel(function: Function) -> Function:
    """Its arguments are arrays and numbers, given by position. It does not hold the interpreter's lock."""
    return cast(Function, update_wrapper(Kernel(function), function))


class Kernel:
    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        self._entries: dict[tuple[Kind, ...], Callable[[bytes], int]] = {}

    def __call__(self, *arguments: np.ndarray | float) -> None:
        kinds, layout, fields = flattened(arguments)
        if (self._entries.get(kinds) or self._entry(kinds))(struct.pack(layout, *fields)):
            raise RuntimeError(f"the kernel {self.function.__name__} failed")

    def _entry(self, kinds: tuple[Kind, ...]) -> Callable[[bytes], int]:
        from agogic.kernels.store import entry_of

        with _loading:
            if kinds not in self._entries:
                self._entries[kinds] = entry_of(self.function, kinds, on_compiling)
        return self._entries[kinds]
