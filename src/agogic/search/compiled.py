"""The one way in which kernels are compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first call, and cache beside the source or, where that is read-only, in the user's cache folder."""
    # Sums may be reordered, which lets them vectorise; infinities keep their meaning.
    fast = {"reassoc", "contract", "nsz", "arcp"}
    compiled = numba.njit(nogil=True, error_model="numpy", fastmath=fast)(function)
    with suppress(RuntimeError):  # With nowhere to write, each process compiles for itself.
        compiled.enable_caching()
    return cast(Function, compiled)
