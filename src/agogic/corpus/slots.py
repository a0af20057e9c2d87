"""What every kind of worker offers: slots that take one task at a time."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any, Protocol, TypeVar

from agogic.errors import AgogicError

Job = TypeVar("Job")
Reply = TypeVar("Reply")


class WorkerDiedError(AgogicError):
    """The process that ran a task ended before it answered."""


class Shelf:
    """What a slot keeps between tasks. It never travels: a copy starts empty, as does that of a new worker."""

    def __init__(self) -> None:
        self.content: Any = None

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Shelf, ()


class Workers(Protocol):
    def slot_count(self) -> int: ...

    def submit(self, slot: int, task: Callable[..., Reply], *arguments: Any) -> Future[Reply]: ...

    def submit_to_shelf(self, slot: int, task: Callable[..., Reply], *arguments: Any) -> Future[Reply]:
        """Run `task(shelf, *arguments)` where the slot's shelf is."""

    def reply(self, future: Future[Reply]) -> Reply:
        """Wait for a task's answer. Raises its error, or WorkerDiedError."""

    def close(self) -> None: ...


def run_all(
    workers: Workers, task: Callable[[Job], Reply], jobs: Sequence[Job]
) -> Iterator[tuple[Job, Reply | WorkerDiedError]]:
    """Start the jobs in order, and yield each as it ends.

    No job waits in a worker's queue, so a death is never blamed on one that had not begun.
    """
    waiting = deque(jobs)
    running: dict[Future[Reply], tuple[int, Job]] = {}
    while waiting or running:
        free = sorted(set(range(workers.slot_count())) - {slot for slot, _ in running.values()})
        for slot in free[: len(waiting)]:
            job = waiting.popleft()
            running[workers.submit(slot, task, job)] = slot, job
        # The timeout finds workers that have joined a cluster, and lets Ctrl-C through on Windows.
        for future in wait(running, timeout=0.5, return_when=FIRST_COMPLETED).done:
            _, job = running.pop(future)
            reply: Reply | WorkerDiedError
            try:
                reply = workers.reply(future)
            except WorkerDiedError as error:
                reply = error
            yield job, reply
