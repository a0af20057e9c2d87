"""How a learner talks to a collection of recordings, wherever they are kept.

Each recording becomes a *state*, usually its features and current alignment, which stays where it was made. A round
of learning maps a *step* over the states. A step may change its state, and returns only small sums. Steps are
module-level functions and are deterministic, so a back end rebuilds a lost state by replaying `load` and every `map`
since. Arguments must therefore never be changed after the call.

A learner's module has `learn(corpus, request) -> Learnt`, and may have `tune(corpus, request) -> Tuning`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeVar

from agogic.errors import InputError
from agogic.methods import LEARNERS

if TYPE_CHECKING:  # Listing the learners imports nothing heavy.
    import numpy as np

    from agogic.audio.recording import Recording
    from agogic.methods.base import Timing
    from agogic.methods.model import Model
    from agogic.score.model import Score

Reply = TypeVar("Reply")

SUPERVISED = ("clgt", "mapping-md", "mapping-ml")  # These need every pair's truth.


def learner(method: str) -> ModuleType:
    if method not in LEARNERS:
        raise InputError(f"{method}: not a method that learns; choose from {', '.join(LEARNERS)}")
    return import_module(f"agogic.{LEARNERS[method]}.learning")


class Truth(NamedTuple):
    """Known onsets, one entry a note."""

    quarters: "np.ndarray"  # Written positions.
    seconds: "np.ndarray"  # From the recording's first sample.


class Pair(NamedTuple):
    score: "Score"
    recording: "Recording"
    truth: Truth | None = None


Source = Callable[[int], Pair]  # Reads one pair, with its audio at the given rate in Hz.


class Corpus(Protocol):
    def __len__(self) -> int: ...

    def load(self, rate_hz: int, prepare: Callable[..., Any], *arguments: Any) -> None:
        """Make each state anew, as `prepare(source(rate_hz), *arguments)`."""

    def map(self, step: Callable[..., Reply], *arguments: Any) -> list[Reply]:
        """Each `step(state, *arguments)`, always in the order of the pairs, so that sums do not vary."""


class InProcess:
    """A corpus whose states are all kept in this process."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self._sources = sources
        self._states: list[Any] = []

    def __len__(self) -> int:
        return len(self._sources)

    def load(self, rate_hz: int, prepare: Callable[..., Any], *arguments: Any) -> None:
        self._states = [prepare(source(rate_hz), *arguments) for source in self._sources]

    def map(self, step: Callable[..., Reply], *arguments: Any) -> list[Reply]:
        return [step(state, *arguments) for state in self._states]


class Round(NamedTuple):
    """One row of a learner's history. What it does not measure is None."""

    iteration: int
    objective: float | None
    duality_gap: float | None = None
    onset_loss_seconds: float | None = None  # Mean over the pairs that have a truth.


@dataclass(frozen=True, eq=False)
class Learnt:
    model: "Model"
    history: tuple[Round, ...]
    timing: "Callable[[Any], Timing]"  # A step: `corpus.map(learnt.timing)` gives each pair's final alignment.
    remarks: tuple[str, ...] = ()  # What the user should be told, such as that learning stopped short.


@dataclass(frozen=True, eq=False)
class Tuning:
    """A grid search of the weights of the global prior (mu) and the local prior (nu)."""

    mus: tuple[float, ...]
    nus: tuple[float, ...]
    onset_loss_seconds: "np.ndarray"  # By mu, then nu.
    settings: dict[str, str | float]  # Those asked for, with the best weights: ready for `learn`.
