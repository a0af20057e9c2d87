"""The answers that come with the shared scores, and the forms that the corpus's players took."""

import csv
from itertools import pairwise

import numpy as np
import pytest
from score_files import order
from shared_data import shared_path

from agogic.errors import InputError
from agogic.score.read import parse_score, read_score
from agogic.score.timeline import unfold


def real(name, number=None):
    return parse_score(shared_path("scores", name), number=number)[0]


def run(first, last):
    return "".join(f"{number} " for number in range(first, last + 1))


@pytest.mark.parametrize(
    ("name", "number", "written", "played", "measures"),
    [
        ("45b-RepeatWithAlternatives.xml", None, 4, 5, "1 2 1 3 4"),
        ("45c-RepeatMultipleTimes.xml", None, 0, 0, ("1 " + "2 3 " * 5 + run(4, 7)) * 3 + "8"),
        ("test_unfold_dacapo.xml", None, 8, 20, "1 2 1 2 3 4 3 4 5 6 5 6 7 8 7 8 1 2 3 4"),
        ("test_staverepetitions_coda_etc.musicxml", None, 16, 24, "1 2 3 1 2 4 5"),
        ("lc5001870.mxl", None, 142, 278, "1 " + run(2, 9) * 2 + "10"),
        ("lc5001965.mxl", None, 209, 605, run(1, 16) * 2 + run(1, 15) + "17"),
        ("46d-PickupMeasure-ImplicitMeasures.xml", None, 8, 8, "0 1 1 2"),
        ("test_mxl_with_utf-16_xml.mxl", None, 0, 0, "1"),
        ("test_unfold_complex.mei", None, 8, 18, "1 1 2 3 4 5 3 4 6 7 3 4 8 1 2 3 4"),
        ("double_repeat_example.krn", None, 63, 126, run(0, 4) * 2),
        ("english.abc", 1, 74, 148, run(1, 4) * 2 + run(5, 8) * 2 + run(9, 12) * 2),
        ("english.abc", 2, 77, 125, None),
        ("english.abc", 3, 93, 486, None),
        ("test10.mid", None, 16, 16, None),
        ("test11.mid", None, 48, 48, None),
    ],
)
def test_counts_and_order(name, number, written, played, measures):
    score = real(name, number)
    assert (len(score.notes), len(unfold(score).note_index)) == (written, played)
    assert measures is None or order(score) == measures.strip()


@pytest.mark.parametrize(
    ("name", "quarters", "length"),
    [
        ("03c-Rhythm-DivisionChange.xml", [0, 1, 2, 3, 4, 6], 8),
        ("whole_measure_rest_forward.xml", [0, 8, 12, 16], 18),
        ("23d-Tuplets-Nested.xml", np.array([0, 10, 20, 24, 28, 32, 36, 40, 50]) / 30, 2),
        ("hello_timewise.xml", [0], 4),
        ("test_mxl_with_utf-16_xml.mxl", [], 4),
    ],
)
def test_positions(name, quarters, length):
    score = real(name)
    assert score.notes["quarter"] == pytest.approx(quarters)
    assert score.barline_quarters[-1] == length


@pytest.mark.parametrize(
    ("name", "pitches", "lengths"),
    [
        ("test_note_ties_divs.xml", [57, 69], [1.5, 3]),
        ("test_UTF16LEBOM_decoding_nested_tuplet.musicxml", [72, 71, 69, 67, 65], [1, 1, 1 / 3, 1 / 3, 1 / 3]),
        ("hello_timewise.xml", [60], [4]),
        ("33d-Spanners-OctaveShifts.xml", [69, 72, 93, 48, 47, 81, 81, 59, 60], None),
        ("72a-TransposingInstruments.xml", np.repeat([60, 62, 64, 65, 67, 69, 71, 72], 3).tolist(), None),
    ],
)
def test_pitches(name, pitches, lengths):
    notes = real(name).notes
    assert notes["pitch"].tolist() == pitches
    assert lengths is None or notes["length_quarters"] == pytest.approx(lengths)


@pytest.mark.parametrize(
    ("name", "counts"),
    [("lc5001870.mxl", [34, 108]), ("lc5001965.mxl", [69, 140]), ("double_repeat_example.krn", [14, 14, 16, 19])],
)
def test_notes_of_each_part(name, counts):
    assert np.bincount(real(name).notes["part"]).tolist() == counts


