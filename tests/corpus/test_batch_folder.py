"""What a batch does with the files that are in its folder already."""

import shutil
from pathlib import Path

import pytest
from corpus_cases import results_in, write_case, write_collection
from made_results import alignment_of, chart_score, chart_timing

import agogic
from agogic import InputError
from agogic.cli import main
from agogic.files.folder import OutputFolder

ACCOUNTS = ["batch.json", "report.html", "summary.csv"]

pytestmark = pytest.mark.usefixtures("workers_in_this_process")


@pytest.fixture
def manifest(tmp_path):
    return write_collection(tmp_path / "in", "ab")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def batch(collection, folder, **options):
    """The cases that were done again, and the names of the files that were moved aside."""
    done = agogic.batch(collection, folder, method="score", **options)
    assert not done.failures
    return "".join(one.case for one in done.outcomes if not one.reused), [move.path.name for move in done.moved]


def test_a_users_files_beside_the_recordings_are_kept_and_named(manifest, capsys):
    folder = manifest.parent
    batch(manifest, folder)
    for name in ("a.txt", "b.midi", "b.lrc"):
        (folder / name).write_text(f"my {name}")
    words = ["batch", str(manifest), "-o", str(folder), "--method", "score", "--formats", "csv,json,midi,txt", "-q"]
    assert main(words) == 0
    lines = capsys.readouterr().err.splitlines()
    assert [line.rpartition(" moved to ")[2] for line in lines] == [
        str(folder / "a.txt.kept"),
        str(folder / "b.midi.kept"),
    ]
    assert [(folder / name).read_text() for name in ("a.txt.kept", "b.midi.kept", "b.lrc")] == [
        "my a.txt",
        "my b.midi",
        "my b.lrc",
    ]
    assert (folder / "b.midi").read_bytes().startswith(b"MThd")
    with pytest.raises(InputError, match=r"a\.mid: this is an input"):
        batch(manifest, folder, formats="mid")


def test_its_own_results_are_replaced_when_an_option_or_an_input_changes(manifest, out, tmp_path):
    batch(manifest, out)
    assert batch(manifest, out, end=5) == ("ab", [])
    write_case(manifest.parent, "a", 18, seed=9)
    assert batch(manifest, out, end=5) == ("a", [])
    elsewhere = manifest.parent.rename(tmp_path / "elsewhere")
    assert batch(elsewhere / "manifest.csv", out, end=5) == ("ab", ACCOUNTS)


def test_an_edited_result_is_kept_and_made_again(manifest, out):
    batch(manifest, out)
    fresh = results_in(out, "ab")
    (out / "a.csv").write_bytes(edited := fresh["a.csv"].replace(b"0", b"1"))
    (out / "b.csv").touch()
    with (out / "summary.csv").open("a") as file:
        file.write("my remark\n")
    assert batch(manifest, out) == ("a", ["a.csv", "summary.csv"])
    assert (results_in(out, "ab"), (out / "a.csv.kept").read_bytes()) == (fresh, edited)
    assert batch(manifest, out) == ("", [])


def test_an_unrelated_batch_keeps_all_of_the_earlier_one(manifest, out, tmp_path):
    batch(manifest, out)
    (out / "c.csv").write_text("made by hand")
    earlier = {path.name: path.read_bytes() for path in out.glob("[!.]*")}
    other = write_collection(tmp_path / "other", "ca")
    moved = batch(other, out)[1]
    assert moved == sorted(["a.csv", "a.json", "c.csv", *ACCOUNTS])
    assert {name: (out / (f"{name}.kept" if name in moved else name)).read_bytes() for name in earlier} == earlier
    assert len(agogic.load(out / "a.json").notes) == 20


def test_the_summary_of_a_mistyped_batch_is_not_worth_keeping(manifest, out):
    assert agogic.batch([(manifest.with_name("typo.mid"), manifest.with_name("a.wav"))], out, method="score").failures
    assert batch(manifest, out) == ("ab", [])


