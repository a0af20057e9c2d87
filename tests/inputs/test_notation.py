"""What each format says, as it is read."""

import io
import os
import re
import zipfile

import pytest
from score_files import abc, kern, mei, mei_measure, mei_notes, midi, musicxml, order, pitches, read, sounds, written

from agogic.cli import main
from agogic.errors import InputError
from agogic.score.engraving import engraving_source
from agogic.score.read import read_score
from agogic.score.readers.isolation import isolated

# One tune in each format: a pickup, a key signature, an accidental that carries, a triplet, a tie and a repeat.
TUNE = [(0, 1, 66), (1, 0.333, 61), (1.333, 0.333, 62), (1.667, 0.333, 61), (2, 3, 67), (2, 3, 71), (5, 1, 60)]
ABC = "X:1\nT:Air\nM:3/4\nL:1/4\nQ:1/4=90\nK:G\nF|(3^C/D/C/ [GB]2-|[GB]C:|\nw:Sing-ing a_ song\n"
KERN = "!!!OTL: Air\n**kern\n*k[f#]\n*M3/4\n*MM90\n4f#\n=1\n12c#\n12d\n12c#\n[2g [2b\n=2\n4g] 4b]\n4c\n=:|!\n*-\n"
MEI = mei(
    mei_measure('<note pname="f" oct="4" dur="4"/>', '<tempo mm="45" mm.unit="2" tstamp="1"/>')
    + mei_measure(
        '<tuplet num="3" numbase="2"><beam><note pname="c" oct="4" dur="8" accid="s"/><note pname="d" oct="4" dur="8"/>'
        '<note pname="c" oct="4" dur="8"/></beam></tuplet>'
        '<chord dur="2"><note pname="g" oct="4" tie="i"/><note xml:id="a" pname="b" oct="4"/></chord>',
        '<tie startid="#a" endid="#b"/>',
    )
    + mei_measure(
        '<chord dur="4"><note pname="g" oct="4" tie="t"/><note xml:id="b" pname="b" oct="4"/></chord>'
        '<choice><sic><note pname="e" oct="4" dur="4"/></sic><corr><note pname="c" oct="4" dur="4"/></corr></choice>',
        attributes='right="rptend"',
    ),
    attributes='keysig="1s"',
).replace('meter.count="4"', 'meter.count="3"')


@pytest.mark.parametrize("text", [ABC, KERN, MEI], ids=["abc", "kern", "mei"])
def test_one_tune_in_each_format(tmp_path, text):
    score = read(tmp_path, text)
    assert sounds(score) == TUNE
    assert order(score) == "0 1 2 0 1 2"
    assert score.measures[0][3:] == (3, 4, 3, 1)
    assert score.tempi == ((0, 90),)


@pytest.mark.parametrize("text", [ABC, KERN], ids=["abc", "kern"])
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r")])
def test_text_scores_as_editors_save_them(tmp_path, text, encoding, newline):
    score = read(tmp_path, f"\n{text}\n".replace("Air", "Bourrée").replace("\n", newline).encode(encoding))
    assert (sounds(score), score.title) == (TUNE, "Bourrée")


@pytest.mark.parametrize("text", [ABC, KERN, MEI, musicxml("C4~ +E4 / ~C4 :|")], ids=["abc", "kern", "mei", "xml"])
def test_verovio_engraves_every_notehead_under_its_id(tmp_path, text):
    import verovio

    path = written(tmp_path, text)
    score, toolkit = read_score(path), verovio.toolkit()
    assert toolkit.loadData(engraving_source(path))
    drawn = re.findall(r'id="([^"]*)" class="note"', toolkit.renderToSVG(1))
    assert sorted(drawn) == sorted([*score.note_ids, *score.tied_measures])


def test_midi_has_no_engraving(tmp_path):
    assert engraving_source(written(tmp_path, midi("00 90 3c 40 60 3c 00"))) is None


def test_a_crash_stays_in_the_converter():
    with pytest.raises(InputError, match=r"tune\.krn: the converter crashed"):
        isolated(os._exit, 11, name="tune.krn")


# MusicXML


