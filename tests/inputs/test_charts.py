"""Chord symbols and slashes."""

import re

import pytest
from score_files import abc, engraved, kern, mei, mei_measure, mei_notes, musicxml, read, sounds, written

from agogic.cli import main
from agogic.errors import InputError
from agogic.score.readers.harmony import KIND_SUFFIXES, parse_chord
from agogic.score.select import select

NAMES = ["C", "Db", "D", "Eb", "E", "F", "Gb", "G", "Ab", "A", "Bb", "B"]
REST = "<note><rest/><duration>4</duration></note>"


def harmony(root, kind="major", more=""):
    alter = f"<root-alter>{-root.count('b')}</root-alter>"
    return f"<harmony><root><root-step>{root[0]}</root-step>{alter}</root><kind>{kind}</kind>{more}</harmony>"


def degree(value, alter, action):
    fields = {"value": value, "alter": alter, "type": action}
    return "<degree>" + "".join(f"<degree-{key}>{text}</degree-{key}>" for key, text in fields.items()) + "</degree>"


def slash(quarters, more=""):
    pitch = "<pitch><step>B</step><octave>4</octave></pitch>"
    return f"<note>{pitch}<duration>{quarters}</duration>{more}<notehead>slash</notehead></note>"


def slash_style(attributes, content=""):
    return f"<attributes><measure-style><slash {attributes}>{content}</slash></measure-style></attributes>"


def spelled(chord):
    bass = "" if chord.bass is None else f" / {NAMES[chord.bass]}"
    return " ".join(NAMES[pitch_class] for pitch_class in chord.pitch_classes) + bass


def changes(score):
    return [(chord.quarter, chord.length_quarters, chord.text) for chord in score.chords]


def strokes(score):
    return [(slash.quarter, slash.length_quarters, slash.rhythmic) for slash in score.slashes]


@pytest.mark.parametrize(
    ("texts", "notes"),
    [
        ("C Cmaj CM (C) Cmajor", "C E G"),
        ("Am Amin A- Ami Aminor", "A C E"),
        ("Bb7 B\u266d7", "Bb D F Ab"),
        ("F#m7b5 F#\u00f8 F\u266f\u00f87 F#m7(b5) F#-7-5", "Gb A C E"),
        ("Cmaj7 CM7 C\u0394 C^7 Cma7 CMaj7 Cj7", "C E G B"),
        ("Cdim Co C\u00b0", "C Eb Gb"),
        ("Cdim7 Co7", "C Eb Gb A"),
        ("C+ Caug C+5 C(#5)", "C E Ab"),
        ("C+7 C7+ C7#5 Caug7 C7aug", "C E Ab Bb"),
        ("CmMaj7 Cm(maj7) CmM7 Cm/maj7", "C Eb G B"),
        ("Csus Csus4 C4", "C F G"),
        ("Csus2", "C D G"),
        ("C7sus4 C7sus", "C F G Bb"),
        ("C5 C(no3) Comit3", "C G"),
        ("C6/9 C69 C6add9", "C E G A D"),
        ("Cadd9 C(9)", "C E G D"),
        ("Cmadd9", "C Eb G D"),
        ("C7b9 C7(b9) C7-9", "C E G Bb Db"),
        ("C7(b9,#9)", "C E G Bb Db Eb"),
        ("C13#11", "C E G Bb D Gb A"),
        ("Cm7/Bb Cm7/bb", "C Eb G Bb / Bb"),
        ("N.C. NC n.c.", ""),
    ],
)
def test_chord_text(texts, notes):
    assert {text: spelled(parse_chord(text)) for text in texts.split()} == dict.fromkeys(texts.split(), notes)


@pytest.mark.parametrize("text", ["V7", "ii", "bVII", "6 4", "#6", "Fine", "D.C.", "Coda", "Allegro", "A tempo", ""])
def test_other_text_is_no_chord(text):
    assert parse_chord(text) is None


