"""From a method's `Timing` to a `Result`."""

import numpy as np

from agogic.audio.recording import Recording
from agogic.methods.base import Request, Timing
from agogic.result.model import DOUBTFUL_CONFIDENCE, Ambiguous, Doubtful, Pinned, Result, Unmatched, Unplayed
from agogic.result.tables import Clock, note_table, span_tables
from agogic.result.timemap import TimeMap
from agogic.result.visits import NEAR_QUARTERS, MeasureVisits
from agogic.score.timeline import Passage, Timeline


def build(timing: Timing, recording: Recording | None, request: Request) -> Result:
    """Without the recording, loudness is left empty."""
    score = timing.timeline.score
    start = recording.start_seconds if recording else 0.0
    length = recording.seconds if recording else float(max(timing.knot_seconds[-1], timing.onset_seconds.max()))
    passages = [Passage(float(a), float(b), bool(departs)) for a, b, departs in timing.timeline.passages]
    visits = MeasureVisits(score.measures, passages)
    time_map = TimeMap(np.round(timing.knot_quarters, 6), np.round(timing.knot_seconds + start, 4))
    clock = Clock(time_map, start, start + length)
    notes, played_quarters = note_table(timing, visits, clock)
    beats, measures = span_tables(timing, visits, clock, recording)

    def in_file(seconds: float) -> float:
        return round(float(seconds) + start, 3)

    return Result(
        title=score.title,
        method=request.method,
        options={
            "force": bool(request.force),
            "settings": {name: str(value) for name, value in request.settings.items()},
        },
        anchors=tuple(Pinned(float(a.quarter), a.pass_number, in_file(a.seconds)) for a in request.anchors),
        start_seconds=round(start, 4),
        end_seconds=round(start + length, 4),
        notes=notes,
        beats=beats,
        measures=measures,
        note_played_quarters=played_quarters,
        visits=visits,
        time_map=time_map,
        transposition_semitones=int(timing.transposition_semitones),
        tuning_cents=round(float(timing.tuning_cents), 1),
        drift_cents=round(float(timing.drift_cents), 1),
        unplayed=_unplayed(timing.timeline, visits),
        unmatched=tuple(Unmatched(in_file(a), in_file(b)) for a, b in timing.unmatched_seconds),
        ambiguities=tuple(
            Ambiguous(in_file(a), in_file(b), float(quarter), visits.bars(quarter, quarter))
            for a, b, quarter in timing.ambiguities
        ),
        doubtful=_doubtful(measures),
    )


def _unplayed(timeline: Timeline, visits: MeasureVisits) -> tuple[Unplayed, ...]:
    notes = timeline.score.notes
    missed = np.ones(len(notes), bool)
    missed[timeline.note_index] = False
    starts, ends = np.sort([passage[:2] for passage in visits.passages], axis=0).T
    spans = []
    for first, last in _runs(missed, np.ones(len(notes) - 1, bool)):
        # Widen the notes' span to barlines, but not into what was played.
        start, end = visits.barline_quarters[notes["measure_index"][[first, last]] + [0, 1]]
        start = ends[ends < notes["quarter"][first] + NEAR_QUARTERS].max(initial=start)
        end = starts[starts > notes["quarter"][last] + NEAR_QUARTERS].min(initial=end)
        spans.append(Unplayed(visits.bars(start, end), round(float(start), 5), round(float(end), 5)))
    return tuple(spans)


def _doubtful(measures: np.ndarray) -> tuple[Doubtful, ...]:
    runs = _runs(measures["confidence"] < DOUBTFUL_CONFIDENCE, np.diff(measures["measure_index"]) == 1)
    return tuple(
        Doubtful(
            "-".join(dict.fromkeys((first["measure"], last["measure"]))),
            int(first["pass"]),
            float(first["seconds"]),
            float(last["end_seconds"]),
        )
        for first, last in measures[runs]
    )


def _runs(chosen: np.ndarray, follows: np.ndarray) -> np.ndarray:
    """The first and last index of each run of chosen entries in which each follows from the one before."""
    joined = chosen[:-1] & chosen[1:] & follows
    return np.c_[np.flatnonzero(chosen & ~np.r_[False, joined]), np.flatnonzero(chosen & ~np.r_[joined, False])]
