"""Each format, read back by someone else's reader."""

import csv
import json
from dataclasses import replace

import mido
import numpy as np
import pandas
import pretty_midi
import pytest
import soundfile
from made_results import alignment_of, scale_score, timing_of

import agogic
from agogic import demo
from agogic.export.tables import cells
from agogic.score.read import read_score
from agogic.score.timeline import Passage

ROUGH = [Passage(0, 6), Passage(4, 9, True), Passage(14, 19, True)]


def saved(alignment, path, **options):
    alignment.save(path, **options)
    return path


def rough(**options):
    return alignment_of(timing_of(scale_score(6, beats=3, pickup_quarters=1.0), ROUGH, **options))


@pytest.fixture(scope="module")
def minuet():
    return alignment_of(timing_of(read_score(demo.SCORE_PATH), rubato=0.3))


@pytest.mark.parametrize("by", ["note", "beat", "measure"])
def test_csv_holds_the_table(minuet, tmp_path, by):
    frame = pandas.read_csv(saved(minuet, tmp_path / "a.csv", by=by), dtype={"measure": str})
    pandas.testing.assert_frame_equal(frame, minuet.to_pandas(by), check_dtype=False)


def test_csv_columns_and_empty_cells(tmp_path):
    score = scale_score(1)
    score.notes["pitch"][0] = -1
    assert saved(alignment_of(timing_of(score)), tmp_path / "a.CSV").read_text().splitlines()[:2] == [
        "seconds,end_seconds,pitch,quarter,measure,measure_index,beat,pass,part,note_id,confidence,status,staff,voice",
        "1.0000,1.5000,,0.00000,1,0,1,1,Piano,n0,,unsure,1,1",
    ]


@pytest.mark.parametrize(
    ("name", "cell"),
    [("=1+1", "'=1+1"), (" @SUM(A1)", "' @SUM(A1)"), ("-2+3", "'-2+3"), ('Flûte, "1"\nII', 'Flûte, "1"\nII')],
)
def test_part_names_stay_text_in_a_spreadsheet(tmp_path, name, cell):
    path = saved(alignment_of(timing_of(scale_score(1, part=name))), tmp_path / "a.csv")
    with path.open(newline="", encoding="utf-8") as file:
        assert [row["part"] for row in csv.DictReader(file)] == [cell] * 4


def test_audacity_labels(tmp_path):
    def labels(by):
        return [tuple(line.split("\t")) for line in saved(rough(), tmp_path / "a.txt", by=by).read_text().splitlines()]

    assert labels("note")[6] == ("7.0000", "7.5000", "G4 bar 2 beat 1 (pass 2)")
    assert labels("beat")[7] == ("7.5000", "7.5000", "bar 2 beat 2 (pass 2)")
    assert [label for *_, label in labels("measure")][2:6] == ["bar 2", "bar 2 (pass 2)", "bar 3", "bar 5 beat 2"]


def test_sonic_visualiser_layers(minuet, tmp_path):
    notes = pandas.read_csv(saved(minuet, tmp_path / "a.sv.csv"))
    assert list(notes) == ["time", "duration", "pitch", "value", "label"]
    np.testing.assert_allclose(notes["time"] + notes["duration"], minuet.notes["end_seconds"])
    np.testing.assert_array_equal(notes["pitch"], minuet.notes["pitch"])
    bars = pandas.read_csv(saved(minuet, tmp_path / "a.sv.csv", by="measure"), header=None)
    np.testing.assert_array_equal(bars[0], minuet.measures["seconds"])
    assert bars[1][16] == "bar 1 (pass 2)"


def test_a_strange_measure_number_cannot_split_a_label(tmp_path):
    score = scale_score(1)
    alignment = alignment_of(timing_of(replace(score, measures=(score.measures[0]._replace(number='1\t|,"\n2'),))))
    assert saved(alignment, tmp_path / "a.txt", by="measure").read_text() == "1.0000\t1.0000\tbar 1     2\n"
    assert saved(alignment, tmp_path / "a.sv.csv", by="measure").read_text() == "1.0000,bar 1     2\n"


