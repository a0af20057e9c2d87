"""Minimise over the convex hull of the paths, by Frank-Wolfe or generalised conditional gradient; then round."""

from collections.abc import Callable, Iterator
from itertools import count
from typing import NamedTuple

import numpy as np

from agogic.methods import ridge
from agogic.methods.learning import Corpus
from agogic.papers.enguehard.alternation import Step, fit_classifier, solved
from agogic.papers.enguehard.problem import Problem
from agogic.papers.enguehard.settings import Settings
from agogic.search.band import summed_costs
from agogic.search.convex import cheapest_path

CLOSE_ENOUGH = 1e-3  # Duality gap, as a share of the objective.


class Direction(NamedTuple):
    """One recording's part of the move Delta from Y to the best vertex. Nothing is divided by n yet."""

    priors: float  # At Y.
    gap: float
    prior_curvature: float  # The priors' coefficient of step².
    sums: ridge.Sums  # With Delta Phi as the targets.


def descend(
    corpus: Corpus, direction: Callable[[Problem, ridge.Classifier], Direction], settings: Settings
) -> Iterator[Step]:
    """Each step is yielded before the move from it is made. Ends when the gap has closed."""
    for iteration in count(1):
        classifier, loss = fit_classifier(corpus, settings.ridge)
        parts = corpus.map(direction, classifier)
        priors, gap, curvature = np.sum([part[:3] for part in parts], axis=0).tolist()
        yield Step(classifier, (loss + priors) / len(corpus), gap / len(corpus))
        if gap <= CLOSE_ENOUGH * (loss + priors):
            return
        step = 2 / (iteration + 1)
        if settings.step == "exact":
            curvature += solved(ridge.total(part.sums for part in parts), settings.ridge)[1]
            step = gap / max(2 * curvature, gap)
        corpus.map(_move, step)


def frank_wolfe_direction(problem: Problem, classifier: ridge.Classifier) -> Direction:
    """Linearise the whole objective, with both priors extended as quadratics."""
    mu, weights = problem.settings.mu, problem.local_weights
    durations = np.diff(problem.shares @ problem.paths)
    excess = durations - problem.lengths
    costs = _gradient_costs(problem, classifier, 2 * weights * excess)
    priors = weights @ excess**2
    if mu:
        delay = _delay(problem, problem.expected)
        costs += 2 * mu * (np.cumsum(delay) - delay)
        priors += mu * delay @ delay
    vertex = cheapest_path(problem.band, costs)
    curvature = weights @ (np.diff(vertex.boundaries) - durations) ** 2
    if mu:
        curvature += mu * np.sum(_delay(problem, vertex.boundaries) ** 2)
    return Direction(priors, _at_y(problem, costs) - vertex.cost, curvature, _aim_at(problem, vertex.boundaries))


def generalised_direction(problem: Problem, classifier: ridge.Classifier) -> Direction:
    """Linearise only F. The mean of the paths' priors stands for their convex envelope, which it bounds from above."""
    costs = _gradient_costs(problem, classifier, np.zeros(len(problem.lengths)))
    vertex = problem.with_priors(costs)
    priors = problem.mean_priors()
    return Direction(priors, _at_y(problem, costs) + priors - vertex.cost, 0.0, _aim_at(problem, vertex.boundaries))


def round_without_priors(problem: Problem, rounding: int, classifier: ridge.Classifier) -> None:
    """Take the path nearest to Y (rounding 1), to Z (2), or to the classifier's prediction (3)."""
    if rounding == 1:
        costs = summed_costs(problem.band, (-column for column in _columns_of_y(problem)))
    else:
        costs = problem.distance_costs(problem.targets if rounding == 2 else classifier.predict(problem.features))
    problem.take(cheapest_path(problem.band, costs).boundaries)


def _gradient_costs(problem: Problem, classifier: ridge.Classifier, constants: np.ndarray) -> np.ndarray:
    return problem.costs_of(2 * (problem.targets - classifier.predict(problem.features)), constants)


def _at_y(problem: Problem, costs: np.ndarray) -> float:
    return float(problem.shares @ costs[problem.band.cells_of(problem.paths)].sum(axis=1))


def _delay(problem: Problem, path: np.ndarray) -> np.ndarray:
    """(Y - path) L' on the cells: how far the path has passed each boundary by each frame, less how far Y has."""
    cells = problem.band.cells_of(problem.paths)
    shares = -np.bincount(cells.ravel(), np.repeat(problem.shares, cells.shape[1]), problem.band.size)
    shares[problem.band.cells_of(path)] += 1
    return np.cumsum(shares)  # Each boundary's cells add up to nothing, so one running sum serves them all.


def _columns_of_y(problem: Problem) -> Iterator[np.ndarray]:
    for event, (first, stop) in enumerate(zip(problem.band.first[:-1], problem.band.last[1:], strict=True)):
        starts, ends = problem.paths[:, event : event + 2].T - first
        size = stop - first + 1
        yield np.cumsum(np.bincount(starts, problem.shares, size) - np.bincount(ends, problem.shares, size))[:-1]


def _aim_at(problem: Problem, path: np.ndarray) -> ridge.Sums:
    problem.aim = path
    return ridge.sums_of(problem.features, problem.targets_of(path) - problem.targets)


def _move(problem: Problem, step: float) -> None:
    problem.move_towards(problem.aim, step)
