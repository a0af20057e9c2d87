"""A MIDI file as the performance."""

import itertools
import wave

import mido
import numpy as np
import pytest
from performing import RATE_HZ, errors_seconds, joined, measures, noise, piece, play, tune_of
from score_files import musicxml, written
from takes import control, midi_take

import agogic
from agogic.audio.synthesizer import gain
from agogic.audio.wav import wav_bytes
from agogic.cli import main
from agogic.errors import InputError, MismatchError
from agogic.score.read import read_score
from agogic.score.readers.midi_take import read_take
from agogic.search.pairing import best_pairs

EXACT_SECONDS = 4e-4  # A tick, and the tables' rounding.


@pytest.fixture
def score(tmp_path):
    return piece(tmp_path, measures(32, seed=1))


def spread(take):
    """No chord is struck together."""
    return take._replace(seconds=take.seconds + np.random.default_rng(0).uniform(0, 0.06, len(take.seconds)))


@pytest.mark.parametrize("seed", range(20))
def test_the_pairing_is_the_best_of_all(seed):
    random = np.random.default_rng(seed)
    firsts, seconds = np.divmod(random.choice(25, 9, replace=False), 5)
    gains = random.normal(1, 1, 9)
    chains = (
        list(chain) for size in range(6) for chain in itertools.combinations(np.argsort(firsts, kind="stable"), size)
    )
    best = max(gains[c].sum() for c in chains if (np.diff(firsts[c]) > 0).all() and (np.diff(seconds[c]) > 0).all())
    taken = best_pairs(firsts, seconds, gains)
    assert (np.diff(firsts[taken]) > 0).all() and (np.diff(seconds[taken]) > 0).all()
    assert gains[taken].sum() == pytest.approx(best)


def test_each_note_has_its_own_time_through_a_restart_a_cut_and_another_key(score, tmp_path):
    notes = read_score(score)
    take = spread(joined(play(notes, range(6)), noise(2), play(notes, [*range(2, 12), *range(20, 32)])))
    velocities = 30 + np.arange(len(take.seconds)) % 90
    alignment = agogic.align(score, midi_take(tmp_path, take.seconds, take.pitches + 3, velocities=velocities))
    assert (alignment.form, alignment.transposition_semitones) == ("1-6, 3-12, 21-32", 3)
    assert errors_seconds(alignment, take).max() < EXACT_SECONDS
    played = alignment.played
    assert set(played["status"]) == {"correct"} and (played["pitch"] == played["written_pitch"]).all()
    assert played["velocity"].tolist() == velocities[np.argsort(take.seconds)].tolist()
    assert played["key_up_seconds"] - played["seconds"] == pytest.approx(0.25, abs=2 * EXACT_SECONDS)


def test_slow_playing_with_very_short_notes(score, tmp_path):
    take = play(read_score(score), range(32), quarter_seconds=1.2)
    alignment = agogic.align(score, midi_take(tmp_path, take.seconds, take.pitches, lengths=0.05))
    assert errors_seconds(alignment, take).max() < EXACT_SECONDS and alignment.confidence > 0.9


def test_wrong_missed_extra_and_late_notes(score, tmp_path):
    take = play(read_score(score), range(32))
    seconds, pitches = take.seconds.copy(), take.pitches.copy()
    pitches[41] += 1
    seconds[121] += 0.3
    kept = np.arange(len(seconds)) != 80
    path = midi_take(tmp_path, np.r_[seconds[kept], 20.1], np.r_[pitches[kept], 97])
    played = agogic.align(score, path).played
    faults = played[played["status"] != "correct"]
    expected = [("wrong", pitches[41], seconds[41]), ("missed", -1, seconds[80]), ("extra", 97, 20.1)]
    assert sorted(faults[["status", "pitch"]].tolist()) == sorted(row[:2] for row in expected)
    assert faults["seconds"] == pytest.approx(sorted(row[2] for row in expected), abs=0.005)
    assert np.abs(played["seconds"][played["pitch"] == pitches[121]] - seconds[121]).min() < EXACT_SECONDS


