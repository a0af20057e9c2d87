import csv
import json
import os
import shutil
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import psutil
import pytest
from corpus_cases import (
    FULL_DISK,
    WRONG_PIECE,
    die,
    results_in,
    run_after,
    run_with,
    wait_for,
    write_case,
    write_collection,
)

import agogic
from agogic import AgogicError, InputError
from agogic.cli import main

QUICK = {"method": "score", "jobs": 1}


@pytest.fixture
def manifest(tmp_path):
    return write_collection(tmp_path / "in")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def statuses(batch):
    return [outcome.status for outcome in batch.outcomes]


def redone(batch):
    return "".join(outcome.case for outcome in batch.outcomes if not outcome.reused)


def test_results_are_those_of_align_and_the_summary_lists_them(manifest, out, tmp_path):
    batch = agogic.batch(manifest, out, jobs=2)
    alone = agogic.align(manifest.with_name("c.mid"), manifest.with_name("c.wav"))
    assert agogic.load(out / "c.json").notes["seconds"] == pytest.approx(alone.notes["seconds"], abs=1e-3)
    assert agogic.evaluate(manifest, out).overall.within_percent[100] > 95
    with (out / "summary.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert [(row["case"], row["status"], row["form"]) for row in rows[:2]] == [
        ("a", "aligned", "1-4"),
        ("b", "aligned", "1-5"),
    ]
    assert float(rows[2]["confidence"]) == pytest.approx(alone.confidence, abs=0.01)
    assert agogic.load_batch(out) == batch


def test_the_longest_go_first_and_progress_follows_the_audio(manifest, out):
    shares = []
    agogic.batch(manifest, out, progress=lambda _, share: shares.append(share), **QUICK)
    assert sorted("abcd", key=lambda name: (out / f"{name}.csv").stat().st_mtime_ns) == list("dcba")
    assert shares == sorted(shares)
    assert shares[-4] > 0.25
    assert shares[-1] == pytest.approx(1)


def test_a_rerun_does_only_what_is_missing_or_changed(manifest, out, monkeypatch):
    agogic.batch(manifest, out, **QUICK)
    with monkeypatch.context() as patch:
        patch.setattr("agogic.corpus.batch.open_workers", None)  # Nothing to do starts no worker.
        assert redone(agogic.batch(manifest, out, formats="csv", **QUICK)) == ""
    (out / "a.json").unlink()
    manifest.with_name("b.wav").touch()
    before = manifest.with_name("c.wav").stat()
    with manifest.with_name("c.wav").open("r+b") as file:
        file.seek(1000)
        file.write(b"\1\1")
    os.utime(manifest.with_name("c.wav"), ns=(before.st_atime_ns, before.st_mtime_ns))
    assert redone(agogic.batch(manifest, out, **QUICK)) == "ac"
    assert redone(agogic.batch(manifest, out, end=5, **QUICK)) == "abcd"
    receipt = out / ".receipts/d.json"
    receipt.write_text(receipt.read_text().replace(agogic.__version__, "0.0.1"))
    assert redone(agogic.batch(manifest, out, end=5, **QUICK)) == "d"


def test_a_collection_that_moved_with_its_results_is_not_done_again(manifest, out, tmp_path_factory):
    agogic.batch(manifest, out, **QUICK)
    copy = shutil.copytree(out.parent, tmp_path_factory.mktemp("moved") / "copy")
    assert redone(agogic.batch(copy / "in/manifest.csv", copy / "out", **QUICK)) == ""


def test_a_bad_case_costs_only_itself_and_keeps_its_earlier_files(manifest, out, capsys):
    words = ["batch", str(manifest), "-o", str(out), "--method", "score", "--jobs", "1"]
    assert main(words) == 0
    earlier = results_in(out)
    manifest.with_name("b.wav").write_text("not sound")
    manifest.with_name("c.mid").unlink()
    capsys.readouterr()
    assert main(words) == 1
    first, second, last = capsys.readouterr().err.splitlines()
    assert first.startswith(f"agogic: b: {manifest.with_name('b.wav')}: ")
    assert "c.mid" in second
    assert "earlier run" in second
    assert last.startswith("2 of 4 cases aligned")
    assert results_in(out) == earlier


def test_a_dead_worker_costs_only_its_case(manifest, out, monkeypatch):
    monkeypatch.setattr("agogic.corpus.batch.run", partial(run_after, die, "c"))
    batch = agogic.batch(manifest, out, method="score", jobs=2)
    assert statuses(batch) == ["aligned", "aligned", "failed", "aligned"]
    assert "worker died" in batch.failures[0].cause
    monkeypatch.undo()
    assert redone(agogic.batch(manifest, out, **QUICK)) == "c"


def test_a_wrong_piece_is_remembered_until_forced(manifest, out, monkeypatch):
    monkeypatch.setattr("agogic.corpus.batch.run", partial(run_with, *WRONG_PIECE, "b"))
    assert statuses(agogic.batch(manifest, out, **QUICK)) == ["aligned", "mismatch", "aligned", "aligned"]
    monkeypatch.undo()
    again = agogic.batch(manifest, out, **QUICK)
    assert (redone(again), [outcome.case for outcome in again.failures]) == ("", ["b"])
    assert not (out / "b.csv").exists()
    assert not agogic.batch(manifest, out, force=True, **QUICK).failures


def test_a_full_disk_ends_the_run_with_a_clear_message(manifest, out, monkeypatch):
    monkeypatch.setattr("agogic.corpus.batch.run", partial(run_with, *FULL_DISK, "c"))
    with pytest.raises(AgogicError, match="the disk is full"):
        agogic.batch(manifest, out, **QUICK)
    assert statuses(agogic.load_batch(out)) == ["pending", "pending", "pending", "aligned"]
    assert not list(out.glob("*c.*"))


@pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
@pytest.mark.parametrize("how", ["SIGINT", "SIGKILL"])
def test_a_stopped_run_leaves_whole_results_and_no_workers(manifest, out, how):
    names = [f"n{n}" for n in range(80)]
    manifest.write_text("score,audio,case\n" + "".join(f"a.mid,a.wav,{name}\n" for name in names))
    command = [sys.executable, "-m", "agogic", "batch", manifest, "-o", out, "--method", "score", "--jobs", "2"]
    interruptible = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, stderr=subprocess.PIPE, start_new_session=True, preexec_fn=interruptible) as process:
        wait_for(lambda: len(list(out.glob(".receipts/n*.json"))) > 2 or process.poll() is not None)
        assert process.poll() is None, process.stderr.read()
        family = psutil.Process(process.pid).children(recursive=True)
        # A terminal sends Ctrl-C to the whole group; a kill reaches the parent alone.
        (os.killpg if how == "SIGINT" else os.kill)(process.pid, getattr(signal, how))
        messages = process.communicate(timeout=30)[1]  # Ends when every process has let go of the pipe.
    assert len(family) >= 2
    wait_for(lambda: not any(map(is_alive, family)))
    if how == "SIGINT":
        assert (process.returncode, messages) == (130, b"agogic: interrupted\n")
    assert all(len(agogic.load(path).notes) == 16 for path in out.glob("n*.json"))
    assert len({path.read_bytes() for path in out.glob("n*.csv")}) == 1

    (out / ".n0.csv.0123abcd.part").touch()
    batch = agogic.batch(manifest, out, **QUICK)
    assert batch.count("aligned") == len(names) > sum(outcome.reused for outcome in batch.outcomes) > 2
    assert not list(out.rglob("*.part"))


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_many_performances_of_one_score(manifest, out):
    takes = [str(manifest.with_name(name)) for name in ("a.wav", "b.wav")]
    options = ["--method", "score", "--formats", "csv,txt", "--by", "measure", "--measures", "1-2", "-j", "1"]
    assert main(["batch", "--score", str(manifest.with_name("a.mid")), *takes, "-o", str(out), *options]) == 0
    assert sorted(path.name for path in out.glob("[ab].*")) == ["a.csv", "a.txt", "b.csv", "b.txt"]
    assert len((out / "b.csv").read_text().splitlines()) == 3


def test_a_script_needs_no_main_guard(manifest, out, tmp_path):
    script = tmp_path / "script.py"
    script.write_text(f"import agogic\nprint(agogic.batch({str(manifest)!r}, {str(out)!r}, method='score'))")
    ended = subprocess.run([sys.executable, script], capture_output=True, text=True)
    assert (ended.stdout, ended.stderr) == (f"<Batch in {out}: 4 of 4 cases aligned>\n", "")


@pytest.mark.parametrize(
    ("case", "options", "message"),
    [
        ("Summary", {}, "another kind of file"),
        ("x.sv", {}, "another kind of file"),
        ("x", {"formats": "csv,xlsx"}, "no such format"),
        ("x", {"jobs": 0}, "at least 1"),
        ("x", {"method": "alt", "settings": {"speed": 1}}, "no such setting"),
    ],
)
def test_refused_before_any_work(manifest, out, case, options, message):
    manifest.write_text(f"score,audio,case\na.mid,a.wav,a\nb.mid,b.wav,{case}\n")
    with pytest.raises(InputError, match=message):
        agogic.batch(manifest, out, **QUICK | options)
    assert not out.exists()


def test_a_model_need_not_suit_the_bars_on_which_the_workers_rehearse(tmp_path, out):
    pair = tmp_path / "low.abc", write_collection(tmp_path, "a").with_name("a.wav")
    pair[0].write_text("X:1\nL:1/4\nK:C\n" + "C,,D,,E,,F,,|" * 4)
    agogic.train([pair], tmp_path / "low.npz", method="clscore", jobs=1)
    assert statuses(agogic.batch([pair], out, model=tmp_path / "low.npz", jobs=1)) == ["aligned"]


def test_a_case_name_stays_text(tmp_path, out):
    write_case(tmp_path, "=1+1&x", 16, seed=0)
    agogic.batch([(tmp_path / "=1+1&x.mid", tmp_path / "=1+1&x.wav")], out, **QUICK)
    assert "\n'=1+1&x,aligned," in (out / "summary.csv").read_text()
    assert 'href="./%3D1%2B1%26x.csv"' in (out / "report.html").read_text()


def test_a_folder_of_format_1_opens_and_a_later_one_is_left_alone(manifest, out):
    sample = Path(__file__).parent / "batch-format-1"
    aligned, failed = agogic.load_batch(sample).outcomes
    assert (aligned.case, aligned.status, aligned.form, failed.status) == ("a", "aligned", "1-4", "failed")
    assert len(agogic.load(sample / "a.json").notes) == 16
    out.mkdir()
    (out / "batch.json").write_text(json.dumps(json.loads((sample / "batch.json").read_text()) | {"version": 2}))
    with pytest.raises(InputError, match="later agogic"):
        agogic.batch(manifest, out)


@pytest.mark.parametrize(("formats", "is_measured"), [("csv,mid", False), ("csv,played.csv", True), ("json", True)])
def test_expression_is_measured_only_for_the_formats_that_show_it(
    manifest, out, monkeypatch, workers_in_this_process, formats, is_measured
):
    asked, align = [], agogic.align
    monkeypatch.setattr("agogic.api.align", lambda *files, **options: asked.append(options) or align(*files, **options))
    agogic.batch(manifest, out, formats=formats, **QUICK)
    assert {options["expression"] for options in asked} == {is_measured}
