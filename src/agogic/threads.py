"""Work on several cores. NumPy and the kernels release the interpreter while they work."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack
from functools import cache
from threading import Lock, Thread
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Value = TypeVar("Value")

ITEMS_AHEAD = 4
MOST_THREADS = 4  # More only queue for the interpreter.


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


class _BlasLimit:
    """The library has one setting for the process: the first caller in lowers it, and the last out restores it."""

    def __init__(self) -> None:
        self._lock, self._callers, self._limit = Lock(), 0, ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._callers:
                self._limit.enter_context(_blas().limit(limits=1))
            self._callers += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._callers -= 1
            if not self._callers:
                self._limit.close()


_BLAS_LIMIT = _BlasLimit()


def one_blas_thread() -> AbstractContextManager[None]:
    """On small matrices the library's own threads spin more than they help, and they make sums vary."""
    return _BLAS_LIMIT


def thread_count() -> int:
    """No more than the cores that this process is bound to, nor than OMP_NUM_THREADS, which batch workers set to 1."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    allowed = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()  # Later numbers are for nested loops.
    return min(cores, int(allowed) if allowed.isdecimal() else cores, MOST_THREADS)


def read_ahead(items: Iterator[Item]) -> Iterator[Item]:
    """The same items, none of which may be None. Another thread makes the next few while each is being used."""
    if thread_count() <= 1:
        yield from items
        return
    pool = ThreadPoolExecutor(1)
    try:
        coming = deque(pool.submit(next, items, None) for _ in range(ITEMS_AHEAD))
        while (item := coming.popleft().result()) is not None:
            coming.append(pool.submit(next, items, None))
            yield item
    finally:
        pool.shutdown(cancel_futures=True)


def in_parallel(function: Callable[[Item], Value], items: Iterable[Item]) -> list[Value]:
    """The results in order."""
    items = list(items)
    threads = min(thread_count(), len(items))
    if threads <= 1:
        return list(map(function, items))
    pool = ThreadPoolExecutor(threads)
    try:
        return list(pool.map(function, items))
    finally:
        pool.shutdown(cancel_futures=True)


def in_background(function: Callable[..., Value], *arguments: Any) -> Future[Value]:
    """Unlike an executor's thread, this one does not keep an error or Ctrl-C waiting for hours of audio to decode."""
    future: Future[Value] = Future()

    def work() -> None:
        try:
            future.set_result(function(*arguments))
        except BaseException as error:
            future.set_exception(error)

    Thread(target=work, daemon=True).start()
    return future
