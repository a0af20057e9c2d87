"""A user's array as channels of floats."""

import numpy as np


def by_channel(samples: np.ndarray) -> np.ndarray:
    """A user's array has its channels along the shorter axis."""
    array = np.atleast_2d(samples)
    return array.T if array.shape[0] > array.shape[1] else array


def as_floats(samples: np.ndarray) -> np.ndarray:
    """Integers span their type's range."""
    with np.errstate(over="ignore"):
        floats = samples.astype(np.float32, order="C")
    if samples.dtype.kind != "f":
        floats /= 2 ** (8 * min(samples.itemsize, 4) - 1)
        floats -= samples.dtype.kind == "u"
    return floats
