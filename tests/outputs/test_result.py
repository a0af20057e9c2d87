from dataclasses import replace

import numpy as np
import pytest
from made_results import RATE_HZ, alignment_of, scale_score, timing_of
from matplotlib.figure import Figure

import agogic
from agogic.methods.base import Ambiguity
from agogic.score.model import Movement
from agogic.score.timeline import Passage


def places(table):
    return table[["measure", "beat", "pass"]].tolist()


@pytest.fixture
def rough():
    """In 3/4 with a pickup: breaks off in bar 2, takes it again, and cuts from within bar 3 to within bar 5."""
    score = scale_score(6, beats=3, pickup_quarters=1.0)
    passages = [Passage(0, 6), Passage(4, 9, True), Passage(14, 19, True)]
    return alignment_of(timing_of(score, passages, unmatched_seconds=((4, 7),), ambiguities=(Ambiguity(12.5, 15, 7),)))


def test_repeats_count_passes_and_name_the_form():
    alignment = alignment_of(timing_of(scale_score(24), [Passage(0, 32), Passage(0, 28), Passage(32, 96)]))
    assert alignment.form == "1-8, 1-7, 9-24"
    assert alignment.measures["pass"].tolist() == [1] * 8 + [2] * 7 + [1] * 16
    assert places(alignment.notes) == places(alignment.beats)
    assert alignment.unplayed == ()


def test_a_restart_is_another_pass_and_a_cut_has_no_rows(rough):
    assert rough.form == "0-2, 2-3, 5-6"
    assert places(rough.measures) == [
        *[("0", 3, 1), ("1", 1, 1), ("2", 1, 1)],
        *[("2", 1, 2), ("3", 1, 1)],
        *[("5", 2, 1), ("6", 1, 1)],
    ]
    assert rough.beats["quarter"].tolist() == [0, 1, 2, 3, 4, 5, 4, 5, 6, 7, 8, 14, 15, 16, 17, 18]
    assert places(rough.notes) == places(rough.beats)
    assert rough.unplayed == (("3-5", 9, 14),)


def test_a_break_belongs_to_no_row(rough):
    assert rough.measures[["seconds", "end_seconds"]][2:4].tolist() == [(3, 4), (7, 8.5)]
    assert set(rough.measures["tempo"]) == {120}
    # No onset marks the end of the last beat before each break.
    np.testing.assert_array_equal(rough.beats["tempo"], np.where(np.isin(range(16), [5, 10, 15]), np.nan, 120))


def test_no_tempo_is_given_for_the_rests_before_the_first_note_or_after_the_last_onset():
    score = scale_score(3)
    score = replace(score, notes=score.notes[3:10], note_ids=score.note_ids[3:10])
    score.notes["length_quarters"][-1] = 3
    timing = timing_of(score, confidence=np.ones(7), lead_seconds=-1.3)
    # The opening rests are squeezed into 0.2 s, and the last note is cut short by the end of the recording.
    alignment = alignment_of(replace(timing, knot_seconds=timing.knot_seconds.clip(0, 3.3)))
    np.testing.assert_array_equal(alignment.beats["tempo"], [np.nan] * 3 + [120] * 6 + [np.nan] * 3)
    np.testing.assert_array_equal(alignment.beats["confidence"], [np.nan] * 3 + [1] * 9)
    assert alignment.measures["tempo"].tolist() == [120] * 3
    assert alignment.plot("tempo", Figure().subplots(), by="beat").get_ylim()[1] < 130


def test_a_grace_note_before_the_first_beat_sets_no_tempo():
    score = scale_score(2)
    score = replace(score, notes=score.notes[3:], note_ids=score.note_ids[3:])
    score.notes[["quarter", "length_quarters", "measure_index", "grace_rank"]][0] = (4, 0, 1, 1)
    np.testing.assert_array_equal(alignment_of(timing_of(score)).measures["tempo"], [np.nan, 120])


