"""Enguehard's methods over a corpus: each is a choice of model, start and optimiser."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from functools import partial
from itertools import islice, product

import numpy as np

from agogic.errors import InputError
from agogic.methods.base import Progress, Request, no_progress
from agogic.methods.learning import Corpus, Learnt, Round, Tuning
from agogic.methods.model import Model
from agogic.methods.ridge import Classifier
from agogic.papers.enguehard.alternation import Step, alternate, fit_classifier, fit_means
from agogic.papers.enguehard.problem import Problem, problem_of
from agogic.papers.enguehard.relaxation import descend, round_off
from agogic.papers.enguehard.settings import RATE_HZ, RELAXATIONS, USED_ONLY_BY, Settings, settings_for

MUS = (0.0, 1e-4, 1e-3, 1e-2, 1e-1)
NUS = tuple(10 ** (halves / 2) for halves in range(-4, 5))


def learn(corpus: Corpus, request: Request) -> Learnt:
    settings = settings_for(request.method, request.settings)
    request.progress("reading", 0.0)
    corpus.load(RATE_HZ, problem_of, settings)
    return learn_loaded(corpus, request.method, settings, request.progress)


def learn_loaded(corpus: Corpus, method: str, settings: Settings, progress: Progress = no_progress) -> Learnt:
    """For a corpus whose states are already Problems."""
    pitches = restart(corpus, settings)
    history: list[Round] = []

    def record(steps: Iterator[Step]) -> Step:
        for step in steps:
            history.append(Round(len(history) + 1, step.objective, step.duality_gap, onset_loss_seconds(corpus)))
            progress("learning", min(len(history) / settings.iterations, 1.0))
        return step

    iterates = method in USED_ONLY_BY["iterations"]
    last = record(islice(_steps(corpus, method, settings), settings.iterations if iterates else 1))
    remarks = (_stopped_short(method, last, settings),) if iterates and not last.is_final else ()
    if method in RELAXATIONS:
        last = record(round_off(corpus, settings))
    arrays = last.model._asdict() if isinstance(last.model, Classifier) else {"means": last.model}
    model = Model(method, asdict(settings), {"pitches": pitches, **arrays})
    return Learnt(model, tuple(history), Problem.timing, remarks)


def restart(corpus: Corpus, settings: Settings) -> np.ndarray:
    """Put every recording on its stretched score, and give the pitches that are the classes."""
    pitches = np.unique(np.concatenate(corpus.map(Problem.pitches)))
    corpus.map(Problem.restart, settings, pitches)
    return pitches


def tune(corpus: Corpus, request: Request) -> Tuning:
    """Learn once for each mu and nu, and keep those with the least onset loss. A weight that is given is held."""
    settings = settings_for(request.method, request.settings)
    mus = (settings.mu,) if "mu" in request.settings else MUS
    nus = (settings.nu,) if "nu" in request.settings else NUS
    request.progress("reading", 0.0)
    corpus.load(RATE_HZ, problem_of, settings)
    if not any(corpus.map(_is_labelled)):
        raise InputError("tune: needs the true onsets of at least one pair, to compare the weights by")
    losses: list[float | None] = []
    for mu, nu in product(mus, nus):
        request.progress("tuning", len(losses) / len(mus) / len(nus))
        learnt = learn_loaded(corpus, request.method, replace(settings, mu=mu, nu=nu))
        losses.append(learnt.history[-1].onset_loss_seconds)
    grid = np.array(losses).reshape(len(mus), len(nus))
    row, column = np.unravel_index(grid.argmin(), grid.shape)
    return Tuning(mus, nus, grid, {**request.settings, "mu": mus[row], "nu": nus[column]})


def _steps(corpus: Corpus, method: str, settings: Settings) -> Iterator[Step]:
    if method in RELAXATIONS:
        return descend(corpus, method, settings)
    if method == "clgt":
        corpus.map(Problem.take_truth)
    return alternate(corpus, fit_means if method == "viterbi" else partial(fit_classifier, ridge_share=settings.ridge))


def _stopped_short(method: str, last: Step, settings: Settings) -> str:
    state = "its paths were still changing"
    if last.duality_gap is not None:
        share = last.duality_gap / last.objective
        state = f"its duality gap was still {100 * share:.3g} % of the objective, not {100 * settings.tolerance:g} %"
    return f"{method} stopped at iterations={settings.iterations} before it converged: {state}"


def _is_labelled(problem: Problem) -> bool:
    return problem.labels is not None


def onset_loss_seconds(corpus: Corpus) -> float | None:
    losses = [loss for loss in corpus.map(Problem.onset_loss_seconds) if loss is not None]
    return float(np.mean(losses)) if losses else None
