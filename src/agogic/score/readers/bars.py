"""From the bars of a file to a score's measures, with their lengths, numbers and movements."""

import math
import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from string import ascii_lowercase

import numpy as np

from agogic.score.model import Measure, Movement
from agogic.score.signs import Signs

ROUNDING_QUARTERS = 0.02  # Tuplets in whole ticks can miss the barline by this much.
_UNCOUNTED = re.compile(r"X\d+")  # MuseScore's and Finale's name for a bar that is left out of the count.
_NUMERAL = r"(?:[IVX]{1,4}|\d{1,2}(?=\.))"
_HEADING = re.compile(rf"(?i:(?:no|nr|mvt|movement|var|variation)\.? ?(?:\d+|[IVX]+)\b)|{_NUMERAL}(?:\.|$| [-\u2013])")
_INNER_SECTION = re.compile(r"(?i)\W*(trio|coda|alternativo)\b")


@dataclass(slots=True)
class Bar:
    number: str = ""
    length_quarters: float = 0.0  # Of its fullest part.
    padded_quarters: float = 0.0  # The same with hidden rests and cue notes, which often spill over the barline.
    meter: tuple[int, int] | None = None  # This and the key are given where they change; (0, 4) is no meter.
    key_fifths: int | None = None
    uncounted: bool = False
    signs: Signs = field(default_factory=Signs)
    inner: dict[float, Signs] = field(default_factory=dict)  # What ends and starts at each barline inside it.
    jump_offset_quarters: float = 0.0  # Where its Fine, D.C. or the like stands.
    words: list[str] = field(default_factory=list)  # Those at its start, any of which may be a heading.
    tempo_words: str = ""

    def inner_barline(self, offset_quarters: float) -> Signs:
        return self.inner.setdefault(round(offset_quarters, 6), Signs())

    def read_words(self, text: str, offset_quarters: float, *, is_tempo: bool) -> None:
        if self.signs.read_words(text):
            self.jump_offset_quarters = offset_quarters
        elif not offset_quarters and (text := " ".join(re.sub("[\ue000-\uf8ff].*", "", text).split()).rstrip(" (")):
            self.words.append(text)
            self.tempo_words = self.tempo_words or text * is_tempo


