"""LANES numbers that a kernel works on at once, for loops that the compiler would not vectorise well by itself.

They are floats or int32, and take the operators `+ - * /` or `+ >> << | &`, with each other or with a number. The
functions here say in NumPy what each step means. In a kernel they become vector instructions (`lowering.py`).
"""

import math
from typing import Any

import numpy as np

LANES = 16

Index = int | tuple[int, ...]  # Of the first number. The others follow it along the last axis.


def load(array: np.ndarray, index: Index) -> np.ndarray:
    return _run(array, index).copy()


def store(array: np.ndarray, index: Index, lanes: np.ndarray) -> None:
    _run(array, index)[:] = lanes


def broadcast(number: Any) -> np.ndarray:
    return np.full(LANES, number, np.float32 if isinstance(number, float | np.floating) else np.int32)


def larger(lanes: np.ndarray, others: Any) -> np.ndarray:
    return np.maximum(lanes, others)


def smaller(lanes: np.ndarray, others: Any) -> np.ndarray:
    return np.minimum(lanes, others)


def where_larger(lanes: np.ndarray, others: np.ndarray, chosen: np.ndarray, otherwise: np.ndarray) -> np.ndarray:
    return np.where(lanes > others, chosen, otherwise)


def place_of_largest(lanes: np.ndarray) -> int:
    return int(lanes.argmax())


def square_root(lanes: np.ndarray) -> np.ndarray:
    return np.sqrt(lanes)


def total(lanes: np.ndarray) -> Any:
    return lanes.sum()


def pair_products(lanes: np.ndarray, pair: Any) -> np.ndarray:
    """Each int32 is taken as two int16. Multiply them with the two of `pair`, and add the products."""
    return lanes.view(np.int16).reshape(LANES, 2).astype(np.int32) @ np.array([pair], np.int32).view(np.int16)


def _run(array: np.ndarray, index: Index) -> np.ndarray:
    *rows, first = np.atleast_1d(index)
    return array[tuple(rows)][first : first + LANES]


def aligned_zeros(shape: tuple[int, ...], dtype: type = np.float32) -> np.ndarray:
    """Not for use in a kernel. Lanes that straddle two lines of the processor's cache take twice as long."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    room = np.zeros(size + 4 * LANES, np.uint8)
    return room[-room.ctypes.data % (4 * LANES) :][:size].view(dtype).reshape(shape)
