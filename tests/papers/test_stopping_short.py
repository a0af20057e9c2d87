"""Whoever runs a learner is told if it stopped before it converged."""

from corpus_cases import write_collection

from agogic.cli import main

SHORT = ("--method", "gcg", "--set", "iterations=2")
REMARK = "gcg stopped at iterations=2 before it converged: its duality gap was still"


def test_train_says_so_even_when_quiet(tmp_path, capsys):
    words = ["train", write_collection(tmp_path / "in"), *SHORT, "-o", tmp_path / "model.npz", "--jobs", "1", "-q"]
    assert main(list(map(str, words))) == 0
    assert REMARK in capsys.readouterr().err


def test_align_says_so_in_its_summary(tmp_path, capsys):
    folder = write_collection(tmp_path / "in").parent
    assert main(list(map(str, ["align", folder / "a.mid", folder / "a.wav", *SHORT, "-o", tmp_path / "a.csv"]))) == 0
    assert REMARK in capsys.readouterr().err
