import io
import random
import re
import zipfile

import numpy as np
import pytest
from score_files import mei, mei_measure, midi, musicxml, read, written

from agogic import limits
from agogic.errors import InputError
from agogic.score.read import read_score
from agogic.score.timeline import unfold

MIDI = midi(
    "00 ff 58 04 03 02 18 08  00 ff 59 02 fe 00  00 ff 51 03 07 a1 20  60 ff 05 02 6c 61",
    "00 ff 03 01 41  00 c0 05  00 90 3c 40  60 3c 00  00 f0 01 f7  81 40 99 26 50  30 89 26 00",
)
MUSICXML = musicxml(
    "segno gD4 C4*2 +E4*2 F#4*2~ / [1 ~F#4 ] :|3 / [2 <sound tempo='60' dynamics='80'/> G4 \"D.S.\" ]",
    "<attributes><key><fifths>2</fifths></key><transpose><chromatic>-2</chromatic></transpose></attributes> C4"
    " / C4 <backup><duration>2</duration></backup> D4*2",
)
MEI = mei(
    '<expansion plist="#s #s"/><section xml:id="s">'
    + mei_measure(
        '<tuplet num="3" numbase="2"><chord dur="2" dots="1"><note xml:id="a" pname="c" oct="4" tie="i" accid="s">'
        '<verse n="1"><syl>la</syl></verse></note></chord></tuplet><beatRpt beatdef="1"/>',
        '<tempo mm="60" tstamp="2"/><octave staff="1" dis="8" startid="#a" tstamp2="0m+2"/><trill startid="#a"/>',
        'xml:id="m" n="1" right="rptend"',
    )
    + '</section><ending n="1"><measure copyof="#m"/></ending>'
    + mei_measure('<multiRest num="2"/>'),
    '<staffGrp><staffDef n="1" trans.semi="2" trans.diat="1"><keySig sig="2f"/></staffDef></staffGrp>',
)
ABC = "X:1\nM:6/8\nL:1/8\nQ:3/8=60\nP:(AB)2\nK:D t=2\nP:A\n{g}^A,2 (3B/c'd>e [CE]2-|1 [CE] & z2:|2 Z2 |]\nw:a-b_|c\nP:B\n[V:2]!D.C.!TF|\n"  # noqa: E501
KERN = (
    "!!!OMD: Adagio\n**kern\t**kern\t**text\t**harte\n*>[A,A1,A,A2]\t*\t*\t*\n*>A\t*\t*\t*\n"
    "*k[f#]\t*ITrd1c2\t*\t*\n*M3/4\t*MM90\t*\t*\n=1\t=1\t=1\t=1\n*\t*^\t*\t*\n8qd\t.\t.\t.\t.\n"
    "[2.C 2.E\t3%2cT\t4r\tla-\tC:min7/b3\n.\t.\t2e-\t.\t.\n*\t*v\t*v\t*\t*\n*>A1\t*\t*\t*\n=2\t=2\t=2\t=2\n"
    "2.C]\t2.g\t-la\t.\n=:|!\t=\t=\t=\n*>A2\t*\t*\t*\n!LO:TX:t=D.C.\t!\t!\t!\n0D\t2.a\t.\tN\n*-\t*-\t*-\t*-\n"
)
ODD_VALUES = ["", "0", "-1", "1e308", "nan", "inf", "9" * 400, "99999", "1e-300", "0.5", "x", "²", "3+2", "#m", "#s"]


def zipped(text):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("score.xml", text)
    return data.getvalue()


def mutated(original, generator):
    if isinstance(original, bytes):
        data = bytearray(original)
        for _ in range(generator.randint(1, 4)):
            data[generator.randrange(len(data))] = generator.choice([0, 0x7F, 0xFF, generator.randrange(256)])
        return bytes(data)
    text = original
    for _ in range(generator.randint(1, 3)):
        values = r'(?<=>)[^<]+(?=<)|(?<==")[^"]*' if "</" in original else r"\d+"
        pieces = r"<\w[^>]*/>|<(\w+)[^>]*>[^<]*</\1>| [\w.]+=\"[^\"]*\"" if "</" in original else r"(?s)."
        changes_value = generator.random() < 0.5
        found = list(re.finditer(values if changes_value else pieces, text))
        spot = generator.choice(found)
        new = generator.choice(ODD_VALUES if changes_value else ["", generator.choice(found)[0], spot[0] * 2])
        text = text[: spot.start()] + new + text[spot.end() :]
    return text