@pytest.mark.parametrize(
    ("kind", "more", "notes", "text"),
    [
        ("half-diminished", "", "C Eb Gb Bb", "Cm7b5"),
        ("major-minor", "", "C Eb G B", "Cm(maj7)"),
        ("minor-11th", "", "C Eb G Bb D F", "Cm11"),
        ("German", "", "C E G Bb", "C(add#6)"),
        ("pedal", "", "C", "C(no3,no5)"),
        ("dominant", degree(9, -1, "add"), "C E G Bb Db", "C7(b9)"),
        ("dominant", degree(5, 1, "alter"), "C E Ab Bb", "C7(#5)"),
        ("suspended-fourth", degree(7, 0, "add"), "C F G Bb", "Csus4(add7)"),
        ("major", degree(3, 0, "subtract"), "C G", "C(no3)"),
        ("major", "<bass><bass-step>B</bass-step><bass-alter>-1</bass-alter></bass>", "C E G / Bb", "C/Bb"),
        ("minor", "<inversion>1</inversion>", "C Eb G / Eb", "Cm"),
        ("major", "<root><root-step>D</root-step></root><kind>major</kind>", "D Gb A C E G", "C|D"),
        ("none", "", "", "N.C."),
    ],
)
def test_musicxml_kinds_and_degrees(tmp_path, kind, more, notes, text):
    (chord,) = read(tmp_path, musicxml(f"{harmony('C', kind, more)} C4")).chords
    assert (spelled(chord), chord.text) == (notes, text)


def test_every_kind_is_read(tmp_path):
    score = read(tmp_path, musicxml(" / ".join(harmony("Eb", kind) + REST for kind in KIND_SUFFIXES)))
    assert [chord.pitch_classes[0] for chord in score.chords] == [3] * len(KIND_SUFFIXES)


def test_an_analysis_is_not_a_chord_symbol(tmp_path):
    score = read(tmp_path, musicxml("<harmony><function>V</function><kind>major</kind></harmony> C4"))
    assert (score.chords, score.remarks) == ((), ("1 harmony label not read as chord symbol",))


def test_offsets_and_a_symbol_in_several_parts(tmp_path):
    part = harmony("C") + harmony("G", more="<offset>3</offset>") + f"{REST} / {REST}"
    assert changes(read(tmp_path, musicxml(part, part))) == [(0, 3, "C"), (3, 5, "G")]


def test_symbols_sound_as_their_part_does(tmp_path):
    in_b_flat = "<attributes><transpose><chromatic>-2</chromatic></transpose></attributes>"
    capo = "<attributes><staff-details><capo>3</capo></staff-details></attributes>"
    for before, after, notes in [(in_b_flat, REST, "C E G"), (capo, REST, "F A C"), (capo, " D4 +F#4", "D Gb A")]:
        assert spelled(read(tmp_path, musicxml(before + harmony("D") + after)).chords[0]) == notes


def test_a_second_ending_goes_on_with_the_harmony_before_the_first(tmp_path):
    score = read(tmp_path, musicxml(f"{harmony('C')} C4 / [1 {harmony('G')} D4 ] :| / [2 E4 ] / F4"))
    assert changes(score) == [(0, 4, "C"), (4, 4, "G"), (8, 8, "C")]


def test_a_coda_goes_on_with_the_harmony_that_was_left(tmp_path):
    score = read(tmp_path, musicxml(f'{harmony("C")} C4 "To Coda" / {harmony("G")} D4 "D.C. al Coda" / coda E4'))
    assert changes(score) == [(0, 4, "C"), (4, 4, "G"), (8, 4, "C")]


def test_slash_noteheads_are_not_notes(tmp_path):
    tied = slash(2, '<tie type="start"/>') + slash(1, '<tie type="stop"/>') + slash(1)
    score = read(tmp_path, musicxml(f"{slash(2, '<stem>none</stem>') * 2} / {tied} / C4"))
    assert sounds(score) == [(8, 4, 60)]
    assert strokes(score) == [(0, 2, False), (2, 2, False), (4, 3, True), (7, 1, True)]


def test_a_stretch_of_slash_notation(tmp_path):
    beats, rhythm = slash_style('type="start"'), slash_style('type="start" use-stems="yes"')
    stop = slash_style('type="stop"')
    score = read(tmp_path, musicxml(f"{beats}{REST} / D4*3 +F4*3 E4*1 / {rhythm} D4*3 +F4*3 E4*1 / {stop} C4"))
    assert sounds(score) == [(12, 4, 60)]
    assert score.remarks == ("3 notes under slash notation left out", "10 slash marks with no chord symbols to play")
    assert strokes(score) == [*((beat, 1, False) for beat in range(8)), (8, 3, True), (11, 1, True)]


def test_symbols_and_slashes_can_be_found_in_the_engraving(tmp_path):
    chart = musicxml(slash_style('type="start"') + harmony("C") + harmony("G", more="<offset>2</offset>") + REST)
    score = read(tmp_path, chart)
    svg = engraved(tmp_path, chart)
    assert re.findall(r'class="harm (\w+)"', svg) == [chord.id for chord in score.chords] == ["chord1", "chord2"]
    assert re.findall(r'id="(\w+)" class="note"', svg) == [slash.id for slash in score.slashes]