def test_timewise_with_several_parts(tmp_path):
    def measure(number, *steps):
        note = "<note><pitch><step>{}</step><octave>4</octave></pitch><duration>4</duration></note>"
        parts = (f'<part id="P{index}">{note.format(step)}</part>' for index, step in enumerate(steps) if step)
        return f'<measure number="{number}">{"".join(parts)}</measure>'

    score = read(
        tmp_path, f"<score-timewise>{measure(1, 'C', 'E')}{measure(2, '', 'F')}{measure(3, 'D')}</score-timewise>"
    )
    assert score.notes[["quarter", "pitch", "part"]].tolist() == [(0, 60, 0), (0, 64, 1), (4, 65, 1), (8, 62, 0)]


@pytest.mark.parametrize(("declared", "codec"), [("Shift_JIS", "cp932"), ("EUC-JP", "euc_jp"), ("UTF-16", "utf-8")])
def test_xml_in_its_declared_encoding(tmp_path, declared, codec):
    text = musicxml("C4").replace("Violin I", "ピアノ").replace('"1.0"', f'"1.0" encoding="{declared}"')
    assert read(tmp_path, text.encode(codec)).parts[0].name == "ピアノ"


def test_ids_are_the_files_own_unless_missing_or_taken(tmp_path):
    text = musicxml("C4*1 D4*1 E4*2").replace("<note>", '<note id="mine">', 2)
    assert read(tmp_path, text).note_ids == ("mine", "p1m0n2", "p1m0n3")


def test_lyrics_and_ornaments(tmp_path):
    extras = (
        "<notations><ornaments><trill-mark/></ornaments><arpeggiate/></notations>"
        '<lyric number="part1verse2"><syllabic>begin</syllabic><text>Hal</text></lyric></note>'
    )
    score = read(tmp_path, musicxml("G4*2 +C4*2 D4*2").replace("</note>", extras, 1))
    assert score.lyrics == ((1, 2, "Hal", False, False),)
    assert score.notes["ornamented"].tolist() == score.notes["rolled"].tolist() == [False, True, False]


def test_a_transposing_part_is_spelt_as_it_sounds(tmp_path):
    key = "<attributes><key><fifths>0</fifths></key><transpose><diatonic>-1</diatonic><chromatic>-2</chromatic></transpose></attributes>"  # noqa: E501
    score = read(tmp_path, musicxml(f"{key} C4"))
    assert (score.notes[["pitch", "alter"]].tolist(), score.measures[0].key_fifths) == ([(58, -1)], -2)


def test_a_hidden_rest_does_not_stretch_its_measure(tmp_path):
    rest = '<note print-object="no"><rest/><duration>1</duration></note>'
    assert sounds(read(tmp_path, musicxml(f"C4 {rest} / D4*5 / E4"))) == [(0, 4, 60), (4, 5, 62), (9, 4, 64)]


def test_unisons_keep_their_own_ties(tmp_path):
    back = "<backup><duration>4</duration></backup>"
    assert sounds(read(tmp_path, musicxml(f"C4~ {back} C4~ / ~C4 {back} ~C4*1"))) == [(0, 8, 60), (0, 5, 60)]


@pytest.mark.parametrize("container", [True, False])
def test_compressed(tmp_path, container):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("piece/étude.xml", musicxml("C4"))
        if container:
            archive.writestr("part.xml", musicxml("D4"))
            archive.writestr("META-INF/container.xml", '<c><rootfile full-path="piece/étude.xml"/></c>')
    assert sounds(read(tmp_path, data.getvalue())) == [(0, 4, 60)]


@pytest.mark.parametrize("library", ["partitura", "music21"])
@pytest.mark.filterwarnings("ignore")
def test_another_librarys_score(tmp_path, library):
    module = pytest.importorskip(library)
    sign = '<direction><direction-type><words>{}</words></direction-type><sound {}="yes"/></direction>'
    first = f"C4~ / ~C4*2 F#4*2 {sign.format('Fine', 'fine')} :| / D4 {sign.format('D.C. al Fine', 'dacapo')}"
    in_b_flat = "<attributes><transpose><diatonic>-1</diatonic><chromatic>-2</chromatic></transpose></attributes>"
    path = written(tmp_path, musicxml(first, f"{in_b_flat} E4 / G4 :| / A4"), "score.musicxml")
    score = read_score(module.load_musicxml(path) if library == "partitura" else module.converter.parse(path))
    assert (sounds(score), order(score)) == (sounds(read_score(path)), "1 2 1 2 3 1 2")


