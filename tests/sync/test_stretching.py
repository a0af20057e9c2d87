"""Sound moved to other times keeps its pitch, its channels and its attacks."""

from io import BytesIO

import numpy as np
import pytest
import soundfile
from performing import RATE_HZ, errors_seconds, joined, measures, noise, piece, play

import agogic
from agogic.audio.media import SoundTrack
from agogic.audio.spool import Spool, spool_channels
from agogic.audio.stretching import write_stretched
from agogic.files.writing import as_bytes
from agogic.score.read import read_score


def stretched(samples, rate_hz, runs, seconds):
    data = as_bytes(lambda path: write_stretched(path, Spool([samples], rate_hz), runs, seconds))
    return soundfile.read(BytesIO(data), always_2d=True)[0].T


def attack_seconds(samples, rate_hz):
    loud = np.flatnonzero(np.abs(samples) > 0.2)
    return loud[np.diff(loud, prepend=-rate_hz) > rate_hz / 200] / rate_hz


@pytest.mark.parametrize("rate_hz", [8000, 44_100])
def test_each_attack_comes_once_and_in_its_place_whatever_the_ratio(rate_hz):
    random = np.random.default_rng(0)
    times = np.cumsum(random.uniform(0.3, 0.6, 30))
    targets = 0.5 + np.r_[0, np.cumsum(np.diff(times) * np.geomspace(0.35, 6, 29))]
    samples = np.zeros(round((times[-1] + 1) * rate_hz))
    for start in np.rint(times[:-1] * rate_hz).astype(int):
        samples[start : start + rate_hz // 200] = 0.8 * (-1) ** np.arange(rate_hz // 200)
    result = stretched(samples, rate_hz, [(times, targets)], 60)
    assert result.shape == (1, 60 * rate_hz)
    assert attack_seconds(result[0], rate_hz) == pytest.approx(targets[:-1], abs=0.0025)


def test_slices_of_any_length_and_ratio_fill_their_room():
    random = np.random.default_rng(0)
    times, targets = np.cumsum(np.exp(random.uniform(np.log(0.02), np.log(8), (2, 120))), axis=1)
    samples = random.uniform(-0.5, 0.5, round(times[-1] * 8000))
    result = stretched(samples, 8000, [(times, targets)], targets[-1])[0]
    assert len(result) == round(targets[-1] * 8000)
    starts = np.rint(targets[:-1][np.diff(targets) < 3 * np.diff(times)] * 8000).astype(int)
    assert np.median([result[start : start + 80].std() for start in starts]) > 0.2


@pytest.mark.parametrize("channel_count", [1, 2, 6, 11])
def test_a_held_tone_keeps_its_pitch_level_and_place_among_the_channels(channel_count):
    levels = np.linspace(0.8, 0.1, channel_count)[:, None]
    samples = levels * np.sin(2 * np.pi * 440 * np.arange(4 * 22_050) / 22_050)
    result = stretched(samples, 22_050, [(np.array([0.1, 1, 1.4, 3, 3.9]), np.array([0.1, 0.6, 1.8, 3.1, 5]))], 5)
    windows = result[:, 4410:-4410].reshape(channel_count, -1, 441)
    assert np.sqrt(2 * np.mean(windows**2, axis=2)) / levels == pytest.approx(1, abs=0.1)
    assert np.abs(np.fft.rfft(result[0])).argmax() / 5 == pytest.approx(440, abs=1)


@pytest.mark.parametrize("subtype", ["PCM_16", "PCM_24"])
def test_an_unmoved_stretch_of_a_file_is_the_same_sound(tmp_path, subtype):
    samples = np.random.default_rng(0).uniform(-0.5, 0.5, (96_000, 2))
    soundfile.write(tmp_path / "a.flac", samples, 48_000, subtype)
    times = np.array([0.6, 1.0, 1.5])
    write_stretched(tmp_path / "a.wav", spool_channels(SoundTrack(tmp_path / "a.flac"), 0.5, 1.8), [(times, times)], 2)
    assert soundfile.info(tmp_path / "a.wav").subtype == subtype
    result = soundfile.read(tmp_path / "a.wav")[0]
    assert result[29_000:70_000] == pytest.approx(samples[29_000:70_000], abs=1e-4)
    assert not result[:27_000].any() and not result[73_000:].any()


def test_a_take_is_put_on_the_scores_grid_with_a_broken_bar_at_its_full_length(tmp_path):
    path = piece(tmp_path, measures(16, seed=1))
    score = read_score(path)
    first, second = play(score, range(6)), play(score, range(3, 16))
    kept = first.quarters < 22
    first = type(first)(first.samples[: round(first.seconds[~kept][0] * RATE_HZ)], *(row[kept] for row in first[1:]))
    take = joined(first, noise(1.5), second)
    alignment = agogic.align(path, take.samples, sample_rate=RATE_HZ)
    alignment.save(tmp_path / "grid.wav", sound="stretched")
    on_grid = take._replace(seconds=np.r_[first.quarters, second.quarters + 12] / 2)
    assert np.mean(errors_seconds(agogic.align(path, tmp_path / "grid.wav"), on_grid) < 0.015) > 0.97

    alignment.save(tmp_path / "grid.wav", sound="stretched", tempo=160)
    faster = on_grid._replace(seconds=on_grid.seconds * 120 / 160)
    assert np.mean(errors_seconds(agogic.align(path, tmp_path / "grid.wav"), faster) < 0.015) > 0.97

    alignment.save(tmp_path / "clicks.wav", sound="click-only", by="measure")
    clicks, rate_hz = soundfile.read(tmp_path / "clicks.wav")
    assert len(clicks) / rate_hz == pytest.approx(len(take.samples) / RATE_HZ, abs=1e-3)
    assert attack_seconds(clicks, rate_hz) == pytest.approx(alignment.measures["seconds"], abs=1e-3)
    assert np.mean(clicks != 0) < 0.04
