"""Signs that stand for other notes than those printed: tremolos, repeated beats and bars, harmonics and doublings."""

import re

import pytest
from score_files import abc, engraved, kern, mei, mei_measure, mei_notes, musicxml, note, pitches, read, sounds


def tremolo(marks, value, kind="single"):
    return f'<type>{value}</type><notations><ornaments><tremolo type="{kind}">{marks}</tremolo></ornaments></notations>'


def paired(marks, kind="start"):
    return note("C4", 2, tremolo(marks, "whole", kind)) + note("G4", 2, tremolo(marks, "whole", "stop"))


def style(tag, kind, content=""):
    return f'<attributes><measure-style><{tag} type="{kind}">{content}</{tag}></measure-style></attributes>'


def harmonic(role):
    return f"<notations><technical><harmonic><artificial/><{role}-pitch/></harmonic></technical></notations>"


def assert_all_can_be_lit(folder, text, score):
    drawn = re.findall(r'id="([^"]*)" class="note"', engraved(folder, text))
    assert {score.drawn_as.get(note_id, note_id) for note_id in score.note_ids} <= set(drawn)
    assert len(set(score.note_ids)) == len(score.notes)


C4, G4 = (mei_notes(name, duration=1) for name in ("c4", "g4"))
CHORD = f'<chord dur="1" stem.mod="1slash">{C4}{G4}</chord>'


@pytest.mark.parametrize(
    "text",
    [
        musicxml(note("C4", 4, tremolo(1, "whole")) + note("G4", 4, "<chord/>")),
        mei(mei_measure(f"<bTrem>{CHORD}</bTrem>")),
        mei(mei_measure(f'<bTrem unitdur="8"><chord dur="1">{C4}{G4}</chord></bTrem>')),
        kern("**kern", "*M4/4", "*tremolo", "8cL 8g", *["8c 8g"] * 6, "8cJ 8g"),
        abc("K:C\n!/![CG]4|"),
    ],
    ids=["xml", "mei stem", "mei unit", "kern", "abc"],
)
def test_a_tremolo_strikes_its_whole_chord_again(tmp_path, text):
    score = read(tmp_path, text)
    assert sounds(score) == [(stroke / 2, 0.5, pitch) for stroke in range(8) for pitch in (60, 67)]
    assert_all_can_be_lit(tmp_path, text, score)


@pytest.mark.parametrize(
    "text",
    [musicxml(paired(2)), mei(mei_measure(f'<fTrem beams="2">{C4}{G4}</fTrem>')), abc("K:C\nC2!trem2!G2|")],
    ids=["xml", "mei", "abc"],
)
def test_a_tremolo_of_two_notes_alternates(tmp_path, text):
    score = read(tmp_path, text)
    assert sounds(score) == [(stroke / 4, 0.25, (60, 67)[stroke % 2]) for stroke in range(16)]
    assert_all_can_be_lit(tmp_path, text, score)


@pytest.mark.parametrize(
    ("content", "onsets"),
    [
        (note("C4", 0.5, tremolo(1, "eighth")), [0, 0.25]),
        (note("C4", 1, tremolo(1, "quarter") + "<dot/>"), [0, 0.333, 0.667]),
        ('<sound tempo="50"/>' + note("C4", 0.5, tremolo(2, "eighth")), [0, 0.125, 0.25, 0.375]),
        (note("C4", 1, tremolo(1, "quarter") + '<tie type="start"/>') + " ~C4*1", [0, 0.5, 1]),
    ],
    ids=["flagged", "triplet", "slow thirty-seconds", "tied"],
)
def test_the_strokes_of_a_tremolo(tmp_path, content, onsets):
    assert [quarter for quarter, _, _ in sounds(read(tmp_path, musicxml(content)))] == onsets


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (musicxml(note("C4", 4, tremolo(3, "whole"))), [(0, 4, 60)]),
        (musicxml(note("C4", 4, tremolo(0, "whole", "unmeasured"))), [(0, 4, 60)]),
        (musicxml(paired(3)), [(0, 4, 60), (0.125, 3.875, 67)]),
        (mei(mei_measure(f'<bTrem form="unmeas">{CHORD}</bTrem>')), [(0, 4, 60), (0, 4, 67)]),
    ],
    ids=["fast", "so called", "two notes", "mei"],
)
def test_an_unmeasured_tremolo_is_held(tmp_path, text, expected):
    score = read(tmp_path, text)
    assert sounds(score) == expected
    assert re.fullmatch(rf"{len(expected)} notes? of unmeasured tremolos read as held", *score.remarks)


