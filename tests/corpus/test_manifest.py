from pathlib import Path

import pytest

from agogic.corpus.manifest import cases_of, read_manifest
from agogic.errors import InputError


def manifest(folder, text, encoding="utf-8"):
    (folder / "manifest.csv").write_text(text, encoding=encoding)
    return folder / "manifest.csv"


def test_paths_are_relative_to_the_manifest_and_the_audio_names_the_case(tmp_path, monkeypatch):
    elsewhere = tmp_path.parent / "other.mid"
    manifest(tmp_path, f"score,audio,case,remark\na.mid,takes/op. 1.flac,,fine\n{elsewhere},b.wav,second,\n")
    monkeypatch.chdir(tmp_path.parent)
    first, second = read_manifest(Path(tmp_path.name, "manifest.csv"))
    assert (first.name, first.score, first.audio) == ("op. 1", tmp_path / "a.mid", tmp_path / "takes/op. 1.flac")
    assert (first.truth, first.anchors, first.parts) == (None, None, None)
    assert (second.name, second.score) == ("second", elsewhere)


@pytest.mark.parametrize("text", ["score,Performance\na.mid,b.mid", "performance,score,audio\nArgerich,a.mid,b.mid"])
def test_performance_stands_for_audio_where_that_is_absent(tmp_path, text):
    assert read_manifest(manifest(tmp_path, text))[0].audio == tmp_path / "b.mid"


def test_a_manifest_from_a_spreadsheet(tmp_path):
    text = 'My takes;;\n\nAudio;Score;Parts\ntakes\\Fauré.wav;a.mid;"Violin, Cello"\n;;\n'
    (case,) = read_manifest(manifest(tmp_path, text, "cp1252"))
    assert (case.name, case.audio, case.parts) == ("Fauré", tmp_path / "takes/Fauré.wav", "Violin, Cello")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("", "lists no cases"),
        (",a.wav,", "line 2: score is empty"),
        ("a.mid,x/take.wav,\na.mid,y/take.flac,", "line 3: the case 'take' has the same name as .*line 2"),
        ("a.mid,a.wav,Take\na.mid,b.wav,take", "same name"),
        ("a.mid,a.wav,Faur\u00e9\na.mid,b.wav,Faure\u0301", "same name"),
        ("a.mid,a.wav,../up", "plain file name"),
        ("a.mid,a.wav,..\\up", "plain file name"),
        ("a.mid,a.wav,/rooted", "plain file name"),
        ("a.mid,a.wav,..", "no name"),
        ("a.mid,a.wav," + "x" * 300, "longer than"),
    ],
)
def test_refusals_name_the_line(tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        read_manifest(manifest(tmp_path, f"score,audio,case\n{rows}\n"))


def test_aligning_ignores_the_columns_that_only_measuring_reads(tmp_path):
    path = manifest(tmp_path, "score,audio,unplayed\na.mid,a.wav,the coda\n")
    assert [case.name for case in cases_of(path)] == ["a"]
    with pytest.raises(InputError, match="line 2: unplayed 'the coda' is not spans"):
        read_manifest(path)


def test_pairs_stand_in_for_a_manifest():
    assert [case.name for case in cases_of([("a.mid", "x.wav"), ("a.mid", "y.wav")])] == ["x", "y"]
    with pytest.raises(InputError, match="same name"):
        cases_of([("a.mid", "1/x.wav"), ("a.mid", "2/x.wav")])
