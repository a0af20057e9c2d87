"""Commands on standard streams that cannot take every character."""

import io
import sys

import pytest

from agogic.cli import main

NAME = "Dvořák 月光"


@pytest.fixture
def evaluate(tmp_path):
    (tmp_path / "manifest.csv").write_text(f"case,truth\n{NAME},truth.csv\n", encoding="utf-8")
    (tmp_path / "truth.csv").write_text("quarter,seconds\n0,1\n")
    return ["evaluate", str(tmp_path / "manifest.csv"), str(tmp_path)]


def printed(monkeypatch, words, encoding):
    streams = {name: io.TextIOWrapper(io.BytesIO(), encoding, write_through=True) for name in ("stdout", "stderr")}
    for name, stream in streams.items():
        monkeypatch.setattr(sys, name, stream)
    assert main(words) == 0
    return [stream.buffer.getvalue() for stream in streams.values()]


@pytest.mark.parametrize("encoding", ["cp1252", "ascii", "shift_jis", "utf-16"])
def test_data_is_utf_8_on_any_stream(evaluate, monkeypatch, encoding):
    output, _ = printed(monkeypatch, [*evaluate, "--csv"], encoding)
    assert output.decode("utf-8").splitlines()[1].startswith(f"{NAME},10000")


def test_text_for_reading_spells_out_what_the_stream_lacks(evaluate, monkeypatch):
    for text in printed(monkeypatch, evaluate, "cp1252"):
        assert r"Dvo\u0159ák \u6708\u5149" in text.decode("cp1252")


def test_with_standard_error_closed_no_message_gets_into_the_data(evaluate, capsys, monkeypatch):
    monkeypatch.setattr(sys, "stderr", None)
    assert main([*evaluate, "--csv"]) == 0
    assert len(capsys.readouterr().out.splitlines()) == 3
