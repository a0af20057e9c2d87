"""The two papers' methods, from sound to onsets."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from played_tunes import mean_error_seconds, played, sources, tune

from agogic.audio.recording import Recording
from agogic.errors import InputError
from agogic.methods import MODULES, recipe
from agogic.methods.base import Anchor, Request
from agogic.methods.learning import LEARNERS, InProcess, Truth, learner
from agogic.methods.model import load_model
from agogic.papers.concurrencies import concurrencies_of
from agogic.papers.cuts import labels_of
from agogic.score.model import UNPITCHED
from agogic.score.select import select
from agogic.score.timeline import unfold
from agogic.view.learning import history_figure, model_figure, tuning_figure

SAMPLES = Path(__file__).parent / "samples"
JODER = [method for method, module in MODULES.items() if module == "papers.joder"]
UNAIDED = [method for method in MODULES if method not in ("auto", "clgt")]


def aligned(method, score=None, *, playing=None, **request):
    pair = played(score or tune(seed=9), recipe(method).RATE_HZ, 9, **playing or {})
    return recipe(method).align(pair.score, pair.recording, Request(method, **request)), pair


@pytest.mark.parametrize("method", [method for method in UNAIDED if method != "score"])
def test_one_pair_is_aligned_better_than_by_the_score(method):
    error, unaligned = (mean_error_seconds(*aligned(name, tune(24))) for name in (method, "score"))
    assert unaligned > 0.15
    assert error < (0.025 if method in JODER else unaligned if method in ("cpd", "fw") else 0.1)


@pytest.mark.parametrize("method", [method for method in LEARNERS if method != "auto"])
def test_a_saved_model_aligns_a_new_tune_and_can_be_drawn(method, tmp_path):
    corpus = InProcess(sources(4))
    settings = {} if method in ("clscore", "clgt") else {"iterations": 100 if method in ("fw", "gcg") else 8}
    learnt = learner(method).learn(corpus, Request(method, settings=settings))
    learnt.model.save(tmp_path / "model.npz")
    most = 0.025 if LEARNERS[method] == "papers.joder" else 0.1
    assert mean_error_seconds(*aligned(learnt.model.aligner, model=tmp_path / "model.npz")) < most
    assert mean_error_seconds(corpus.map(learnt.timing)[0], sources(1)[0](8000)) < most
    if method in ("fw", "viterbi", "mapping-md"):
        assert b"MIDI pitch" in model_figure(learnt.model, ".svg")
        assert (b"Duality gap" in history_figure(learnt.history, ".svg")) == (method == "fw")


def test_tuning_picks_the_least_loss():
    corpus = InProcess(sources(2))
    tuning = learner("clscore").tune(corpus, Request("clscore"))
    learnt = learner("clscore").learn(corpus, Request("clscore", settings=tuning.settings))
    assert learnt.history[-1].onset_loss_seconds == tuning.onset_loss_seconds.min() < tuning.onset_loss_seconds.max()
    assert f"{tuning.onset_loss_seconds.min():.3f}".encode() in tuning_figure(tuning, ".svg")


def test_tuning_holds_a_weight_that_is_given():
    tuning = learner("clscore").tune(InProcess(sources(1)), Request("clscore", settings={"mu": "0.5"}))
    assert tuning.mus == (0.5,)
    assert tuning.settings["mu"] == 0.5
    assert tuning_figure(tuning, ".svg")


@pytest.mark.parametrize("method", ["fw", "gcg"])
def test_a_relaxation_converges_at_its_defaults_where_the_plain_steps_say_that_they_have_not(method):
    corpus = InProcess(sources(2))
    fast = learner(method).learn(corpus, Request(method))
    last = fast.history[-2]
    assert 0 <= last.duality_gap <= 0.01 * last.objective
    assert fast.remarks == ()
    plain = learner(method).learn(corpus, Request(method, settings={"step": "exact", "iterations": last.iteration}))
    share = plain.history[-2].duality_gap / plain.history[-2].objective
    assert share > 0.02
    assert plain.remarks == (
        f"{method} stopped at iterations={last.iteration} before it converged: "
        f"its duality gap was still {100 * share:.3g} % of the objective, not 1 %",
    )


@pytest.mark.parametrize("method", ["alt", "viterbi"])
def test_an_alternation_says_when_it_stops_short(method):
    learn = partial(learner(method).learn, InProcess(sources(2)))
    assert "still changing" in learn(Request(method, settings={"iterations": 1})).remarks[0]
    assert learn(Request(method)).remarks == ()


def test_a_model_keeps_its_frame_settings(tmp_path):
    settings = {"features": "mfcc", "bands": 60, "hop_ms": 40, "window_samples": 512, "nu": 20}
    learner("clgt").learn(InProcess(sources(4)), Request("clgt", settings=settings)).model.save(tmp_path / "model.npz")
    assert len(load_model(tmp_path / "model.npz").arrays["weights"]) == 30
    assert mean_error_seconds(*aligned("clgt", model=tmp_path / "model.npz")) < 0.03


@pytest.mark.parametrize("name", ["alt", "viterbi", "mapping-md"])
def test_models_of_format_1_still_align(name):
    path = SAMPLES / f"{name}-1.npz"
    assert mean_error_seconds(*aligned(load_model(path).aligner, model=path)) < 0.05


@pytest.mark.parametrize("representation", ["spectrogram", "semigram", "chroma"])
def test_each_representation_follows_the_tuning(representation):
    timing, pair = aligned("htcrf", playing={"semitones": 0.4}, settings={"representation": representation})
    assert timing.tuning_cents == pytest.approx(40, abs=3)
    assert mean_error_seconds(timing, pair) < 0.025


@pytest.mark.parametrize("method", JODER)
@pytest.mark.parametrize("times", [1, 2])
def test_a_written_repeat_is_followed_or_left(method, times):
    timing, pair = aligned(method, tune(repeat_after=4), playing={"order": [*range(4)] * times + [4, 5, 6, 7]})
    assert [passage.departs for passage in timing.timeline.passages] == [False] * times
    assert mean_error_seconds(timing, pair) < 0.025


def test_an_unwritten_jump_has_a_price():
    score, order = tune(repeat_after=4), [*range(8), *range(4, 8)]
    timing, _ = aligned("hmm", score, playing={"order": order})
    assert timing.timeline.passages == ((0, 32, False), (16, 32, True))
    timing, _ = aligned("hmm", score, playing={"order": order}, settings={"jump_cost": 1e6})
    assert not any(passage.departs for passage in timing.timeline.passages)


@pytest.mark.parametrize("method", ["alt", "htcrf"])
def test_chosen_measures_are_aligned(method):
    timing, pair = aligned(method, select(tune(30), measures="5-28"))
    assert mean_error_seconds(timing, pair) < 0.1


@pytest.mark.parametrize("method", UNAIDED)
@pytest.mark.parametrize("oddity", ["no silence", "long silence", "one note", "drums", "click"])
def test_odd_input_gives_times_within_the_recording(method, oddity):
    score = tune(2)
    lead_seconds = {"no silence": 0, "long silence": 20}.get(oddity, 0.5)
    recording = played(score, recipe(method).RATE_HZ, lead_seconds=lead_seconds).recording
    if oddity == "one note":
        score = replace(score, notes=score.notes[:1])
    elif oddity == "drums":
        score.notes["pitch"] = UNPITCHED
    elif oddity == "click":
        recording = replace(recording, samples=np.eye(1, recording.rate_hz, 5000, np.float32)[0])
    timing = recipe(method).align(score, recording, Request(method))
    assert np.all(np.diff(np.r_[0, timing.knot_seconds, recording.seconds]) >= 0)
    if oddity == "long silence" and method != "cpd":
        assert timing.onset_seconds[0] == pytest.approx(20, abs=0.2)


@pytest.mark.parametrize("method", ["cpd", "alt", "htcrf"])
def test_too_short_a_recording_is_named(method):
    with pytest.raises(InputError, match=r"^blip: too short"):
        recipe(method).align(
            tune(), Recording("blip", np.ones(100, np.float32), recipe(method).RATE_HZ), Request(method)
        )


@pytest.mark.parametrize(
    ("method", "request_", "message"),
    [
        ("alt", {"settings": {"nuu": 1}}, "nuu: no such setting"),
        ("score", {"settings": {"nu": 1}}, "nu: no such setting"),
        ("alt", {"settings": {"nu": "-1"}}, "nu=-1: must be a number"),
        ("alt", {"settings": {"nu": "nan"}}, "nu=nan: must be a number"),
        ("alt", {"settings": {"iterations": "2.5"}}, "whole number"),
        ("alt", {"settings": {"exponent": 0.5}}, "convex"),
        ("fw", {"settings": {"exponent": 1}}, "quadratic"),
        ("hmm", {"settings": {"representation": "mel"}}, "choose from spectrogram, semigram, chroma"),
        ("hmm", {"settings": {"noise": 0}}, "between 0 and 1"),
        ("hmm", {"anchors": (Anchor(0, None, 1, ""),)}, "no anchors"),
        ("clgt", {}, "needs a model"),
        ("hmm", {"model": SAMPLES / "alt-1.npz"}, "learnt by alt, so hmm cannot apply it"),
        ("viterbi", {"model": SAMPLES / "alt-1.npz"}, "cannot apply it; use alt"),
        ("alt", {"model": SAMPLES / "alt-1.npz", "settings": {"encoding": "l1"}}, "with encoding=ones"),
        ("alt", {"model": SAMPLES / "alt-1.npz", "settings": {"hop_ms": 40}}, "learnt with hop_ms=80"),
        ("clgt", {"model": SAMPLES / "alt-1.npz"}, "learnt by alt, so clgt cannot apply it; use alt"),
        ("fw", {"model": SAMPLES / "alt-1.npz"}, "learnt by alt, so fw cannot apply it; use alt"),
        ("alt", {"settings": {"bands": 500}}, "from 8 to 120"),
        ("alt", {"settings": {"hop_ms": 0}}, "from 10 to 500"),
        ("hmm", {"model": SAMPLES / "mapping-md-1.npz", "settings": {"power": 2}}, "learnt with power=1"),
        ("alt", {"model": Path(__file__)}, "not a model"),
        ("alt", {"model": SAMPLES / "absent.npz"}, "absent.npz: "),
    ],
)
def test_refusals(method, request_, message):
    with pytest.raises(InputError, match=message):
        aligned(method, **request_)


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ({"weights": np.array([{}])}, "not a model"),
        ({"weights": np.ones((2, 2))}, "damaged model"),
        ({"agogic_model": '{"version": 3}'}, "later agogic"),
        ({"agogic_model": "[]"}, "not a model"),
    ],
)
def test_a_pickled_damaged_or_later_model_is_refused(entries, message, tmp_path):
    with np.load(SAMPLES / "alt-1.npz") as sample:
        np.savez(tmp_path / "model.npz", **{**sample, **entries})
    with pytest.raises(InputError, match=message):
        aligned("alt", model=tmp_path / "model.npz")


def test_a_truth_is_placed_on_the_last_passes():
    pair = played(tune(repeat_after=4), 8000)
    timeline, last = unfold(pair.score), slice(20, None)
    for part, missing_passes in (slice(None), False), (last, True):
        labels = labels_of(timeline, Truth(*(column[part] for column in pair.truth)))
        assert np.sort(labels.played_quarters) == pytest.approx(timeline.start_quarters[part])
        assert labels.onset_loss_seconds(timeline.start_quarters, pair.truth.seconds) == 0
        assert labels.missing_passes == missing_passes
    corpus = InProcess([lambda rate_hz: pair._replace(truth=Truth(*(column[last] for column in pair.truth)))])
    with pytest.raises(InputError, match="every pass"):
        learner("clgt").learn(corpus, Request("clgt"))


def test_concurrencies_have_rests_but_not_a_sequencers_gaps():
    score = tune(1)
    score.notes["length_quarters"] = [2, 0.98, 0.98, 0.5, 1]
    found = concurrencies_of(unfold(score), 2.0, 0.04)
    assert found.cut_quarters.tolist() == [0, 1, 2, 2.5, 3, 4]
    assert found.counts.sum(axis=1).tolist() == [0, 2, 2, 1, 0, 1, 0]
    assert found.attacks.tolist() == [False, True, True, True, False, True, False]


def test_hmm_gives_repeated_notes_their_written_rhythm():
    score = tune(4)
    score.notes["pitch"][2:5] = 70
    score.notes["length_quarters"][0] = 4
    timing, pair = aligned("hmm", score)
    assert timing.onset_seconds[2:5] == pytest.approx(pair.truth.seconds[2:5], abs=0.08)
    timing, pair = aligned("hmm", score, settings={"ties": "any"})
    assert timing.onset_seconds[2:5] != pytest.approx(pair.truth.seconds[2:5], abs=0.08)


def test_a_long_last_bar_is_not_taken_for_a_repeat():
    timing, _ = aligned("hmm", tune(repeat_after=7), playing={"order": [*range(8), 7, 7]}, settings={"jump_cost": 0})
    assert timing.timeline.passages == ((0, 32, False),)
