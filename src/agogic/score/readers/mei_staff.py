"""The notes of one staff of an MEI score."""

import xml.etree.ElementTree as ET
from dataclasses import dataclass, field, replace

from agogic.score.readers.draft import checked
from agogic.score.readers.pitch import key_alters

XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
LONG_NOTES = {"maxima": 32.0, "long": 16.0, "breve": 8.0}
ALTERS = {"n": 0, "s": 1, "f": -1, "ss": 2, "x": 2, "ff": -2, "xs": 3, "sx": 3, "ts": 3, "tf": -3, "ns": 1, "nf": -1}
IN_MEASURES = {"mRpt": 1.0, "halfmRpt": 0.5}


@dataclass(slots=True)
class Notehead:
    element: ET.Element
    chord: ET.Element  # The notehead itself, if it stands alone.
    measure_index: int
    offset_quarters: float
    length_quarters: float
    layer: int
    grace: bool
    alter: int = 0
    echo: bool = False  # Sounded again by a measure or beat repeat sign.

    def get(self, attribute: str) -> str:
        return self.element.get(attribute) or self.chord.get(attribute) or ""


def reference(element: ET.Element, attribute: str) -> str:
    return element.get(attribute, "").lstrip("#")


@dataclass
class Staff:
    part: int
    number: int  # Within its part.
    key: dict[str, int] = field(default_factory=lambda: key_alters(0))
    transposition: tuple[int, int] = (0, 0)
    default_duration: str = "4"
    unpitched: bool = False
    _previous: dict[int, tuple[list[Notehead], float]] = field(default_factory=dict)  # Each layer's last measure.

    def read(
        self, layers: list[ET.Element], index: int, meter: tuple[int, int], tuplet_spans: list[ET.Element]
    ) -> tuple[list[Notehead], float]:
        """One measure's noteheads, and its length in quarters."""
        heads, length = [], 0.0
        for place, element in enumerate(layers, 1):
            number = int(text) % 256 if (text := element.get("n", "")).isdecimal() else place % 256
            layer = _Layer(self, index, number, meter, tuplet_spans, *self._previous.get(number, ([], 0.0)))
            layer.walk(element, 1.0, False)
            self._previous[number] = (layer.heads, layer.position)
            heads += layer.heads
            length = max(length, layer.position)
        self._spell([head for head in heads if not head.echo])
        return heads, length

    def _spell(self, heads: list[Notehead]) -> None:
        """Files may leave a note's accidental to the key signature, or to an earlier note of the measure."""
        in_force: dict[tuple[str, str], int] = {}
        for head in sorted(heads, key=lambda head: round(head.offset_quarters, 6)):
            line = (head.element.get("pname", "").upper(), head.element.get("oct", ""))
            given = {**next((child.attrib for child in head.element.iter("accid")), {}), **head.element.attrib}
            if given.get("accid") in ALTERS:
                in_force[line] = ALTERS[given["accid"]]
            head.alter = ALTERS.get(given.get("accid.ges", ""), in_force.get(line, self.key.get(line[0], 0)))


@dataclass
class _Layer:
    staff: Staff
    index: int
    number: int
    meter: tuple[int, int]
    tuplet_spans: list[ET.Element]
    previous_heads: list[Notehead]
    previous_quarters: float
    heads: list[Notehead] = field(default_factory=list)
    position: float = 0.0
    _open_spans: list[ET.Element] = field(default_factory=list)

    def walk(self, parent: ET.Element, scale: float, grace: bool) -> None:
        beats, unit = self.meter
        for element in parent:
            tag = element.tag
            if tag in ("note", "chord", "rest", "space"):
                self._event(element, scale, grace or "grace" in element.attrib)
            elif tag in IN_MEASURES:
                self._echo(IN_MEASURES[tag] * 4 * beats / unit)
            elif tag == "beatRpt":
                self._echo(checked(float(element.get("beatdef", 1)), 0, 1000, "beatdef") * 4 / unit)
            elif tag in ("mRpt2", "multiRpt"):
                raise ValueError(f"<{tag}> is not supported; write the repeated measures out")
            elif tag == "multiRest":
                self.position += checked(float(element.get("num", 1)), 0, 10_000, "num") * 4 * beats / unit
            else:  # Each of a tremolo's two notes is written with the length of the whole.
                inner = _ratio(element) if tag == "tuplet" else 0.5 if tag == "fTrem" else 1.0
                self.walk(element, scale * inner, grace or tag == "graceGrp")

    def _event(self, event: ET.Element, scale: float, grace: bool) -> None:
        notes = list(event.iter("note"))
        timed = next((element for element in (event, *notes) if "dur" in element.attrib), event)
        grace = grace or any("grace" in note.attrib for note in notes)
        ids = {element.get(XML_ID) for element in (event, *notes)} if self.tuplet_spans else set()
        self._open_spans += [span for span in self.tuplet_spans if reference(span, "startid") in ids]
        for span in self._open_spans if scale == 1 else ():  # Inside a <tuplet>, a span only says it again.
            scale *= _ratio(span)
        self._open_spans = [span for span in self._open_spans if reference(span, "endid") not in ids]
        scale *= not grace
        for note in notes:
            if "sameas" not in note.attrib or "pname" in note.attrib:
                length = scale * self._quarters(note if "dur" in note.attrib else timed)
                self.heads.append(Notehead(note, event, self.index, self.position, length, self.number, grace))
        self.position += scale * self._quarters(timed)

    def _quarters(self, element: ET.Element) -> float:
        duration = element.get("dur", self.staff.default_duration)
        if not duration.isdecimal() and duration not in LONG_NOTES:
            raise ValueError(f"the duration {duration[:20]!r} is not one of common notation")
        plain = LONG_NOTES.get(duration) or 4 / checked(int(duration), 1, 4096, "duration")
        dots = checked(int(element.get("dots", len(element.findall("dot")))), 0, 8, "number of dots")
        return plain * (2 - 0.5**dots)

    def _echo(self, quarters: float) -> None:
        """Sound the last so many quarters again."""
        for head in [*self.previous_heads, *self.heads]:
            offset = head.offset_quarters + quarters - self.previous_quarters * (head.measure_index < self.index)
            if self.position - 1e-6 <= offset < self.position + quarters - 1e-6:
                self.heads.append(replace(head, measure_index=self.index, offset_quarters=offset, echo=True))
        checked(len(self.heads), 0, 10_000, "number of repeated notes")
        self.position += quarters


def _ratio(tuplet: ET.Element) -> float:
    count = checked(int(tuplet.get("num", 3)), 1, 1000, "tuplet number")
    usual = 3 if count in (2, 4) else 2 ** (int(count).bit_length() - 1)
    return checked(int(tuplet.get("numbase", usual)), 1, 1000, "tuplet base") / count
