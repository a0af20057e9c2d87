"""Sound is written a block at a time: the joins cannot be heard, and length takes no memory."""

import tracemalloc

import numpy as np
import pytest
import soundfile
from made_results import alignment_of, scale_score, timing_of

from agogic.audio import spool
from agogic.export import sound
from agogic.inputs.sound import mono_sound
from agogic.view.sound import pack

RATE_HZ = 8000


def take(folder, measure_count):
    """Its two channels would cancel if they were simply added."""
    timing = timing_of(scale_score(measure_count), quarter_seconds=2.0, rubato=0.3)
    samples = np.random.default_rng(0).uniform(-0.3, 0.3, round(timing.knot_seconds[-1] + 1) * RATE_HZ)
    soundfile.write(folder / "take.wav", np.c_[samples, -samples], RATE_HZ)
    return alignment_of(timing, audio_path=folder / "take.wav")


@pytest.mark.parametrize("kind", ["clicks", "score", "click-only"])
def test_the_size_of_the_blocks_changes_nothing(tmp_path, monkeypatch, kind):
    alignment = take(tmp_path, 1)
    alignment.save(tmp_path / "whole.wav", sound=kind)
    monkeypatch.setattr(spool, "BLOCK_SAMPLES", 700)
    monkeypatch.setattr(sound, "BLOCK_SAMPLES", 700)
    monkeypatch.setattr(sound, "SYNTHESIS_SAMPLES", 30_000)
    alignment.save(tmp_path / "cut.wav", sound=kind)
    whole, cut = (soundfile.read(tmp_path / name)[0] for name in ("whole.wav", "cut.wav"))
    assert np.abs(whole).max() > 0.5
    np.testing.assert_allclose(cut, whole, atol=1e-4)


def test_the_spooled_sound_is_the_one_that_was_aligned(tmp_path):
    inputs = take(tmp_path, 1).inputs
    inputs.start, inputs.end = 1.5, 7.0
    aligned, spooled = inputs.recording(22_050).samples, mono_sound(inputs, 22_050)
    np.testing.assert_allclose(np.hstack(list(spooled.blocks(np.abs(aligned).max())))[0], aligned, atol=1e-6)


def test_lost_sound_is_silence_and_an_overlap_is_left_out():
    blocks = [(0.0, [np.arange(1.0, 5)]), (0.6, [np.arange(5.0, 9)]), (0.8, [np.arange(9.0, 19)])]
    assert np.hstack(list(spool.gapless(blocks, 10, 0.2, 1.2))).tolist() == [[3, 4, 0, 0, 5, 6, 7, 8, 11, 12]]


@pytest.mark.parametrize("kind", ["clicks", "score", "click-only", "stretched", "page"])
def test_memory_does_not_grow_with_the_length(tmp_path, monkeypatch, kind):
    monkeypatch.setattr("agogic.audio.media.BLOCK_SAMPLES", 1 << 16)
    monkeypatch.setattr("agogic.audio.stretching.SLICES_AT_ONCE", 4)
    monkeypatch.setattr(sound, "SYNTHESIS_SAMPLES", spool.BLOCK_SAMPLES)
    peaks = []
    for measure_count in (5, 5, 25):  # The first run imports.
        alignment = take(tmp_path, measure_count)
        tracemalloc.start()
        if kind == "page":
            pack(alignment.inputs, bits_per_second=16_000)
        else:
            alignment.save(tmp_path / "a.wav", sound=kind, tempo=30 if kind == "stretched" else None)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.3 * peaks[1]
