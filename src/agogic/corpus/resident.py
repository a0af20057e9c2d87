"""A learner's corpus whose recordings stay on their workers, so that only a step's arguments and sums travel."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from agogic.corpus.slots import Reply, Shelf, WorkerDiedError, Workers
from agogic.errors import AgogicError
from agogic.methods.learning import InProcess, Source

ATTEMPTS = 3


class Call(NamedTuple):
    """One of a corpus's methods with its arguments, numbered from 1 over the whole run."""

    number: int
    method: str
    arguments: tuple[Any, ...]


@dataclass
class Group:
    """What a worker keeps: its share of the corpus, and the last call made on that."""

    corpus: InProcess
    number: int = 0
    replies: list[Any] = field(default_factory=list)


class Resident:
    """A worker that has lost its states, or takes over another's, rebuilds them from the calls since the last load."""

    def __init__(self, workers: Workers, sources: Sequence[Source], sizes: Sequence[float]) -> None:
        self._workers = workers
        self._sources = sources
        self._shares = _even_shares(sizes, min(workers.slot_count(), len(sources)))
        self._calls: list[Call] = []

    def __len__(self) -> int:
        return len(self._sources)

    def load(self, rate_hz: int, prepare: Callable[..., Any], *arguments: Any) -> None:
        self._calls = [Call(self._next_number(), "load", (rate_hz, prepare, *arguments))]
        self._gather()

    def map(self, step: Callable[..., Reply], *arguments: Any) -> list[Reply]:
        self._calls.append(Call(self._next_number(), "map", (step, *arguments)))
        replies = self._gather()
        return [replies[index] for index in range(len(self))]

    def _next_number(self) -> int:
        return self._calls[-1].number + 1 if self._calls else 1

    def _gather(self) -> dict[int, Any]:
        futures = [self._send(slot, self._calls[-1:]) for slot in range(len(self._shares))]
        return {
            index: reply
            for slot, future in enumerate(futures)
            for index, reply in zip(self._shares[slot], self._replies(slot, future), strict=False)
        }

    def _send(self, slot: int, calls: list[Call]) -> Future[list[Any] | None]:
        sources = [self._sources[index] for index in self._shares[slot]] if calls[0].method == "load" else []
        return self._workers.submit_to_shelf(slot, _catch_up, sources, calls)

    def _replies(self, slot: int, future: Future[list[Any] | None]) -> list[Any]:
        deaths = 0
        while True:
            try:
                if (replies := self._workers.reply(future)) is not None:
                    return replies
            except WorkerDiedError as error:
                deaths += 1
                if deaths == ATTEMPTS:
                    first, count = self._sources[self._shares[slot][0]], len(self._shares[slot])
                    raise AgogicError(f"the {count} recordings kept with {first}: {error}, {deaths} times") from error
            future = self._send(slot, list(self._calls))


def _catch_up(shelf: Shelf, sources: list[Source], calls: list[Call]) -> list[Any] | None:
    """Make the calls that are new here, and give the last one's replies; or None if earlier calls are needed."""
    for call in calls:
        made = shelf.content.number if shelf.content else 0
        if call.number <= made:
            continue
        if call.method == "load":
            shelf.content = Group(InProcess(sources))
        elif call.number != made + 1:
            return None
        shelf.content.replies = getattr(shelf.content.corpus, call.method)(*call.arguments) or []
        shelf.content.number = call.number
    return shelf.content.replies


def _even_shares(sizes: Sequence[float], count: int) -> list[list[int]]:
    """Deal the largest first, each to the share that is lightest so far."""
    shares: list[list[int]] = [[] for _ in range(count)]
    weights = [0.0] * count
    for index in sorted(range(len(sizes)), key=lambda index: -sizes[index]):
        lightest = weights.index(min(weights))
        shares[lightest].append(index)
        weights[lightest] += sizes[index]
    return shares