@pytest.mark.filterwarnings("ignore")
def test_a_partitura_measure_that_ends_in_silence(tmp_path):
    partitura = pytest.importorskip("partitura")
    path = written(tmp_path, midi("00 ff 58 04 04 02 18 08  00 90 3c 40  60 3c 00  82 20 3e 40  60 3e 00"), "a.mid")
    assert sounds(read_score(partitura.load_score_midi(path))) == [(0, 1, 60), (4, 1, 62)]


# MIDI


def test_midi_mixes_drums_with_pitched_parts(tmp_path):
    conductor = "00 ff 03 03 41 69 72  00 ff 58 04 03 02 18 08  82 20 ff 58 04 06 03 18 08  00 ff 51 03 0f 42 40"
    flute = "00 ff 03 05 46 6c f6 74 65  00 c0 49  00 90 3c 40  60 3c 00  81 40 3d 50  30 80 3d 00"
    score = read(tmp_path, midi(conductor, flute, "30 99 26 64"))  # The drum has no note-off.
    assert sounds(score) == [(0, 1, 60), (0.5, 0.25, -1), (3, 0.5, 61)]
    assert (score.title, score.parts, score.notes["drum_key"][1]) == ("Air", (("Flöte", 73), ("Drums", 0)), 38)
    assert [measure[:5] for measure in score.measures] == [("1", 0, 3, 3, 4), ("2", 3, 3, 6, 8)]
    assert score.tempi == ((0, 120), (3, 60))


def test_midi_pickup(tmp_path):
    score = read(tmp_path, midi("00 ff 58 04 01 02 18 08  00 90 3c 40  60 ff 58 04 03 02 18 08  60 90 3c 00"))
    assert [(measure.number, measure.beats, measure.first_beat) for measure in score.measures] == [
        ("0", 3, 3),
        ("1", 3, 1),
    ]


def test_midi_notes_of_one_key_end_in_the_order_they_began(tmp_path):
    assert sounds(read(tmp_path, midi("00 90 3c 40  60 3c 40  00 3c 00  30 3c 00"))) == [(0, 1, 60), (1, 0.5, 60)]


def test_midi_in_film_frames(tmp_path):
    score = read(tmp_path, midi("87 68 90 3c 40  60 3c 00", division=0xE728))
    assert score.nominal_seconds(score.notes["quarter"]) == [1]


def test_midi_lyrics_go_to_the_part_that_sings_them(tmp_path):
    words = "60 ff 05 03 4c 61 2d  60 ff 05 02 64 61"
    score = read(tmp_path, midi(words, "00 90 30 40  60 32 40  60 34 40  60 35 40", "60 91 48 40  60 4a 40"))
    assert [(score.notes["pitch"][s.note_index], *s[2:4]) for s in score.lyrics] == [
        (72, "La", False),
        (74, "da", True),
    ]


# ABC


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("K:C\nC,/ c'3/2 D// z3/4 E", [(0, 0.5, 48), (0.5, 1.5, 84), (2, 0.25, 62), (3, 1, 64)]),
        ("K:C\nC>D E<<F", [(0, 1.5, 60), (1.5, 0.5, 62), (2, 0.25, 64), (2.25, 1.75, 65)]),
        ("K:C\n(3:2:2C2D E", [(0, 1.333, 60), (1.333, 0.667, 62), (2, 1, 64)]),
        ('K:C\n"Am"{B}!fermata!A4 % CDE', [(0, 0, 71), (0, 4, 69)]),
        ("K:A dorian\nF C =F f|F4", [(0, 1, 66), (1, 1, 60), (2, 1, 65), (3, 1, 77), (4, 4, 66)]),
        ("K:D phr ^f\nE F [K:Bb] B2", [(0, 1, 63), (1, 1, 66), (2, 2, 70)]),
        ("K:C\n^C4-|C2 C2", [(0, 6, 61), (6, 2, 60)]),
        ("K:C\nZ2|C4 & E2 F2|", [(8, 4, 60), (8, 2, 64), (10, 2, 65)]),
        (
            "V:1 transpose=-2\nV:2 clef=treble-8\nK:C\n[V:1]D4|\n[V:2]E4|\nV:1\nE4|",
            [(0, 4, 52), (0, 4, 60), (4, 4, 62)],
        ),
        ("K:C\nC4-|1 C4:|2 C2 D2|]", [(0, 8, 60), (10, 2, 62)]),
        ("K:C\nC4|\n\nA note about the tune.\nNote: from Ada | Cade", [(0, 4, 60)]),
        ("K:C\nC4|\n\n!trill!D4|", [(0, 4, 60), (4, 4, 62)]),
        ("K:C\nC4|\n%%begintext\nA good dance\n\n%%endtext\nD4|", [(0, 4, 60), (4, 4, 62)]),
        ("%%MIDI transpose -12\nK:C\nC4|\n%%MIDI rtranspose 2\nC4|", [(0, 4, 48), (4, 4, 50)]),
        ("%%MIDI transpose -12\nK:C clef=treble-8\nC4|", [(0, 4, 48)]),
        ('K:C\nC4|"%"D4| "A"% E4', [(0, 4, 60), (4, 4, 62)]),
        ("K:C clef=perc\nC4|", [(0, 4, -1)]),
        ("U:W=!/!\nK:C\nWC|", [(0, 0.5, 60), (0.5, 0.5, 60)]),
    ],
)
def test_abc_notes(tmp_path, body, expected):
    assert sounds(read(tmp_path, f"X:1\nM:C\nL:1/4\n{body}\n")) == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("K:C\nC4::D4:|", "1 1 2 2"),
        ("K:C\nC4||D4:|", "1 2 2"),
        ("K:C\n|::C4::|", "1 1 1"),
        ("K:C\nC4|!segno!D4!fine!|E4!D.S.!|]", "1 2 3 2"),
        ("P:B(AB)2\nK:C\nP:A\nC4|\nP:B\nD4:|", "2 2 1 2 2 1 2 2"),
    ],
)
def test_abc_form(tmp_path, body, expected):
    assert order(read(tmp_path, f"X:1\nM:C\nL:1/4\n{body}\n")) == expected


