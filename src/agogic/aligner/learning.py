"""Learn a collection's sound without labels: Enguehard's alternation, under the default method's own search."""

from dataclasses import dataclass

import numpy as np

from agogic.aligner import RATE_HZ, follow
from agogic.aligner.calibration import shipped_calibration
from agogic.aligner.evidence import Evidence, evidence_for
from agogic.aligner.onsets.adaptation import PENALTY, corrected, fold_sums
from agogic.aligner.timing import timing_of
from agogic.methods import ridge
from agogic.methods.base import Request, Timing
from agogic.methods.learning import Corpus, Learnt, Pair, Round, Truth
from agogic.methods.model import Model
from agogic.methods.settings import read_settings
from agogic.papers import cuts
from agogic.performance.listening import listen
from agogic.performance.network import shipped_networks
from agogic.score.model import Score
from agogic.threads import one_blas_thread


@dataclass(frozen=True)
class Settings:
    iterations: int = 3


@dataclass(eq=False)
class Example:
    score: Score
    evidence: Evidence
    truth: Truth | None
    timing: Timing | None = None


def learn(corpus: Corpus, request: Request) -> Learnt:
    settings = read_settings(Settings, request.settings)
    request.progress("reading", 0.0)
    corpus.load(RATE_HZ, _example_of)
    history: list[Round] = []
    rounds = max(settings.iterations, 1)
    replies = corpus.map(_align, None)
    for iteration in range(1, rounds + 1):
        request.progress("learning", iteration / (rounds + 1))
        sums = ridge.total(sums for sums, _ in replies)
        classifier = ridge.fit(sums, PENALTY)
        replies = corpus.map(_align, classifier)
        losses = [loss for _, loss in replies if loss is not None]
        objective = ridge.least_loss(sums, classifier) / sums.frames
        history.append(Round(iteration, objective, onset_loss_seconds=float(np.mean(losses)) if losses else None))
    return Learnt(
        Model("auto", {"iterations": rounds, "network": shipped_networks().fingerprint}, classifier._asdict()),
        tuple(history),
        _timing,
    )


def _example_of(pair: Pair) -> Example:
    with one_blas_thread():
        return Example(pair.score, evidence_for(pair.score, listen(pair.recording), shipped_calibration()), pair.truth)


def _align(example: Example, classifier: ridge.Classifier | None) -> tuple[ridge.Sums, float | None]:
    """Align under the classifier. Returns the sums for the next one, and the onset loss if there is a truth."""
    with one_blas_thread():
        evidence = example.evidence if classifier is None else corrected(example.evidence, [classifier])
        # One doubtful pair must not end the training; its frames carry little trust.
        followed = follow(example.score, evidence, Request())
        timing = example.timing = timing_of(example.score, *followed, evidence)
        onsets = followed.onsets
        sums = ridge.total(fold_sums(example.evidence, onsets.events, onsets.attacks.event_seconds, onsets.certainty))
    labels = None if example.truth is None else cuts.labels_of(timing.timeline, example.truth)
    return sums, None if labels is None else labels.onset_loss_seconds(timing.knot_quarters, timing.knot_seconds)


def _timing(example: Example) -> Timing:
    assert example.timing is not None
    return example.timing
