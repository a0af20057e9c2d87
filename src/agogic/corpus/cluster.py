"""Workers of a Dask cluster. Dask places the tasks, and runs again those whose worker has died."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from typing import Any

import distributed

from agogic.corpus.slots import Reply, Shelf, WorkerDiedError
from agogic.errors import AgogicError, InputError
from agogic.version import __version__

CONNECT_SECONDS = 10
FIRST_WORKER_SECONDS = 120


class Cluster:
    """A slot for each thread of each worker."""

    def __init__(self, address: str) -> None:
        self._address = address
        self._shelves: dict[int, tuple[distributed.Future, dict[str, Any]]] = {}
        if not address.strip():
            raise InputError("scheduler: the address is empty")
        try:
            self._client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError) as error:
            raise InputError(f"{address}: cannot reach a Dask scheduler: {str(error).splitlines()[0]}") from error
        try:
            self._check_workers()
        except BaseException:
            self.close()
            raise

    def slot_count(self) -> int:
        return max(len(self._slot_addresses()), 1)

    def submit(self, slot: int, task: Callable[..., Reply], *arguments: Any) -> Future[Reply]:
        with self._connected():
            return self._client.get_executor(pure=False).submit(_single_threaded, task, *arguments)

    def submit_to_shelf(self, slot: int, task: Callable[..., Reply], *arguments: Any) -> Future[Reply]:
        with self._connected():
            if slot not in self._shelves:
                home = self._slot_addresses()[slot : slot + 1]
                place = {"workers": home, "allow_other_workers": True} if home else {}
                # As a task's result, the shelf is freed when this client goes, however it goes.
                self._shelves[slot] = self._client.submit(Shelf, pure=False, **place), place
            shelf, place = self._shelves[slot]
            return self._client.get_executor(pure=False, **place).submit(_single_threaded, task, shelf, *arguments)

    def reply(self, future: Future[Reply]) -> Reply:
        try:
            return future.result()
        except distributed.KilledWorker as error:
            raise WorkerDiedError("each worker that tried it died") from error
        except CancelledError as error:
            raise self._lost() from error

    def close(self) -> None:
        self._client.close()

    def _check_workers(self) -> None:
        try:
            self._client.wait_for_workers(1, timeout=FIRST_WORKER_SECONDS)
            versions = {"the scheduler": self._client.run_on_scheduler(version, "agogic")}
            versions |= self._client.run(version, "agogic")
        except TimeoutError as error:
            raise InputError(f"{self._address}: no worker joined in {FIRST_WORKER_SECONDS} s") from error
        except PackageNotFoundError as error:
            raise InputError(f"{self._address}: install agogic on the scheduler and on every worker") from error
        for where, found in versions.items():
            if found != __version__:
                raise InputError(f"{self._address}: {where} has agogic {found}, but this is {__version__}")

    def _slot_addresses(self) -> list[str]:
        """Every worker once, before any comes again for its second thread."""
        with self._connected():
            threads = self._client.nthreads()
        return [worker for _, worker in sorted((n, worker) for worker in threads for n in range(threads[worker]))]

    @contextmanager
    def _connected(self) -> Iterator[None]:
        if self._client.status != "running":
            raise self._lost()
        try:
            yield
        except (OSError, CancelledError) as error:
            raise self._lost() from error

    def _lost(self) -> AgogicError:
        return AgogicError(f"{self._address}: the connection to the scheduler was lost")


def _single_threaded(task: Callable[..., Reply], *arguments: Any) -> Reply:
    _limit_threads()
    return task(*arguments)


@cache
def _limit_threads() -> None:
    import numpy  # noqa: F401 - only libraries that are loaded can be limited.
    from threadpoolctl import threadpool_limits

    threadpool_limits(1)
    os.environ["OMP_NUM_THREADS"] = "1"  # For agogic's own threads. Only a worker with a nanny has it already.
