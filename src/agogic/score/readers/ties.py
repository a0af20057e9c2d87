"""Which noteheads are one sound."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from agogic.score.model import Form, Measure

TOUCHING_QUARTERS = 0.03


class Start(NamedTuple):
    """A notehead from which a tie leads on."""

    head: int
    quarter: float
    end_quarter: float
    voice: int


def join_ties(heads: np.ndarray, measures: tuple[Measure, ...], form: Form) -> tuple[np.ndarray, np.ndarray]:
    """For each of the sorted noteheads: the first of its chain, and how many quarters after that one it comes.

    A tie may cross any forward step of the form, so one chord can be tied into both endings.
    """
    first_head, offsets = np.arange(len(heads)), np.zeros(len(heads))
    earlier = defaultdict(list)
    for index, successors in enumerate(form.successors):
        for successor in successors:
            if successor > index:
                earlier[successor].append(index)
    starts: dict[tuple[int, ...], list[Start]] = defaultdict(list)  # By measure, part, pitch and drum.
    joined: set[tuple[int, int]] = set()  # A start, and the measure in which it was continued.
    tied = np.flatnonzero(heads["starts_tie"] | heads["stops_tie"])
    fields = ["quarter", "length_quarters", "measure_index", "voice", "starts_tie", "stops_tie"]
    rows = heads[tied][[*fields, "part", "pitch", "drum_key"]].tolist()
    for head, (quarter, length, index, voice, starts_tie, stops_tie, *sound) in zip(tied.tolist(), rows, strict=True):
        candidates = []
        for source in (index, *earlier[index][-8:]) if stops_tie else ():
            # This notehead's position, were its measure written straight after the source.
            barline = measures[source].quarter + measures[source].length_quarters
            here = quarter if source == index else barline + quarter - measures[index].quarter
            for start in starts[source, *sound][-4:]:
                gap = here - start.end_quarter
                taken = (start.head, index) in joined or (start.head, source) in joined
                if not taken and (gap > -TOUCHING_QUARTERS or here > start.quarter):
                    candidates.append((max(abs(gap), TOUCHING_QUARTERS), start.voice != voice, start, here))
        if candidates:
            *_, start, here = min(candidates)
            joined.add((start.head, index))
            first_head[head] = first_head[start.head]
            offsets[head] = round(offsets[start.head] + here - start.quarter, 9)
        if starts_tie:
            starts[index, *sound].append(Start(head, quarter, quarter + length, voice))
    return first_head, offsets