def test_abc_words(tmp_path):
    lyrics = read(tmp_path, f"{ABC}w:Two|more\n").lyrics
    assert [s[:4] for s in lyrics if s.verse == 1] == [
        (0, 1, "Sing", False),
        (1, 1, "ing", True),
        (2, 1, "a", True),
        (4, 1, "song", True),
    ]
    assert [s[:4:2] for s in lyrics if s.verse == 2] == [(0, "Two"), (1, "more")]


@pytest.mark.parametrize("words", ["w:a b % so\n+:c d", "w:a b \\\nw:c d"])
def test_abc_words_that_go_on_in_the_next_line(tmp_path, words):
    lyrics = read(tmp_path, abc(f"K:C\nCDEF|\n{words}")).lyrics
    assert [syllable[:3] for syllable in lyrics] == [(0, 1, "a"), (1, 1, "b"), (2, 1, "c"), (3, 1, "d")]


def test_abc_accents(tmp_path):
    score = read(tmp_path, abc("T:Caf\\'e &eacute; \\u00e9 \\/o 5\\%\nK:C\nCDE|\nw:f\\\"ur se\\~n-\\ss"))
    assert (score.title, [syllable.text for syllable in score.lyrics]) == ("Café é é ø 5%", ["für", "señ", "ß"])


def test_choosing_an_abc_tune(tmp_path):
    book = "X:7\nT:First\nK:C\nC|\n\nX:1\nT:Second\nK:C\nD|\n"
    assert [read(tmp_path, book, number=number).title for number in (7, 1, 2)] == ["First", "Second", "Second"]
    with pytest.raises(InputError, match="2 tunes; choose one with --number"):
        read(tmp_path, book)
    with pytest.raises(InputError, match="no tune 3"):
        read(tmp_path, book, number=3)


# MEI and kern

C4 = '<note pname="c" oct="4" dur="1"/>'


