"""Random two-part tunes, played in memory with uneven timing."""

from dataclasses import replace

import numpy as np
from made_results import scale_score

from agogic.audio.recording import Recording
from agogic.methods.learning import Pair, Truth
from agogic.score.model import Form
from agogic.score.timeline import passages_of, unfold


def tune(measure_count=8, seed=0, *, repeat_after=None):
    """A note on every beat over a note a bar. `repeat_after` measures, there is a repeat sign."""
    random, score = np.random.default_rng(seed), scale_score(measure_count)
    melody, bass = score.notes.copy(), score.notes[::4].copy()
    melody["pitch"] = 67 + np.cumsum(random.integers(1, 12, len(melody))) % 12
    bass["pitch"], bass["length_quarters"] = random.choice([48, 53, 55], len(bass)), 2
    notes = np.sort(np.r_[melody, bass], order=["quarter", "pitch"])
    form = score.form
    if repeat_after:
        successors = list(form.successors)
        successors[repeat_after - 1] += (0,)
        form = Form(tuple(successors), form.final_measures, (*range(repeat_after), *form.order))
    return replace(score, notes=notes, note_ids=tuple(map(str, range(len(notes)))), form=form)


def played(score, rate_hz, seed=0, *, order=None, lead_seconds=0.5, semitones=0.0):
    timeline = unfold(score, passages_of(score, order or score.form.order))
    random, beat_count = np.random.default_rng(seed), round(timeline.passage_quarters[-1])
    lengths = 0.4 * np.exp(0.25 * np.sin(np.arange(beat_count) / 5 + seed) + random.normal(0, 0.08, beat_count))
    beats = lead_seconds + np.r_[0, np.cumsum(lengths)]
    starts, ends = beats[timeline.start_quarters.astype(int)], beats[timeline.end_quarters.astype(int)]
    samples = np.zeros(round((beats[-1] + lead_seconds) * rate_hz) + 1, np.float32)
    for start, end, pitch in zip(starts, ends, timeline.pitches, strict=True):
        seconds = np.arange(int((end - start) * rate_hz)) / rate_hz
        phase = 2 * np.pi * 440 * 2 ** ((pitch + semitones - 69) / 12) * seconds
        tone = sum(np.sin(k * phase) / k for k in (1, 2, 3)) * np.exp(-2 * seconds) * np.minimum(seconds[::-1] * 100, 1)
        samples[int(start * rate_hz) :][: len(tone)] += 0.2 * tone
    truth = Truth(score.notes["quarter"][timeline.note_index], starts)
    return Pair(score, Recording("take", samples, rate_hz), truth)


def sources(count):
    return [lambda rate_hz, seed=seed: played(tune(seed=seed), rate_hz, seed) for seed in range(count)]


def mean_error_seconds(timing, pair):
    return np.abs(timing.onset_seconds - pair.truth.seconds).mean()
