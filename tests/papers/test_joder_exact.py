"""Joder's features, pruning and learning against their definitions."""

from dataclasses import replace
from itertools import islice, pairwise

import numpy as np
import pytest
from enumeration import all_paths, events_by_frame, random_band
from played_tunes import played, sources, tune

from agogic.methods.learning import InProcess
from agogic.papers.concurrencies import Concurrencies
from agogic.papers.joder import learning
from agogic.papers.joder.decoding import decode
from agogic.papers.joder.mapping import divergences, heuristic_mapping, own_terms, pitch_vectors
from agogic.papers.joder.neighbourhood import DECAYS_IN_REACH, integrated_divergences
from agogic.papers.joder.problem import Observations, observe
from agogic.papers.joder.representations import HOP_SECONDS, RATE_HZ, onset_strength
from agogic.papers.joder.settings import LearningSettings, Settings
from agogic.papers.joder.tempogram import cyclic_tempogram
from agogic.score.timeline import unfold
from agogic.search.descent import descend


def kl(frame, template):
    return np.sum(frame * np.log(frame / template) - frame + template)


def test_divergence_is_kullback_leibler():
    spectra = np.random.default_rng(0).uniform(0.1, 1, (4, 6))
    found = divergences(spectra, spectra, own_terms(spectra))
    assert found == pytest.approx(np.array([[kl(y, u) for y in spectra] for u in spectra]), abs=1e-12)
    assert np.diag(found) == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize(("representation", "peak"), [("chroma", 9), ("semigram", 48), ("spectrogram", 41)])
def test_a_template_peaks_at_its_pitch(representation, peak):
    mapping = heuristic_mapping(representation, 1)
    assert mapping.sum(axis=0) == pytest.approx(1)
    assert mapping.min() > 0
    assert mapping[:, 69].argmax() == peak


@pytest.mark.parametrize("reach", [0, 1, 4])
def test_integration_equals_the_direct_sum(reach):
    random = np.random.default_rng(reach)
    frames, templates = (random.dirichlet(np.ones(5), count).astype(np.float32) for count in (90, 55))
    lengths, band = random.integers(1, [[3], [13]], (2, 55)), random_band(random, 90, 55)
    plain, offsets = np.array([[kl(y, u) for y in frames] for u in templates]), np.arange(-reach, reach + 1)
    for event, found in enumerate(integrated_divergences(band, frames, templates, lengths, reach)):
        assert found.shape[1] == band.last[event + 1] - band.first[event]
        for tempo, column in np.ndindex(found.shape):
            frame, owners = band.first[event] + column, np.repeat(np.arange(55), lengths[tempo])
            near = offsets[(frame + offsets >= 0) & (frame + offsets < 90)]
            neighbours = owners.take(np.flatnonzero(owners == event)[:, None] + near, mode="clip")
            weights = np.exp(-DECAYS_IN_REACH * np.abs(near) / max(reach, 1))
            least = (plain[neighbours, frame + near] @ weights).min() / weights.sum()
            assert abs(found[tempo, column] - least) < 1e-5


