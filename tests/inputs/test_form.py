import random
from itertools import pairwise

import pytest
from score_files import musicxml, order, read, sounds

from agogic.errors import InputError
from agogic.score.form import form_of
from agogic.score.signs import Signs
from agogic.score.timeline import passages_of, unfold


def allows(form, numbers):
    indices = [int(number) - 1 for number in numbers.split()]
    return (
        all(there in form.successors[here] for here, there in pairwise(indices)) and indices[-1] in form.final_measures
    )


# The score, its default reading, other readings that a player may choose, and one that the signs rule out.
FORMS = [
    ("C4 / C4 :| / C4 / C4 :|", "1 2 1 2 3 4 3 4", ["1 2 3 4", "1 2 1 2 3 4"], "1 2 3 4 1 2 3 4"),
    ("C4*1 / |: C4 :| / C4 :|", "1 2 2 3 3", ["1 2 3"], "1 2 3 1 2 3"),
    ("C4 / |: C4 :| / C4 :|", "1 2 2 3 1 2 2 3", ["1 2 2 3 3"], "1 3"),
    ("C4 |] / C4 :|", "1 2 2", ["1 2 1 2"], "1"),
    ("|: C4 / |: C4 :| / C4 :|3", "1 2 2 3 1 2 2 3 1 2 2 3", ["1 2 3"], "1 2"),
    ("C4 / [1 C4 ] :| / [2 C4 ] / C4", "1 2 1 3 4", ["1 3 4", "1 2 4", "1 2 1 2 1 3 4"], "1 2 3 4"),
    ("C4 / [1 C4 ] :| / C4 / C4", "1 2 1 3 4", ["1 3 4", "1 2 3 4"], "1 4"),
    ("C4 / [1 C4 ] / C4 :| / [2 C4 ]", "1 2 3 1 4", ["1 4"], "1 3 4"),
    ("C4 / [1,3 C4 ] :| / [2 C4 ] :| / [4 C4 ]", "1 2 1 3 1 2 1 4", ["1 4"], "1 2 3 4"),
    ("C4 / [1 C4 ] :| / [2 C4 ] / C4 :|", "1 2 1 3 4 4", ["1 3 4"], "1 3 4 3 4"),
    ("|: C4 / |: C4 / [1 C4 ] :| / [2 C4 ] / C4 :|", "1 2 3 2 4 5 1 2 3 2 4 5", ["1 2 4 5"], "1 2 5"),
    ('C4 "Fine" :| / C4 "D.C. al Fine" :|', "1 1 2 2 1", ["1 2", "1 2 1 1"], None),
    ('C4 / [1 C4 ] :| / [2 C4 "fine" ] / C4 "Da Capo"', "1 2 1 3 4 1 3", ["1 3 4"], "1 3 4 1"),
    ('C4 :| / "Trio" C4 "Menuetto D.C." :|', "1 1 2 2 1", ["1 2 1", "1 2"], None),
    ('C4 :| / C4 / C4 "D.C."', "1 1 2 3 1 2 3", ["1 2 3 1"], "1 2"),
    ('C4 "Fine" / C4 "D.C. e poi la Coda" / C4', "1 2 1 3", ["1 2 3"], "1 2"),
    ('C4 / segno C4 "To Coda" / C4 "D.S. al Coda" / coda |: C4 :|', "1 2 3 2 4 4", ["1 2 4", "1 2 3 4"], "1 2 3 1 2 4"),
    ('segno C4 coda / C4 "D.S. al Coda" / coda C4', "1 2 1 3", ["1 2 3"], "1 2"),
    (
        'C4 / <sound segno="a"/> C4 / C4 <sound tocoda="b"/> / C4 <sound dalsegno="a"/> / <sound coda="b"/> C4',
        "1 2 3 4 2 3 5",
        ["1 2 3 5"],
        "1 2 5",
    ),
    ('C4 / [1 C4 "D.C." ] / [2 C4 ]', "1 2 1 3", ["1 3"], "1 2 3"),
    ('C4 "sempre forte al fine" / C4 "senza D.C."', "1 2", [], "1"),
]


@pytest.mark.parametrize(("text", "default", "others", "impossible"), FORMS)
def test_readings(tmp_path, text, default, others, impossible):
    score = read(tmp_path, musicxml(text))
    assert order(score) == default
    assert [reading for reading in (default, *others) if not allows(score.form, reading)] == []
    assert not (impossible and allows(score.form, impossible))


def test_a_chord_tied_into_both_endings_sounds_once_a_pass(tmp_path):
    score = read(tmp_path, musicxml("C4~ +E4~ / [1 ~C4*2 +~E4*2 G4*2 ] :| / [2 ~C4 +~E4 ]"))
    assert sounds(score) == [(0, 8, 60), (0, 8, 64), (6, 2, 67)]
    assert unfold(score).pitches.tolist() == [60, 64, 67, 60, 64]
    assert unfold(score, passages_of(score, [0, 2])).pitches.tolist() == [60, 64]
    assert [(score.tied_measures[head], offset) for head, offset in score.tied_noteheads[0]] == [(1, 4), (2, 4)]


def test_a_first_ending_is_not_tied_into_the_second(tmp_path):
    score = read(tmp_path, musicxml("C4 / [1 D4~ ] :| / [2 ~D4 ]"))
    assert unfold(score).pitches.tolist() == [60, 62, 60, 62]


def test_a_grace_note_at_a_repeat_sign_stays_on_its_side(tmp_path):
    score = read(tmp_path, musicxml("C4 gD4 :| / gE4 F4"))
    assert unfold(score).pitches.tolist() == [60, 62, 60, 62, 64, 65]


def test_a_grace_note_comes_before_a_main_note_of_its_pitch(tmp_path):
    timeline = unfold(read(tmp_path, musicxml("C4*2 gE4 gD4 +gF4 D4*2")))
    assert timeline.pitches.tolist() == [60, 64, 62, 65, 62]
    first, second, third, fourth, main = timeline.start_quarters
    assert first < second < third == fourth < main == 2


def test_repeats_may_not_unfold_without_bound(tmp_path):
    closing = '<barline><repeat direction="backward" times="999"/></barline>'
    with pytest.raises(InputError, match="measures, counting repeats"):
        read(tmp_path, musicxml(f"|: C4 / |: C4 / |: C4 {closing} / C4 {closing} / C4 {closing}"))


def test_any_signs_give_a_reading_that_the_graph_allows():
    generator = random.Random(0)
    flags = ["opens_repeat", "closes_repeat", "closes_ending", "closes_section", "coda", "da_capo", "to_coda", "fine"]
    for _ in range(3000):
        signs = [Signs(**{flag: generator.random() < 0.2 for flag in flags}) for _ in range(generator.randint(1, 9))]
        for sign in signs:
            sign.ending = generator.choice([None] * 9 + [(), (1,), (2,), (1, 2), (3,)])
            sign.segno, sign.dal_segno = (generator.choice([None] * 9 + ["", "a"]) for _ in range(2))
        form = form_of(signs, "signs", may_nest=generator.random() < 0.5)
        assert allows(form, " ".join(str(index + 1) for index in form.order))
        assert len(form.order) < 1000
        assert all(0 <= way < len(signs) for ways in form.successors for way in ways)
        assert all(ways or index in form.final_measures for index, ways in enumerate(form.successors))
