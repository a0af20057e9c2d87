"""Savings for a process that is agogic's alone."""

import gc
import platform

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3  # The names of glibc's settings.
KEPT_BYTES = 32 << 20


def quicken_startup() -> None:
    """Importing makes many objects and little garbage. And glibc would hand each large array's memory back at once,
    only to have it cleared again for the next."""
    gc.set_threshold(100_000)
    if platform.libc_ver()[0] == "glibc":
        import ctypes

        for setting, size in (M_MMAP_THRESHOLD, KEPT_BYTES), (M_TRIM_THRESHOLD, 2 * KEPT_BYTES):
            ctypes.CDLL(None).mallopt(setting, size)
