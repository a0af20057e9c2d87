"""A stored alignment whose score is now read otherwise than when it was aligned."""

import json

import pytest
from view_pieces import data_of, perform, write_song

import agogic
from agogic.files.checksums import checksum
from agogic.result.written import note_ids, written_notes
from agogic.view.page import page_html

BARS = ("C4 E4 G4 E4", "D4 F4 A4 F4", "E4 G4 B4 C5")
GONE = '<note id="n1-2"><pitch><step>E</step><octave>4</octave></pitch>'
ADDED = '<note id="added"><chord/><pitch><step>C</step><octave>6</octave></pitch><duration>1</duration></note>'
CHANGES = [
    (GONE, "<note><rest/>"),
    ('<note id="n1-4">', ADDED + '<note id="renamed">'),
    ('<note id="n3-1"><pitch><step>E', '<note id="n3-1"><pitch><step>F'),
    ('<note id="n2-3">', '</measure><measure number="2"><note id="n2-3">'),
]


@pytest.fixture
def stored(tmp_path):
    """Reading the same file otherwise is mimicked by changing the file, and the checksum with it."""
    song, path = write_song(tmp_path / "song.musicxml", bars=BARS), tmp_path / "a.json"
    perform(song, tmp_path / "song.wav").save(path)
    document = json.loads(path.read_text().replace('"2"', '"X1"'))
    document["options"]["measures"] = "1-X1"
    text = song.read_text()
    for old, new in CHANGES:
        assert old in text
        text = text.replace(old, new)
    song.write_text(text)
    document["inputs"]["score"]["sha256"] = checksum(song)
    path.write_text(json.dumps(document))
    return agogic.load(path)


def test_rows_are_traced_to_the_notes_that_remain(stored):
    score = stored.inputs.score()
    assert note_ids(stored, score) == ["n1-1", "", "n1-3", "renamed", *stored.notes["note_id"][4:]]
    assert written_notes(stored, score)[1][["quarter", "length_quarters", "pitch"]].tolist() == (1, 1, 64)


def test_every_export_keeps_the_stored_notes(stored, tmp_path):
    stored.save(*(tmp_path / f"b{ending}" for ending in (".mid", ".match", ".timemap.json", ".vtt", ".wav")))
    assert (tmp_path / "b.match").read_text().count("snote(") == len(agogic.read_score(tmp_path / "b.mid").notes) == 12
    timemap = json.loads((tmp_path / "b.timemap.json").read_text())
    assert [one for entry in timemap for one in entry.get("on", ())][:3] == ["n1-1", "n1-3", "renamed"]


def test_the_page_has_the_stored_bars_under_their_present_names(stored):
    data = data_of(page_html(stored))
    assert (stored.measures["measure"].tolist(), data["measures"]) == (["1", "X1", "3"], ["1", "2", "3"])
    assert len(data["takes"][0]["lights"]["heads"]) == 11
    assert [bar[0] for system in data["layouts"]["3000"] for bar in system["bars"]] == [0, 1, 1, 2]


def test_a_score_that_no_checksum_vouches_for_must_have_the_notes(tmp_path):
    song = write_song(tmp_path / "song.musicxml", bars=BARS)
    alignment = perform(song, tmp_path / "song.wav")
    del alignment.inputs.files["score"]
    alignment.save(tmp_path / "a.json")
    agogic.load(tmp_path / "a.json", score=song).save(tmp_path / "a.mid")
    with pytest.raises(agogic.InputError, match=r"other\.musicxml: not the score that was aligned"):
        agogic.load(tmp_path / "a.json", score=write_song(tmp_path / "other.musicxml", bars=("A3 A3 A3 A3",) * 3))
