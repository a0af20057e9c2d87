"""What shortens a run's start, and keeps its memory small."""

import gc
import platform
from importlib import import_module
from typing import Any

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_ARENA_MAX = -1, -3, -8  # The names of glibc's settings.
MALLOC_SETTINGS = {M_TRIM_THRESHOLD: 64 << 20, M_MMAP_THRESHOLD: 32 << 20, M_ARENA_MAX: 1}


def quicken_startup() -> None:
    """Only for a process that is agogic's alone.

    Importing makes many objects and little garbage. And glibc would hand each large array's memory back at once,
    or keep it for one thread, only to have more cleared for the next.
    """
    gc.set_threshold(100_000)
    if glibc := _glibc():
        for setting in MALLOC_SETTINGS.items():
            glibc.mallopt(*setting)


def return_freed_memory() -> None:
    if glibc := _glibc():
        glibc.malloc_trim(0)


def load_libraries() -> None:
    """Those that every method comes to need. While the decoder is being waited for, this costs nothing."""
    from agogic.threads import one_blas_thread

    with one_blas_thread():  # Its first use looks for the library.
        for name in "agogic.kernels.store", "numpy.fft", "numpy.ma", "numpy.random":
            import_module(name)


def _glibc() -> Any:
    import ctypes

    return ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
