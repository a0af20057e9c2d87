"""Split and uncounted bars, and movements."""

import pytest
from score_files import kern, mei, mei_measure, mei_notes, musicxml, note, order, read, sounds, written

from agogic.cli import main
from agogic.errors import InputError
from agogic.inputs.anchors import read_anchors
from agogic.score.engraving import engraving_source
from agogic.score.select import select
from agogic.score.timeline import unfold

CLOSE, OPEN = (f'<barline location="middle"><repeat direction="{way}"/></barline>' for way in ("backward", "forward"))
PAD = "<forward><duration>{}</duration></forward>"


def numbered(numbers, *parts):
    text = musicxml(*parts)
    for place, number in enumerate(numbers.split(), 1):
        uncounted = ' implicit="yes"' * number.startswith("X")
        text = text.replace(f'<measure number="{place}">', f'<measure  number="{number}"{uncounted}>')
    return text


def played(score):
    return unfold(score).pitches.tolist()


@pytest.mark.parametrize(
    "text",
    [
        musicxml(f"C4*1 / {note('D4', 3)}{CLOSE}{note('E4', 1)} / F4"),
        mei(
            mei_measure(mei_notes("c4"))
            + mei_measure(f'<note pname="d" oct="4" dur="2" dots="1"/><barLine form="rptend"/>{mei_notes("e4")}')
            + mei_measure(mei_notes("f4", duration=1))
        ),
        kern("**kern", "*M4/4", "4c", "=1", "2.d", "=:|!", "4e", "=2", "1f", "=="),
    ],
    ids=["xml", "mei", "kern"],
)
def test_a_repeat_sign_inside_a_bar(tmp_path, text):
    score = read(tmp_path, text)
    assert played(score) == [60, 62, 60, 62, 64, 65]
    assert [(m.quarter, m.first_beat) for m in score.measures] == [(0, 4), (1, 1), (4, 4), (5, 1)]
    assert score.measures[1].number == score.measures[2].number
    assert score.notes["measure_index"].tolist() == [0, 1, 2, 3]


def test_a_split_bar_keeps_ids_and_splits_other_parts(tmp_path):
    score = read(tmp_path, musicxml(f"{note('C4', 3)}{OPEN}{note('D4', 1)} / E4 :|", "G3*3 A3*1 / B3"))
    assert played(score) == [55, 60, 57, 62, 59, 64, 57, 62, 59, 64]
    assert score.note_ids == ("p2m0n1", "p1m0n1", "p2m0n2", "p1m0n2", "p2m1n1", "p1m1n1")


def test_a_fine_inside_a_bar(tmp_path):
    fine = '<sound fine="yes"/><barline location="middle"><bar-style>light-light</bar-style></barline>'
    assert played(read(tmp_path, musicxml(f'{note("C4", 3)}{fine}{note("D4", 1)} / E4 "D.C."'))) == [60, 62, 64, 60]


def test_a_dotted_line_does_not_split_its_bar(tmp_path):
    line = '<barline location="middle"><bar-style>dotted</bar-style></barline>'
    assert len(read(tmp_path, musicxml(note("C4", 2) + line + note("D4", 2))).measures) == 1


@pytest.mark.parametrize("first_half", ["C4*3", f"C4*3 {PAD.format(1)}"])
def test_the_halves_of_a_split_bar_are_not_padded(tmp_path, first_half):
    score = read(tmp_path, numbered("1 X1 2", f"{first_half} :| / D4*1 {PAD.format(3)} / E4"))
    assert (sounds(score), order(score)) == ([(0, 3, 60), (3, 1, 62), (4, 4, 64)], "1 1 1 2")


