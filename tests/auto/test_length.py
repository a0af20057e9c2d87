"""What keeps hours of music within bounds, tried on minutes by lowering its limits."""

import numpy as np
import pytest
from performing import RATE_HZ, errors_seconds, joined, measures, noise, play

import agogic
from agogic.aligner.calibration import shipped_calibration
from agogic.aligner.evidence import evidence_for
from agogic.aligner.onsets import time_onsets
from agogic.aligner.onsets.sections import sections_of
from agogic.aligner.route import find_passages
from agogic.aligner.route.corridors import around_guide, around_leaders
from agogic.aligner.route.frames import ScoreFrames
from agogic.aligner.route.gains import chance_of
from agogic.aligner.route.search import RouteSearch
from agogic.aligner.route.windows import Windows


def test_sections_and_a_beam_give_what_the_whole_does(prepared, monkeypatch):
    score, align = prepared(measures(90, seed=4))
    take = play(score, [*range(40), *range(36, 90)])
    whole, widths, counts = align(take), [], []
    for name, value in (
        ("aligner.onsets.sections.SECTION_SECONDS", 40),
        ("aligner.onsets.sections.OVERLAP_EVENTS", 30),
        ("aligner.route.corridors.MOST_STATES", 1000),
        ("aligner.route.corridors.BEAM_SLOTS", 500),
        ("aligner.route.gains.RUN_FRAMES", 300),
        ("aligner.route.frames.RUN_SLOTS", 300),
        ("analysis.judge.SECTION_STROKES", 250),
    ):
        monkeypatch.setattr(f"agogic.{name}", value)
    corridor = RouteSearch._corridor

    def measured_corridor(search, leaders):
        for frames, (first, stop) in corridor(search, leaders):
            widths.append((stop - first) / search.grid.size)
            yield frames, (first, stop)

    def counted_sections(*arguments):
        counts.append(len(sections := sections_of(*arguments)))
        return sections

    monkeypatch.setattr(RouteSearch, "_corridor", measured_corridor)
    monkeypatch.setattr("agogic.aligner.onsets.sections_of", counted_sections)
    pieced = align(take)
    assert (pieced.form, counts[-1]) == (whole.form, 4)
    assert np.median(widths) < 0.6
    assert errors_seconds(pieced, take).max() < 0.03
    assert pieced.notes["seconds"] == pytest.approx(whole.notes["seconds"], abs=0.01)
    assert np.mean(pieced.played["status"] == "correct") > 0.98


def test_a_beam_follows_its_leader_and_keeps_its_width():
    leaders = []
    corridor = around_leaders(100_000, 50_000, leaders)
    assert next(corridor)[1] == (0, 50_000)
    for leader, slots in (10, (0, 5600)), (20_000, (17_200, 22_800)), (49_999, (44_400, 50_000)):
        leaders.append(leader)
        assert next(corridor)[1] == slots


def test_a_far_leap_does_not_open_all_that_lies_between():
    guide = np.r_[np.arange(0, 1000, 4), np.arange(90_000, 91_000, 4), np.arange(90_900, 91_400, 4)]
    corridor = list(around_guide(4 * len(guide) - 3, 100_000, 0.08, guide, 0.32))
    assert [frame for frames, _ in corridor for frame in frames] == list(range(4 * len(guide) - 3))
    for frames, (first, stop) in corridor:
        assert stop - first < 600
        assert all(first <= guide[frame // 4] < stop for frame in frames)


def test_templates_are_the_same_when_made_in_runs(prepared, monkeypatch):
    score, _ = prepared()
    whole = ScoreFrames(score, 2, 1.3).templates
    monkeypatch.setattr("agogic.aligner.route.frames.RUN_SLOTS", 97)
    assert np.abs(ScoreFrames(score, 2, 1.3).templates - whole).max() < 1e-4


def test_very_long_frames_are_followed_by_middling_ones_judged_against_the_slots_nearby(prepared, monkeypatch):
    score, align = prepared(measures(120, seed=4))
    take = joined(play(score, range(60)), noise(6), play(score, range(60, 120), quarter_seconds=0.6))
    monkeypatch.setattr("agogic.aligner.route.fitting.MOST_STATES", 100_000)
    monkeypatch.setattr("agogic.aligner.route.gains.PIECE_SECONDS", 60)
    searches, shares, run = [], {}, RouteSearch.run

    def measured_chance(cues, frames, transposition, slots):
        shares[frames.pooling] = len(slots) / frames.grid.size
        return chance_of(cues, frames, transposition, slots)

    monkeypatch.setattr(RouteSearch, "run", lambda search: searches.append(search) or run(search))
    monkeypatch.setattr("agogic.aligner.route.gains.chance_of", measured_chance)
    assert errors_seconds(align(take), take).max() < 0.03
    coarsest, *guided = dict.fromkeys(search.gains.audio.pooling for search in searches)
    assert (guided, shares[coarsest]) == ([8, 2], 1)
    assert shares[2] < 0.3


def test_only_the_sections_that_lose_notes_are_timed_again(prepared, monkeypatch):
    score, _ = prepared(measures(90, seed=4))
    performance = agogic.listen(play(score, range(90)).samples, sample_rate=RATE_HZ).performance
    evidence = evidence_for(score, performance, shipped_calibration())
    played = find_passages(score, evidence, ())
    monkeypatch.setattr("agogic.aligner.onsets.sections.SECTION_SECONDS", 40)
    monkeypatch.setattr("agogic.aligner.onsets.sections.OVERLAP_EVENTS", 30)
    earlier, trimmed = time_onsets(played, evidence), played.within([(8, 360)], score)
    again, anew = time_onsets(trimmed, evidence, earlier), time_onsets(trimmed, evidence)
    assert [found is earlier.sections.get(key) for key, found in again.sections.items()] == [False, True, True, True]
    assert again.attacks.seconds == pytest.approx(anew.attacks.seconds, abs=1e-4)


def test_a_first_tempo_that_is_wrong_does_not_cost_a_search_of_every_key(prepared, monkeypatch):
    score, align = prepared(measures(60, seed=4))
    take, keys, fits = play(score, range(60)), set(), Windows.fits
    monkeypatch.setattr("agogic.aligner.route.key_and_tempo._likely_stretches", lambda *_: [2.5, 0.8])
    monkeypatch.setattr("agogic.aligner.route.with_other_keys", lambda search, _: search)
    monkeypatch.setattr(Windows, "fits", lambda *arguments: keys.add(arguments[2]) or fits(*arguments))
    assert errors_seconds(align(take), take).max() < 0.03
    assert keys == {0}