def test_a_trill_is_an_ornament_only_where_it_is_written(tmp_path):
    bars = measures(12, seed=1)
    text = musicxml(" / ".join([*bars[:6], "B6*4", *bars[6:]]))
    end = text.index("</note>", text.index("<octave>6</octave>"))
    trilled = text[:end] + "<notations><ornaments><trill-mark/></ornaments></notations>" + text[end:]
    take = play(read_score(written(tmp_path, text, "plain.musicxml")), range(13))
    strokes = take.seconds[take.pitches == 95] + 0.09 * np.arange(1, 11)
    path = midi_take(tmp_path, np.r_[take.seconds, strokes], np.r_[take.pitches, [96, 95] * 5], lengths=0.08)
    for source, status in ((trilled, "ornament"), (text, "extra")):
        alignment = agogic.align(written(tmp_path, source, "score.musicxml"), path)
        assert alignment.played["status"][alignment.is_added].tolist() == [status] * 10
        assert errors_seconds(alignment, take).max() < EXACT_SECONDS


def test_an_accompaniment_that_the_score_lacks_is_not_extra(score, tmp_path):
    take = play(read_score(score), range(32))
    tune = piece(tmp_path, tune_of(measures(32, seed=1)), "tune.musicxml")
    alignment = agogic.align(tune, midi_take(tmp_path, take.seconds, take.pitches))
    assert set(alignment.played["status"]) == {"correct"}
    assert f"{len(take.seconds) // 2} notes of" in alignment.remarks[0]


def test_two_instruments_in_unison_have_a_stroke_each_and_one_player_has_one(score, tmp_path):
    take = play(read_score(score), range(16))
    both = midi_take(tmp_path, np.tile(take.quarters / 2, 2), np.tile(take.pitches, 2), name="duo.mid")
    path = midi_take(tmp_path, np.r_[take.seconds, take.seconds + 0.02], np.tile(take.pitches, 2))
    played = agogic.align(both, path).played
    assert set(played["status"]) == {"correct"}
    assert played["seconds"] == pytest.approx(np.sort(np.r_[take.seconds, take.seconds + 0.02]), abs=EXACT_SECONDS)
    assert set(agogic.align(both, midi_take(tmp_path, take.seconds, take.pitches)).played["status"]) == {"correct"}


def test_what_is_played_outside_the_chosen_measures_is_not_extra(score, tmp_path):
    take = play(read_score(score), range(32))
    alignment = agogic.align(score, midi_take(tmp_path, take.seconds, take.pitches), measures="2-30")
    assert alignment.form == "2-30" and set(alignment.played["status"]) == {"correct"}


def test_the_pedals_and_the_wheel(tmp_path):
    others = [control(0.1, 64, 100), control(2, 64, 0), control(3.1, 66, 127), control(5, 66, 0)]
    others += [control(0, 101, 0), control(0, 100, 0), control(0, 6, 12), (5.9, mido.Message("pitchwheel", pitch=256))]
    path = midi_take(tmp_path, [0, 0.5, 1, 3, 3.5, 6], [60, 62, 60, 64, 65, 67], others=others)
    strokes = read_take(path).strokes
    assert strokes["release_seconds"] == pytest.approx([1, 2, 2, 5, 3.75, 6.25])
    assert strokes["pedal"].tolist() == [100, 100, 100, 0, 0, 0]
    assert read_take(path, start_seconds=0.5).pedalling.tolist() == [[0, 100], [1.5, 0]]
    assert strokes["cents"].tolist() == [0, 0, 0, 0, 0, 37.5]


