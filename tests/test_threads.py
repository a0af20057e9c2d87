import os
import threading
import time

import numpy  # noqa: F401 - loads the library that is limited.
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from agogic.threads import in_parallel, one_blas_thread, read_ahead


def blas_threads():
    return min(library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas")


@pytest.mark.skipif(not threadpool_info(), reason="this BLAS has no thread count to set")
def test_overlapping_callers_give_the_host_its_threads_back_when_the_last_ends():
    first, second = one_blas_thread(), one_blas_thread()
    with threadpool_limits(2):
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert blas_threads() == 1
        second.__exit__(None, None, None)
        assert blas_threads() == 2


@pytest.mark.parametrize(
    ("cores", "asked", "used"), [(1, "", 1), (2, "8", 2), (64, "", 4), (64, "3", 3), (64, "1,4", 1)]
)
def test_threads_keep_to_the_cores_that_the_process_may_use(monkeypatch, cores, asked, used):
    def work(_):
        time.sleep(0.05)
        return threading.get_ident()

    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(cores)), raising=False)
    monkeypatch.setenv("OMP_NUM_THREADS", asked)
    assert len(set(in_parallel(work, range(6)))) == used


@pytest.mark.parametrize("threads", ["1", "2"])
def test_reading_ahead_keeps_the_order_and_the_place_of_an_error(monkeypatch, threads):
    def items():
        yield from range(9)
        raise KeyError

    monkeypatch.setenv("OMP_NUM_THREADS", threads)
    ahead = read_ahead(items())
    assert [next(ahead) for _ in range(9)] == list(range(9))
    with pytest.raises(KeyError):
        next(ahead)
    assert list(read_ahead(iter("abc"))) == list("abc")
