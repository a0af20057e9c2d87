"""The fast transforms and networks against their plain definitions."""

import numpy as np
import pytest

from agogic.analysis.judge import shipped_weights
from agogic.audio.decode import read_audio
from agogic.audio.pitchgram import RATE_HZ, pitchgram, pooled
from agogic.audio.spectra import folded_spectra, hann
from agogic.demo import write_inputs
from agogic.performance.convolution import UNIT, Network, fixed_point
from agogic.performance.network import StripReader, Strips, probabilities, shipped_networks


@pytest.mark.parametrize("squared", [False, True])
@pytest.mark.parametrize(("window_samples", "hop_samples"), [(2048, 320), (640, 160), (1600, 320), (512, 701), (6, 1)])
def test_folded_spectra_are_those_of_the_fourier_transform(window_samples, hop_samples, squared):
    rng = np.random.default_rng(0)
    samples = rng.normal(size=300 * hop_samples + 1).astype(np.float32)
    bank = np.triu(np.tril(rng.random((20, window_samples // 2 + 1)), 400))
    bank[0] = 1
    frames = np.lib.stride_tricks.sliding_window_view(np.pad(samples, window_samples // 2), window_samples)
    wanted = np.abs(np.fft.rfft(frames[::hop_samples] * hann(window_samples))) ** (1 + squared) @ bank.T
    found = folded_spectra(samples, bank, window_samples=window_samples, hop_samples=hop_samples, squared=squared)
    assert found == pytest.approx(wanted, rel=1e-4, abs=1e-6)


def in_floating_point(network, inputs):
    hidden = np.maximum(network.entry @ (inputs / UNIT), 0)
    for weights, lag in zip(network.layers, network.dilations, strict=True):
        taps = np.vstack([hidden[:, : -2 * lag], hidden[:, lag:-lag], hidden[:, 2 * lag :]])
        hidden = np.maximum(weights[:, :-1] @ taps + weights[:, -1:], 0)
    return network.readout[:, :-1] @ hidden + network.readout[:, -1:]


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    """Music, and then bursts of noise and of a harsh tone out of silence, which drive the networks hardest."""
    music = read_audio(write_inputs(tmp_path_factory.mktemp("demo"))[1], rate_hz=RATE_HZ, end_seconds=6).samples
    ticks = np.arange(3 * RATE_HZ)
    harsh = np.r_[np.random.default_rng(0).normal(size=len(ticks)), ticks % 73 / 36 - 1]
    return pitchgram(np.r_[music, harsh * np.tile(ticks // 6000 % 2, 2)].astype(np.float32)).rows


@pytest.mark.parametrize("name", ["coarse", "fine", "voice"])
def test_fixed_point_keeps_the_log_odds(rows, name):
    network, rows = getattr(shipped_networks(), name), rows if name == "fine" else pooled(rows)
    strips = Strips(np.arange(21, 109, 2), np.zeros(44, int), np.full(44, rows.shape[1]))
    inputs = StripReader(rows, strips).read(0, strips.offsets[-1])
    assert np.abs(network.outputs(inputs) - in_floating_point(network, inputs)).max() < 0.05


@pytest.mark.parametrize("name", ["damping", "release"])
def test_fixed_point_suits_any_count_of_inputs_and_outputs(name):
    network = Network.stored(shipped_weights(), name)
    inputs = fixed_point(np.random.default_rng(0).random((network.entry.shape[1], 3001)) / 4)
    assert np.abs(network.outputs(inputs) - in_floating_point(network, inputs)).max() < 0.1


def test_strips_that_overlap_hear_what_each_would_alone(rows):
    rng, network = np.random.default_rng(0), shipped_networks().fine
    strips = Strips(rng.choice([60, 60.5, 67], 40), rng.integers(-30, 1200, 40), rng.integers(1, 200, 40))
    alone = [Strips(*(np.array([value]) for value in strip)) for strip in zip(*vars(strips).values(), strict=True)]
    wanted = np.hstack([probabilities(network, rows, strip) for strip in alone])
    assert probabilities(network, rows, strips) == pytest.approx(wanted, abs=1e-6)
