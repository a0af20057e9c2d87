"""Fit a model to the current paths, decode with it, and repeat: Alt with a classifier, or Viterbi training."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from agogic.methods import ridge
from agogic.methods.learning import Corpus
from agogic.papers.enguehard.problem import Problem, Sound


class Step(NamedTuple):
    """Where an iteration has left the corpus, and the model that it used."""

    model: Sound
    objective: float
    duality_gap: float | None = None
    is_final: bool = False  # Whether the optimiser has converged.


def alternate(corpus: Corpus, fit: Callable[[Corpus], tuple[Sound, float]]) -> Iterator[Step]:
    """`fit` gives the best model for the current alignments, and its loss. Ends when no path changes."""
    model, _ = fit(corpus)
    while True:
        changed, priors = np.sum(corpus.map(_decode, model), axis=0)
        refitted, loss = fit(corpus)
        yield Step(model, float(loss + priors) / len(corpus), is_final=not changed)
        if not changed:
            return
        model = refitted


def fit_classifier(corpus: Corpus, ridge_share: float) -> tuple[ridge.Classifier, float]:
    """The classifier for the current alignments, and n times the discriminative cost F."""
    return solved(ridge.total(corpus.map(_classifier_sums)), ridge_share)


def solved(sums: ridge.Sums, ridge_share: float) -> tuple[ridge.Classifier, float]:
    classifier = ridge.fit(sums, ridge_share * sums.frames)
    return classifier, ridge.least_loss(sums, classifier)


def fit_means(corpus: Corpus) -> tuple[np.ndarray, float]:
    """The generative model Q for the current alignments, and ||X - ZQ||²."""
    sums = ridge.total(corpus.map(_generative_sums))
    means = np.linalg.pinv(sums.gram, rcond=1e-12, hermitian=True) @ sums.cross
    return means, float(sums.target_squares - np.vdot(means, sums.cross))


def _classifier_sums(problem: Problem) -> ridge.Sums:
    return ridge.sums_of(problem.features, problem.targets)


def _generative_sums(problem: Problem) -> ridge.Sums:
    return ridge.sums_of(problem.targets, problem.features)


def _decode(problem: Problem, model: Sound) -> tuple[bool, float]:
    earlier = problem.boundaries
    problem.decode(model)
    return not np.array_equal(earlier, problem.boundaries), problem.priors()
