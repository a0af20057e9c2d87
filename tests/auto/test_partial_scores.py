"""The default method on scores that hold only some of what sounds, or more than it."""

import numpy as np
import pytest
from instruments import RATE_HZ, blown, render, struck, sung
from performing import Take, errors_seconds, measures, piece, play, tune_of

import agogic
from agogic.score.read import read_score

TRIADS = {"C": (0, 4, 7), "Dm": (2, 5, 9), "Em": (4, 7, 11), "F": (5, 9, 0), "G": (7, 11, 2), "Am": (9, 0, 4)}
BEAT_SECONDS, LEAD_SECONDS = 0.55, 1.0


def progression(count, seed):
    steps = np.random.default_rng(seed).integers(1, len(TRIADS), count)
    return [list(TRIADS)[index] for index in np.cumsum(steps) % len(TRIADS)]


def band(chords, *, strokes=(0, 1, 1.5, 2.5, 3), semitones=0):
    """A bar of strumming for each chord, with bass and drums, in strict time."""
    notes = []
    for bar, chord in enumerate(chords):
        classes = np.array(TRIADS[chord]) + semitones
        notes += [(4 * bar + beat, 0.6, pitch) for beat in strokes for pitch in 55 + (classes - 55) % 12]
        notes += [(4 * bar + beat, 1.8, 36 + classes[0] % 12) for beat in (0, 2)]
        notes += [(4 * bar + beat, 0.1, -1) for beat in range(4)]
    beats, lengths, pitches = np.array(notes).T
    starts = LEAD_SECONDS + beats * BEAT_SECONDS
    return render(starts, starts + lengths * BEAT_SECONDS, pitches, starts.max() + 2)


def chart(folder, chords, repeat_after=None):
    """Chord symbols over whole-bar rests."""
    bars = [
        f"<harmony><root><root-step>{chord[0]}</root-step></root><kind>{'minor' if chord[1:] else 'major'}</kind>"
        "</harmony><note><rest/><duration>4</duration></note>" + " :|" * (bar + 1 == repeat_after)
        for bar, chord in enumerate(chords)
    ]
    return piece(folder, bars, "chart.musicxml")


def downbeat_errors(alignment):
    bars = alignment.measures
    return np.abs(bars["seconds"] - LEAD_SECONDS - 4 * BEAT_SECONDS * np.arange(len(bars)))


@pytest.mark.parametrize("semitones", [0, 3])
def test_a_chord_chart(tmp_path, semitones):
    chords = progression(20, seed=1)
    sound = band([*chords[:8], *chords], semitones=semitones)
    alignment = agogic.align(chart(tmp_path, chords, repeat_after=8), sound, sample_rate=RATE_HZ)
    assert (alignment.form, alignment.transposition_semitones, len(alignment.notes)) == ("1-8, 1-20", semitones, 0)
    assert downbeat_errors(alignment).max() < 0.03
    assert alignment.beats["seconds"] == pytest.approx(LEAD_SECONDS + BEAT_SECONDS * np.arange(112), abs=0.06)
    assert alignment.confidence > 0.85


def test_another_songs_chart_of_the_same_six_chords_is_mostly_unsure(tmp_path):
    score, sound = chart(tmp_path, progression(32, seed=2)), band(progression(32, seed=3))
    assert agogic.align(score, sound, sample_rate=RATE_HZ, force=True).confidence < 0.6


@pytest.mark.parametrize("as_symbols", [True, False])
def test_whole_bar_chords_against_off_beat_strumming_are_right_or_unsure(tmp_path, as_symbols):
    chords = progression(20, seed=4)
    names = {0: "C4", 2: "D4", 4: "E4", 5: "F4", 7: "G3", 9: "A3", 11: "B3"}
    bars = [" +".join(names[each] for each in TRIADS[chord]) for chord in chords]
    score = chart(tmp_path, chords) if as_symbols else piece(tmp_path, bars)
    sound = band(chords, strokes=(0.5, 1.5, 2.5, 3.5))
    alignment = agogic.align(score, sound, sample_rate=RATE_HZ)
    assert alignment.form == "1-20"
    assert downbeat_errors(alignment).max() < 0.35
    assert np.all((downbeat_errors(alignment) < 0.1) | (alignment.measures["confidence"] < 0.9))