def test_without_receipts_all_is_done_again_and_all_is_kept(manifest, out):
    batch(manifest, out)
    shutil.rmtree(out / ".receipts")
    assert batch(manifest, out, formats="csv") == (
        "ab",
        sorted([*(n + e for n in "ab" for e in (".csv", ".json")), *ACCOUNTS]),
    )
    assert not (out / "a.json").exists()


def test_a_first_release_folder_is_done_again_and_kept(manifest, out):
    sample = Path(__file__).parent / "batch-format-1"
    shutil.copytree(sample, out)
    redone, moved = batch(manifest, out)
    assert (redone, moved) == ("ab", sorted(path.name for path in sample.glob("[!.]*")))
    assert all((out / f"{name}.kept").read_bytes() == (sample / name).read_bytes() for name in moved)


def test_other_formats_stay_while_they_are_true_and_go_when_they_are_not(manifest, out):
    batch(manifest, out)
    assert batch(manifest, out, formats="txt", by="measure") == ("ab", [])
    assert batch(manifest, out) == ("", [])
    write_case(manifest.parent, "a", 18, seed=9)
    assert batch(manifest, out, formats="csv") == ("a", ["a.json", "a.txt"])
    assert sorted(path.name for path in out.glob("?.*")) == [
        *("a.csv", "a.json.kept", "a.txt.kept"),
        *("b.csv", "b.json", "b.txt"),
    ]


def test_an_outdated_result_that_has_become_an_input_stays(manifest, out):
    batch(manifest, out, formats="mid")
    manifest.write_text("score,audio\na.mid,a.wav\n../out/a.mid,b.wav\n")
    assert batch(manifest, out, formats="csv", end=5) == ("ab", ["b.mid"])


def test_a_case_called_summary_does_not_outdate_the_summary(manifest, out):
    manifest.write_text("score,audio,case\na.mid,a.wav,summary\n")
    batch(manifest, out, formats="json")
    assert batch(manifest, out, formats="json", end=5) == ("summary", [])


def test_a_chord_chart_gets_its_beats_and_a_row_in_the_summary(manifest, out, monkeypatch):
    def align(score, audio, **_):
        timing = chart_timing(chart_score(4), doubtful_quarters=range(4, 8))
        return alignment_of(timing, score_path=score, audio_path=audio)

    monkeypatch.setattr("agogic.api.align", align)
    outcome = agogic.batch(manifest, out).outcomes[0]
    assert (outcome.status, outcome.form, outcome.doubtful_bars, outcome.confidence) == ("aligned", "1-4", "2", 0.65)
    assert len((out / "a.csv").read_text().splitlines()) == 1 + 16
    assert "Doubtful bars: 2" in (out / "report.html").read_text()


def test_a_second_batch_is_refused_in_one_line(manifest, out, capsys):
    with OutputFolder(out).opened():
        assert main(["batch", str(manifest), "-o", str(out / ".." / "out")]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "another agogic is writing into this folder" in line


def test_training_keeps_what_is_in_the_way_of_its_map_and_its_alignments(manifest, out, capsys):
    manifest.write_text("score,audio,truth\na.mid,a.wav,a.truth.csv\n")
    out.mkdir()
    for name in ("m.tune.png", "a.csv"):
        (out / name).write_text("mine")
    words = ["train", manifest, "--method", "alt", "--tune", "-o", out / "m.npz", "--alignments", out, "-q"]
    assert main(list(map(str, words))) == 0
    assert capsys.readouterr().err.count(" moved to ") == 2
    assert [path.read_text() for path in out.glob("*.kept")] == ["mine", "mine"]
    assert (out / "m.tune.png").read_bytes().startswith(b"\x89PNG")
    (out / "a.json").write_text("edited")
    training = agogic.train(manifest, out / "m.npz", method="alt", tune=True, tune_map=True, alignments=out)
    assert [move.new_path for move in training.moved] == [out / "a.json.kept"]
