"""Alignments made from a known timing, with no method involved."""

import numpy as np

from agogic.api import Alignment
from agogic.audio.recording import Recording
from agogic.files.checksums import describe_files
from agogic.inputs.sources import Inputs
from agogic.methods.base import Timing
from agogic.score.model import NOTE, Form, Measure, Part, Score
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
