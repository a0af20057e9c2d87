"""The chord symbols and slashes that a reader collects, and their places in the finished score."""

from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from agogic.score.model import ChordSymbol, Form, Measure, Slash
from agogic.score.readers.harmony import NO_CHORD, Harmony
from agogic.score.readers.ties import TOUCHING_QUARTERS


class WrittenChord(NamedTuple):
    measure_index: int
    offset_quarters: float
    part: int
    harmony: Harmony  # At the pitch of its part's notes.
    id: str
    capo: int = 0  # The fret.


@dataclass
class Chart:
    chords: list[WrittenChord] = field(default_factory=list)
    slashes: list[Slash] = field(default_factory=list)  # Until they are placed, `quarter` counts from the barline.
    tied_slashes: set[str] = field(default_factory=set)  # The ids of those that a tie leads to.

    def placed_slashes(self, measures: tuple[Measure, ...]) -> tuple[Slash, ...]:
        """One for each stroke of each part, however many noteheads show it."""
        by_part: defaultdict[int, list[Slash]] = defaultdict(list)
        placed = (s._replace(quarter=round(measures[s.measure_index].quarter + s.quarter, 9)) for s in self.slashes)
        for slash in sorted(placed, key=lambda slash: slash.quarter):
            strokes = by_part[slash.part]
            gap = slash.quarter - strokes[-1].quarter if strokes else np.inf
            tied = slash.id in self.tied_slashes and strokes and gap < strokes[-1].length_quarters + TOUCHING_QUARTERS
            if tied or not gap:
                length = max(strokes[-1].length_quarters, round(gap + slash.length_quarters, 9))
                strokes[-1] = strokes[-1]._replace(length_quarters=length)
            else:
                strokes.append(slash)
        return tuple(sorted((slash for strokes in by_part.values() for slash in strokes), key=lambda s: s.quarter))

    def placed_chords(self, measures: tuple[Measure, ...], form: Form, notes: np.ndarray) -> tuple[ChordSymbol, ...]:
        """Of several symbols at one place, the first of the highest part counts."""
        if not self.chords:
            return ()
        starts = [measure.quarter for measure in measures]
        end = round(starts[-1] + measures[-1].length_quarters, 9)
        written: dict[float, WrittenChord] = {}
        for chord in sorted(self.chords, key=lambda chord: chord.part):
            quarter = round(max(starts[chord.measure_index] + chord.offset_quarters, 0.0), 9)
            if quarter < end:
                written.setdefault(quarter, chord)
        written = dict(sorted(written.items()))
        if any(chord.capo for chord in written.values()) and _names_shapes(written, notes):
            written = {at: chord._replace(harmony=chord.harmony.moved(chord.capo)) for at, chord in written.items()}
        symbols = _restated({at: (chord.harmony, chord.id) for at, chord in written.items()}, [*starts, end], form)
        indices = np.searchsorted(starts, list(symbols), side="right") - 1
        return tuple(
            ChordSymbol(quarter, round(stop - quarter, 9), index, *symbols[quarter][0], symbols[quarter][1])
            for (quarter, stop), index in zip(pairwise([*symbols, end]), indices.tolist(), strict=True)
        )


def _names_shapes(written: dict[float, WrittenChord], notes: np.ndarray) -> bool:
    """Whether the symbols name the shapes that are fingered above a capo, as they do unless the notes say otherwise."""
    chords = list(written.values())
    pitched = notes[(notes["pitch"] >= 0) & (notes["quarter"] >= next(iter(written)))]
    in_force = np.searchsorted(list(written), pitched["quarter"], side="right") - 1
    votes = 0
    for index, pitch in zip(in_force.tolist(), pitched["pitch"].tolist(), strict=True):
        pitch_classes = chords[index].harmony.pitch_classes
        votes += ((pitch - chords[index].capo) % 12 in pitch_classes) - (pitch % 12 in pitch_classes)
    return votes >= 0


def _restated(
    symbols: dict[float, tuple[Harmony, str]], barlines: list[float], form: Form
) -> dict[float, tuple[Harmony, str]]:
    """A second ending or a coda with no symbol of its own goes on with the harmony of the measure that leads to it."""
    quarters = list(symbols)

    def before(quarter: float) -> tuple[Harmony, str]:
        place = bisect_left(quarters, quarter)
        return symbols[quarters[place - 1]] if place else (NO_CHORD, "")

    reached = {form.order[0]}
    for source, target in pairwise(form.order):
        start = barlines[target]
        if target not in reached and start not in symbols and before(barlines[source + 1]) != before(start):
            symbols[start] = before(barlines[source + 1])
            quarters.insert(bisect_left(quarters, start), start)
        reached.add(target)
    return {quarter: symbols[quarter] for quarter in quarters}
