"""The kern reader, also against what Verovio makes of the same text."""

import re
from pathlib import Path

import music21
import pytest
from score_files import kern, order, read, sounds, written

from agogic import InputError
from agogic.score.engraving import engraving_source
from agogic.score.read import read_score
from agogic.score.readers.markup import parse_xml
from agogic.score.readers.mei import read_mei

CORPUS = Path(music21.__file__).with_name("corpus")


def spines(*lines):
    """Fields are joined by commas here. One interpretation or barline stands for all the fields."""
    count = lines[0].count(",") + 1
    rows = [[line] if line.startswith(("!!", "*>")) else line.split(",") for line in lines]
    rows = [row * count if len(row) == 1 and row[0][0] in "*=" else row for row in rows]
    return kern(*map("\t".join, rows), spines=count)


def assert_agrees_with_its_engraving(path):
    ours, theirs = read_score(path), read_mei(parse_xml(engraving_source(path).encode(), "mei"), "mei", None)
    assert ours.note_ids == theirs.note_ids
    for column in ours.notes.dtype.names:
        assert ours.notes[column].tolist() == pytest.approx(theirs.notes[column].tolist()), column
    for name in ("measures", "parts", "lyrics", "tied_measures", "chords"):
        assert getattr(ours, name) == getattr(theirs, name), name
    assert set(theirs.form.links) <= set(ours.form.links)


@pytest.mark.parametrize("name", ["chopin/mazurka06-2.krn", "bach/bwv366.krn", "beethoven/opus18no1/movement3.krn"])
def test_real_files_agree_with_their_engraving(name):
    assert_agrees_with_its_engraving(CORPUS / name)


@pytest.mark.parametrize(
    "text",
    [
        spines("**kern", "*M4/4", "8qd", "8qe 8qg", "4cT 4e", "4c: 4e:", "4rcc", "4cyy", "=2", "3%2c", "3d"),
        spines("**kern", "*ITrd1c2", "*k[b-]", "*M2/4", "=1", "[2B-", "=2", "4B]", "4B"),
        spines("**kern", "*M2/4", "*>A", "=1", "[2c", "=2", "*>A1", "2c]", "=3:|!", "*>A2", "2c]", "=4", "*>B", "2f"),
        spines("**kern,**mxhm", "*M4/4", "=1", "1r,C major", ".,G major", "=2", "1c,F major"),
        spines("**kern,**kern", "*Icello,*Ivioln", "*M2/4", "2C,4e", ".,4f"),
        "!!!system-decoration: s1,{(s2,s3)}\n"
        + spines("**kern,**kern,**kern", "*staff3,*staff2,*staff1", '*I"Piano,*,*Ivox', "*M1/4", "4C,4c,4e"),
        "!!!filter: transpose -t M2\n" + spines("**kern", "*M1/4", "4c"),
    ],
    ids=["signs", "transposed tie", "endings", "chords", "duet", "song", "filter"],
)
def test_small_files_agree_with_their_engraving(tmp_path, text):
    assert_agrees_with_its_engraving(written(tmp_path, text))


def test_a_note_held_over_a_barline_does_not_lengthen_its_bar(tmp_path):
    score = read(tmp_path, spines("**kern,**kern", "*M2/1", "=1", "1c,0.e", "1d,.", "=2", "1e,.", "1f,1g"))
    assert sounds(score) == [(0, 4, 60), (0, 12, 64), (4, 4, 62), (8, 4, 64), (12, 4, 65), (12, 4, 67)]


def test_a_trill_that_ends_in_a_turn_keeps_its_pitch(tmp_path):
    assert sounds(read(tmp_path, spines("**kern", "*M2/4", "4cTR", "4Rc"))) == [(0, 1, 60), (1, 1, -1)]


def test_one_wrong_length_moves_no_later_bar(tmp_path):
    score = read(tmp_path, spines("**kern,**kern", "*M4/4", "=1", "2.c,2e", "2d,2f", "=2", "1c,1e"))
    assert score.notes["quarter"].tolist() == [0, 0, 2, 2, 4, 4]


@pytest.mark.parametrize(
    ("opening", "later", "tempi", "remarks"),
    [
        ("*MM100", "*MM60", [100, 60], ()),
        ("*MM100", "!!!OMD: Presto", [100], ()),
        ("!!!OMD: Allegro [half] = 60", "!!!OMD: Kyrie", [120], ()),
        ("!!!OMD: Adagio", "!!!OMD: Allegro", [105, 192], ("2 tempos guessed from a heading",)),
    ],
)
def test_tempi(tmp_path, opening, later, tempi, remarks):
    score = read(tmp_path, spines("**kern", "*M6/8", opening, "=1", "2.c", "=2", later, "2.d"))
    assert ([tempo for _, tempo in score.tempi], score.remarks) == (tempi, remarks)


def test_jumps_in_words(tmp_path):
    lines = ["2c", "=2", "!LO:TX:a:t=[segno]", "2d", "!!LO:TX:t=Fine", "=3", "4e", "!LO:TX:a:i:t=D.S. al Fine", "4f"]
    assert order(read(tmp_path, spines("**kern", "*M2/4", "=1", *lines))) == "1 2 3 2"


def test_a_file_of_several_pieces(tmp_path):
    text = kern("**kern", "1c") + "!!!OTL: Second\n" + spines("**kern,**kern", "1d,1f")
    assert read(tmp_path, text).remarks == ("1 later piece of the file left out, which --number can choose",)
    second = read(tmp_path, text, number=2)
    assert (second.title, sounds(second), second.remarks) == ("Second", [(0, 4, 62), (0, 4, 65)], ())
    assert set(re.findall(r"note-L\w+", engraving_source(written(tmp_path, text), number=2))) == set(second.note_ids)
    with pytest.raises(InputError, match="no piece 3; the file has 2"):
        read(tmp_path, text, number=3)