def test_times_follow_the_files_tempi_as_another_reader_has_them(tmp_path):
    tempi = [(at, mido.MetaMessage("set_tempo", tempo=tempo)) for at, tempo in ((1.1, 300_000), (2.3, 900_000))]
    path = midi_take(tmp_path, np.arange(8) / 2, 60, others=tempi)
    messages = list(mido.MidiFile(path))
    seconds = np.cumsum([m.time for m in messages])[[m.type == "note_on" for m in messages]]
    assert read_take(path).strokes["seconds"] == pytest.approx(seconds)
    assert read_take(path, start_seconds=0.7, end_seconds=2).strokes["seconds"] == pytest.approx(seconds[2:5] - 0.7)


def test_every_output_and_a_batch(score, tmp_path, capsys):
    take = play(read_score(score), range(32))
    path = midi_take(tmp_path, take.seconds, take.pitches, velocities=np.where(take.quarters < 64, 40, 100))
    written(tmp_path, "score,performance\npiece.musicxml,take.mid\n", "manifest.csv")
    assert agogic.batch(tmp_path / "manifest.csv", tmp_path / "out", jobs=1).count("aligned") == 1
    endings = ("csv", "played.csv", "played.mid", "mid", "match", "txt", "timemap.json", "wav", "html", "png")
    assert main(["export", str(tmp_path / "out/take.json"), *(f"-o{tmp_path}/a.{end}" for end in endings)]) == 0
    assert read_take(tmp_path / "a.played.mid").strokes["seconds"] == pytest.approx(take.seconds, abs=0.003)
    with wave.open(str(tmp_path / "a.wav")) as file:
        assert file.getnframes() / file.getframerate() == pytest.approx(take.seconds.max() + 1.25, abs=0.01)
    prepared = agogic.align(score, agogic.listen(path, start=5))
    assert prepared.notes["seconds"] == pytest.approx(take.seconds[take.seconds >= 5], abs=EXACT_SECONDS)
    loudness = prepared.measures["loudness"]
    assert loudness[-8:].mean() - loudness[:8].mean() == pytest.approx(40 * np.log10(100 / 40), abs=1.5)


def test_another_piece_is_refused(score, tmp_path):
    take = play(read_score(piece(tmp_path, measures(32, seed=9), "other.musicxml")), range(32))
    with pytest.raises(MismatchError):
        agogic.align(score, midi_take(tmp_path, take.seconds, take.pitches))


@pytest.mark.parametrize(
    ("first", "second", "line"),
    [
        ("take.wav", "piece.musicxml", "take.wav: a recording, not a score; the score comes first"),
        ("take.mid", "piece.musicxml", "piece.musicxml: a score, not a performance; the score comes first"),
        ("piece.musicxml", "piece.musicxml", "a score, as .* is; the second file must be a recording"),
        ("take.wav", "take.wav", "`agogic sync` aligns one recording with another"),
        ("take.wav", "take.mid", "is the score, put it first; if it is a performance too, use `agogic sync`"),
        ("take.mid", "grid.mid", "take.mid: this MIDI file was played freely, and .*grid.mid keeps to its beats"),
        ("piece.musicxml", "empty.mid", "empty.mid: the MIDI file has no notes"),
    ],
)
def test_files_in_the_wrong_roles(score, tmp_path, first, second, line):
    take = play(read_score(score), range(8))
    (tmp_path / "take.wav").write_bytes(wav_bytes(take.samples * gain(take.samples), RATE_HZ))
    midi_take(tmp_path, take.seconds, take.pitches)
    midi_take(tmp_path, take.quarters / 2, take.pitches, name="grid.mid")
    midi_take(tmp_path, [], [], name="empty.mid")
    with pytest.raises(InputError, match=line):
        agogic.align(tmp_path / first, tmp_path / second)


def test_a_doubt_about_which_midi_file_is_the_score_is_remarked_on(score, tmp_path):
    take = play(read_score(score), range(16))
    free = midi_take(tmp_path, take.seconds, take.pitches)
    grid = midi_take(tmp_path, take.quarters / 2, take.pitches, name="grid.mid")
    assert agogic.align(grid, free).remarks == ()
    for first, second in ((grid, grid), (free, free), (free, grid)):
        assert "either MIDI file could be the score" in agogic.align(first, second, force=True).remarks[0]
