"""A kernel's arguments, laid out as Numba lays out a tuple of them."""

from collections.abc import Iterable

import numpy as np

Kind = tuple[str, int, bool]  # NumPy's code for the type, the dimensions (0 for a number), and whether contiguous.


def flattened(arguments: Iterable[np.ndarray | float]) -> tuple[tuple[Kind, ...], str, list[float]]:
    """Their kinds, and the format and the values for `struct.pack`."""
    kinds, layout, fields = list[Kind](), "", list[float]()
    for argument in arguments:
        if isinstance(argument, np.ndarray) and argument.ndim:
            kinds.append((argument.dtype.char, argument.ndim, argument.flags.c_contiguous))
            layout += f"PPnnP{2 * argument.ndim}n"
            # Nothing owns it, so the first two are null.
            fields += 0, 0, argument.size, argument.itemsize, argument.ctypes.data, *argument.shape, *argument.strides
        else:
            code = "q" if isinstance(argument, int | np.integer | np.bool_) else "d"
            kinds.append((code, 0, True))
            layout += code
            fields.append(float(argument) if code == "d" else int(argument))
    return tuple(kinds), layout, fields
