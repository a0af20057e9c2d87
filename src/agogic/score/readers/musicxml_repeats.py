"""MusicXML's signs for a repeated beat or measure. The notes should be written out beneath, but often are not."""

import xml.etree.ElementTree as ET
from dataclasses import dataclass

from agogic.score.readers.bars import ROUNDING_QUARTERS
from agogic.score.readers.draft import Draft
from agogic.score.readers.musicxml_values import shape_quarters
from agogic.score.readers.values import beat_quarters, checked, hint

MOST_BEATS = 1_000  # In one measure.


@dataclass
class _Sign:
    style: ET.Element  # The <measure-style>.
    attributes: ET.Element  # Its parent.
    measures_back: int  # 0 for a repeated beat.
    beat_quarters: float
    start_quarters: float  # Into the present measure, as is the stop.
    stop_quarters: float | None = None
    has_filled: bool = False


class RepeatSigns:
    """Those of one part. Tell it each measure's start and end."""

    def __init__(self, draft: Draft, part: int) -> None:
        self.draft, self.part = draft, part
        self._signs: list[tuple[int, _Sign]] = []  # Each with its staff; 0 stands for all.
        self._first_heads: list[int] = []  # Of each measure so far.
        self._last_quarters = 0.0  # The length of the measure before.

    def start_measure(self) -> None:
        self._first_heads.append(len(self.draft.heads))

    def read(self, style: ET.Element, attributes: ET.Element, position: float, meter: tuple[int, int]) -> None:
        staff = int(hint(style.get("number")))
        for element in (*style.iterfind("measure-repeat"), *style.iterfind("beat-repeat")):
            for own, sign in self._signs:
                if staff in (0, own) and sign.stop_quarters is None:
                    sign.stop_quarters = position
            if element.get("type") == "start":
                back = max(int(hint(element.text, 1)), 1) if element.tag == "measure-repeat" else 0
                beat = shape_quarters(element, "slash-type", "slash-dot") or beat_quarters(meter)
                self._signs.append((staff, _Sign(style, attributes, back, beat, position)))

    def end_measure(self, length_quarters: float) -> None:
        for staff, sign in self._signs:
            stop = length_quarters if sign.stop_quarters is None else sign.stop_quarters
            if stop > sign.start_quarters or (sign.stop_quarters is None and not length_quarters):
                self._fill(sign, staff, stop or self._last_quarters)
            sign.start_quarters = 0.0
        self._signs = [(staff, sign) for staff, sign in self._signs if sign.stop_quarters is None]
        self._last_quarters = length_quarters or self._last_quarters

    def _fill(self, sign: _Sign, staff: int, stop: float) -> None:
        index, start = len(self._first_heads) - 1, sign.start_quarters
        if sign.measures_back and index >= sign.measures_back:
            self.draft.chart.repeated_bars[index] = index - sign.measures_back
        if self._heads(index, staff, start, stop):
            if sign.has_filled:  # The file lacks the sign's end.
                sign.stop_quarters = stop
                self.draft.chart.repeated_bars.pop(index, None)
            if sign.style in sign.attributes:
                sign.attributes.remove(sign.style)  # Verovio would draw the sign in the place of the notes.
            return
        sign.has_filled = True
        if sign.measures_back:
            self._copy(self._heads(index - sign.measures_back, staff, 0, float("inf")), 0.0)
            return
        beat = sign.beat_quarters
        for count in range(int(checked(round((stop - start) / beat), 0, MOST_BEATS, "number of repeated beats"))):
            at = start + count * beat
            if at > beat - ROUNDING_QUARTERS:
                self._copy(self._heads(index, staff, at - beat, at), beat)
            else:
                end = self._last_quarters + at
                self._copy(self._heads(index - 1, staff, end - beat, end), beat - self._last_quarters)

    def _heads(self, index: int, staff: int, start: float, stop: float) -> list[int]:
        if index < 0:
            return []
        heads, bounds = self.draft.heads, [*self._first_heads[index : index + 2], len(self.draft.heads)]
        return [
            at
            for at in range(bounds[0], bounds[1])
            if staff in (0, heads[at].staff) and start <= heads[at].quarter + ROUNDING_QUARTERS < stop
        ]

    def _copy(self, sources: list[int], later_quarters: float) -> None:
        draft, index = self.draft, len(self._first_heads) - 1
        draft.check_size(len(sources))
        for source in sources:
            head, count = draft.heads[source], len(draft.heads) - self._first_heads[-1] + 1
            head_id = draft.ids.claim_undrawn(f"p{self.part + 1}m{index}r{count}", draft.head_ids[source])
            draft.add_head(head._replace(measure_index=index, quarter=head.quarter + later_quarters), head_id)
