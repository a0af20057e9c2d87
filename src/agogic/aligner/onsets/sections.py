"""A long performance is timed in sections, so that memory does not grow with it."""

from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from agogic.aligner.onsets.events import ScoreEvents

SECTION_SECONDS = 600.0
OVERLAP_EVENTS = 100  # On either side. What is found for these is dropped.


class Section(NamedTuple):
    events: ScoreEvents
    own_events: slice  # Among those.
    fingerprint: bytes  # The same in two readings of a performance, if they agree about this section.

    @property
    def own_attacks(self) -> slice:
        return slice(*self.events.attacks.events.searchsorted([self.own_events.start, self.own_events.stop]))


def sections_of(events: ScoreEvents, whole: ScoreEvents, total_seconds: float) -> list[Section]:
    """`whole` are the same events on the performance's own clock, which does not depend on the reading."""
    seconds, count = np.maximum.accumulate(whole.rough_seconds[1]), len(events.quarters)
    moments = np.linspace(0, total_seconds, max(round(total_seconds / SECTION_SECONDS), 1) + 1)
    edges = np.unique(np.r_[0, seconds.searchsorted(moments[1:-1]), count]).tolist()
    sections = []
    for start, stop in pairwise(edges):
        first = max(start - OVERLAP_EVENTS, 0)
        section, span = _among(events, first, stop + OVERLAP_EVENTS), slice(first, stop + OVERLAP_EVENTS)
        marks = seconds[span], whole.pinned_seconds[span], *section.attacks[:2], section.departures[0]
        sections.append(Section(section, slice(start - first, stop - first), np.r_[stop - first, *marks].tobytes()))
    return sections


def _among(events: ScoreEvents, first: int, stop: int) -> ScoreEvents:
    notes, timeline = (first <= events.note_events) & (events.note_events < stop), events.timeline
    names = "note_index", "passage_index", "start_quarters", "end_quarters"
    return ScoreEvents(
        replace(timeline, **{name: getattr(timeline, name)[notes] for name in names}),
        events.note_events[notes] - first,
        events.quarters[first:stop],
        events.transpositions[first:stop],
        events.rough_seconds[:, first:stop],
        events.pinned_seconds[first:stop],
    )
