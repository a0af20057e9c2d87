"""Notes that are printed but not played, and notes that a file spoils or leaves incomplete."""

import re

import pytest
from score_files import abc, engraved, kern, mei, mei_measure, mei_notes, musicxml, note, pitches, read, sounds, written

from agogic.cli import main
from agogic.score.timeline import passages_of, unfold

BACK = "<backup><duration>4</duration></backup>"
TAB = '<attributes><clef number="{}"><sign>TAB</sign></clef></attributes>'
C4 = mei_notes("c4", duration=1)


def on_two_staves(upper, lower, opening=""):
    return f"{opening}{note(upper, 4, '<staff>1</staff>')}{BACK}{note(lower, 4, '<staff>2</staff>')}"


def staff_type(kind):
    return f'<attributes><staff-details number="2"><staff-type>{kind}</staff-type></staff-details></attributes>'


def made_by(software, text):
    credit = f"<identification><encoding><software>{software}</software></encoding></identification>"
    return text.replace("<part-list>", f"{credit}<part-list>")


@pytest.mark.parametrize(
    ("software", "attributes", "sounding"),
    [
        ("MuseScore 2.3.2", "", True),
        ("MuseScore 3.4.2", 'print-object="no"', True),
        ("MuseScore 3.6.2", "", True),
        ("MuseScore 3.6.2", 'print-object="no"', False),
        ("MuseScore 4.4.4", "", False),
        ("Finale v25", "", False),
    ],
)
def test_small_notes_and_cues(tmp_path, software, attributes, sounding):
    score = read(tmp_path, made_by(software, musicxml(f"C4*1 {note('E4', 2, '<cue/>', attributes)} G4*1")))
    assert score.note_ids == (("p1m0n1", "p1m0c1", "p1m0n2") if sounding else ("p1m0n1", "p1m0n2"))
    assert score.remarks == (() if sounding else ("1 cue note left out",))


def test_small_notes_over_a_resting_player_are_a_cue(tmp_path):
    text = musicxml(f"{note('r')}{BACK}{note('E4', 4, '<cue/>')} / C4")
    assert pitches(read(tmp_path, made_by("MuseScore 3.4.2", text))) == [60]


def test_a_small_note_does_not_stretch_its_measure(tmp_path):
    text = musicxml(f"C4*3 {note('E4', 1.5, '<cue/>')} / G4")
    assert sounds(read(tmp_path, made_by("MuseScore 2.3.2", text)))[-1] == (4, 4, 67)


@pytest.mark.parametrize(
    "text",
    [
        *(musicxml(on_two_staves("C4", "E4", staff_type(kind))) for kind in ("ossia", "cue", "editorial")),
        mei(f'<measure><ossia><oStaff n="1"><layer>{mei_notes("e4")}</layer></oStaff><staff n="1"><layer>{C4}</layer></staff></ossia></measure>'),  # noqa: E501
        mei(f'<measure><staff n="1"><ossia><oLayer>{mei_notes("e4")}</oLayer><layer>{C4}</layer></ossia></staff></measure>'),  # noqa: E501
    ],
    ids=["ossia", "cue", "editorial", "mei staff", "mei layer"],
)  # fmt: skip
def test_an_ossia_is_not_played(tmp_path, text):
    score = read(tmp_path, text)
    assert (pitches(score), score.remarks) == ([60], ("1 note of ossia or cue staves left out",))


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ([on_two_staves("C4", "C4", staff_type("alternate"))], [60]),
        ([on_two_staves("C4", "C3", TAB.format(2))], [60]),
        (["C4", f"{TAB.format(1)} C4"], [60]),
        (["C4", f"{TAB.format(1)} E3"], [52, 60]),
        (["C4*2 D4*2", f"{TAB.format(1)} C3"], [48, 60, 62]),
    ],
    ids=["alternate", "linked", "a part of its own", "other music", "a bass line"],
)
def test_tablature_sounds_unless_it_doubles_notation(tmp_path, parts, expected):
    assert pitches(read(tmp_path, musicxml(*parts))) == expected


