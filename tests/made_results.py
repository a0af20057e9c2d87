"""Alignments made from a known timing, with no method involved."""

from dataclasses import replace
from itertools import compress, cycle

import numpy as np

from agogic.api import Alignment
from agogic.audio.recording import Recording
from agogic.files.checksums import describe_files
from agogic.inputs.sources import Inputs
from agogic.methods.base import Timing
from agogic.score.model import NOTE, ChordSymbol, Form, Measure, Part, Score, Slash
from agogic.score.timeline import unfold

RATE_HZ = 2000


def scale_score(measure_count=8, *, beats=4, beat_unit=4, pickup_quarters=0.0, part="Piano", **fields):
    """A note on every beat, and no repeat."""
    step, length = 4 / beat_unit, 4 * beats / beat_unit
    measures = [Measure("0", 0.0, pickup_quarters, beats, beat_unit, beats + 1 - pickup_quarters / step)]
    measures = measures[: bool(pickup_quarters)]
    measures += [
        Measure(str(i + 1), pickup_quarters + i * length, length, beats, beat_unit) for i in range(measure_count)
    ]
    notes = np.zeros(round((pickup_quarters + measure_count * length) / step), NOTE)
    notes["quarter"] = np.arange(len(notes)) * step
    notes["length_quarters"] = step
    notes["pitch"] = np.resize([60, 62, 64, 65, 67, 69, 71], len(notes))
    notes["velocity"] = 80
    notes["measure_index"] = np.searchsorted([m.quarter for m in measures], notes["quarter"], side="right") - 1
    count = len(measures)
    form = Form((*((i + 1,) for i in range(count - 1)), ()), (count - 1,), tuple(range(count)))
    return Score(
        "scale", notes, tuple(f"n{i}" for i in range(len(notes))), tuple(measures), (Part(part),), form, **fields
    )


def timing_of(score, passages=None, *, lead_seconds=1.0, quarter_seconds=0.5, break_seconds=3.0, rubato=0.0, **fields):
    """A steady or swaying tempo, with a break before each passage that departs from the score."""
    timeline = unfold(score, passages)
    breaks = timeline.passage_quarters[1:-1][[passage.departs for passage in timeline.passages[1:]]]

    def seconds(quarters, side):
        swaying = quarters + rubato * np.sin(quarters)
        return lead_seconds + quarter_seconds * swaying + break_seconds * np.searchsorted(breaks, quarters, side)

    knots = np.unique(np.r_[timeline.start_quarters, timeline.passage_quarters])
    knot_quarters = np.sort(np.r_[knots, breaks])
    knot_seconds = np.sort(np.r_[seconds(knots, "right"), seconds(breaks, "left")])
    return Timing(timeline, seconds(timeline.start_quarters, "right"), knot_quarters, knot_seconds, **fields)


def alignment_of(timing, *, samples=None, start_seconds=0.0, score_path=None, audio_path=None):
    if samples is None:
        hum = 0.1 * np.sqrt(2) * np.sin(np.arange(20) * np.pi / 10)  # At -20 dB.
        samples = np.resize(hum.astype(np.float32), round((timing.knot_seconds[-1] + 1) * RATE_HZ))
    inputs = Inputs(describe_files(score=score_path, audio=audio_path), held_score=timing.timeline.score)
    if audio_path is None:
        inputs.held_samples = (samples, RATE_HZ)
    return Alignment.from_timing(timing, Recording("take", samples, RATE_HZ, start_seconds), inputs, method="auto")


def chart_score(measure_count=8, *, tune_measures=(), **fields):
    """C, F and G7 in turn, each for two bars, over a slash on every beat. Only `tune_measures` have notes."""
    score = scale_score(measure_count, **fields)
    kept = np.isin(score.notes["measure_index"], tune_measures)
    harmonies = cycle([((0, 4, 7), None, "C"), ((5, 9, 0), None, "F"), ((7, 11, 2, 5), None, "G7")])
    chords = [ChordSymbol(4.0 * bar, 8.0, bar, *next(harmonies), f"h{bar}") for bar in range(0, measure_count, 2)]
    slashes = [Slash(float(beat), 1.0, beat // 4, 0, False, f"s{beat}") for beat in np.flatnonzero(~kept).tolist()]
    note_ids = tuple(compress(score.note_ids, kept))
    return replace(score, notes=score.notes[kept], note_ids=note_ids, chords=tuple(chords), slashes=tuple(slashes))


def chart_timing(score, passages=None, *, doubtful_quarters=(), **options):
    """Each beat that has no note is timed from the harmony."""
    timing = timing_of(score, passages, **options)
    beats = np.setdiff1d(np.arange(timing.timeline.passage_quarters[-1]), timing.timeline.start_quarters)
    confidence = np.where(np.isin(beats, doubtful_quarters), 0.2, 0.8)
    return replace(timing, confidence=np.ones(len(timing.onset_seconds)), chord_confidence=(beats, confidence))
