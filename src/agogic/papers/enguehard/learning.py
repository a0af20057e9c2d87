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
from agogic.papers.enguehard import RATE_HZ
from agogic.papers.enguehard.alternation import Step, alternate, fit_classifier, fit_means
from agogic.papers.enguehard.problem import Problem, problem_of
from agogic.papers.enguehard.relaxation import (
    descend,
    frank_wolfe_direction,
    generalised_direction,
    round_without_priors,
)
from agogic.papers.enguehard.settings import Settings, settings_for

MUS = (0.0, 1e-4, 1e-3, 1e-2, 1e-1)
NUS = tuple(10 ** (halves / 2) for halves in range(-4, 5))
ROUNDING_ALTERNATIONS = 3


def learn(corpus: Corpus, request: Request) -> Learnt:
    settings = settings_for(request.method, request.settings)
    request.progress("reading", 0.0)
    corpus.load(RATE_HZ, problem_of)
    return learn_loaded(corpus, request.method, settings, request.progress)


def learn_loaded(corpus: Corpus, method: str, settings: Settings, progress: Progress = no_progress) -> Learnt:
    """For a corpus whose states are already Problems."""
    pitches = np.unique(np.concatenate(corpus.map(Problem.pitches)))
    corpus.map(Problem.restart, settings, pitches)
    history: list[Round] = []
    for step in _steps(corpus, method, settings):
        history.append(Round(len(history) + 1, step.objective, step.duality_gap, _onset_loss_seconds(corpus)))
        progress("learning", min(len(history) / settings.iterations, 1.0))
    arrays = step.model._asdict() if isinstance(step.model, Classifier) else {"means": step.model}
    return Learnt(Model(method, asdict(settings), {"pitches": pitches, **arrays}), tuple(history), Problem.timing)


def tune(corpus: Corpus, request: Request) -> Tuning:
    """Learn once for each mu and nu, and keep those with the least onset loss."""
    settings = settings_for(request.method, request.settings)
    request.progress("reading", 0.0)
    corpus.load(RATE_HZ, problem_of)
    if not any(corpus.map(_is_labelled)):
        raise InputError("tune: needs the true onsets of at least one pair, to compare the weights by")
    losses: list[float | None] = []
    for mu, nu in product(MUS, NUS):
        request.progress("tuning", len(losses) / len(MUS) / len(NUS))
        learnt = learn_loaded(corpus, request.method, replace(settings, mu=mu, nu=nu))
        losses.append(learnt.history[-1].onset_loss_seconds)
    grid = np.array(losses).reshape(len(MUS), len(NUS))
    row, column = np.unravel_index(grid.argmin(), grid.shape)
    return Tuning(MUS, NUS, grid, {**request.settings, "mu": MUS[row], "nu": NUS[column]})


def _steps(corpus: Corpus, method: str, settings: Settings) -> Iterator[Step]:
    """The last step leaves every recording on a single path."""
    fit = partial(fit_classifier, ridge_share=settings.ridge)
    alternations = settings.iterations if method in ("alt", "viterbi") else 1
    if method == "clgt":
        corpus.map(Problem.take_truth)
    if method in ("fw", "gcg"):
        direction = frank_wolfe_direction if method == "fw" else generalised_direction
        yield from islice(descend(corpus, direction, settings), settings.iterations)
        if settings.rounding <= 3:
            classifier, _ = fit(corpus)
            corpus.map(round_without_priors, settings.rounding, classifier)
            yield Step(classifier, (fit(corpus)[1] + sum(corpus.map(Problem.mean_priors))) / len(corpus))
            return
        alternations = ROUNDING_ALTERNATIONS if settings.rounding == 5 else 1
    yield from islice(alternate(corpus, fit_means if method == "viterbi" else fit), alternations)


def _is_labelled(problem: Problem) -> bool:
    return problem.labels is not None


def _onset_loss_seconds(corpus: Corpus) -> float | None:
    losses = [loss for loss in corpus.map(Problem.onset_loss_seconds) if loss is not None]
    return float(np.mean(losses)) if losses else None