@pytest.mark.parametrize(
    ("tuning", "expected"),
    [
        ('<tuning tuning.standard="guitar.drop.D"/>', [64, 39]),
        ('<tuning><course n="1" pname="f" oct="4" accid="s"/></tuning>', [66, 41]),
    ],
)
def test_mei_tablature(tmp_path, tuning, expected):
    groups = '<tabGrp dur="2"><note tab.course="1" tab.fret="0"/></tabGrp><tabGrp><note tab.course="6" tab.fret="1"/></tabGrp>'  # noqa: E501
    staff = f'<staffGrp><staffDef n="1" notationtype="tab.guitar">{tuning}</staffDef></staffGrp>'
    assert sounds(read(tmp_path, mei(mei_measure(groups), staff))) == [(0, 2, expected[0]), (2, 2, expected[1])]


def test_silent_notes(tmp_path):
    muted = note("E4", 2, attributes='dynamics="0"')
    score = read(tmp_path, musicxml(muted + note("C4", 2, attributes='dynamics="50"')))
    assert (score.notes[["pitch", "velocity"]].tolist(), score.note_ids) == ([(60, 45)], ("p1m0n2",))
    assert score.remarks == ("1 silent note left out",)
    assert pitches(read(tmp_path, musicxml(muted))) == [64]
    assert pitches(read(tmp_path, mei(mei_measure('<note pname="e" oct="4" dur="2" vel="0"/>' + C4)))) == [60]


def test_a_note_for_one_pass(tmp_path):
    score = read(tmp_path, musicxml("C4*2 " + note("G4", 2, attributes='time-only="2"') + " :|"))
    assert unfold(score).pitches.tolist() == [60, 60, 67]
    assert unfold(score, passages_of(score, [0, 0, 0])).pitches.tolist() == [60, 60, 67, 60, 67]


@pytest.mark.parametrize(
    ("text", "remark"),
    [
        (musicxml("C4*1 D4*1 E4*2").replace(">D<", ">H<"), "1 unreadable note left out"),
        (musicxml(f"C4*1 {note('B9', 1)} E4*2"), "1 unreadable note left out"),
        (musicxml(f"C4*1 {note('r', -1, '<type>quarter</type>')} E4*2"), "1 note length guessed"),
        (musicxml("<attributes><key><fifths>x</fifths></key></attributes> C4*2 E4*2"), "1 unreadable sign passed over"),
        (mei(mei_measure(mei_notes("c4", "x4", "e4"))), "1 unreadable note left out"),
        (mei(mei_measure(mei_notes("c4", duration=2) + '<note pname="e" oct="4" dur="?"/>')), "1 note length guessed"),
        (mei(mei_measure(mei_notes("c4", duration=2) + '<note pname="e" dur="2"/>')), "1 octave guessed"),
        (kern("**kern", "*M4/4", "4c", "4h", "2e"), "1 unreadable note left out"),
        (abc("K:C\nC z/0 E2|"), "1 note length guessed"),
        (abc("K:C\nC c'''''''' E2|"), "1 unreadable note left out"),
    ],
    ids=lambda value: value if len(value) < 40 else "",
)
def test_one_bad_note_spoils_only_itself(tmp_path, text, remark):
    score = read(tmp_path, text)
    assert (score.notes[["quarter", "pitch"]].tolist(), score.remarks) == ([(0, 60), (2, 64)], (remark,))
    assert set(score.note_ids) <= set(re.findall(r'id="([^"]*)" class="note"', engraved(tmp_path, text)))


def test_info_shows_the_remarks(tmp_path, capsys):
    assert main(["info", str(written(tmp_path, musicxml(f"{note('E4', 1, '<cue/>') * 2} C4*2")))]) == 0
    assert "Remarks   2 cue notes left out" in capsys.readouterr().out


@pytest.mark.parametrize(
    "music",
    [
        on_two_staves("C5", "C3"),
        note("C5", 4, "<voice>1</voice>") + BACK + note("A2", 4, "<voice>2</voice>"),
        note("C5", 2) + note("A2", 2),
    ],
    ids=["staves", "voices", "neither"],
)
def test_a_part_that_does_not_declare_its_staves_is_engraved_on_two(tmp_path, music):
    svg = engraved(tmp_path, musicxml(music))
    assert svg.count('class="staff"') == 2
    assert "ledgerLines" not in svg