def check_midi(alignment, path):
    midi = pretty_midi.PrettyMIDI(str(saved(alignment, path)))
    heard = np.array(sorted((note.pitch, note.start) for track in midi.instruments for note in track.notes))
    wanted = np.array(sorted(alignment.notes[["pitch", "seconds"]].tolist()))
    np.testing.assert_allclose(heard, wanted, atol=0.002, rtol=0)
    # Count bars as a sequencer does, by ticks.
    signatures, barlines, tick = list(midi.time_signature_changes), [], 0
    while tick <= midi.time_to_tick(midi.get_end_time()):
        while signatures and midi.time_to_tick(signatures[0].time) <= tick:
            assert midi.time_to_tick(signatures[0].time) == tick
            meter = signatures.pop(0)
        barlines.append(midi.tick_to_time(tick))
        tick += 4 * midi.resolution * meter.numerator // meter.denominator
    assert np.abs(alignment.measures["seconds"][:, None] - barlines).min(axis=1).max() < 0.002
    return midi


@pytest.mark.parametrize("lead_seconds", [0, 0.01, 0.3, 2, 600])
@pytest.mark.parametrize("break_seconds", [0, 0.05, 90])
def test_midi_notes_and_bars_keep_their_times(tmp_path, lead_seconds, break_seconds):
    check_midi(rough(lead_seconds=lead_seconds, break_seconds=break_seconds, rubato=0.3), tmp_path / "a.mid")


@pytest.mark.parametrize("pause_seconds", [5, 15, 40, 3000])
def test_midi_survives_a_long_pause_inside_a_beat(tmp_path, pause_seconds):
    score = scale_score(4, beats=6, beat_unit=8)
    score.notes["quarter"][9] -= 0.2
    timing = timing_of(score)
    timing.onset_seconds[9:] += pause_seconds
    timing.knot_seconds[9:] += pause_seconds
    check_midi(alignment_of(timing), tmp_path / "a.mid")


def test_midi_tempo_map_is_compact(minuet, tmp_path):
    def tempi(alignment):
        check_midi(alignment, tmp_path / "a.mid")
        return [message.tempo for message in mido.MidiFile(tmp_path / "a.mid").tracks[0] if message.type == "set_tempo"]

    assert len(tempi(minuet)) <= len(minuet.beats) + 1
    assert tempi(alignment_of(timing_of(scale_score(50), lead_seconds=2))) == [500_000]


def test_midi_keeps_drums_and_names(tmp_path):
    score = scale_score(1, part="Kit")
    score.notes["pitch"][:2], score.notes["drum_key"][:2] = -1, 36
    midi = pretty_midi.PrettyMIDI(str(saved(alignment_of(timing_of(score)), tmp_path / "a.mid")))
    tracks = sorted((track.is_drum, track.name, [note.pitch for note in track.notes]) for track in midi.instruments)
    assert tracks == [(False, "Kit", [64, 65]), (True, "Kit", [36, 36])]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("case", ["repeats", "rough", "split", "six-eight"])
def test_partitura_loads_the_match_file(minuet, tmp_path, case):
    import partitura

    six_eight = scale_score(3, beats=6, beat_unit=8, pickup_quarters=0.5, title="A (b),\nc).")
    split = timing_of(scale_score(2, beats=3, pickup_quarters=1.0), [Passage(0, 6), Passage(0, 7)])
    alignment = {
        "repeats": minuet,
        "rough": rough(),
        "split": alignment_of(split),
        "six-eight": alignment_of(timing_of(six_eight)),
    }[case]
    performance, pairs, score = partitura.load_match(saved(alignment, tmp_path / "a.match"), create_score=True)
    played = {note["id"]: note for note in performance.note_array()}
    written = {note["id"]: note for note in score.note_array()}
    notes = alignment.notes
    suffixes = [""] * len(notes) if case == "six-eight" else [f"-{number}" for number in notes["pass"]]
    assert [pair["score_id"] for pair in pairs] == list(notes["note_id"] + suffixes)
    onsets = [played[pair["performance_id"]]["onset_sec"] for pair in pairs]
    np.testing.assert_allclose(onsets, notes["seconds"], atol=0.001)
    assert [written[pair["score_id"]]["pitch"] for pair in pairs] == notes["pitch"].tolist()
    quarters = np.array([written[pair["score_id"]]["onset_quarter"] for pair in pairs])
    rests = (notes["quarter"] >= 14) * (case == "rough")  # After the cut, the bar is entered on its second beat.
    np.testing.assert_allclose(quarters - quarters[0], alignment.note_played_quarters + rests, atol=0.13)


