"""A timeline cut into concurrencies: spans in which the same notes sound. Enguehard calls them events."""

from dataclasses import dataclass

import numpy as np

from agogic.score.model import UNPITCHED
from agogic.score.timeline import Timeline

PITCHES = 128


@dataclass(frozen=True, eq=False)
class Concurrencies:
    """The first and the last are the rests before and after the music, so there is one more than there are cuts."""

    timeline: Timeline
    cut_quarters: np.ndarray  # Played; from the first onset to the last note's end.
    counts: np.ndarray  # Concurrencies by MIDI pitches: how many such notes sound.
    attacks: np.ndarray  # Whether a note, pitched or not, starts with each.

    def __len__(self) -> int:
        return len(self.counts)

    def stretched_seconds(self, span_seconds: tuple[float, float]) -> np.ndarray:
        """The cuts' times, were the score played as written but for one change of speed that makes it fill the span."""
        nominal = self.timeline.nominal_seconds(self.cut_quarters)
        return np.interp(nominal, nominal[[0, -1]], span_seconds)


def concurrencies_of(timeline: Timeline, span_seconds: float, shortest_seconds: float) -> Concurrencies:
    """Cut wherever a note starts or ends, but no closer than `shortest_seconds` once the score fills the span.

    Onsets have the first claim to a cut, so that the small gaps between a sequencer's notes do not become rests.
    """
    starts, ends = timeline.nominal_seconds(timeline.start_quarters), timeline.nominal_seconds(timeline.end_quarters)
    gap = shortest_seconds * (ends.max() - starts[0]) / span_seconds
    onsets = _thinned(starts, np.flatnonzero(starts <= max(ends.max() - gap, starts[0])), gap)
    fences = np.r_[starts[onsets], ends.max()]
    following = np.searchsorted(fences, ends).clip(1)
    clear = np.flatnonzero(np.minimum(ends - fences[following - 1], fences[following] - ends) >= gap)
    releases = _thinned(ends, clear[np.argsort(ends[clear])], gap)
    cuts = np.sort(np.r_[timeline.start_quarters[onsets], timeline.end_quarters[releases], timeline.end_quarters.max()])

    entering = np.searchsorted(cuts, timeline.start_quarters, side="right").clip(max=len(cuts) - 1)
    leaving = np.maximum(np.searchsorted((cuts[:-1] + cuts[1:]) / 2, timeline.end_quarters), entering) + 1
    pitched = timeline.pitches != UNPITCHED
    changes = np.zeros((len(cuts) + 1, PITCHES), np.int16)
    np.add.at(changes, (entering[pitched], timeline.pitches[pitched]), 1)
    np.add.at(changes, (leaving[pitched], timeline.pitches[pitched]), -1)
    attacks = np.bincount(entering, minlength=len(changes)) > 0
    return Concurrencies(timeline, cuts, np.cumsum(changes, axis=0, dtype=np.int16), attacks)


def _thinned(times: np.ndarray, rising: np.ndarray, gap: float) -> np.ndarray:
    """Of the indices `rising`, each whose time is at least `gap` after the last one kept."""
    ordered = times[rising]
    successors = np.maximum(np.searchsorted(ordered, ordered + gap), np.arange(len(rising)) + 1).tolist()
    kept, position = [], 0
    while position < len(successors):
        kept.append(position)
        position = successors[position]
    return rising[kept]
