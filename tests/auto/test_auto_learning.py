"""Adaptation to one recording, and `train --method auto` over several."""

from pathlib import Path

import numpy as np
import pytest
from instruments import swelling
from performing import RATE_HZ, errors_seconds, play

from agogic.aligner import follow
from agogic.aligner.calibration import shipped_calibration
from agogic.aligner.evidence import evidence_for
from agogic.aligner.learning import learn
from agogic.aligner.onsets.adaptation import CLASS_COUNT, FEATURE_COUNT, adapted
from agogic.audio.recording import Recording
from agogic.methods.base import Request
from agogic.methods.learning import InProcess, Pair, Truth
from agogic.methods.model import Model
from agogic.performance.listening import listen
from agogic.performance.network import shipped_networks


def test_adaptation_learns_that_a_partial_is_no_note(prepared):
    score, _ = prepared()
    samples = play(score, range(32)).samples + 0.7 * play(score, range(32), semitones=7).samples
    heard = evidence_for(score, listen(Recording("fifths", samples, RATE_HZ)), shipped_calibration())
    onsets = follow(score, heard, Request()).onsets
    taught = adapted(heard, onsets.events, onsets.attacks.event_seconds, onsets.certainty)
    unwritten = np.setdiff1d(np.arange(88), score.notes["pitch"] - 21)
    before, after = (each.posteriorgram[0, unwritten].sum() for each in (heard, taught))
    assert after < 0.7 * before


@pytest.mark.parametrize("noise_level", [0, 3])
def test_only_a_recording_that_is_hard_to_hear_is_adapted_to(prepared, monkeypatch, noise_level):
    score, align = prepared()
    take = play(score, range(32), quarter_seconds=0.5, instrument=swelling)
    hiss = noise_level * take.samples.std() * np.random.default_rng(0).standard_normal(len(take.samples))
    take = take._replace(samples=take.samples + hiss.astype(np.float32))
    seconds = align(take, force=True).notes["seconds"]
    monkeypatch.setattr("agogic.aligner.onsets.adapted", lambda evidence, *_: evidence)
    assert np.array_equal(align(take, force=True).notes["seconds"], seconds) == (noise_level == 0)


def test_a_learnt_model_applies_to_a_new_take(prepared, tmp_path):
    score, align = prepared()
    takes = [play(score, range(32), seed=seed) for seed in range(3)]
    pairs = [Pair(score, Recording("take", t.samples, RATE_HZ), Truth(t.quarters, t.seconds)) for t in takes[:2]]
    corpus = InProcess([lambda _, pair=pair: pair for pair in pairs])
    learnt = learn(corpus, Request(settings={"iterations": 2}))
    assert [row.onset_loss_seconds < 0.01 for row in learnt.history] == [True, True]
    assert corpus.map(learnt.timing)[1].onset_seconds == pytest.approx(takes[1].seconds, abs=0.03)
    learnt.model.save(tmp_path / "model.npz")
    assert errors_seconds(align(takes[2], model=tmp_path / "model.npz"), takes[2]).max() < 0.03


def test_a_stored_model_of_format_1_still_applies(prepared):
    score, align = prepared()
    take = play(score, range(32))
    assert errors_seconds(align(take, model=Path(__file__).with_name("auto-1.npz")), take).max() < 0.03


@pytest.mark.parametrize("network", ["this one", "another"])
def test_a_model_is_used_only_with_the_network_that_it_was_fitted_on(prepared, tmp_path, network):
    score, align = prepared()
    take = play(score, range(32))
    settings = {"network": shipped_networks().fingerprint if network == "this one" else "0123456789abcdef"}
    deafening = {"weights": np.zeros((FEATURE_COUNT, CLASS_COUNT)), "bias": np.full(CLASS_COUNT, -2.0)}
    Model("auto", settings, deafening).save(tmp_path / "model.npz")
    alignment = align(take, model=tmp_path / "model.npz", force=True)
    assert (alignment.confidence > 0.9) == ("was not used" in alignment.summary()) == (network == "another")
