"""A setting either changes what its method does, or is refused by name."""

from dataclasses import fields
from functools import cache
from pathlib import Path

import pytest
from played_tunes import played, sources, tune

from agogic.errors import InputError
from agogic.methods import recipe
from agogic.methods.base import Request
from agogic.methods.learning import InProcess, learner
from agogic.papers.enguehard import settings as enguehard
from agogic.papers.joder import settings as joder
from agogic.papers.joder.decoding import decode
from agogic.papers.joder.mapping import heuristic_mapping
from agogic.papers.joder.problem import observe
from agogic.score.timeline import unfold

ENGUEHARD = {
    "features": "mfcc",
    "bands": 30,
    "hop_ms": 60,
    "window_samples": 512,
    "mu": 0.1,
    "nu": 0.7,
    "weighting": 1,
    "exponent": 1.5,
    "encoding": "l2",
    "ridge": 0.1,
    "iterations": 1,
    "step": "universal",
    "tolerance": 1,
    "rounding": 1,
}
JODER = {
    "representation": "spectrogram",
    "power": 2,
    "noise": 0.5,
    "neighbours": 5,
    "onset_weight": 3,
    "tempogram_weight": 0.5,
    "duration_weight": 100,
    "relative_duration_weight": 10,
    "tempo_change_weight": 0,
    "pruning": "off",
    "margin": 1000,
}
RELAXATIONS_ONLY = {"step", "tolerance", "rounding"}
HTCRF_ONLY = {"relative_duration_weight", "tempo_change_weight"}


def refused_settings(outcome, values):
    """Each of the others must change the outcome."""
    usual, refused = outcome({}), set()
    for name, value in values.items():
        try:
            assert outcome({name: value}) != usual, name
        except InputError as error:
            refused.add(name if str(error).startswith(f"{name}={value}: ") else str(error))
    return refused


@cache
def short_pair(rate_hz):
    return played(tune(4), rate_hz)


def test_every_setting_is_tried():
    """Those left out act only on long pieces, on repeats or on repeated notes."""
    assert {field.name for field in fields(enguehard.Settings)} - ENGUEHARD.keys() == {"reach"}
    assert {field.name for field in fields(joder.Settings)} - JODER.keys() == {"jump_cost", "ties"}


@pytest.mark.parametrize(
    ("method", "refused"),
    [
        ("clscore", {"iterations", *RELAXATIONS_ONLY}),
        ("clgt", {"iterations", *RELAXATIONS_ONLY}),
        ("viterbi", {"ridge", *RELAXATIONS_ONLY}),
        ("alt", RELAXATIONS_ONLY),
        ("fw", {"exponent"}),
        ("gcg", set()),
    ],
)
def test_enguehards_settings(method, refused):
    def history(settings):
        short = {"iterations": 4} if method in enguehard.RELAXATIONS else {}
        return learner(method).learn(InProcess([short_pair]), Request(method, settings=short | settings)).history

    assert refused_settings(history, ENGUEHARD) == refused


@pytest.mark.parametrize("neighbours", [0, 10])
@pytest.mark.parametrize(
    ("method", "refused"),
    [
        ("hmm", {"duration_weight", *HTCRF_ONLY}),
        ("mcrf", {"duration_weight", *HTCRF_ONLY}),
        ("smcrf", HTCRF_ONLY),
        ("htcrf", {"duration_weight"}),
    ],
)
def test_joders_settings(method, refused, neighbours):
    def search(given):
        settings = joder.settings_for(method, {"neighbours": neighbours} | given)
        score, recording, _ = short_pair(recipe(method).RATE_HZ)
        heard, mapping = observe(recording, settings), heuristic_mapping(settings.representation, settings.power)
        decoded = decode(method, heard, heard.concurrencies(unfold(score)), mapping, settings)
        return decoded.cost, decoded.band.size

    idle = {"tempogram_weight"} if not neighbours and method != "htcrf" else set()
    assert refused_settings(search, JODER) == refused | idle


@pytest.mark.parametrize(
    ("method", "settings", "name"),
    [
        ("alt", {"nu": 0, "weighting": 1}, "weighting"),
        ("htcrf", {"pruning": "off", "margin": 9}, "margin"),
        ("mcrf", {"ties": "any"}, "ties"),
        ("smcrf", {"neighbours": 0, "onset_weight": 0, "ties": "any"}, "ties"),
    ],
)
def test_a_setting_that_another_turns_off_is_refused(method, settings, name):
    with pytest.raises(InputError, match=f"^{name}=.*: has no effect"):
        recipe(method).align(*short_pair(recipe(method).RATE_HZ)[:2], Request(method, settings=settings))


def test_a_model_is_applied_with_other_priors_but_no_settings_of_learning():
    def onsets(settings):
        request = Request("alt", Path(__file__).parent / "samples" / "alt-1.npz", settings=settings)
        return recipe("alt").align(*short_pair(recipe("alt").RATE_HZ)[:2], request).onset_seconds.tolist()

    values = {"mu": 10, "nu": 1000} | {name: ENGUEHARD[name] for name in ("ridge", "iterations", *RELAXATIONS_ONLY)}
    assert refused_settings(onsets, values) == {"ridge", "iterations", *RELAXATIONS_ONLY}


def test_only_maximum_likelihood_learns_with_the_onsets():
    with pytest.raises(InputError, match=r"^onset_weight=1: has no effect on mapping-md"):
        learner("mapping-md").learn(InProcess(sources(1)), Request("mapping-md", settings={"onset_weight": 1}))