def test_drums_alone_have_no_key():
    score = scale_score(1)
    score.notes["pitch"] = -1
    alignment = alignment_of(timing_of(score, transposition_semitones=3, tuning_cents=20, drift_cents=30))
    assert (alignment.transposition_semitones, alignment.tuning_cents, alignment.drift_cents) == (0, 0, 0)
    assert "Pitch" not in alignment.summary()


def test_the_summary_names_the_movements_and_keeps_the_remarks(tmp_path):
    movements = (Movement("I. Allegro", 0), Movement("II. Adagio", 4), Movement("", 8))
    score = scale_score(12, movements=movements, remarks=("2 ossia notes were left out",))
    numbered = tuple(measure._replace(number=str(index % 4 + 1)) for index, measure in enumerate(score.measures))
    score = replace(score, measures=numbered)

    def lines(*passages):
        alignment_of(timing_of(score, passages)).save(tmp_path / "a.json")
        return {line[2:16].strip(): line[16:] for line in agogic.load(tmp_path / "a.json").summary().splitlines()}

    second = lines(Passage(16, 28))
    assert (second["Movement"], second["Form"]) == ("II. Adagio", "1-3")
    assert second["Not played"] == "I. Allegro, bar 4 of II. Adagio, movement 3 of 3"
    assert second["Remark"] == "2 ossia notes were left out"
    both = lines(Passage(0, 28))
    assert (both["Movement"], both["Form"]) == ("I. Allegro at 0:01.0, II. Adagio at 0:09.0", "1-4, 1-3")


def test_a_long_note_stops_where_the_playing_broke_off():
    score = scale_score(4)
    score.notes["length_quarters"][4] = 4
    alignment = alignment_of(timing_of(score, [Passage(0, 6), Passage(0, 16, True)]))
    assert alignment.notes[alignment.notes["quarter"] == 4][["seconds", "end_seconds"]].tolist() == [(3, 4), (9, 11)]


def test_going_on_later_in_the_same_measure_is_the_same_pass():
    alignment = alignment_of(timing_of(scale_score(2), [Passage(0, 5), Passage(7, 8, True)]))
    assert places(alignment.notes)[-2:] == [("2", 1, 1), ("2", 4, 1)]
    assert alignment.unplayed == (("2", 5, 7),)


def test_six_eight_has_six_beats_and_tempo_is_in_quarters():
    alignment = alignment_of(timing_of(scale_score(1, beats=6, beat_unit=8, pickup_quarters=1.0)))
    assert alignment.beats["beat"].tolist() == [5, 6, 1, 2, 3, 4, 5, 6]
    assert set(alignment.beats["tempo"][:-1]) == {120}


def test_rows_are_in_time_order_when_a_chord_is_spread_downwards():
    timing = timing_of(scale_score(1))
    alignment = alignment_of(replace(timing, onset_seconds=np.array([1.0, 1.8, 1.7, 2.5])))
    assert alignment.notes["note_id"].tolist() == ["n0", "n2", "n1", "n3"]
    assert (alignment.notes["end_seconds"] > alignment.notes["seconds"]).all()


def test_times_are_those_of_the_whole_file():
    timing = timing_of(scale_score(2), unmatched_seconds=((0, 1),))
    alignment = alignment_of(timing, start_seconds=100)
    assert alignment.notes["seconds"][0] == alignment.measures["seconds"][0] == alignment.seconds_at(0) == 101
    assert alignment.unmatched == ((100, 101),)


def test_loudness_follows_the_recording():
    samples = np.r_[np.zeros(RATE_HZ), np.full(2 * RATE_HZ, 0.1), np.full(3 * RATE_HZ, 0.01)].astype(np.float32)
    alignment = alignment_of(timing_of(scale_score(2)), samples=samples, start_seconds=30)
    assert alignment.measures["loudness"].tolist() == [-20, -40]
    assert alignment.beats["loudness"].tolist() == [-20] * 4 + [-40] * 4


