import pytest
from score_files import musicxml, order, read

from agogic.errors import InputError
from agogic.score.select import select
from agogic.score.timeline import unfold


@pytest.fixture
def duet(tmp_path):
    lyric = "<lyric><text>la</text></lyric></note></measure></part>"
    text = musicxml("C5 / D5 / [1 E5 ] :| / [2 F5 ] / G5", "C4~ / ~C4 / E4 / F4 / G4")
    return read(tmp_path, text.replace("</note></measure></part>", lyric))


@pytest.mark.parametrize("parts", ["2", 2, [2], "violin  ii", ["Violin II"], "II", " 2, "])
def test_a_part_by_name_or_number(duet, parts):
    score = select(duet, parts=parts)
    assert score.notes[["quarter", "pitch", "part"]].tolist() == [(0, 60, 1), (8, 64, 1), (12, 65, 1), (16, 67, 1)]
    assert (score.note_ids[0], score.tied_noteheads, score.lyrics) == (
        "p2m0n1",
        {0: (("p2m1n1", 4),)},
        ((3, 1, "la", True, False),),
    )


@pytest.mark.parametrize(
    ("measures", "expected"),
    [("1-2", "1 2"), ("2-", "2 4 5"), ("-4", "1 2 3 1 2 4"), ((1, 3), "1 2 3"), (4, "4"), (range(4, 6), "4 5")],
)
def test_measures(duet, measures, expected):
    score = select(duet, parts=1, measures=measures)
    assert order(score) == expected
    assert score.notes["measure_index"][unfold(score).note_index].tolist() == list(score.form.order)
    assert all(way in score.notes["measure_index"] for ways in score.form.successors for way in ways)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"parts": "viola"}, "no part 'viola'; the parts are 1 Violin I, 2 Violin II"),
        ({"parts": "violin"}, "several parts match"),
        ({"parts": "0"}, "no part '0'"),
        ({"measures": "2-9"}, "no measure 9; they run from 1 to 5"),
        ({"measures": "4-2"}, "measure 2 comes before measure 4"),
        ({"measures": "1-2-3"}, "FIRST-LAST"),
        ({"measures": 2, "parts": 2}, "have no notes"),
    ],
)
def test_a_choice_that_cannot_be_met(duet, options, cause):
    with pytest.raises(InputError, match=cause):
        select(duet, **options)


def test_chosen_measures_keep_the_whole_of_their_parts_as_context(duet):
    context = select(duet, parts=2, measures="3-4").context
    assert (context.note_ids, context.form) == (select(duet, parts=2).note_ids, duet.form)
    assert context.chosen_quarters == (8, 16)
    assert select(duet, parts=2).context is None
