"""Learn the mapping from labelled pairs, by minimum divergence or by maximum likelihood.

Both objectives add prior_frames * D(heuristic || W), which keeps a pitch that is seldom heard near its heuristic
template. Every column sums to 1 and the one for noise is not learnt, since otherwise some pitches, or the rests,
become cheap against any sound and swallow their neighbours.
"""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import partial
from itertools import islice

import numpy as np

from agogic.errors import InputError
from agogic.methods.base import Progress, Request, Timing, no_progress
from agogic.methods.learning import Corpus, Learnt, Pair, Round
from agogic.methods.model import Model
from agogic.methods.settings import read_settings, refuse_unused
from agogic.papers import cuts
from agogic.papers.joder import timing_of
from agogic.papers.joder.mapping import heuristic_mapping, own_terms, pitch_vectors
from agogic.papers.joder.problem import Observations, observe
from agogic.papers.joder.representations import HOP_SECONDS, RATE_HZ
from agogic.papers.joder.settings import LearningSettings, Settings, Sound, check_sound
from agogic.score.model import Score
from agogic.score.timeline import unfold
from agogic.search.band import band_around, linear_costs, nearest_path, prefix_sums, weighted_sums
from agogic.search.descent import descend
from agogic.search.markov_posteriors import markov_posteriors

RIVAL_REACH_FRAMES = 1.0 / HOP_SECONDS  # The likelihood is taken among the paths this near to the true one.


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

    def divergence(self, mapping: np.ndarray) -> tuple[float, np.ndarray]:
        """Along the true path; then how much of the sound each entry of the mapping accounts for."""
        templates = self.vectors @ mapping.T
        divergence = self.own - np.vdot(self.heard, np.log(templates)) + len(self.observations.frames)
        return divergence, mapping * ((self.heard / templates).T @ self.vectors)

    def surprise(self, mapping: np.ndarray) -> tuple[float, np.ndarray]:
        """The true path's negative log-likelihood under mcrf without integration, and its gradient."""
        band, templates, sums = self.band, self.vectors @ mapping.T, prefix_sums(self.observations.frames)
        costs = linear_costs(band, sums, -np.log(templates), np.ones(len(templates))) + self.attack_costs
        posteriors, true_cells = markov_posteriors(band, costs), band.cells_of(self.path)
        excess = -posteriors.cells
        excess[true_cells] += 1
        heard = np.diff(weighted_sums(*band, sums, excess), axis=0)
        return costs[true_cells].sum() + posteriors.log_normaliser, -(heard / templates).T @ self.vectors


def example_of(pair: Pair, settings: LearningSettings) -> Example:
    labels = cuts.complete_labels(pair.recording.name, cuts.pair_labels(pair, unfold(pair.score)))
    return Example(pair.score, observe(pair.recording, settings), labels, settings)


def learn(corpus: Corpus, request: Request) -> Learnt:
    settings = read_settings(LearningSettings, request.settings)
    check_sound(settings)
    if request.method == "mapping-md":
        refuse_unused(request.settings, ["onset_weight"], "on mapping-md; it is for mapping-ml")
    if settings.prior_frames < 1e-6:
        raise InputError(f"prior_frames={settings.prior_frames:g}: must be at least 1e-6, to keep the mapping positive")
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
        divergence, shares = map(sum, zip(*corpus.map(Example.divergence, mapping), strict=True))
        yield mapping, float(divergence + prior * _from_heuristic(mapping, heuristic))
        mapping = _normalised((shares + prior * heuristic)[:, :-1])


def maximum_likelihood(
    corpus: Corpus, start: np.ndarray, heuristic: np.ndarray, prior: float
) -> Iterator[tuple[np.ndarray, float]]:
    """Descend on log W, which keeps W positive."""
    steps = descend(partial(likelihood_objective, corpus, heuristic, prior), np.log(start[:, :-1]))
    return ((_normalised(np.exp(logs)), value) for logs, value in steps)


def likelihood_objective(
    corpus: Corpus, heuristic: np.ndarray, prior: float, logs: np.ndarray
) -> tuple[float, np.ndarray]:
    """The value, and the gradient in the logarithms of the pitches' columns before they are normalised."""
    mapping = _normalised(np.exp(logs))
    surprise, gradient = map(sum, zip(*corpus.map(Example.surprise, mapping), strict=True))
    pulls = gradient * mapping - prior * heuristic
    gradient = pulls - mapping * pulls.sum(axis=0)
    return float(surprise + prior * _from_heuristic(mapping, heuristic)), gradient[:, :-1]


def _normalised(notes: np.ndarray) -> np.ndarray:
    mapping = np.c_[notes, np.ones(len(notes))]
    return mapping / mapping.sum(axis=0)


def _from_heuristic(mapping: np.ndarray, heuristic: np.ndarray) -> float:
    return float(np.vdot(heuristic, np.log(heuristic / mapping)))


def _timing(method: str, mapping: np.ndarray, example: Example) -> Timing:
    sound = Sound(example.settings.representation, example.settings.power, example.settings.noise)
    return timing_of(method, example.score, example.observations, mapping, Settings(**asdict(sound)))
