"""MEI's signs that stand beside the staves and point at notes or beats: ties, ornaments, words and harmonies."""

import xml.etree.ElementTree as ET
from collections import defaultdict
from typing import NamedTuple

from agogic.score.readers.bars import ROUNDING_QUARTERS
from agogic.score.readers.chart import WrittenChord
from agogic.score.readers.draft import Draft
from agogic.score.readers.mei_staff import DURATIONS, XML_ID, Notehead, Staff, reference, stamped
from agogic.score.readers.mei_text import text_of
from agogic.score.readers.values import hint

OCTAVE_SHIFTS = {"8": 1, "15": 2, "22": 3}
REPEAT_MARKS = {"daCapo": "D.C.", "dalSegno": "D.S.", "fine": "Fine"}
Place = tuple[int, float]  # A measure's index, and quarters into it.


class Control(NamedTuple):
    element: ET.Element
    measure_index: int
    beat_unit: int
    transpositions: dict[str, int]  # Semitones, by staff.


class Controls:
    def __init__(self, draft: Draft, staves: dict[str, Staff]) -> None:
        self.draft, self.staves = draft, staves
        self.by_tag: defaultdict[str, list[Control]] = defaultdict(list)
        self._by_id: defaultdict[str | None, list[Notehead]] = defaultdict(list)  # A chord's id names all its notes.
        self._by_measure: defaultdict[tuple[str, int], list[Notehead]] = defaultdict(list)  # And staff, first.

    def add(self, element: ET.Element, measure_index: int, beat_unit: int) -> None:
        staves = self.staves.items() if element.tag == "harm" else ()
        transpositions = {name: staff.transposition[1] for name, staff in staves}
        self.by_tag[element.tag].append(Control(element, measure_index, beat_unit, transpositions))

    def add_target(self, head: Notehead, staff: Staff) -> None:
        self._by_measure[staff.name, head.measure_index].append(head)
        for key in {head.element.get(XML_ID), head.chord.get(XML_ID)}:
            self._by_id[key].append(head)

    def marked(self, *tags: str, end: bool = False) -> set[int]:
        """The `id` of each notehead at which such a sign starts, or ends."""
        return {id(head) for tag in tags for control in self.by_tag[tag] for head in self._targets(control, end)}

    def _targets(self, control: Control, end: bool) -> list[Notehead]:
        sign = control.element
        keys = sign.get("endid", "") if end else f"{sign.get('startid', '')} {sign.get('plist', '')}"
        if keys.strip() or ("tstamp2" if end else "tstamp") not in sign.attrib:
            return [head for key in keys.split() for head in self._by_id[key.lstrip("#")]]
        index, offset = self._place(control, end=end)
        layers = sign.get("layer", "").split()
        heads = [
            head
            for staff in sign.get("staff", "1").split()
            for head in self._by_measure[staff, index]
            if abs(head.offset_quarters - offset) < ROUNDING_QUARTERS and not head.grace
        ]
        return [head for head in heads if not layers or str(head.layer) in layers]

    def _place(self, control: Control, *, end: bool = False) -> Place:
        for head in self._by_id[reference(control.element, "endid" if end else "startid")]:
            return head.measure_index, round(head.offset_quarters, 6)
        measures, offset = stamped(control.element, "tstamp2" if end else "tstamp", control.beat_unit)
        return control.measure_index + measures, offset

    def octave_shifts(self) -> defaultdict[str, list[tuple[Place, Place, int]]]:
        """By staff: each line's first and last place, and its octaves."""
        shifts = defaultdict(list)
        for control in self.by_tag["octave"]:
            line = control.element
            octaves = OCTAVE_SHIFTS.get(line.get("dis", ""), 0) * (-1 if line.get("dis.place") == "below" else 1)
            for staff in line.get("staff", "").split():
                shifts[staff].append((self._place(control), self._place(control, end=True), octaves))
        return shifts

    def read_directions(self) -> None:
        for control in (control for tag in ("tempo", "dir", "repeatMark", "reh") for control in self.by_tag[tag]):
            sign, place = control.element, self._place(control)
            read_tempo(sign.attrib, self.draft, place)
            kind, words = sign.get("func") or sign.get("type", ""), text_of(sign)
            glyphs = {kind, words, *(symbol.get("glyph.name", "") for symbol in sign.iter("symbol"))}
            words = words or REPEAT_MARKS.get(kind, "")
            self.draft.add_direction(control.measure_index, place[1], words, glyphs, is_tempo=sign.tag == "tempo")

    def read_harmonies(self) -> None:
        lines = defaultdict(list)
        for control in self.by_tag["harm"]:
            label = control.element
            lines[label.get("staff"), label.get("n"), label.find("fb") is None].append(control)
        for (_, _, is_text), controls in lines.items():
            texts = ["".join(piece.strip() for piece in control.element.itertext()) * is_text for control in controls]
            for control, harmony in zip(controls, self.draft.symbols_among(texts), strict=True):
                if harmony is None:
                    continue
                label, chords, (index, offset) = control.element, self.draft.chart.chords, self._place(control)
                name = next(iter(label.get("staff", "").split()), "1")
                chord_id = self.draft.ids.claim(None, f"chord{len(chords) + 1}")
                label.set("type", chord_id)
                part, moved = self.staves[name].part if name in self.staves else 0, control.transpositions.get(name, 0)
                if index < self.draft.bar_count:
                    chords.append(WrittenChord(index, offset, part, harmony.moved(moved), chord_id))


def read_tempo(given: dict[str, str], draft: Draft, place: Place) -> None:
    if "midi.bpm" in given:
        draft.add_tempo(*place, hint(given["midi.bpm"]))
    elif "mm" in given:
        unit = DURATIONS.get(given.get("mm.unit", "4"), 0) * (1.5 if given.get("mm.dots") == "1" else 1)
        draft.add_tempo(*place, hint(given["mm"]) * unit)