def harm(text, beat):
    return f'<harm staff="1" tstamp="{beat}">{text}</harm>'


@pytest.mark.parametrize(
    "text",
    [
        abc('K:C\n"Bbm7""^A"C2 "F/a(Dm)"D "N.C."E|'),
        mei(mei_measure(mei_notes("c4") * 4, harm("B\u266dm<rend>7</rend>", 1) + harm("F/A", 3) + harm("N.C.", 4))),
        kern("**kern\t**mxhm", "*M4/4\t*", "2c\tB- minor-seventh", "4d\tF major/A", "4e\tC none", spines=2),
        kern("**kern\t**harte", "*M4/4\t*", "2c\tBb:min(b7)", "4d\tF:(1,3,5)/3", "4e\tN", spines=2),
    ],
    ids=["abc", "mei", "mxhm", "harte"],
)
def test_chord_symbols_in_each_format(tmp_path, text):
    chords = read(tmp_path, text).chords
    assert [(chord.quarter, spelled(chord)) for chord in chords] == [(0, "Bb Db F Ab"), (2, "F A C / A"), (3, "")]
    assert re.findall(r'class="harm (\w+)"', engraved(tmp_path, text)) == [chord.id for chord in chords]


@pytest.mark.parametrize(
    "text",
    [
        mei(mei_measure(mei_notes("c4") * 4, harm("T", 1) + harm("S", 2) + harm("D7", 3))),
        kern("**kern\t**harm", "*M4/4\t*", "2c\tI", "4d\tIV", "4e\tV7", spines=2),
        abc('K:C\n"A"C4|"B"D4|"C"E4|'),
    ],
    ids=["functions", "numerals", "rehearsal letters"],
)
def test_other_labels_are_counted(tmp_path, text):
    score = read(tmp_path, text)
    assert (score.chords, score.remarks) == ((), ("3 harmony labels not read as chord symbols",))


@pytest.mark.parametrize(
    ("text", "rhythmic"),
    [
        (mei(mei_measure("<beatRpt/>" * 4, harm("C", 1))), False),
        (mei(mei_measure('<note pname="b" oct="4" dur="4" head.shape="slash"/>' * 4, harm("C", 1))), True),
        (abc('K:C style=rhythm\n"C"BBBB|'), True),
        (kern("**kern\t**mxhm", "*M4/4\t*", "*head:slash\t*", "4b\tC major", *["4b\t."] * 3, spines=2), True),
    ],
    ids=["mei beats", "mei rhythm", "abc", "kern"],
)
def test_slashes_in_each_format(tmp_path, text, rhythmic):
    score = read(tmp_path, text)
    assert (sounds(score), strokes(score)) == ([], [(beat, 1, rhythmic) for beat in range(4)])
    assert re.findall(r'id="([\w-]+)" class="note"', engraved(tmp_path, text)) == [slash.id for slash in score.slashes]


def test_a_repeated_bar_repeats_its_harmonies(tmp_path):
    score = read(tmp_path, abc('K:C\n"C"z4|z2 "G"z2|/|"F"z4|/|'))
    assert changes(score) == [(0, 6, "C"), (6, 2, "G"), (8, 2, "C"), (10, 2, "G"), (12, 4, "F"), (16, 4, "F")]


def test_selecting_from_a_chart(tmp_path):
    score = read(tmp_path, musicxml(f"{harmony('C')}{REST} / {REST} / {harmony('G')}{REST}", "C4 / D4", slash(4)))
    assert changes(select(score, parts=1, measures=2)) == [(4, 4, "C")]
    assert select(score, parts=2).chords == select(score, parts=2).slashes == ()
    assert select(score, parts=3).chords == score.chords
    assert select(score, measures="2-").slashes == ()


def test_slashes_alone_are_refused(tmp_path):
    with pytest.raises(InputError, match="slashes, but no notes or chord symbols"):
        read(tmp_path, musicxml(slash(4)))


def test_info_describes_a_chart(tmp_path, capsys):
    assert main(["info", str(written(tmp_path, musicxml(harmony("A", "minor") + slash(2) * 2)))]) == 0
    printed = capsys.readouterr().out
    assert "2 slashes" in printed
    assert "1 symbol: Am" in printed