class Layout:
    """A bar is one measure, unless a repeat sign or a Fine stands inside it."""

    def __init__(self, bars: Sequence[Bar]) -> None:
        self.whole = numbered(_whole_measures(bars), bars)  # One for each bar.
        self.signs: list[Signs] = []
        measures: list[Measure] = []
        firsts = []
        for bar, whole in zip(bars, self.whole, strict=True):
            firsts.append(len(measures))
            for measure, signs in _pieces(bar, whole) if bar.inner else [(whole, bar.signs)]:
                measures.append(measure)
                self.signs.append(signs)
        self.measures = tuple(measures)
        self.first_indices = np.array([*firsts, len(measures)])  # Each bar's first measure, then their count.
        self.movements = tuple(Movement(title, firsts[index]) for index, title in _movements(bars, self.whole).items())
        for movement in self.movements:
            self.signs[movement.first_measure_index].opens_movement = True

    def measure_indices(self, bar_indices: Sequence[int]) -> list[int]:
        return [index for bar in bar_indices for index in range(*self.first_indices[bar : bar + 2])]

    def place(self, bar_indices: np.ndarray, offsets_quarters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The position and the measure index of places given by their bar."""
        starts, lengths = np.array([measure[1:3] for measure in self.whole])[bar_indices].T
        quarters = (starts + np.minimum(offsets_quarters, lengths)).round(9)
        indices = np.searchsorted([measure.quarter for measure in self.measures], quarters + 1e-5, side="right") - 1
        return quarters, np.clip(indices, self.first_indices[bar_indices], self.first_indices[bar_indices + 1] - 1)


def _whole_measures(bars: Sequence[Bar]) -> list[Measure]:
    measures = []
    quarter, meter, key, counted = 0.0, (0, 4), 0, 0
    unfilled = math.inf  # What the measure before lacks, unless it was a pickup itself.
    after_repeat = False
    for index, bar in enumerate(bars):
        meter = bar.meter or meter
        key = key if bar.key_fifths is None else bar.key_fifths
        length = round(max(bar.length_quarters, bar.padded_quarters), 9)
        beats, unit = meter if meter[0] else (math.ceil(length) or 4, 4)
        full = 4 * beats / unit
        spills = bar.length_quarters < full + ROUNDING_QUARTERS and full < length <= full + 1
        if _is_padded_piece(bars, index, full, unfilled):
            length = round(bar.length_quarters, 9)
        elif not length or spills or abs(length - full) < ROUNDING_QUARTERS:
            length = full
        opens = bar.uncounted or bar.signs.opens_repeat or after_repeat
        closes = bar.signs.closes_repeat or bar.signs.ending is not None or index == len(bars) - 1
        completes = abs(length - unfilled) < ROUNDING_QUARTERS and bar.signs.ending is None
        leads_in = (not index and index < len(bars) - 1) or (opens and not closes)
        leads_in &= not _is_first_half(bars, index, full)
        pickup = bool(meter[0]) and length < full and (completes or leads_in)
        first_beat = round(1 + (full - length) * unit / 4, 9) if pickup else 1.0
        counted = _count(bar.number, counted + (not pickup))
        measures.append(Measure(bar.number or str(counted), quarter, length, beats, unit, first_beat, key))
        quarter = round(quarter + length, 9)
        unfilled = math.inf if pickup else full - length
        after_repeat = bar.signs.closes_repeat
    return measures


def _count(number: str, default: int) -> int:
    return int(number) if number.isdecimal() and len(number) < 9 else default


def _is_padded_piece(bars: Sequence[Bar], index: int, full: float, unfilled: float) -> bool:
    """Whether this is a pickup or one half of a split bar, which hidden rests only seem to fill."""
    bar, seen = bars[index], bars[index].length_quarters
    if not ROUNDING_QUARTERS < seen < full - ROUNDING_QUARTERS:
        return False
    completes = abs(seen - unfilled) < ROUNDING_QUARTERS
    return (bar.uncounted and (completes or not index)) or _is_first_half(bars, index, full)


def _is_first_half(bars: Sequence[Bar], index: int, full: float) -> bool:
    if index + 1 == len(bars) or bars[index].uncounted or not (after := bars[index + 1]).uncounted:
        return False
    together = bars[index].length_quarters + after.length_quarters
    return after.length_quarters > 0 and abs(together - full) < ROUNDING_QUARTERS


def numbered(measures: list[Measure], bars: Sequence[Bar]) -> list[Measure]:
    """The rest of a split bar takes its number. Other uncounted bars get a letter, as in the endings 8a and 8b."""
    numbers = [measure.number for measure in measures]
    endings = [index for index, bar in enumerate(bars) if bar.signs.ending]
    for index in (index for index, number in enumerate(numbers) if _UNCOUNTED.fullmatch(number)):
        following = numbers[index + 1] if index + 1 < len(numbers) else ""
        before = measures[index - 1]
        beats_before = before.first_beat + before.length_quarters * before.beat_unit / 4
        if not index or (following == "1" and numbers[index - 1] != "0"):
            numbers[index] = str(max(_count(following, 1) - 1, 0))
        elif measures[index].first_beat > 1 and measures[index].first_beat > beats_before - ROUNDING_QUARTERS:
            numbers[index] = numbers[index - 1]
        else:
            numbers[index] = _ending_number(index, endings, bars) or _lettered(numbers[index - 1])
    return [measure._replace(number=number) for measure, number in zip(measures, numbers, strict=True)]


def _ending_number(index: int, endings: list[int], bars: Sequence[Bar]) -> str | None:
    """After the bar at the same place in the ending that is counted."""
    place = bisect_right(endings, index) - 1
    if place < 0 or not all(_UNCOUNTED.fullmatch(bar.number) for bar in bars[endings[place] : index]):
        return None
    first_pass = (bars[endings[place]].signs.ending or (1,))[0]
    others = endings[place + 1 : place + 2] if first_pass == 1 else endings[max(place - first_pass + 1, 0) : place]
    for other in others:
        twin = other + index - endings[place]
        if (first_pass == 1 or twin < endings[place]) and twin < len(bars) and bars[twin].number.isdecimal():
            return bars[twin].number + ascii_lowercase[min(max(first_pass, 1), 26) - 1]
    return None


def _lettered(before: str) -> str:
    if len(before) > 1 and before[-2].isdecimal() and before[-1] in ascii_lowercase[:-1]:
        return before[:-1] + chr(ord(before[-1]) + 1)
    return before if before.endswith("z") else f"{before}b"


def _pieces(bar: Bar, whole: Measure) -> list[tuple[Measure, Signs]]:
    inside = [at for at in sorted(bar.inner) if ROUNDING_QUARTERS < at < whole.length_quarters - ROUNDING_QUARTERS]
    jumps_at = next((at for at in inside if at >= bar.jump_offset_quarters - ROUNDING_QUARTERS), None)
    if not (bar.signs.fine or bar.signs.leaves) or jumps_at is None or not bar.inner[jumps_at].closes_section:
        jumps_at = None
    cuts = [at for at in inside if at == jumps_at or bar.inner[at].steers]
    barlines = [bar.signs, *(bar.inner[at] for at in cuts), bar.signs]
    pieces = []
    for place, (start, stop) in enumerate(pairwise([0.0, *cuts, whole.length_quarters])):
        measure = whole._replace(
            quarter=round(whole.quarter + start, 9),
            length_quarters=round(stop - start, 9),
            first_beat=round(whole.first_beat + start * whole.beat_unit / 4, 9),
        )
        jumps = bar.signs if stop == (jumps_at or whole.length_quarters) else Signs()
        pieces.append((measure, Signs.between(barlines[place], barlines[place + 1], jumps)))
    return pieces


def _movements(bars: Sequence[Bar], measures: Sequence[Measure]) -> dict[int, str]:
    """It takes two of these to start one: a final barline before, numbers that start again, and a numbered heading."""
    starts, counted, awaits_return = [0], 0, False
    for index, (before, bar) in enumerate(pairwise(bars), 1):
        counted = _count(measures[index - 1].number, counted)
        awaits_return = (awaits_return or before.signs.fine) and not before.signs.leaves
        restarts = _count(measures[index].number, counted) <= min(1, counted - 1)
        headed = any(map(_HEADING.match, bar.words))
        closed = before.signs.closes_section or before.signs.closes_repeat
        if closed + restarts + headed < 2 or any(map(_INNER_SECTION.match, bar.words)):
            continue
        if not (awaits_return and _returns(bars, index)):
            starts.append(index)
            awaits_return = False
    return {start: _title(bars[start]) or f"Movement {n}" for n, start in enumerate(starts, 1) if len(starts) > 1}


def _returns(bars: Sequence[Bar], index: int) -> bool:
    """Whether a D.C. or D.S. comes before the next Fine, and so belongs to the one before."""
    later = (bars[at].signs for at in range(index, len(bars)))
    return next((not signs.fine for signs in later if signs.fine or signs.leaves), False)


def _title(bar: Bar) -> str:
    heading = next(filter(_HEADING.match, bar.words), "")
    if heading and not _HEADING.fullmatch(heading):
        return heading
    return " ".join(dict.fromkeys(filter(None, (heading, bar.tempo_words)))) or "".join(bar.words[:1])