REST = note("r")
ONE_BAR, TWO_BARS, NO_BAR = (style("measure-repeat", *rest) for rest in (("start", 1), ("start", 2), ("stop",)))
D4 = mei_notes("d4", duration=1)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (musicxml(f"C4 / {ONE_BAR}{REST} / {REST} / {NO_BAR}{REST} / D4"), {0: 60, 4: 60, 8: 60, 16: 62}),
        (musicxml(f"C4 / D4 / {TWO_BARS}{REST} / {REST} / {NO_BAR} G4"), {0: 60, 4: 62, 8: 60, 12: 62, 16: 67}),
        (musicxml(f"C4 / {ONE_BAR} C4 / {NO_BAR} D4"), {0: 60, 4: 60, 8: 62}),
        (musicxml(f"C4 / {ONE_BAR}{REST} / D4 / {REST}"), {0: 60, 4: 60, 8: 62}),
        (
            musicxml(f"C4*3 D4*1 / {style('beat-repeat', 'start')}{note('r', 2)}{style('beat-repeat', 'stop')} G4*2"),
            {0: 60, 3: 62, 4: 62, 5: 62, 6: 67},
        ),
        (
            musicxml(f"C4*1 D4*1 {style('beat-repeat', 'start', '<slash-type>half</slash-type>')}{note('r', 2)}"),
            {0: 60, 1: 62, 2: 60, 3: 62},
        ),
        (mei("".join(map(mei_measure, (C4, D4, "<mRpt2/>", "<mSpace/>")))), {0: 60, 4: 62, 8: 60, 12: 62}),
        (
            mei("".join(map(mei_measure, (C4, D4, G4, '<multiRpt num="3"/>', "<mSpace/>", "<mSpace/>", "<mRest/>")))),
            {0: 60, 4: 62, 8: 67, 12: 60, 16: 62, 20: 67},
        ),
        (abc("K:C\nC4|/|D4|//|G4|"), {0: 60, 4: 60, 8: 62, 12: 60, 16: 62, 20: 67}),
        (kern("**kern", "*M4/4", "=1", "*rep", "1c", "*Xrep", "=2", "1d"), {0: 60, 4: 62}),
    ],
    ids=["bar", "two", "written out", "no end", "beat", "half", "mei two", "mei three", "abc", "kern"],
)
def test_repeated_beats_and_bars(tmp_path, text, expected):
    score = read(tmp_path, text)
    assert score.notes[["quarter", "pitch"]].tolist() == list(expected.items())
    assert_all_can_be_lit(tmp_path, text, score)


def test_an_mei_bar_is_repeated_with_all_its_layers(tmp_path):
    section = mei_measure(f'{G4}</layer><layer n="2">{C4}') + mei_measure("<mRpt/>") + mei_measure(D4)
    score = read(tmp_path, mei(section))
    assert (pitches(score), score.note_ids) == ([60, 67, 60, 67, 62], ("note2", "note1", "head1", "note3", "note4"))


def test_a_bar_is_repeated_on_its_own_staff_only(tmp_path):
    def bar(upper, lower):
        return f"{note(upper, 4, '<staff>1</staff>')}<backup><duration>4</duration></backup>{note(lower, 4, '<staff>2</staff>')}"  # noqa: E501

    sign = ONE_BAR.replace("<measure-style>", '<measure-style number="2">')
    assert pitches(read(tmp_path, musicxml(f"{bar('C5', 'C3')} / {sign}{bar('r', 'r')}"))) == [48, 72, 48]


DIAMOND = "<notehead>diamond</notehead>"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (musicxml(note("A3", 4, harmonic("base")) + note("D4", 4, f"<chord/>{harmonic('touching')}")), [81]),
        (musicxml(note("A3") + note("E4", 4, f"<chord/>{DIAMOND}")), [76]),
        (musicxml(note("A3") + note("D4", 4, f"<chord/>{DIAMOND}") + " +A5"), [81]),
        (musicxml(note("A3", 4, harmonic("base")) + note("A4", 4, f"<chord/>{harmonic('sounding')}")), [69]),
        (musicxml(note("C4", 4, DIAMOND)), [79]),  # On a violin's G string.
        (musicxml(note("C4", 4, DIAMOND)).replace("Violin", "Flute"), [60]),
        (musicxml(note("C4", 4, "<notehead>do</notehead>") + note("E4", 4, f"<chord/>{DIAMOND}")), [60, 64]),
        (mei(mei_measure(f'<chord dur="1">{C4}<note pname="f" oct="4" head.shape="diamond"/></chord>')), [84]),
    ],
    ids=["roles", "a fifth", "with its sound", "sounding", "natural", "no strings", "shape notes", "mei"],
)
def test_harmonics(tmp_path, text, expected):
    assert pitches(read(tmp_path, text)) == expected


@pytest.mark.parametrize(("double", "expected"), [("<double/>", [48, 60]), ('<double above="yes"/>', [60, 72])])
def test_a_part_doubled_at_the_octave(tmp_path, double, expected):
    text = musicxml(f"<attributes><transpose><chromatic>0</chromatic>{double}</transpose></attributes> C4~ / ~C4")
    score = read(tmp_path, text)
    assert sounds(score) == [(0, 8, pitch) for pitch in expected]
    assert_all_can_be_lit(tmp_path, text, score)