@pytest.mark.parametrize(
    "original", [MIDI, MUSICXML, zipped(MUSICXML), MEI, ABC, KERN], ids=["midi", "xml", "mxl", "mei", "abc", "kern"]
)
@pytest.mark.filterwarnings("error")
def test_a_damaged_score_is_read_soundly_or_refused_by_name(tmp_path, original, rounds=400, seed=0):
    generator, accepted = random.Random(seed), 0
    for _ in range(rounds):
        try:
            score = read(tmp_path, mutated(original, generator))
        except InputError as error:
            assert str(error).startswith(str(tmp_path / "score"))
            assert "\n" not in str(error)
            continue
        accepted += 1
        notes, barlines = score.notes, score.barline_quarters
        assert np.all(np.diff(barlines) > 0) and np.all(np.diff(notes["quarter"]) >= 0)
        assert np.all(
            np.abs(notes["quarter"] - barlines[notes["measure_index"]])
            <= np.diff(barlines)[notes["measure_index"]] + 1e-6
        )
        assert np.isfinite(score.nominal_seconds(notes["quarter"] + notes["length_quarters"])).all()
        assert len(set(score.note_ids)) == len(notes)
        assert np.isfinite(unfold(score).end_quarters).all()
    assert 0 < accepted < rounds


@pytest.mark.parametrize(
    "whole", [MIDI, MUSICXML.encode(), zipped(MUSICXML), MEI.encode()], ids=["midi", "xml", "mxl", "mei"]
)
def test_a_score_cut_anywhere_is_refused(tmp_path, whole):
    for size in range(0, len(whole), 1 + len(whole) // 100):
        with pytest.raises(InputError):
            read(tmp_path, whole[:size])


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.mid", b"", "the file is empty"),
        ("a.mid", midi("00 ff 51 03 07 a1 20"), "the score has no notes"),
        ("a.mid", midi("00 90 3c 40", "00 90 3c 40", kind=2), "type 2"),
        ("a.mid", midi("ff ff ff 7f 90 3c 40", division=1), "more than 200,000 measures"),
        ("a.PDF", b"%PDF-1.7", "the PDF is damaged"),
        ("a.xml", b"\x89PNG\r\n", "the picture is damaged"),
        ("a.tif", b"II*", "save it as PDF, PNG or JPEG"),
        ("a.xml", b"<museScore/>", "MuseScore's own format"),
        ("a.sib", b"\x0fSIBELIUS", "Sibelius's own format"),
        ("a.wav", b"RIFF", "a recording, not a score"),
        ("a.xml", b"<html/>", "not a MusicXML or MEI score"),
        ("a.txt", b"Dear Sir", "not a score in MIDI"),
        ("a.krn", b"**kern\n4c\n", "incomplete Humdrum"),
        ("a.krn", b"**kern\t**kern\n4c\n*-\t*-\n", "line 2: 1 tab-separated fields for 2 spines"),
        ("a.abc", b"X:1\nK:C\nZ99999", "line 3: number of silent measures 99999 is out of range"),
        ("a.xml", musicxml("C4").replace("<divisions>1", "<divisions>x"), "part Violin I, measure 1: divisions 'x'"),
        ("a.xml", musicxml("D4").replace(">D<", ">H<"), r"no notes \(1 unreadable note left out\)"),
        ("a.mei", mei(mei_measure('<multiRest num="99999"/>', attributes='n="7"')), "measure 7: num 99999"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_the_message_names_the_file_and_the_cause(tmp_path, name, content, cause):
    with pytest.raises(InputError, match=f"{name}[:,] .*{cause}"):
        read_score(written(tmp_path, content, name))


def test_what_is_no_file(tmp_path):
    for source, cause in [(tmp_path / "gone.mid", "no such file"), (tmp_path, "a folder"), (3, "must be a path")]:
        with pytest.raises(InputError, match=cause):
            read_score(source)


@pytest.mark.parametrize("content", [MIDI, MUSICXML, MEI, ABC], ids=["midi", "xml", "mei", "abc"])
def test_the_limit_on_notes(tmp_path, monkeypatch, content):
    monkeypatch.setattr(limits, "NOTES", 1)
    with pytest.raises(InputError, match="more than 1 notes"):
        read(tmp_path, content)


def test_the_limit_on_unpacked_size(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "XML_BYTES", 1_000_000)
    with pytest.raises(InputError, match="larger than the limit of 1 MB"):
        read(tmp_path, zipped(MUSICXML + " " * 1_000_000))
