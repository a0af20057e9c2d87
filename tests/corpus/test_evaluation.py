import runpy
from dataclasses import replace

import numpy as np
import pytest
from made_results import alignment_of, chart_score, chart_timing
from shared_data import shared_path

from agogic.cli import main
from agogic.corpus.evaluation import evaluate
from agogic.errors import InputError


def write(path, header, rows):
    path.parent.mkdir(exist_ok=True)
    lines = [",".join("" if cell != cell else str(cell) for cell in row) for row in rows]
    path.write_text("\n".join([header, *lines]) + "\n")


def evaluated(folder, truth, found, *, truth_header="quarter,seconds,pitch", slack_ms="", unplayed="", **options):
    write(folder / "manifest.csv", "case,truth,slack_ms,unplayed", [("a", "truth.csv", slack_ms, unplayed)])
    write(folder / "truth.csv", truth_header, truth)
    write(folder / "results/a.csv", "quarter,seconds,pitch,measure_index", found)
    return evaluate(folder / "manifest.csv", folder / "results", **options).recordings[0]


def test_figures_of_known_errors(tmp_path):
    truth = [(0, 1, 60), (1, 2, 62), (2, 3, 64), (3, 4, 65)]
    found = [(0, 1.01, 60, 0), (1, 1.95, 62, 0), (2, 3.08, 64, 0), (3, 4.5, 65, 0)]
    figures = evaluated(tmp_path, truth, found, tolerances_ms=(50, 100)).figures
    assert (figures.mean_ms, figures.median_ms) == pytest.approx((160, 65))
    assert figures.within_percent == {50: 50, 100: 75}
    assert figures.unlisted_percent == 0


def test_a_note_without_a_row_is_timed_from_its_neighbours(tmp_path):
    recording = evaluated(tmp_path, [(0, 1, 60), (1, 2.2, 62)], [(0, 1, 60, 0), (2, 3, 64, 0)], unplayed="1.5:inf")
    assert recording.errors_seconds == pytest.approx([0, 0.2])
    assert (recording.figures.unlisted_percent, recording.figures.invented_percent) == (50, 50)


def test_the_last_time_through_counts(tmp_path):
    assert evaluated(tmp_path, [(0, 9, 60)], [(0, 1, 60, 0), (0, 9.02, 60, 0)]).figures.mean_ms == pytest.approx(20)


def test_slack_removes_only_so_much_of_a_constant_offset(tmp_path):
    assert evaluated(tmp_path, [(0, 1, 60)], [(0, 1.05, 60, 0)], slack_ms=30).figures.mean_ms == pytest.approx(20)


def test_truth_by_measure(tmp_path):
    found = [(0, 1.1, 60, 0), (2, 4.9, 62, 0), (0, 5.2, 60, 0)]
    recording = evaluated(tmp_path, [(0, 1), (0, 5), (1, 9)], found, truth_header="measure_index,seconds")
    assert recording.errors_seconds == pytest.approx([0.1, 0.2, 10])


def chart_errors(folder):
    """Of four bars that start every 2 s from 1 s."""
    write(folder / "manifest.csv", "case,truth", [("a", "truth.csv")])
    write(folder / "truth.csv", "measure_index,seconds", [(bar, 1 + 2 * bar) for bar in range(4)])
    return evaluate(folder / "manifest.csv", folder).recordings[0].errors_seconds


@pytest.mark.parametrize("by", [None, "measure", "chord"])
def test_a_chord_chart_is_measured_by_its_bars(tmp_path, by):
    alignment_of(chart_timing(chart_score(4), lead_seconds=1.04)).save(tmp_path / "a.csv", tmp_path / "a.json", by=by)
    assert chart_errors(tmp_path) == pytest.approx([0.04] * 4)


def test_the_bar_table_gives_the_downbeats_that_have_no_note(tmp_path):
    score = chart_score(4, tune_measures=(1, 2))
    score = replace(score, notes=score.notes[1:], note_ids=score.note_ids[1:])  # The tune comes in on a second beat.
    timing = chart_timing(score)
    late = replace(timing, onset_seconds=timing.onset_seconds + 0.02)
    alignment_of(late).save(tmp_path / "a.csv", tmp_path / "a.json")
    assert chart_errors(tmp_path) == pytest.approx([0, 0, 0.02, 0])

    alignment_of(chart_timing(score, lead_seconds=1.1)).save(tmp_path / "a.json")
    assert chart_errors(tmp_path) == pytest.approx([10, 0.52, 0.02, 10]), "another alignment's JSON was used"
    (tmp_path / "a.json").write_text("[]")
    assert chart_errors(tmp_path) == pytest.approx([10, 0.52, 0.02, 10])


