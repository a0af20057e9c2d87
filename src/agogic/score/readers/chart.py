"""The chord symbols that a reader collects, and their places in the finished score."""

from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from agogic.score.model import ChordSymbol, Form
from agogic.score.readers.bars import Layout
from agogic.score.readers.harmony import NO_CHORD, Harmony


class WrittenChord(NamedTuple):
    bar_index: int
    offset_quarters: float
    part: int
    harmony: Harmony  # At the pitch of its part's notes.
    id: str
    capo: int = 0  # The fret.


@dataclass
class Chart:
    chords: list[WrittenChord] = field(default_factory=list)
    repeated_bars: dict[int, int] = field(default_factory=dict)  # Each bar with a % sign, and the one that it repeats.

    def placed_chords(self, layout: Layout, form: Form, notes: np.ndarray) -> tuple[ChordSymbol, ...]:
        """Of several symbols at one place, the first of the highest part counts."""
        if not self.chords:
            return ()
        end = round(layout.whole[-1].quarter + layout.whole[-1].length_quarters, 9)
        written: dict[float, WrittenChord] = {}
        for chord in sorted(self._with_repeats(), key=lambda chord: chord.part):
            quarter = round(max(layout.whole[chord.bar_index].quarter + chord.offset_quarters, 0.0), 9)
            if quarter < end:
                written.setdefault(quarter, chord)
        written = dict(sorted(written.items()))
        if any(chord.capo for chord in written.values()) and _names_shapes(written, notes):
            written = {at: chord._replace(harmony=chord.harmony.moved(chord.capo)) for at, chord in written.items()}
        starts = [measure.quarter for measure in layout.measures]
        symbols = _restated({at: (chord.harmony, chord.id) for at, chord in written.items()}, [*starts, end], form)
        indices = np.searchsorted(starts, list(symbols), side="right") - 1
        return tuple(
            ChordSymbol(quarter, round(stop - quarter, 9), index, *symbols[quarter][0], symbols[quarter][1])
            for (quarter, stop), index in zip(pairwise([*symbols, end]), indices.tolist(), strict=True)
        )

    def _with_repeats(self) -> list[WrittenChord]:
        """A repeated bar with no symbols of its own has the harmonies of the one that it repeats."""
        by_bar = defaultdict(list)
        for chord in sorted(self.chords, key=lambda chord: chord[:2]):
            by_bar[chord.bar_index].append(chord)
        in_force: list[list[WrittenChord]] = [[]]  # Before each bar: one symbol, or none.
        for index in range(max([*by_bar, *self.repeated_bars]) + 1):
            if not by_bar[index] and (source := self.repeated_bars.get(index)) is not None:
                opens = any(chord.offset_quarters <= 0 for chord in by_bar[source])
                held = [] if opens or in_force[source] == in_force[index] else in_force[source]
                repeated = [*(chord._replace(offset_quarters=0.0) for chord in held), *by_bar[source]]
                by_bar[index] = [chord._replace(bar_index=index) for chord in repeated]
            in_force.append(by_bar[index][-1:] or in_force[-1])
        return [chord for chords in by_bar.values() for chord in chords]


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