@pytest.mark.parametrize(
    ("numbers", "music", "expected"),
    [
        ("X1 1", "C4*1 / C4", "0 1"),
        ("1 2 X1 3", "C4 / C4*3 / C4*1 / C4", "1 2 2 3"),
        ("1 2 3 X1 X2 4", "C4 / [1 C4 / C4 ] :| / [2 C4 / C4 ] / C4", "1 2 3 2b 3b 4"),
        ("1 X1 2 3", "C4 / [1 C4 ] :| / [2 C4 ] / C4", "1 2a 2 3"),
        ("1 X1 X2 2", "C4 / C4 / C4 / C4", "1 1b 1c 2"),
    ],
)
def test_uncounted_bars_get_a_musicians_number(tmp_path, numbers, music, expected):
    assert [measure.number for measure in read(tmp_path, numbered(numbers, music)).measures] == expected.split()


def test_the_engraving_has_those_numbers(tmp_path):
    text = numbered("1 X1", "C4 / C4")
    assert 'number="1b"' in engraving_source(written(tmp_path, text))


@pytest.mark.parametrize(
    ("numbers", "music", "expected"),
    [
        ("1 2 1 2", '"Allegro" C4 / C4 |] / "II. Scherzo" C4 / C4', [("Allegro", 0), ("II. Scherzo", 2)]),
        ("1 2 3 4", 'C4 / C4 |] / "II." C4 / C4', [("Movement 1", 0), ("II.", 2)]),
        ("1 2 3 4", 'C4 / C4 |] / "Andante" C4 / C4', []),
        ("1 2 1 2", 'C4 / C4 "Fine" |] / "Minore" C4 / C4 "D.C."', []),
        ("1 2 1 2", 'C4 / C4 :| / "Trio" C4 / C4 "D.C."', []),
    ],
)
def test_movements(tmp_path, numbers, music, expected):
    assert list(read(tmp_path, numbered(numbers, music)).movements) == expected


SONATA = numbered("1 2 1 2 3", 'C4 / D4 |] / "II. Largo" E4 / F4 :| / G4')


def test_number_picks_a_movement_and_bar_numbers_are_then_its_own(tmp_path):
    assert played(read(tmp_path, SONATA, number=1)) == [60, 62]
    second = read(tmp_path, SONATA, number=2)
    assert played(second) == [64, 65, 64, 65, 67]
    assert played(select(second, measures="2-")) == [65, 67]
    assert read_anchors([(2, 1, 1.0)], second, 0, 9)[0].quarter == 12
    with pytest.raises(InputError, match="no movement 3; the file has 2"):
        read(tmp_path, SONATA, number=3)


def test_info_describes_the_chosen_movement(tmp_path, capsys):
    assert main(["info", str(written(tmp_path, SONATA)), "--number", "2"]) == 0
    printed = capsys.readouterr().out
    assert "Measures  3, numbered 1 to 3\n" in printed
    assert "Form      1-2, 1-3\n" in printed
    assert "Length    12 quarters written" in printed


def test_a_da_capo_returns_to_the_start_of_its_movement(tmp_path):
    score = read(tmp_path, numbered("1 2 1 2", 'C4 / D4 |] / E4 "Fine" / F4 "D.C."'))
    assert played(score) == [60, 62, 64, 65, 64]


def test_info_lists_the_movements(tmp_path, capsys):
    assert main(["info", str(written(tmp_path, numbered("1 2 1 2", 'C4 / C4 |] / "II. Largo" C4 / C4')))]) == 0
    printed = capsys.readouterr().out
    assert "Movements Movement 1: measures 1 to 2\n          II. Largo: measures 1 to 2\n" in printed
    assert "Form      1-2\n          1-2\n" in printed


@pytest.mark.parametrize(
    ("music", "expected"),
    [
        ('C4 <barline><repeat direction="backward" after-jump="yes"/></barline> / D4 "D.C."', "1 1 2 1 1 2"),
        ('C4 "Fine" :| / D4 "D.C. con ripetizione"', "1 1 2 1 1"),
        ('C4 / [1 C4 ] :| / [2 C4 "Fine" ] / D4 "D.C. with repeats"', "1 2 1 3 4 1 2 1 3"),
        ('C4 "Fine" / C4 :| / D4 "D.C. with repeats"', "1 2 1 2 3 1 2 1"),
    ],
)
def test_repeats_that_are_taken_after_a_jump(tmp_path, music, expected):
    assert order(read(tmp_path, musicxml(music))) == expected
