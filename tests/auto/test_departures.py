"""The default method on what people really play: repeats taken or not, cuts, restarts and other sound."""

import numpy as np
import pytest
from instruments import blown, struck
from performing import RATE_HZ, Take, errors_seconds, joined, measures, noise, other, piece, play, resounded, tune_of

import agogic
from agogic.aligner.calibration import shipped_calibration
from agogic.aligner.evidence import evidence_for
from agogic.aligner.route.frames import AudioFrames
from agogic.audio.synthesizer import gain
from agogic.audio.wav import wav_bytes
from agogic.cli import main
from agogic.errors import MismatchError
from agogic.score.read import read_score


def with_form():
    """|: 1-7 [8 :| [9 Fine |: 10-17 :| D.C., with a chord tied into both endings."""
    bars = measures(17, seed=7)
    bars[0], bars[6] = f"|: {bars[0]}", "E5*2 C3*2~ +G4*2~"
    bars[7], bars[8] = "[1 ~C3*1 +~G4*1 A4*1 B4*2 ] :|", '[2 ~C3*1 +~G4*1 F5*1 D5*2 ] "Fine"'
    bars[9], bars[16] = f"|: {bars[9]}", f'{bars[16]} "D.C. al Fine" :|'
    return bars


@pytest.mark.parametrize("form", ["1-8, 1-7, 9-17, 10-17, 1-7, 9", "1-7, 9-17", "1-8, 1-7, 9-17", "1-7, 9-17, 1-7, 9"])
def test_the_form_as_played(prepared, form):
    score, align = prepared(with_form())
    spans = [[int(number) for number in span.split("-")] for span in form.split(", ")]
    take = play(score, [index for span in spans for index in range(span[0] - 1, span[-1])])
    alignment = align(take)
    assert alignment.form == form
    assert errors_seconds(alignment, take).max() < 0.03
    tied = alignment.notes[(alignment.notes["quarter"] == 26) & (alignment.notes["pitch"] == 67)]
    assert tied["pass"].tolist() == list(range(1, form.count("1-") + 1))
    assert not np.isin(alignment.notes["quarter"], [28, 32]).any()


def test_an_excerpt(prepared):
    score, align = prepared()
    take = play(score, range(11, 21))
    alignment = align(take)
    assert errors_seconds(alignment, take).max() < 0.03
    assert [span.bars for span in alignment.unplayed] == ["1-11", "22-32"]
    assert not alignment.ambiguities


def test_a_cut(prepared):
    score, align = prepared()
    take = play(score, [*range(12), *range(20, 32)])
    alignment = align(take)
    assert errors_seconds(alignment, take).max() < 0.03
    assert (alignment.form, [span.bars for span in alignment.unplayed]) == ("1-12, 21-32", ["13-20"])


def test_a_false_start_and_a_restart(prepared):
    score, align = prepared()
    take = joined(play(score, range(3)), noise(3), play(score, range(18)), noise(2), play(score, range(14, 32)))
    alignment = align(take)
    assert alignment.form == "1-3, 1-18, 15-32"
    assert errors_seconds(alignment, take).max() < 0.03
    assert not alignment.unmatched


def test_applause_and_a_long_pause(prepared):
    score, align = prepared()
    first = play(score, range(16))
    take = joined(noise(10, 0.2), first, noise(200), play(score, range(16, 32)), noise(10, 0.2))
    alignment = align(take)
    assert errors_seconds(alignment, take).max() < 0.03
    end = len(take.samples) / RATE_HZ
    assert np.ravel(alignment.unmatched) == pytest.approx([0, 10, end - 10, end], abs=1)
    assert (alignment.notes["end_seconds"] - alignment.notes["seconds"]).max() < 2


@pytest.mark.parametrize("order", [range(32), range(8, 26)])
def test_other_music_before_between_and_after(prepared, tmp_path, order):
    score, align = prepared()
    stranger = read_score(piece(tmp_path, measures(48, seed=9), "other.musicxml"))
    sounds = [other(play(stranger, range(start, start + 16)).samples) for start in (0, 16, 32)]
    halves = play(score, order[:9]), play(score, order[9:])
    take = joined(sounds[0], noise(2), halves[0], noise(2), sounds[1], noise(2), halves[1], noise(2), sounds[2])
    alignment = align(take)
    assert errors_seconds(alignment, take).max() < 0.03
    assert len(alignment.unmatched) == 3


def test_one_piece_in_a_long_concert(prepared, tmp_path):
    score, align = prepared(measures(16, seed=1))
    stranger = read_score(piece(tmp_path, measures(150, seed=9), "other.musicxml"))
    before, after = (other(play(stranger, range(start, start + 75), semitones=-3).samples) for start in (0, 75))
    take = joined(before, noise(2), play(score, range(16)), noise(2), after)
    assert errors_seconds(align(take), take).max() < 0.03


