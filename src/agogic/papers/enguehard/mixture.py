"""A point Y in the convex hull of one recording's paths, and the objective's gradient there."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from agogic.papers.enguehard.problem import Problem
from agogic.search.band import mixed_templates, weighted_sums


class Mixture(NamedTuple):
    """Every field is linear in Y, so that two mixtures are blended field by field."""

    shares: np.ndarray  # By cell: the share of the paths whose boundary falls on that frame.
    boundaries: np.ndarray  # Their means.
    targets: np.ndarray  # Z = Y Phi.


class Tangent(NamedTuple):
    """One recording's part of the objective at Y, not yet divided by n, and its gradient as costs of cells."""

    objective: float
    costs: np.ndarray


def mixture_of(problem: Problem, shares: np.ndarray) -> Mixture:
    band, frames = problem.band, np.arange(len(problem.features) + 1.0)
    boundaries = weighted_sums(*band, frames[None], shares)[:, 0]
    return Mixture(shares, boundaries, mixed_templates(band, shares, problem.templates))


def vertex_of(problem: Problem, path: np.ndarray) -> Mixture:
    shares = np.zeros(problem.band.size)
    shares[problem.band.cells_of(path)] = 1
    return Mixture(shares, path.astype(float), problem.targets_of(path))


def blend(*parts: tuple[float, Mixture]) -> Mixture:
    (weight, first), *others = parts
    blended = Mixture._make(float(weight) * field for field in first)
    for weight, other in others:
        for total, field in zip(blended, other, strict=True):
            total += weight * field
    return blended


def discriminative_tangent(problem: Problem, mixture: Mixture, prediction: np.ndarray) -> Tangent:
    """Of F alone, given the output of the classifier that was fitted on all the recordings' mixtures."""
    errors = mixture.targets - prediction
    costs = problem.costs_of(2 * errors, np.zeros(len(problem.lengths)))
    return Tangent(float(np.vdot(mixture.targets, errors)), costs)


def quadratic_tangent(problem: Problem, mixture: Mixture, prediction: np.ndarray) -> Tangent:
    """Of F and both priors, which Frank-Wolfe extends from paths to mixtures as quadratics."""
    errors, excess = mixture.targets - prediction, np.diff(mixture.boundaries) - problem.lengths
    costs = problem.costs_of(2 * errors, 2 * problem.local_weights * excess)
    objective = np.vdot(mixture.targets, errors) + problem.local_weights @ excess**2
    if mu := problem.settings.mu:
        delay = _delay(vertex_of(problem, problem.expected), mixture)
        costs += 2 * mu * (np.cumsum(delay) - delay)
        objective += mu * delay @ delay
    return Tangent(float(objective), costs)


def prior_curvature(problem: Problem, start: Mixture, end: Mixture) -> float:
    """The quadratic priors' coefficient of step², on the way from one mixture to another."""
    curvature = problem.local_weights @ np.diff(end.boundaries - start.boundaries) ** 2
    if mu := problem.settings.mu:
        curvature += mu * np.sum(_delay(end, start) ** 2)
    return float(curvature)


def columns_of_y(problem: Problem, mixture: Mixture) -> Iterator[np.ndarray]:
    """For each event, its share of each frame that it may cover."""
    band = problem.band
    for event, (first, stop) in enumerate(zip(band.first[:-1], band.last[1:], strict=True)):
        changes = np.zeros(stop - first + 1)
        starts, ends = mixture.shares[band.cells(event)], mixture.shares[band.cells(event + 1)]
        changes[: len(starts)] += starts
        changes[-len(ends) :] -= ends
        yield np.cumsum(changes)[:-1]


def _delay(one: Mixture, other: Mixture) -> np.ndarray:
    """How far one has passed each boundary by each frame, less how far the other has."""
    return np.cumsum(one.shares - other.shares)  # Each boundary's cells add up to nothing, so one sum serves all.