def test_slack_applies_to_a_truth_by_measure(tmp_path):
    found = [(0, 0.95, 60, 0), (4, 2.95, 62, 1)]
    recording = evaluated(tmp_path, [(0, 1), (1, 3)], found, truth_header="measure_index,seconds", slack_ms=30)
    assert recording.errors_seconds == pytest.approx([0.02, 0.02])


def test_a_missing_result_counts_against_the_set(tmp_path):
    evaluated(tmp_path, [(0, 1, 60)], [(0, 1, 60, 0)])
    write(tmp_path / "manifest.csv", "audio,truth", [("a.wav", "truth.csv"), ("b.wav", "truth.csv"), ("c.wav", "")])
    evaluation = evaluate(tmp_path / "manifest.csv", tmp_path / "results")
    assert [recording.has_result for recording in evaluation.recordings] == [True, False]
    assert evaluation.overall.mean_ms == 5000


def test_bad_input_is_named(tmp_path):
    with pytest.raises(InputError, match=r"truth.csv, line 2: seconds 'soon' is not a number"):
        evaluated(tmp_path, [(0, "soon", 60)], [])
    with pytest.raises(InputError, match="no column called quarter or measure_index"):
        evaluated(tmp_path, [(1,)], [], truth_header="seconds")
    with pytest.raises(InputError, match="no such folder"):
        evaluate(tmp_path / "manifest.csv", tmp_path / "nowhere")


@pytest.mark.parametrize("name", ["maps", "pop", "repeats", "mozart-takes"])
def test_agrees_with_the_reference_script(tmp_path, name):
    reference = runpy.run_path(str(shared_path("tools", "measure.py")))
    source, rng = shared_path("corpus", name), np.random.default_rng(0)
    cases = [{**case, "unplayed": "-1:8 40:44.5"} for case in reference["read"](source / "manifest.csv")[:4]]
    for case in cases[1:]:  # The first has no result.
        truth = np.loadtxt(source / case["truth"], delimiter=",", skiprows=1)
        if name == "repeats":
            truth = np.c_[truth[:, 0] * 4, truth[:, 1], np.full(len(truth), 60)]
        # Some notes are left out, some are there twice, and some have no pitch or no time.
        found = truth[rng.integers(len(truth), size=2 * len(truth))]
        found[:, 1] += rng.normal(0.02, 0.1, len(found))
        found[::17, 2] = found[::23, 1] = np.nan
        write(tmp_path / f"{case['case']}.csv", "quarter,seconds,pitch,measure_index", np.c_[found, found[:, 0] // 4])
    rows = [(case["case"], source / case["truth"], case.get("slack_ms", ""), case["unplayed"]) for case in cases]
    write(tmp_path / "manifest.csv", "case,truth,slack_ms,unplayed", rows)

    evaluation = evaluate(tmp_path / "manifest.csv", tmp_path)
    expected = [reference["figures"](case, source, tmp_path) for case in cases]
    ours = [*(recording.figures for recording in evaluation.recordings), evaluation.overall]
    for figures, wanted in zip(ours, [*expected, reference["average"](expected)], strict=True):
        assert {
            "mean_ms": figures.mean_ms,
            "median_ms": figures.median_ms,
            **{f"miss{ms}_pct": 100 - within for ms, within in figures.within_percent.items()},
            "unlisted_pct": figures.unlisted_percent,
            "invented_pct": figures.invented_percent,
        } == pytest.approx({"unlisted_pct": None, **wanted})


def test_the_command_prints_each_recording_and_the_set(tmp_path, capsys):
    evaluated(tmp_path, [(0, 1, 60), (1, 2, 62)], [(0, 1.02, 60, 0), (1, 2.1, 62, 0)])
    write(tmp_path / "manifest.csv", "case,truth", [("a", "truth.csv"), ("=b", "truth.csv")])
    words = ["evaluate", str(tmp_path / "manifest.csv"), str(tmp_path / "results"), "--tolerances", "30"]
    assert main(words) == 0
    printed = capsys.readouterr()
    assert printed.out.splitlines() == [
        "case   mean_ms  median_ms  within30_pct  unlisted_pct",
        "a         60.0       60.0          50.0           0.0",
        "=b     10000.0    10000.0           0.0         100.0",
        "(all)   5030.0     5030.0          25.0          50.0",
    ]
    assert "=b.csv: missing" in printed.err
    assert main([*words, "--csv"]) == 0
    assert capsys.readouterr().out.splitlines()[2] == "'=b,10000.000,10000.000,0.000,100.000"
