"""What a person should check: the spans of the score that were not played, and the bars that are in doubt."""

import numpy as np

from agogic.methods.base import Timing
from agogic.result.model import DOUBTFUL_CONFIDENCE, Doubtful, Unplayed
from agogic.result.visits import NEAR_QUARTERS, MeasureVisits
from agogic.score.model import Score


def unplayed_spans(timing: Timing, visits: MeasureVisits) -> tuple[Unplayed, ...]:
    score = timing.timeline.score
    harmonic = np.zeros(0) if timing.chord_confidence is None else _harmonic_quarters(score)
    quarters = np.r_[score.notes["quarter"], harmonic]
    measure_index = np.r_[score.notes["measure_index"], visits.measure_index(harmonic)]
    missed = np.ones(len(quarters), bool)
    missed[timing.timeline.note_index] = False
    missed[len(score.notes) + visits.occurrences(harmonic)[0]] = False
    occasional = np.flatnonzero(score.notes["passes"])  # It is no omission to leave these out on the other passes.
    missed[occasional[visits.occurrences(quarters[occasional])[0]]] = False
    order = np.argsort(quarters, kind="stable")
    starts, ends = np.sort([passage[:2] for passage in visits.passages], axis=0).T
    spans = []
    for first, last in order[_runs(missed[order], np.ones(len(order) - 1, bool))]:
        # Widen the span to barlines, but not into what was played.
        start, end = visits.barline_quarters[measure_index[[first, last]] + [0, 1]]
        start = ends[ends < quarters[first] + NEAR_QUARTERS].max(initial=start)
        end = starts[starts > quarters[last] + NEAR_QUARTERS].min(initial=end)
        spans.append(Unplayed(visits.bars(start, end), round(float(start), 5), round(float(end), 5)))
    return tuple(spans)


def _harmonic_quarters(score: Score) -> np.ndarray:
    """The written positions at which a chord should sound: its symbol, and each barline that it is held across."""
    barlines = score.barline_quarters[sorted(set(score.form.order))]
    spans = np.array([(c.quarter, c.quarter + c.length_quarters) for c in score.chords if c.pitch_classes])
    starts, ends = spans.reshape(-1, 2).T
    latest_end = np.r_[-np.inf, ends][starts.searchsorted(barlines)]
    return np.union1d(starts, barlines[barlines < latest_end - NEAR_QUARTERS])


def doubtful_runs(measures: np.ndarray) -> tuple[Doubtful, ...]:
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
