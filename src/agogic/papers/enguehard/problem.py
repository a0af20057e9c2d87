"""One recording's part of Enguehard's problem: features X, templates Phi, the priors and the current alignment Y."""

from dataclasses import dataclass

import numpy as np

from agogic.audio.recording import Recording
from agogic.audio.spectra import folded_spectra
from agogic.methods.base import Timing
from agogic.methods.learning import Pair
from agogic.methods.ridge import Classifier
from agogic.papers import cuts
from agogic.papers.concurrencies import Concurrencies, concurrencies_of
from agogic.papers.enguehard.settings import Settings
from agogic.papers.level import sounding_span_seconds
from agogic.papers.mel import mel_bank
from agogic.score.timeline import unfold
from agogic.search.band import band_around, linear_costs, nearest_path, prefix_sums
from agogic.search.convex import Convex, Path, Quadratic, cheapest_path

HOP_SECONDS = 0.08
WINDOW_SAMPLES = 1024
BANDS = 40
HIGHEST_HZ = 4000.0  # Higher bands tell little about pitch.
LEAST_REACH_SECONDS = 20.0
EDGE_REST_SECONDS = 2.0  # The score gives the rests at either end no length, so they are held no tighter than this.

Sound = Classifier | np.ndarray  # What is learnt: the classifier (W, b), or the classes' mean features Q.


@dataclass(eq=False)
class Problem:
    name: str
    features: np.ndarray
    concurrencies: Concurrencies
    stretched: np.ndarray  # The score's boundaries in frames, unrounded.
    labels: cuts.Labels | None

    def restart(self, settings: Settings, pitches: np.ndarray) -> None:
        """Begin at the stretched score. The classes are these pitches and the rest."""
        frames = len(self.features)
        self.settings = settings
        self.templates = _encoded(self.concurrencies.counts, pitches, settings.encoding)
        self.expected = nearest_path(self.stretched, frames)
        self.band = band_around(self.expected, max(settings.reach * frames, LEAST_REACH_SECONDS / HOP_SECONDS))
        self.lengths = np.maximum(np.diff(self.stretched), 1)
        scales = self.lengths.copy()
        scales[[0, -1]] = np.maximum(scales[[0, -1]], EDGE_REST_SECONDS / HOP_SECONDS)
        self.local_weights = settings.nu / scales**settings.weighting
        self.aim = self.expected  # The path towards which a relaxation will move next.
        self.take(self.expected)

    def take(self, path: np.ndarray) -> None:
        # Y is a mixture of paths, which is far smaller than frames by events. Z = Y Phi is kept beside it.
        self.paths, self.shares, self.targets = path[None], np.ones(1), self.targets_of(path)

    def move_towards(self, path: np.ndarray, step: float) -> None:
        self.paths, self.shares = np.r_[self.paths, path[None]], np.r_[(1 - step) * self.shares, step]
        self.targets += step * (self.targets_of(path) - self.targets)

    def targets_of(self, path: np.ndarray) -> np.ndarray:
        return np.repeat(self.templates, np.diff(path), axis=0)

    def mean_priors(self) -> float:
        """mu times the global prior plus nu times the local one, averaged over the paths of Y."""
        local = np.abs(np.diff(self.paths) - self.lengths) ** self.settings.exponent @ self.local_weights
        return float(self.shares @ (self.settings.mu * np.abs(self.paths - self.expected).sum(axis=1) + local))

    def costs_of(self, slopes: np.ndarray, constants: np.ndarray) -> np.ndarray:
        """The cells' costs for C = slopes Phi' + 1 constants'."""
        return linear_costs(self.band, prefix_sums(slopes), self.templates, constants)

    def distance_costs(self, goal: np.ndarray) -> np.ndarray:
        """The cells' costs for ||Y Phi - goal||², less a constant."""
        return self.costs_of(-2 * goal, (self.templates**2).sum(axis=1))

    def with_priors(self, costs: np.ndarray) -> Path:
        """The path that minimises the cells' costs plus both priors."""
        if self.settings.mu:
            delays = self.band.frames() - np.repeat(self.expected, np.diff(self.band.offsets))
            costs = costs + self.settings.mu * np.abs(delays)
        durations: Quadratic | Convex = Quadratic(self.lengths, self.local_weights)
        if self.settings.exponent != 2:
            durations = self._duration_costs
        return cheapest_path(self.band, costs, durations)

    def _duration_costs(self, event: int, durations: np.ndarray) -> np.ndarray:
        return self.local_weights[event] * np.abs(durations - self.lengths[event]) ** self.settings.exponent

    def decode(self, model: Sound) -> None:
        """Minimise ||Y Phi - XW - 1b'||², or ||X - Y Phi Q||², with the priors."""
        if isinstance(model, Classifier):
            costs = self.distance_costs(model.predict(self.features))
        else:
            costs = self.costs_of(-2 * self.features @ model.T, ((self.templates @ model) ** 2).sum(axis=1))
        self.take(self.with_priors(costs).boundaries)

    def take_truth(self) -> None:
        seconds, frames = (
            cuts.complete_labels(self.name, self.labels).cut_seconds(self.concurrencies),
            len(self.features),
        )
        self.take(nearest_path(cuts.boundaries_of(seconds, HOP_SECONDS, frames), frames))

    def pitches(self) -> np.ndarray:
        return np.flatnonzero(self.concurrencies.counts.any(axis=0))

    def onset_loss_seconds(self) -> float | None:
        if self.labels is None:
            return None
        return self.labels.onset_loss_seconds(self.concurrencies.cut_quarters, self._cut_seconds())

    def timing(self) -> Timing:
        return cuts.timing_of(self.concurrencies.timeline, self.concurrencies.cut_quarters, self._cut_seconds())

    def _cut_seconds(self) -> np.ndarray:
        return cuts.cut_seconds_of(self.shares @ self.paths, HOP_SECONDS)


def problem_of(pair: Pair) -> Problem:
    features = _features(pair.recording)
    timeline, span = unfold(pair.score), sounding_span_seconds(pair.recording)
    concurrencies = concurrencies_of(timeline, span[1] - span[0], 1.1 * HOP_SECONDS)
    cuts.check_length(pair.recording.name, len(features), concurrencies)
    stretched = cuts.boundaries_of(concurrencies.stretched_seconds(span), HOP_SECONDS, len(features))
    return Problem(pair.recording.name, features, concurrencies, stretched, cuts.pair_labels(pair, timeline))


def _features(recording: Recording) -> np.ndarray:
    bank = mel_bank(BANDS, highest_hz=HIGHEST_HZ, window_samples=WINDOW_SAMPLES, rate_hz=recording.rate_hz)
    hop_samples = round(HOP_SECONDS * recording.rate_hz)
    mel = folded_spectra(recording.samples, bank, window_samples=WINDOW_SAMPLES, hop_samples=hop_samples).astype(float)
    return mel / np.maximum(np.linalg.norm(mel, axis=1, keepdims=True), np.finfo(np.float32).tiny)


def _encoded(counts: np.ndarray, pitches: np.ndarray, encoding: str) -> np.ndarray:
    templates = np.c_[counts[:, pitches] > 0, ~counts.any(axis=1)].astype(np.float64)
    notes = np.maximum(templates.sum(axis=1, keepdims=True), 1)
    return templates / notes ** {"ones": 0, "l1": 1, "l2": 0.5}[encoding]