@pytest.mark.parametrize(
    ("section", "expected"),
    [
        (mei_measure(C4) + mei_measure("<mRpt/>") + mei_measure("<mRest/>") + mei_measure(C4), [0, 4, 12]),
        (mei_measure('<multiRest num="3"/>') + mei_measure(C4), [12]),
        (mei_measure(C4.replace('"1"', '"4"') + "<beatRpt/><halfmRpt/>"), [0, 1, 2, 3]),
        (mei_measure(C4, attributes='xml:id="m"') + '<measure copyof="#m"/>', [0, 4]),
        (mei_measure(f"<graceGrp>{C4}</graceGrp>{C4}"), [0, 0]),
        (
            mei_measure(
                "".join(f'<note xml:id="{key}" pname="c" oct="4" dur="4"/>' for key in "abcd"),
                '<tupletSpan num="3" numbase="2" startid="#a" endid="#c"/>',
            ),
            [0, 2 / 3, 4 / 3, 2],
        ),
        (
            mei_measure(
                mei_notes("c4") * 5, '<tupletSpan staff="1" num="3" numbase="2" tstamp="2" tstamp2="0m+3.33"/>'
            ),
            [0, 1, 5 / 3, 7 / 3, 3],
        ),
        (mei_measure(C4, '<tie staff="1" tstamp="1" tstamp2="1m+1"/>') + mei_measure(C4) * 2, [0, 8]),
        (mei_measure(C4) + mei_measure('<meterSig count="3" unit="4"/><mRest/>') + mei_measure(C4), [0, 7]),
    ],
)
def test_mei_rhythm(tmp_path, section, expected):
    assert read(tmp_path, mei(section)).notes["quarter"] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("layer", "attributes", "expected"),
    [
        (f'{mei_notes("f4")}<keySig sig="1s"/>{mei_notes("f4")}', "", [65, 66]),
        ('<note pname="c" dur="1"/>', 'oct.default="5"', [72]),
        ('<note pnum="61" dur="1"/>', "", [61]),
    ],
)
def test_mei_pitch(tmp_path, layer, attributes, expected):
    assert pitches(read(tmp_path, mei(mei_measure(layer), attributes=attributes))) == expected


def test_an_mei_ornament_by_its_beat(tmp_path):
    score = read(tmp_path, mei(mei_measure(mei_notes("c4", "d4"), '<trill staff="1" tstamp="2"/>')))
    assert score.notes["ornamented"].tolist() == [False, True]


@pytest.mark.parametrize(
    ("signs", "rest", "meter"),
    [("*M3/1 *met(O)", "0.r", (3, 1)), ("*M4/2 *met(c|)", "0r", (4, 2)), ("*M3/3%2", "0r", (2, 1))],
)
def test_a_kern_mensuration_leaves_the_meter_and_the_tempo_alone(tmp_path, signs, rest, meter):
    score = read(tmp_path, kern("**kern", *signs.split(), "=1", rest, "=2", "0c"))
    assert (score.measures[0][3:5], score.tempi) == (meter, ((0, 120),))
    assert sounds(score) == [(4 * meter[0] / meter[1], 8, 60)]


def test_mei_octave_line_and_transposition(tmp_path):
    line = '<octave staff="1" dis="8" dis.place="above" tstamp="1" tstamp2="1m+4"/>'
    section = mei_measure(C4, line) + mei_measure(C4) * 2
    score = read(tmp_path, mei(section, '<staffGrp><staffDef n="1" trans.semi="-2" trans.diat="-1"/></staffGrp>'))
    assert score.notes["pitch"].tolist() == [70, 70, 58]


def test_a_piano_is_one_part_in_mei(tmp_path):
    staves = (
        '<staffDef n="1" label="Voice"/><staffGrp><label>Piano</label><staffDef n="2"/><staffDef n="3"/></staffGrp>'
    )
    section = "".join(f'<staff n="{number}"><layer>{C4}</layer></staff>' for number in (1, 2, 3))
    score = read(tmp_path, mei(f"<measure>{section}</measure>", f"<staffGrp>{staves}</staffGrp>"))
    assert [part.name for part in score.parts] == ["Voice", "Piano"]
    assert score.notes[["part", "staff"]].tolist() == [(0, 1), (1, 1), (1, 2)]


def test_choosing_an_mei_movement(tmp_path):
    text = re.sub("<mdiv>.*</mdiv>", lambda m: m[0] + m[0].replace('pname="c"', 'pname="d"'), mei(mei_measure(C4)))
    assert sounds(read(tmp_path, text, number=2)) == [(0, 4, 62)]
    with pytest.raises(InputError, match="2 movements; choose one with --number"):
        read(tmp_path, text)


def test_kern_lists_its_own_order(tmp_path):
    text = "**kern\n*>[A,A,B,A]\n*>norep[A,B,A]\n*M4/4\n*>A\n=1\n1c\n=2:|!\n*>B\n1d\n==\n*-\n"
    assert order(read(tmp_path, text)) == "1 1 2 1"


def test_info(tmp_path, capsys):
    assert main(["info", str(written(tmp_path, ABC))]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert lines[:3] == [
        "Title     Air",
        "Parts     1 Part 1: 7 notes, C4 to B4, 1 verse",
        "Measures  3, numbered 0 to 2, opening with a pickup",
    ]
    assert {"Form      0-2, 0-2", "Notes     7 written, 14 played in that form"} <= set(lines)
