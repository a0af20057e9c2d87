"""From a kernel's Python to machine code. Only this and `lowering` import Numba."""

from collections.abc import Callable
from functools import cache
from types import FunctionType
from typing import Any

import numba
import numpy as np
from numba import types

from agogic.kernels import lowering, machine  # noqa: F401 (importing `lowering` teaches Numba the lanes)
from agogic.kernels.kinds import Kind

OPTIONS: dict[str, Any] = {
    # Sums may be reordered, which lets them vectorise; infinities keep their meaning.
    "fastmath": {"reassoc", "contract", "nsz", "arcp"},
    "error_model": "numpy",
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
    "_nrt": False,
}


def compiled(function: Callable[..., Any], kinds: tuple[Kind, ...], symbol: str) -> bytes:
    called = _jitted(function)

    @numba.njit(**OPTIONS)
    def entry(arguments: Any) -> None:
        called(*arguments[0])

    signature = (types.CPointer(types.Tuple([_type_of(*kind) for kind in kinds])),)
    entry.compile(signature)
    return machine.object_code(entry.inspect_llvm(signature), entry.overloads[signature].fndesc.llvm_func_name, symbol)


@cache
def _jitted(function: Callable[..., Any]) -> Any:
    """With the kernels that it calls in a form that Numba knows."""
    names: dict[str, Any] = {name: function.__globals__.get(name) for name in function.__code__.co_names}
    called = {name: _jitted(value.function) for name, value in names.items() if hasattr(value, "function")}
    return numba.njit(**OPTIONS)(FunctionType(function.__code__, function.__globals__ | called))


def _type_of(code: str, dimensions: int, is_contiguous: bool) -> types.Type:
    number = numba.from_dtype(np.dtype(code))
    return types.Array(number, dimensions, "C" if is_contiguous else "A") if dimensions else number