def test_clicks_peak_the_flux_and_octaves_share_a_tempogram_bin():
    samples = np.zeros(12 * RATE_HZ, np.float32)
    samples[RATE_HZ // 2 - 160 :: RATE_HZ] = 1
    flux = onset_strength(samples)
    assert np.abs(np.sort(np.argsort(flux)[-12:]) - np.arange(25, 600, 50)).max() <= 1
    strengths = cyclic_tempogram(flux, np.array([60, 120, 70, 100.0]), hop_seconds=HOP_SECONDS)[:, 300]
    assert strengths[0] == strengths[1] == 1
    assert strengths[2:].max() < 0.5


@pytest.mark.parametrize("method", ["hmm", "mcrf", "smcrf"])
def test_decoding_minimises_the_stated_cost(method):
    random, mapping = np.random.default_rng(0), heuristic_mapping("chroma", 1)
    frames, onsets = random.dirichlet(np.ones(12), 10).astype(np.float32), random.random(10)
    observations = Observations("tiny", frames, onsets, (0.03, 0.17), 0)
    attacks = np.array([False, True, False, False])
    concurrencies = Concurrencies(unfold(tune()), np.array([0, 1, 3.0]), random.poisson(0.02, (4, 128)), attacks)
    weights = {"onset_weight": 0.4 * (method != "hmm"), "duration_weight": 300, "tempogram_weight": 0}
    settings = Settings(noise=0.3, neighbours=0, pruning="off", **weights)
    templates, lengths = pitch_vectors(concurrencies.counts, 0.3) @ mapping.T, np.array([1, 2]) * 0.14 / 3

    def cost(path):
        matching = sum(map(kl, frames, templates[events_by_frame(path)])) - settings.onset_weight * onsets[path[1]]
        return matching + 300 * (method == "smcrf") * np.sum((np.diff(path)[1:-1] * HOP_SECONDS - lengths) ** 2)

    found = decode(method, observations, concurrencies, mapping, settings)
    assert found.cost == pytest.approx(min(map(cost, all_paths(10, 4))), abs=1e-5)
    assert found.cost == pytest.approx(cost(found.boundaries), abs=1e-5)


@pytest.mark.parametrize("method", ["hmm", "mcrf", "smcrf", "htcrf"])
def test_pruning_keeps_the_optimum_that_it_spares(method):
    pair, mapping = played(tune(), RATE_HZ), heuristic_mapping("semigram", 1)
    observations = observe(pair.recording, Settings())
    concurrencies = observations.concurrencies(unfold(pair.score))
    whole, wide, narrow = (
        decode(method, observations, concurrencies, mapping, Settings(**settings))
        for settings in ({"pruning": "off"}, {"margin": np.inf}, {"margin": 0})
    )
    assert wide.band.size > 0.95 * whole.band.size  # A bar still takes at least one coarse frame.
    assert narrow.band.size < whole.band.size / 3
    assert np.all((narrow.band.first <= whole.boundaries) & (whole.boundaries <= narrow.band.last))
    assert [wide.cost, narrow.cost] == pytest.approx([whole.cost] * 2, abs=1e-3)


@pytest.fixture(scope="module")
def examples():
    corpus = InProcess(sources(2))
    corpus.load(RATE_HZ, learning.example_of, replace(LearningSettings(), representation="chroma"))
    return corpus, heuristic_mapping("chroma", 1)


def test_both_objectives_fall_and_unheard_pitches_keep_their_templates(examples):
    corpus, heuristic = examples
    fitted = list(islice(learning.minimum_divergence(corpus, heuristic, 1), 15))
    trained = list(islice(learning.maximum_likelihood(corpus, fitted[-1][0], heuristic, 1), 6))
    for steps in fitted, trained:
        assert all(later[1] < earlier[1] for earlier, later in pairwise(steps))
        assert steps[-1][0][:, :40] == pytest.approx(heuristic[:, :40])


def test_the_likelihoods_gradient_matches_central_differences(examples):
    corpus, heuristic = examples
    random = np.random.default_rng(0)
    logs = np.log(heuristic[:, :-1]) + random.normal(size=(12, 128))
    _, gradient = learning.likelihood_objective(corpus, heuristic, 1, logs)
    for move in 1e-5 * random.normal(size=(3, 12, 128)):
        ahead, behind = (learning.likelihood_objective(corpus, heuristic, 1, logs + sign * move)[0] for sign in (1, -1))
        assert (ahead - behind) / 2 == pytest.approx(np.vdot(gradient, move), rel=1e-6)


def test_descent_solves_rosenbrocks_valley():
    def valley(point):
        x, y = point
        return (1 - x) ** 2 + 100 * (y - x * x) ** 2, np.array([2 * x - 2 - 400 * x * (y - x * x), 200 * (y - x * x)])

    *_, (point, _) = islice(descend(valley, np.array([-1.2, 1])), 100)
    assert point == pytest.approx([1, 1], abs=1e-4)
