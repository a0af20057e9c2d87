"""Learn the mapping from labelled pairs, by minimum divergence or by maximum likelihood.

Both objectives add prior_frames * D(heuristic || W), which keeps a pitch that is seldom heard near its heuristic
template. The column for noise is not learnt: a rest that had learnt to sound like music would swallow it.
"""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import partial
from itertools import islice

import numpy as np

from agogic.audio.representations import HOP_SECONDS, RATE_HZ
from agogic.evidence.mapping import heuristic_mapping, own_terms, pitch_vectors
from agogic.methods import cuts
from agogic.methods.base import Progress, Request, Timing, no_progress
from agogic.methods.joder import timing_of
from agogic.methods.joder.problem import Observations, observe
from agogic.methods.joder.settings import LearningSettings, Settings, Sound, check_sound
from agogic.methods.learning import Corpus, Learnt, Pair, Round
from agogic.methods.model import Model
from agogic.methods.settings import read_settings
from agogic.score.model import Score
from agogic.score.timeline import unfold
from agogic.search.band import band_around, linear_costs, nearest_path, prefix_sums, weighted_sums
from agogic.search.descent import descend
from agogic.search.markov_posteriors import markov_posteriors

RIVAL_REACH_FRAMES = 1.0 / HOP_SECONDS  # The likelihood is taken among the paths this near to the true one.
LEAST_ENTRY = 1e-8


@dataclass(eq=False)
class Example:
    score: Score
    observations: Observations
    labels: cuts.Labels
    settings: LearningSettings

    def __post_init__(self) -> None:
        frames, concurrencies = self.observations.frames, self.observations.concurrencies(unfold(self.score))
        seconds = self.labels.cut_seconds(concurrencies)
        self.path = nearest_path(cuts.boundaries_of(seconds, HOP_SECONDS, len(frames)), len(frames))
        self.vectors = pitch_vectors(concurrencies.counts, self.settings.noise)
        self.heard = np.add.reduceat(frames, self.path[:-1], dtype=np.float64)  # By concurrency.
        self.own = float(own_terms(frames).sum(dtype=np.float64))
        self.band = band_around(self.path, RIVAL_REACH_FRAMES)
        self.attack_costs = self.observations.attack_costs(self.band, concurrencies, self.settings.onset_weight)

    def divergence(self, mapping: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        """Along the true path; then the numerator and the denominator of the multiplicative update."""
        templates, durations = self.vectors @ mapping.T, np.diff(self.path)
        divergence = self.own - np.vdot(self.heard, np.log(templates)) + durations @ templates.sum(axis=1)
        return divergence, (self.heard / templates).T @ self.vectors, durations @ self.vectors

    def surprise(self, mapping: np.ndarray) -> tuple[float, np.ndarray]:
        """The true path's negative log-likelihood under mcrf without integration, and its gradient."""
        band, templates, sums = self.band, self.vectors @ mapping.T, prefix_sums(self.observations.frames)
        costs = linear_costs(band, sums, -np.log(templates), templates.sum(axis=1)) + self.attack_costs
        posteriors, true_cells = markov_posteriors(band, costs), band.cells_of(self.path)
        excess = -posteriors.cells
        excess[true_cells] += 1
        heard = np.diff(weighted_sums(*band, sums, excess), axis=0)
        durations = np.diff(np.add.reduceat(excess * band.frames(), band.offsets[:-1]))
        gradient = (durations[:, None] - heard / templates).T @ self.vectors
        return costs[true_cells].sum() + posteriors.log_normaliser, gradient


def example_of(pair: Pair, settings: LearningSettings) -> Example:
    labels = cuts.complete_labels(pair.recording.name, cuts.pair_labels(pair, unfold(pair.score)))
    return Example(pair.score, observe(pair.recording, settings), labels, settings)


def learn(corpus: Corpus, request: Request) -> Learnt:
    settings = read_settings(LearningSettings, request.settings)
    check_sound(settings)
    request.progress("reading", 0.0)
    corpus.load(RATE_HZ, example_of, settings)
    return learn_loaded(corpus, request.method, settings, request.progress)


def learn_loaded(corpus: Corpus, method: str, settings: LearningSettings, progress: Progress = no_progress) -> Learnt:
    """For a corpus whose states are already Examples."""
    heuristic = heuristic_mapping(settings.representation, settings.power)
    steps = islice(minimum_divergence(corpus, heuristic, settings.prior_frames), settings.iterations + 1)
    if method == "mapping-ml":
        *_, (start, _) = steps
        steps = islice(maximum_likelihood(corpus, start, heuristic, settings.prior_frames), settings.iterations + 1)
    history: list[Round] = []
    for step in steps:
        progress("learning", len(history) / (settings.iterations + 1))
        mapping, objective = step
        history.append(Round(len(history), objective / len(corpus)))
    model = Model(method, asdict(settings), {"mapping": mapping})
    return Learnt(model, tuple(history), partial(_timing, model.aligner, mapping))


def minimum_divergence(corpus: Corpus, heuristic: np.ndarray, prior: float) -> Iterator[tuple[np.ndarray, float]]:
    """Multiplicative updates, under which the objective never rises."""
    mapping = heuristic
    while True:
        divergence, numerator, denominator = map(sum, zip(*corpus.map(Example.divergence, mapping), strict=True))
        yield mapping, float(divergence + prior * _from_heuristic(mapping, heuristic))
        weight = prior + LEAST_ENTRY  # A pitch that is never heard stays as it was, even with no prior.
        updated = np.maximum((mapping * numerator + weight * heuristic) / (denominator + weight), LEAST_ENTRY)
        mapping = np.c_[updated[:, :-1], heuristic[:, -1]]


def maximum_likelihood(
    corpus: Corpus, start: np.ndarray, heuristic: np.ndarray, prior: float
) -> Iterator[tuple[np.ndarray, float]]:
    """Descend on log W, which keeps W positive."""

    def mapping_of(logs: np.ndarray) -> np.ndarray:
        return np.c_[np.exp(logs) + LEAST_ENTRY, heuristic[:, -1]]

    def evaluate(logs: np.ndarray) -> tuple[float, np.ndarray]:
        mapping = mapping_of(logs)
        surprise, gradient = map(sum, zip(*corpus.map(Example.surprise, mapping), strict=True))
        gradient = gradient + prior * (1 - heuristic / mapping)
        return float(surprise + prior * _from_heuristic(mapping, heuristic)), gradient[:, :-1] * np.exp(logs)

    return ((mapping_of(logs), value) for logs, value in descend(evaluate, np.log(start[:, :-1])))


def _from_heuristic(mapping: np.ndarray, heuristic: np.ndarray) -> float:
    return float(np.sum(heuristic * np.log(heuristic / mapping) - heuristic + mapping))


def _timing(method: str, mapping: np.ndarray, example: Example) -> Timing:
    sound = Sound(example.settings.representation, example.settings.power, example.settings.noise)
    return timing_of(method, example.score, example.observations, mapping, Settings(**asdict(sound)))