def test_the_summary_names_what_a_person_should_check():
    confidence = np.r_[np.ones(20), np.full(8, 0.2), np.ones(4)]
    timing = timing_of(
        scale_score(6),
        [Passage(0, 16), Passage(0, 16)],
        confidence=confidence,
        transposition_semitones=-1,
        tuning_cents=-1.3,
        drift_cents=-45,
        unmatched_seconds=((17, 80),),
        ambiguities=(Ambiguity(9, 17, 16),),
    )
    assert alignment_of(timing).summary().splitlines()[1:] == [
        "  Aligned       32 notes in 8 bars, 0:01.0 to 0:17.0, by auto",
        "  Form          1-4, 1-4",
        "  Tempo         about 120 quarters a minute",
        "  Pitch         1 semitone below the score, A = 439.7 Hz, falling by 45 cents",
        "  Confidence    80% of onsets within 100 ms",
        "  Doubtful      bars 2-3 (pass 2) at 0:11.0",
        "  Not played    bars 5-6",
        "  Not the score 0:17.0 to 1:20.0",
        "  Ambiguous     0:09.0 to 0:17.0 fits as well from bar 5",
    ]


def test_seconds_at_a_position(rough):
    np.testing.assert_array_equal(rough.seconds_at(4.5, pass_number=[1, 2, 3]), [3.25, 7.25, np.nan])
    assert rough.seconds_at(measure=2, beat=3, pass_number=2) == 8
    assert rough.seconds_at(measure=["1", "6"]).tolist() == [1.5, 13.5]
    assert np.isnan(rough.seconds_at(11))
    assert rough.seconds_at(9) == 9.5  # Where the cut was made, not where the playing went on.
    with pytest.raises(agogic.InputError, match="no measure 7"):
        rough.seconds_at(measure=7)


def test_position_at_undoes_seconds_at(rough):
    seconds = np.arange(0.01, 16, 0.02)
    found = rough.position_at(seconds)
    playing = (abs(seconds - 2.5) < 1.5) | (abs(seconds - 8.25) < 1.25) | (abs(seconds - 13.75) < 1.25)
    np.testing.assert_array_equal(found["pass"] > 0, playing)
    again = rough.seconds_at(found["quarter"], pass_number=found["pass"])
    np.testing.assert_allclose(again[playing], seconds[playing], atol=1e-4)
    assert rough.position_at(7.25).tolist() == (4.5, "2", 2, 1.5, 2)


@pytest.mark.parametrize("seed", range(20))
def test_any_route_agrees_with_walking_it_note_by_note(seed):
    random = np.random.default_rng(seed)
    edges = np.sort([random.choice(25, 2, replace=False) for _ in range(random.integers(1, 7))])
    alignment = alignment_of(timing_of(scale_score(6), [Passage(a, b, True) for a, b in edges.tolist()]))
    expected, counts, last = [], [0] * 6, None
    for quarter in np.concatenate([np.arange(*edge) for edge in edges]):
        counts[quarter // 4] += last is None or quarter // 4 != last // 4 or quarter <= last
        expected.append((str(quarter // 4 + 1), quarter % 4 + 1, counts[quarter // 4]))
        last = quarter
    assert places(alignment.notes) == places(alignment.beats) == expected
    notes = alignment.notes
    np.testing.assert_array_equal(alignment.seconds_at(notes["quarter"], pass_number=notes["pass"]), notes["seconds"])
    unplayed = {quarter for span in alignment.unplayed for quarter in np.arange(*span[1:])}
    assert unplayed == set(range(24)) - set(notes["quarter"])


def test_pandas_has_the_same_columns():
    score = scale_score(1)
    score.notes["pitch"][1] = -1
    alignment = alignment_of(timing_of(score))
    frame = alignment.to_pandas()
    assert tuple(frame.columns) == alignment.notes.dtype.names
    assert frame["pitch"].isna().tolist() == [False, True, False, False]
    assert alignment.to_pandas("measure")["tempo"].tolist() == [120]


def test_a_note_meant_for_a_pass_that_never_came_is_not_called_unplayed():
    score = scale_score(2)
    score = replace(score, form=replace(score.form, order=(0, 1, 0, 1)))
    score.notes["passes"][5] = 1 << 2
    alignment = alignment_of(timing_of(score, [Passage(0, 8)]))
    assert (len(alignment.notes), alignment.unplayed) == (7, ())