TIED_INTO_BOTH_ENDINGS = """<score-partwise><part-list><score-part id="P"><part-name>P</part-name></score-part>
</part-list><part id="P"><measure number="1"><attributes><divisions>1</divisions></attributes>
<note id="a">{c}<tie type="start"/></note></measure>
<measure number="2"><barline location="left"><ending number="1" type="start"/></barline>
<note id="b">{c}<tie type="stop"/></note>
<barline><ending number="1" type="stop"/><repeat direction="backward"/></barline></measure>
<measure number="3"><barline location="left"><ending number="2" type="start"/></barline>
<note id="c">{c}<tie type="stop"/></note><barline><ending number="2" type="stop"/></barline></measure>
</part></score-partwise>""".format(c="<pitch><step>C</step><octave>4</octave></pitch><duration>4</duration>")


def test_timemap_lights_the_tied_notehead_of_the_ending_taken(tmp_path):
    (tmp_path / "tied.musicxml").write_text(TIED_INTO_BOTH_ENDINGS)
    alignment = alignment_of(timing_of(read_score(tmp_path / "tied.musicxml")))
    assert json.loads(saved(alignment, tmp_path / "a.timemap.json").read_text()) == [
        {"tstamp": 1000, "qstamp": 0, "tempo": 120, "on": ["a"]},
        {"tstamp": 3000, "qstamp": 4, "off": ["a"], "on": ["b"]},
        {"tstamp": 5000, "qstamp": 8, "off": ["b"], "on": ["a"]},
        {"tstamp": 7000, "qstamp": 12, "off": ["a"], "on": ["c"]},
        {"tstamp": 9000, "qstamp": 16, "off": ["c"]},
    ]


def test_timemap_ids_are_those_that_verovio_engraves(minuet, tmp_path):
    import re

    import verovio

    from agogic.score.engraving import engraving_source

    toolkit = verovio.toolkit()
    toolkit.setOptions({"breaks": "none"})
    toolkit.loadData(engraving_source(demo.SCORE_PATH))
    engraved = set(re.findall(r'<g id="([^"]+)" class="note"', toolkit.renderToSVG(1)))
    entries = json.loads(saved(minuet, tmp_path / "a.timemap.json").read_text())
    ons, offs = ([note for entry in entries for note in entry.get(key, ())] for key in ("on", "off"))
    assert set(ons) == engraved
    assert len(ons) == len(minuet.notes)
    assert sorted(ons) == sorted(offs)
    assert (np.diff([entry["tstamp"] for entry in entries]) > 0).all()


def test_wav_clicks_on_the_beats(tmp_path):
    alignment = rough(rubato=0.3)
    sound, rate_hz = soundfile.read(saved(alignment, tmp_path / "a.wav"))
    loud = np.flatnonzero(np.abs(np.diff(sound[rate_hz // 2 : -rate_hz // 2])) > 0.02) + rate_hz // 2
    clicks = loud[np.diff(loud, prepend=0) > rate_hz / 10] / rate_hz
    np.testing.assert_allclose(clicks, alignment.beats["seconds"], atol=0.001)
    assert len(sound) / rate_hz == pytest.approx(alignment.end_seconds, abs=0.01)


def test_wav_has_the_score_on_the_right_in_the_recordings_key(tmp_path):
    alignment = alignment_of(timing_of(scale_score(1), transposition_semitones=-3))
    sound, rate_hz = soundfile.read(saved(alignment, tmp_path / "a.wav", sound="score"))
    assert sound[:rate_hz, 0].any()
    assert not sound[:rate_hz, 1].any()
    assert np.abs(np.fft.rfft(sound[rate_hz : rate_hz * 3 // 2, 1], rate_hz)).argmax() == pytest.approx(220, abs=1)


def test_one_output_that_cannot_be_made_leaves_the_others_as_they_were(tmp_path):
    (tmp_path / "a.csv").write_text("before")
    with pytest.raises(agogic.InputError, match="no lyrics"):
        rough().save(tmp_path / "a.csv", tmp_path / "a.vtt")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a.csv", "before")]


def test_a_number_that_rounds_to_zero_has_no_sign():
    assert cells("cents", np.array([-0.04, 0.04, -1.0]).round(1)) == ["0.0", "0.0", "-1.0"]
