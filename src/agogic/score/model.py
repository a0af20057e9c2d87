"""A score as it is written. Positions are in quarters from its start, with no repeat unfolded."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

UNPITCHED = -1

NOTE = np.dtype(
    [
        ("quarter", "f8"),  # A grace note has its main note's.
        ("length_quarters", "f8"),  # Of the whole tie chain; 0 for a grace note that is not tied on.
        ("pitch", "i2"),  # Sounding MIDI number, or UNPITCHED.
        ("part", "i2"),
        ("measure_index", "i4"),
        ("grace_rank", "i2"),  # How many places before its main note a grace note sounds; else 0.
        ("ornamented", "?"),  # A trill, mordent or turn: its neighbours sound too.
        ("rolled", "?"),
        ("velocity", "u1"),
        ("drum_key", "u1"),  # General MIDI key of an unpitched note.
        ("alter", "i1"),  # Sharps (+) or flats (-) in the spelling of `pitch`.
        ("staff", "u1"),
        ("voice", "u1"),
    ]
)


class Measure(NamedTuple):
    number: str  # As printed.
    quarter: float
    length_quarters: float
    beats: int  # The time signature's upper number.
    beat_unit: int  # Its lower number.
    first_beat: float = 1.0  # Later than 1 in a pickup, which counts back from the barline.
    key_fifths: int = 0


class Part(NamedTuple):
    name: str
    program: int = 0  # General MIDI, from 0.


class Syllable(NamedTuple):
    note_index: int
    verse: int  # From 1.
    text: str
    ends_word: bool


@dataclass(frozen=True)
class Form:
    """The ways through the measures that the repeat signs, endings and jumps allow. All are measure indices."""

    successors: tuple[tuple[int, ...], ...]  # For each measure, those that may come next.
    final_measures: tuple[int, ...]  # Those after which the piece may end.
    order: tuple[int, ...]  # The reading that takes every repeat, but none again after a D.C. or D.S.

    @property
    def links(self) -> list[tuple[int, int]]:
        """Each written way from one measure's end to the start of another than the next."""
        return [(one, other) for one, others in enumerate(self.successors) for other in others if other != one + 1]


@dataclass(frozen=True, eq=False)
class Score:
    name: str  # The file's, for messages.
    notes: np.ndarray  # Of NOTE, sorted by quarter, then grace notes first, then pitch. A tie chain is one note.
    note_ids: tuple[str, ...]
    measures: tuple[Measure, ...]  # End to end, covering every onset.
    parts: tuple[Part, ...]
    form: Form
    tempi: tuple[tuple[float, float], ...] = ((0.0, 120.0),)  # (quarter, quarters a minute), the first at 0.
    title: str = ""
    lyrics: tuple[Syllable, ...] = ()
    # Note index -> (id, quarters after the onset) of each later notehead of its tie chain.
    tied_noteheads: dict[int, tuple[tuple[str, float], ...]] = field(default_factory=dict)
    tied_measures: dict[str, int] = field(default_factory=dict)  # Id -> measure index of each of those noteheads.

    @cached_property
    def barline_quarters(self) -> np.ndarray:
        """Each measure's start, then the last one's end."""
        last = self.measures[-1]
        return np.array([*(measure.quarter for measure in self.measures), last.quarter + last.length_quarters])

    def nominal_seconds(self, quarters: np.ndarray) -> np.ndarray:
        """The time of written positions at the written tempi."""
        starts, per_minute = np.array(self.tempi).T
        elapsed = np.r_[0, np.cumsum(np.diff(starts) * 60 / per_minute[:-1])]
        index = np.maximum(np.searchsorted(starts, quarters, side="right") - 1, 0)
        return elapsed[index] + (quarters - starts[index]) * 60 / per_minute[index]
