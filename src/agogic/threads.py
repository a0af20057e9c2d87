"""Blocks of one recording on several cores. NumPy and the kernels release the interpreter while they work."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Value = TypeVar("Value")

MOST_THREADS = 4  # More only queue for the interpreter.


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def one_blas_thread() -> AbstractContextManager[object]:
    """On small matrices the library's own threads spin more than they help, and they make sums vary."""
    return _blas().limit(limits=1)


def in_parallel(function: Callable[[Item], Value], items: Iterable[Item]) -> list[Value]:
    """The results in order. OMP_NUM_THREADS, which batch workers set to 1, limits the threads."""
    allowed = os.environ.get("OMP_NUM_THREADS", "")
    threads = min(int(allowed) if allowed.isdigit() else os.cpu_count() or 1, MOST_THREADS)
    if threads <= 1:
        return list(map(function, items))
    pool = ThreadPoolExecutor(threads)
    try:
        return list(pool.map(function, items))
    finally:
        pool.shutdown(cancel_futures=True)
