"""What keeps hours of music within bounds, tried on minutes by lowering its limits."""

import numpy as np
import pytest
from performing import errors_seconds, measures, play

from agogic.aligner.onsets.sections import sections_of
from agogic.aligner.route.corridors import around_guide, around_leaders
from agogic.aligner.route.frames import ScoreFrames
from agogic.aligner.route.search import RouteSearch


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
