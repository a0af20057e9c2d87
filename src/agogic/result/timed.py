"""The positions whose times a method measured. All other times are interpolated between them, or guessed beyond."""

import numpy as np

from agogic.methods.base import Timing
from agogic.result.visits import NEAR_QUARTERS, MeasureVisits


class TimedPositions:
    """The notes' onsets and the positions that were timed from chord symbols, in played quarters and in order."""

    def __init__(self, timing: Timing, visits: MeasureVisits) -> None:
        timeline = timing.timeline
        harmonic, harmonic_confidence = timing.chord_confidence or (np.zeros(0), np.zeros(0))
        note_confidence = np.full(len(timeline.note_index), np.nan) if timing.confidence is None else timing.confidence
        quarters = np.r_[timeline.start_quarters, harmonic]
        order = np.argsort(quarters, kind="stable")
        self.quarters = quarters[order]
        self.confidence = np.r_[note_confidence, harmonic_confidence][order]
        self.end_quarter = note_end_quarters(timing, visits).max(initial=-np.inf)
        if len(harmonic):
            self.end_quarter = max(self.end_quarter, _harmony_end(timing, visits, harmonic.max()))
        # A grace note's position is only nominal, so it says nothing about the tempo.
        is_grace = timeline.score.notes["grace_rank"][timeline.note_index] > 0
        self._metrical = np.sort(np.r_[timeline.start_quarters[~is_grace], harmonic])
        self._break_quarters = visits.break_quarters

    def mean_confidence(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """Over the positions in each span or, where it has none, the one on either side. NaN before the first."""
        first, stop = np.searchsorted(self.quarters, np.array([starts, ends]) - NEAR_QUARTERS)
        too_early, empty = stop == 0, first >= stop
        first, stop = np.maximum(first - empty, 0), np.minimum(stop + empty, len(self.confidence))
        totals = np.r_[0, np.cumsum(self.confidence, dtype=float)]
        return np.where(too_early, np.nan, (totals[stop] - totals[first]) / (stop - first))

    def measured_parts(self, starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The part of each span that lies between two timed positions with no break between them. It may be empty."""
        edges = np.r_[-np.inf, self._break_quarters, np.inf]
        stretch = edges.searchsorted(starts + NEAR_QUARTERS) - 1
        bounds = self._metrical.searchsorted(edges - NEAR_QUARTERS)
        earliest = np.r_[self._metrical, np.inf][bounds[stretch]]
        latest = np.r_[-np.inf, self._metrical][bounds[stretch + 1]]
        first = np.clip(earliest, starts, ends)
        return first, np.clip(latest, first, ends)


def note_end_quarters(timing: Timing, visits: MeasureVisits) -> np.ndarray:
    """A note holds across a repeat sign, but not across a cut or a restart."""
    stops = visits.next_break(visits.passage_quarters[:-1])
    if visits.passages[-1].end_quarter > visits.barline_quarters[-1] - NEAR_QUARTERS:
        stops[stops == stops[-1]] = np.inf  # The last notes may outlast the last measure.
    return np.minimum(timing.timeline.end_quarters, stops[timing.timeline.passage_index])


def _harmony_end(timing: Timing, visits: MeasureVisits, played_quarter: float) -> float:
    """Where the chord that sounds at this position gives way to the next, or the playing ends."""
    _, changes = visits.occurrences(np.array([chord.quarter for chord in timing.timeline.score.chords]))
    return float(changes[changes > played_quarter + NEAR_QUARTERS].min(initial=visits.passage_quarters[-1]))