def test_twin_passages_are_read_straight_or_else_called_ambiguous(prepared):
    twin = measures(10, seed=2)
    score, align = prepared([*measures(4, seed=3), *twin, *measures(6, seed=4), *twin, *measures(4, seed=5)])
    whole = align(play(score, range(34)))
    assert (whole.form, whole.ambiguities) == ("1-34", ())
    excerpt = align(play(score, range(21, 29)))
    assert {excerpt.form.split("-")[0], excerpt.ambiguities[0].other_measure} == {"6", "22"}
    assert excerpt.confidence <= 0.5
    assert "Ambiguous" in excerpt.summary()
    assert align(play(score, range(17, 29))).form == "18-29"


def test_a_restart_in_a_reprise_stays_in_the_reprise(prepared):
    theme = measures(24, seed=2)
    score, align = prepared([*theme, *measures(8, seed=4), *theme])
    take = joined(play(score, range(42)), noise(2), play(score, range(38, 56)))
    assert align(take).form == "1-42, 39-56"


def test_a_cut_between_twins_is_called_ambiguous(prepared):
    twin = measures(6, seed=2)
    score, align = prepared([*measures(8, seed=3), *twin, *measures(6, seed=4), *twin, *measures(8, seed=5)])
    alignment = align(play(score, [*range(11), *range(23, 34)]))
    doubted = alignment.notes["confidence"] <= 0.5
    assert [span.other_measure for span in alignment.ambiguities] in (["9"], ["21"])
    assert doubted.sum() == pytest.approx(np.isin(score.notes["measure_index"], range(8, 14)).sum(), abs=4)


@pytest.mark.parametrize("seed", range(10, 14))
def test_another_piece_is_refused(prepared, tmp_path, seed):
    _, align = prepared()
    stranger = read_score(piece(tmp_path, measures(32, seed), "other.musicxml"))
    with pytest.raises(MismatchError, match="does not seem to be"):
        align(play(stranger, range(32)))


def test_refusal_exits_3_and_force_writes_a_doubtful_result(tmp_path, capsys):
    score = piece(tmp_path, measures(32, seed=1))
    sound = play(read_score(piece(tmp_path, measures(32, seed=10), "other.musicxml")), range(32)).samples
    audio, out = tmp_path / "take.wav", tmp_path / "out.csv"
    audio.write_bytes(wav_bytes(sound * gain(sound), RATE_HZ))
    assert main(["align", str(score), str(audio), "-o", str(out)]) == 3
    assert (capsys.readouterr().err.count("\n"), out.exists()) == (1, False)
    assert main(["align", str(score), str(audio), "-o", str(out), "--force"]) == 0
    assert "Doubtful" in capsys.readouterr().err
    assert np.genfromtxt(out, delimiter=",", names=True)["confidence"].mean() < 0.5


def test_short_retries(prepared):
    score, align = prepared()
    attempts = [range(6), range(4, 6), range(4, 13), range(12, 13), range(12, 20), range(17, 20), range(17, 32)]
    parts = [part for bars in attempts for part in (play(score, bars), noise(0.3))]
    alignment = align(take := joined(*parts))
    assert alignment.form == "1-6, 5-6, 5-13, 13, 13-20, 18-20, 18-32"
    assert errors_seconds(alignment, take).max() < 0.03


def test_a_retry_that_breaks_off_inside_a_bar_has_only_the_notes_that_were_played(prepared):
    score, align = prepared()
    whole, parts = play(score, range(32)), []
    for first, stop in ((0, 41), (30, 42), (33, 79), (70, 128)):
        kept = (first <= whole.quarters) & (whole.quarters < stop)
        start, end = whole.seconds[kept].min() - 0.02, whole.seconds[kept].max() + 0.3
        sound = whole.samples[int(start * RATE_HZ) : int(end * RATE_HZ)]
        parts += [Take(sound, whole.seconds[kept] - start, whole.quarters[kept], whole.pitches[kept]), noise(0.8)]
    assert errors_seconds(align(take := joined(*parts)), take).max() < 0.03


def test_a_cut_of_two_bars(prepared):
    score, align = prepared()
    take = play(score, [*range(14), *range(16, 32)])
    assert errors_seconds(align(take), take).max() < 0.03