def song(tmp_path, *, unsung=(), lifted_from=32, semitones=0, level=0.7):
    """A tune with a chorus that comes twice, sung softly inside a band that plays on through its rests."""
    chorus = tune_of(measures(8, seed=2))
    bars = [*tune_of(measures(8, seed=1)), *chorus, *tune_of(measures(8, seed=3)), *chorus]
    path, chords = piece(tmp_path, bars), progression(32, seed=5)
    notes = read_score(path).notes
    starts, bar = LEAD_SECONDS + (notes["quarter"] + 8) * BEAT_SECONDS, notes["measure_index"]
    ends, pitches = starts + notes["length_quarters"] * BEAT_SECONDS, notes["pitch"] + semitones * (bar >= lifted_from)
    backing = band([*chords[:2], *chords, *chords[:2]])
    change = int((LEAD_SECONDS + (4 * lifted_from + 8) * BEAT_SECONDS) * RATE_HZ)
    backing[change:] = band([*chords[:2], *chords, *chords[:2]], semitones=semitones)[change:]
    heard = ~np.isin(bar, unsung)
    voice = render(starts[heard], ends[heard], pitches[heard], len(backing) / RATE_HZ + 1, sung)[: len(backing)]
    return path, Take(backing + level * voice, starts, notes["quarter"], notes["pitch"])


def test_a_sung_line_against_a_band(tmp_path):
    path, take = song(tmp_path)
    alignment = agogic.align(path, take.samples, sample_rate=RATE_HZ)
    assert (alignment.form, alignment.transposition_semitones) == ("1-32", 0)
    assert errors_seconds(alignment, take).max() < 0.1
    assert np.mean(alignment.notes["confidence"] > 0.9) > 0.7


def test_bars_in_which_the_tune_is_not_heard_are_kept_but_doubted(tmp_path):
    path, take = song(tmp_path, unsung=range(16, 24))
    alignment = agogic.align(path, take.samples, sample_rate=RATE_HZ)
    assert alignment.form == "1-32"
    unheard = np.isin(alignment.notes["measure_index"], range(16, 24))
    assert errors_seconds(alignment, take)[~unheard].max() < 0.1
    confidence = alignment.notes["confidence"]
    assert np.all((errors_seconds(alignment, take) < 0.1) | (confidence < 0.9))
    assert confidence[unheard].mean() < confidence[~unheard].mean() - 0.2


@pytest.mark.parametrize("semitones", [1, 3, 5])
def test_a_last_verse_in_a_higher_key(tmp_path, semitones):
    path, take = song(tmp_path, lifted_from=24, semitones=semitones)
    alignment = agogic.align(path, take.samples, sample_rate=RATE_HZ)
    assert alignment.form == "1-32"
    assert errors_seconds(alignment, take).max() < 0.1


@pytest.mark.parametrize("instrument", [blown, struck])
def test_a_piano_score_against_its_tune_alone(tmp_path, instrument):
    bars = measures(24, seed=1)
    tune = read_score(piece(tmp_path, tune_of(bars), "tune.musicxml"))
    take = play(tune, range(24), instrument=instrument)
    thicker = [
        " ".join(f"{word} +{word[1]}4{word[3:]}" if word[0] == "+" else word for word in bar.split()) for bar in bars
    ]
    alignment = agogic.align(piece(tmp_path, thicker), take.samples, sample_rate=RATE_HZ)
    assert alignment.form == "1-24"
    times = take.seconds[np.searchsorted(take.quarters, alignment.notes["quarter"])]
    assert np.abs(alignment.notes["seconds"] - times).max() < 0.1