def test_a_tie_across_a_change_of_divisions_starts_once():
    assert real("test_note_ties_divs.xml").notes["quarter"].tolist() == [0, 0]


def test_a_pass_of_the_chorale_is_sixteen_quarters():
    assert real("double_repeat_example.krn").barline_quarters[-1] == 16


def test_short_measures():
    measures = real("46d-PickupMeasure-ImplicitMeasures.xml").measures
    assert [(m.length_quarters, m.first_beat) for m in measures] == [(1.5, 3.5), (2, 1), (2, 3), (3, 1)]


def test_grace_notes_take_no_time():
    score = real("24a-GraceNotes.xml")
    grace = score.notes["grace_rank"] > 0
    assert (grace.sum(), (~grace).sum(), score.barline_quarters[-1]) == (15, 13, 12)


def test_percussion():
    notes = real("73a-Percussion.xml").notes
    pitched = notes[notes["pitch"] >= 0]
    assert (len(notes), pitched["pitch"].tolist(), pitched["length_quarters"][0]) == (8, [52, 45], 6)


def test_midi_tempi():
    single, several = real("test10.mid"), real("test11.mid")
    tempi = [(0, 6e7 / 500_000), (4, 6e7 / 545_454), (8, 6e7 / 666_666), (12, 60)]
    assert list(single.tempi) == list(several.tempi) == tempi
    assert single.nominal_seconds(single.notes["quarter"]).max() == pytest.approx(9.848, abs=1e-3)
    assert several.nominal_seconds(several.notes["quarter"]).max() == pytest.approx(10.340, abs=1e-3)
    ends = several.notes["quarter"] + several.notes["length_quarters"]
    assert several.nominal_seconds(ends).max() == pytest.approx(10.590, abs=1e-3)


def test_drums_are_not_moved_by_an_smpte_offset():
    score = real("1_funk-groove1_138_beat_4-4.mid")
    assert score.notes["pitch"].tolist() == [-1] * 410
    ends = score.notes["quarter"] + score.notes["length_quarters"]
    assert score.nominal_seconds(ends).max() == pytest.approx(27.872, abs=1e-3)


@pytest.mark.parametrize("name", ["45c-RepeatMultipleTimes.xml", "test_mxl_with_utf-16_xml.mxl"])
def test_a_score_of_rests_is_refused(name):
    with pytest.raises(InputError, match=f"{name}: the score has no notes"):
        read_score(shared_path("scores", name))


def test_the_form_allows_what_each_pianist_played():
    paths = sorted(shared_path("corpus", "repeats").glob("*.musicxml"))
    assert len(paths) == 16
    for path in paths:
        score = read_score(path)
        with path.with_suffix(".truth.csv").open() as file:
            played = [int(row["measure_index"]) for row in csv.DictReader(file)]
        unlisted = set(range(len(score.measures))) - set(played)  # The truth leaves some measures out.
        for here, there in pairwise(played):
            reached, ways = set(), set(score.form.successors[here])
            while there not in ways and (through := (ways & unlisted) - reached):
                reached |= through
                ways.update(*(score.form.successors[index] for index in through))
            assert there in ways or 0 < there - here <= 3, (path.name, here, there)


def test_each_violin_movement_has_two_repeated_halves():
    paths = sorted(shared_path("corpus", "smoke-violin").glob("*.mxl"))
    assert len(paths) == 3
    for path in paths:
        form = read_score(path).form
        assert sum(there < here for here, there in pairwise(form.order)) == 2


def test_midi_positions_are_ticks_over_ticks_a_quarter():
    mido = pytest.importorskip("mido")
    paths = [min(folder.glob("*.mid")) for folder in shared_path("corpus").iterdir() if any(folder.glob("*.mid"))]
    assert paths
    for path in paths:
        file = mido.MidiFile(path)
        expected = [
            (tick / file.ticks_per_beat, -1 if message.channel == 9 else message.note)
            for track in file.tracks
            for tick, message in zip(np.cumsum([message.time for message in track]), track, strict=True)
            if message.type == "note_on" and message.velocity
        ]
        assert read_score(path).notes[["quarter", "pitch"]].tolist() == sorted(expected)