@pytest.mark.parametrize("played", [28, 36])
@pytest.mark.parametrize("framed", [False, True])
def test_a_riff_played_too_few_or_too_many_times_is_right_or_unsure(prepared, tmp_path, played, framed):
    opening, riff, ending = measures(4 * framed, seed=3), measures(2, seed=2), measures(4 * framed, seed=4)
    longer = read_score(piece(tmp_path, [*opening, *riff * (played // 2), *ending], "played.musicxml"))
    _, align = prepared([*opening, *riff * 16, *ending])
    take = play(longer, range(len(longer.measures)))
    notes = align(take).notes
    sure = notes[notes["confidence"] > 0.5]
    nearest = np.abs(sure["seconds"][:, None] - take.seconds).argmin(axis=1)
    assert np.abs(sure["seconds"] - take.seconds[nearest]).max(initial=0) < 0.03
    # Bars may be counted from the beginning or, near the end, from there.
    from_the_end = (sure["quarter"] == take.quarters[nearest] + 4 * (32 - played)) & (sure["measure_index"] >= 24)
    assert np.all((sure["quarter"] == take.quarters[nearest]) | from_the_end)


@pytest.mark.parametrize(("first", "last"), [(1, 12), (5, 12), (21, 28)])
def test_a_recording_that_runs_on_past_the_chosen_measures(prepared, first, last):
    theme = measures(12, seed=2)
    score, align = prepared([*theme, *measures(8, seed=4), *theme])
    take = play(score, range(32))
    chosen = (4 * (first - 1) <= take.quarters) & (take.quarters < 4 * last)
    alignment = align(take, measures=(first, last))
    assert alignment.form == f"{first}-{last}"
    assert errors_seconds(alignment, Take(take.samples, *(field[chosen] for field in take[1:]))).max() < 0.03


def test_the_chosen_measures_are_preferred_to_their_twin(prepared):
    theme = measures(12, seed=2)
    score, align = prepared([*theme, *measures(8, seed=4), *theme, *measures(4, seed=5)])
    assert align(play(score, range(20, 32)), measures="21-32").form == "21-32"


def test_silence_and_a_last_chords_decay_are_not_other_sound(prepared):
    score, align = prepared([*measures(12, seed=1), "C4*1 +E4*1 +G4*1"])
    silence, take = other(np.zeros(4 * RATE_HZ)), play(score, range(13))
    take = joined(silence, take, silence, silence)
    lengths = np.where(take.quarters == 48, 6.0, 0.35)
    assert align(resounded(take, take.seconds, take.pitches, lengths)).unmatched == ()


@pytest.mark.parametrize("seconds", [5, 40])
@pytest.mark.parametrize("bars", [measures(16, seed=1), tune_of(measures(16, seed=1))], ids=["chords", "tune"])
def test_plain_noise_is_refused(prepared, bars, seconds):
    with pytest.raises(MismatchError):
        prepared(bars)[1](noise(seconds, 0.1))


def test_notes_that_are_skipped_in_a_pause_as_long_as_they_are_get_no_rows(prepared):
    score, align = prepared()
    take = play(score, range(32), rubato=0)
    kept = (take.quarters < 60) | (take.quarters >= 64)
    left = Take(take.samples, *(field[kept] for field in take[1:]))
    samples = resounded(left, left.seconds, left.pitches).samples
    alignment = align(left._replace(samples=samples + noise(len(samples) / RATE_HZ + 1).samples[: len(samples)]))
    assert [span.bars for span in alignment.unplayed] == ["16"]
    assert errors_seconds(alignment, left).max() < 0.03


def test_faint_notes_under_a_held_chord_are_no_cut(prepared):
    figure = "E4*1 G3*1 E4*1 C5*1"
    score, align = prepared(
        [*measures(12, seed=0), "C3*1 +G3*1 +E4*1 +C5*1 G3*1 E4*1 C5*1", figure, figure, *measures(4, seed=5)]
    )
    take = play(score, range(19), quarter_seconds=0.3)
    held, faint = take.quarters == 48, (take.quarters > 48) & (take.quarters < 60)
    layers = (~held & ~faint, 1, 0.35, struck), (held, 1, 3.6, blown), (faint, 0.3, 0.3, struck)
    samples = sum(
        level * resounded(take, take.seconds[notes], take.pitches[notes], length, instrument).samples
        for notes, level, length, instrument in layers
    )
    assert errors_seconds(align(take._replace(samples=samples)), take).max() < 0.03


def test_a_rooms_rumble_counts_as_a_pause_and_soft_playing_does_not(prepared):
    score, _ = prepared()
    loud, soft = play(score, range(12)).samples, 0.05 * play(score, range(12, 16)).samples
    samples = np.r_[loud, np.zeros(6 * RATE_HZ), soft, loud]
    samples += np.convolve(noise(len(samples) / RATE_HZ + 1, 0.0001).samples, np.hanning(24))[: len(samples)]
    performance = agogic.listen(samples, sample_rate=RATE_HZ).performance
    audio = AudioFrames(evidence_for(score, performance, shipped_calibration()), 2)
    seconds = np.arange(audio.count) * audio.frame_seconds - len(loud) / RATE_HZ
    assert audio.hush[(seconds > 1) & (seconds < 6)].mean() > 0.6
    assert audio.hush[(seconds > 7.5) & (seconds < 12)].mean() < 0.1
