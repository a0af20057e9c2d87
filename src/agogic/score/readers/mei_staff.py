"""The notes of one staff of an MEI score."""

import re
import xml.etree.ElementTree as ET
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from agogic.score.readers.bars import ROUNDING_QUARTERS, Bar
from agogic.score.readers.draft import GUESSED_LENGTHS
from agogic.score.readers.heads import FIRST_OF_TREMOLO, ONE_NOTE_TREMOLO, SECOND_OF_TREMOLO, Remarks
from agogic.score.readers.pitch import key_alters
from agogic.score.readers.tremolos import FASTEST_QUARTERS, stroke_quarters
from agogic.score.readers.values import checked, hint

XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
DURATIONS = {"maxima": 32.0, "long": 16.0, "breve": 8.0} | {str(2**power): 4 / 2**power for power in range(13)}
ALTERS = {"n": 0, "s": 1, "f": -1, "ss": 2, "x": 2, "ff": -2, "xs": 3, "sx": 3, "ts": 3, "tf": -3, "ns": 1, "nf": -1}
REPEATED_MEASURES = {"mRpt": 1, "mRpt2": 2}
MOST_REPEATED_NOTES = 10_000  # In one layer of one measure.


class Tremolo(NamedTuple):
    tremolo: int = 0
    stroke_quarters: float = 0.0
    measured: bool = False


@dataclass(slots=True)
class Notehead:
    element: ET.Element
    chord: ET.Element  # The notehead itself, if it stands alone.
    measure_index: int
    offset_quarters: float
    length_quarters: float
    layer: int
    grace: bool
    tremolo: Tremolo
    counted: bool  # In the running count from which ids are made. Stored alignments hold those ids.
    alter: int = 0
    octave: str = ""
    echoes: "Notehead | None" = None  # The written one that a measure or beat repeat sign sounds again.
    id: str = ""

    def get(self, attribute: str) -> str:
        return self.element.get(attribute) or self.chord.get(attribute) or ""


class Context(NamedTuple):
    """What a measure tells the staves in it."""

    bar_index: int
    bar: Bar
    meter: tuple[int, int]
    tuplet_spans: list[ET.Element]
    remarks: Remarks
    repeated_bars: dict[int, int]


def reference(element: ET.Element, attribute: str) -> str:
    return element.get(attribute, "").lstrip("#")


def stamped(sign: ET.Element, attribute: str, beat_unit: int) -> tuple[int, float]:
    """A time stamp such as "1m+2.5", as a number of barlines and the quarters after the last."""
    measures, _, beat = sign.get(attribute, "1").rpartition("m")
    return int(hint(measures)), round(max(hint(beat, 1) - 1, 0) * 4 / beat_unit, 6)


def key_fifths(signature: str) -> int | None:
    key = re.fullmatch(r"(\d{1,2})([sf]?)", signature)
    return int(key[1]) * (-1 if key[2] == "f" else 1) if key else None


def key_accidentals(signature: ET.Element) -> dict[str, int]:
    return {sign.get("pname", "").upper(): ALTERS.get(sign.get("accid", ""), 0) for sign in signature.iter("keyAccid")}


@dataclass
class Staff:
    part: int
    number: int  # Within its part.
    name: str  # Its `n`.
    key: dict[str, int] = field(default_factory=lambda: key_alters(0))
    transposition: tuple[int, int] = (0, 0)
    default_duration: str = ""
    default_octave: str = ""
    unpitched: bool = False
    courses: dict[str, int] = field(default_factory=dict)  # A tablature's open strings, as MIDI numbers.
    played: dict[tuple[int, int], tuple[list[Notehead], float]] = field(default_factory=dict)  # By measure and layer.
    repeats: dict[int, tuple[int, int]] = field(default_factory=dict)  # Measures back, and the last that a sign spans.
    last_duration: str = "4"
    _layers: set[int] = field(default_factory=set)
    _last_octaves: dict[int, str] = field(default_factory=dict)  # By layer.

    def read(self, layers: list[tuple[ET.Element, bool]], context: Context) -> tuple[list[Notehead], float]:
        """One measure's noteheads, and its length in quarters. Each layer comes with whether it is counted."""
        heads, length = [], 0.0
        keys: list[tuple[float, ET.Element]] = []
        numbered = [(_layer_number(layer, place), layer, counted) for place, (layer, counted) in enumerate(layers, 1)]
        # A repeat sign in one layer also stands for those that its measure leaves out.
        absent = sorted(self._layers - {number for number, _, _ in numbered}) if len(layers) == 1 else []
        for number, element, counted in (*numbered, *((number, ET.Element("layer"), False) for number in absent)):
            if number in absent:
                self.repeats[number] = self.repeats.get(numbered[0][0], (0, -1))
            self._layers.add(number)
            layer = _Layer(self, context, number, counted, keys)
            layer.read(element)
            self.played[context.bar_index, number] = (layer.heads, layer.position)
            heads += layer.heads
            length = max(length, layer.position)
        self._spell([head for head in heads if not head.echoes], sorted(keys, key=lambda key: key[0]), context.remarks)
        return heads, length

    def _spell(self, heads: list[Notehead], keys: list[tuple[float, ET.Element]], remarks: Remarks) -> None:
        """Files may leave a note's accidental to the key signature or an earlier note, and its octave too."""
        in_force: dict[tuple[str, str], int] = {}
        for head in sorted(heads, key=lambda head: round(head.offset_quarters, 6)):
            while keys and keys[0][0] <= head.offset_quarters + 1e-6:
                self._change_key(keys.pop(0)[1])
                in_force.clear()
            head.octave = head.get("oct") or self.default_octave
            if not head.octave and head.get("pname") and not head.get("oct.ges"):
                head.octave = self._last_octaves.get(head.layer, "4")
                remarks["octave{s} guessed"] += 1
            self._last_octaves[head.layer] = head.octave or "4"
            line = (head.element.get("pname", "").upper(), head.octave)
            given = {**next((child.attrib for child in head.element.iter("accid")), {}), **head.element.attrib}
            if given.get("accid") in ALTERS:
                in_force[line] = ALTERS[given["accid"]]
            head.alter = ALTERS.get(given.get("accid.ges", ""), in_force.get(line, self.key.get(line[0], 0)))
        for _, signature in keys:
            self._change_key(signature)

    def _change_key(self, signature: ET.Element) -> None:
        self.key = key_alters(key_fifths(signature.get("sig", "")) or 0) | key_accidentals(signature)


@dataclass
class _Layer:
    staff: Staff
    context: Context
    number: int
    counted: bool
    keys: list[tuple[float, ET.Element]]  # The staff's key signatures inside this measure.
    heads: list[Notehead] = field(default_factory=list)
    position: float = 0.0
    _open_spans: list[ET.Element] = field(default_factory=list)

    def read(self, layer: ET.Element) -> None:
        self._walk(layer, 1.0, False, None)
        back, last = self.staff.repeats.get(self.number, (0, -1))
        if self.context.bar_index <= last and not self.heads:
            self._repeat_measure(back)

    def _walk(self, parent: ET.Element, scale: float, grace: bool, tremolo: ET.Element | None) -> None:
        beats, unit = self.context.meter
        for element in parent:
            tag = element.tag
            if tag in ("note", "chord", "rest", "space", "tabGrp"):
                self._event(element, scale, grace or "grace" in element.attrib, tremolo)
            elif tag in REPEATED_MEASURES or tag == "multiRpt":
                back = REPEATED_MEASURES.get(tag) or int(hint(element.get("num"), 1))
                self.staff.repeats[self.number] = (back, self.context.bar_index + back - 1)
            elif tag == "halfmRpt":
                self._echo(2 * beats / unit)
            elif tag == "beatRpt":
                self._repeat_beat(element, min(hint(element.get("beatdef"), 1), 1000) * 4 / unit)
            elif tag == "multiRest":
                self.position += checked(hint(element.get("num"), 1), 0, 10_000, "num") * 4 * beats / unit
            elif tag == "keySig":
                self.keys.append((self.position, element))
            elif tag == "clef":
                self.staff.unpitched = element.get("shape") == "perc"
            elif tag == "barLine":
                self._barline(element.get("form", ""))
            else:  # Each of a tremolo's two notes is written with the length of the whole.
                inner = _ratio(element) if tag == "tuplet" else 0.5 if tag == "fTrem" else 1.0
                within = element if tag in ("bTrem", "fTrem") else tremolo
                self._walk(element, scale * inner, grace or tag == "graceGrp", within)

    def _barline(self, form: str) -> None:
        signs = self.context.bar.inner_barline(self.position)
        signs.opens_repeat |= form in ("rptstart", "rptboth")
        signs.closes_repeat |= form in ("rptend", "rptboth")
        signs.closes_section |= form in ("end", "dbl")

    def _event(self, event: ET.Element, scale: float, grace: bool, sign: ET.Element | None) -> None:
        notes = list(event.iter("note"))
        timed = next((element for element in (event, *notes) if "dur" in element.attrib), event)
        grace = grace or any("grace" in note.attrib for note in notes)
        spans_ratio = self._spans_ratio(event, notes) if self.context.tuplet_spans else 1.0
        scale *= spans_ratio if scale == 1 else 1  # Inside a <tuplet>, a span only says it again.
        scale *= not grace
        written = self._quarters(timed, guesses=bool(notes) and not grace)
        tremolo = _tremolo(event, sign, written, scale)
        for note in notes:
            if "sameas" not in note.attrib or "pname" in note.attrib:
                length = scale * (self._quarters(note) if "dur" in note.attrib and note is not timed else written)
                place = (self.context.bar_index, self.position, length, self.number)
                self.heads.append(Notehead(note, event, *place, grace, tremolo, self.counted))
        self.position += scale * written

    def _spans_ratio(self, event: ET.Element, notes: list[ET.Element]) -> float:
        ids = {element.get(XML_ID) for element in (event, *notes)}
        unit, ratio = self.context.meter[1], 1.0
        self._open_spans += [span for span in self.context.tuplet_spans if reference(span, "startid") in ids]
        self._open_spans += [span for span in self.context.tuplet_spans if self._is_stamped_here(span)]
        for span in list(self._open_spans):
            ratio *= _ratio(span)
            stamp_reached = stamped(span, "tstamp2", unit) <= (0, self.position + ROUNDING_QUARTERS)
            if reference(span, "endid") in ids or (
                "endid" not in span.attrib and "tstamp2" in span.attrib and stamp_reached
            ):
                self._open_spans.remove(span)
        return ratio

    def _is_stamped_here(self, span: ET.Element) -> bool:
        return (
            "startid" not in span.attrib
            and span not in self._open_spans
            and self.staff.name in span.get("staff", self.staff.name).split()
            and str(self.number) in span.get("layer", str(self.number)).split()
            and abs(stamped(span, "tstamp", self.context.meter[1])[1] - self.position) < ROUNDING_QUARTERS
        )

    def _quarters(self, element: ET.Element, *, guesses: bool = False) -> float:
        """A note with no usable duration is as long as the one before, which is the rule in tablature."""
        duration = element.get("dur", self.staff.default_duration)
        if duration.isdecimal() and 0 < hint(duration) <= 4096:
            plain = 4 / hint(duration)
        elif not (plain := DURATIONS.get(duration, 0.0)):
            self.context.remarks[GUESSED_LENGTHS] += guesses and element.tag != "tabGrp"
            duration = self.staff.last_duration if guesses else "4"
            plain = DURATIONS[duration]
        if guesses and duration in DURATIONS:
            self.staff.last_duration = duration
        return plain * (2 - 0.5 ** min(int(hint(element.get("dots"), len(element.findall("dot")))), 8))

    def _repeat_measure(self, back: int) -> None:
        source = self.context.bar_index - back
        beats, unit = self.context.meter
        heads, length = self.staff.played.get((source, self.number), ([], 0.0))
        self.heads += [self._again(head, head.offset_quarters) for head in heads]
        self.position = length or 4 * beats / unit
        if source >= 0:
            self.context.repeated_bars[self.context.bar_index] = source

    def _repeat_beat(self, sign: ET.Element, quarters: float) -> None:
        """With no notes to repeat, the sign is a slash, and is redrawn as a notehead that can be lit."""
        if any(head.counted or head.get("head.shape") != "slash" for head, _ in self._last(quarters)) or not quarters:
            self._echo(quarters)
            return
        duration = min(DURATIONS, key=lambda name: (DURATIONS[name] > quarters, abs(DURATIONS[name] - quarters)))
        sign.tag = "note"
        sign.attrib |= {"dur": duration, "dots": str(int(quarters > DURATIONS[duration])), "loc": "4"}
        sign.attrib |= {"head.shape": "slash", "stem.visible": "false"}
        place = (self.context.bar_index, self.position, quarters, self.number)
        self.heads.append(Notehead(sign, sign, *place, False, Tremolo(), False))
        self.position += quarters

    def _echo(self, quarters: float) -> None:
        """Sound the last so many quarters again."""
        self.heads += [self._again(head, offset + quarters) for head, offset in self._last(quarters)]
        checked(len(self.heads), 0, MOST_REPEATED_NOTES, "number of repeated notes")
        self.position += quarters

    def _last(self, quarters: float) -> list[tuple[Notehead, float]]:
        """The noteheads of the last so many quarters, each with its offset from this measure's start."""
        earlier, length = self.staff.played.get((self.context.bar_index - 1, self.number), ([], 0.0))
        placed = [(head, head.offset_quarters - length) for head in earlier]
        placed += [(head, head.offset_quarters) for head in self.heads]
        return [(head, at) for head, at in placed if self.position - quarters <= at + 1e-6 < self.position]

    def _again(self, head: Notehead, offset_quarters: float) -> Notehead:
        written = head.echoes or head
        index, counted = self.context.bar_index, head.counted and self.counted
        return replace(head, measure_index=index, offset_quarters=offset_quarters, echoes=written, counted=counted)


def _layer_number(layer: ET.Element, place: int) -> int:
    return int(hint(layer.get("n"), place)) % 256


def _tremolo(event: ET.Element, sign: ET.Element | None, written_quarters: float, scale: float) -> Tremolo:
    stem = event.get("stem.mod", "")
    if sign is None and not stem.endswith(("slash", "z")):
        return Tremolo()
    given = {} if sign is None else sign.attrib
    paired = sign is not None and sign.tag == "fTrem"
    kind = (
        ONE_NOTE_TREMOLO if sign is None or not paired else FIRST_OF_TREMOLO if event is sign[0] else SECOND_OF_TREMOLO
    )
    if given.get("form") == "unmeas" or stem == "z":
        return Tremolo(kind, FASTEST_QUARTERS * paired)
    if (count := hint(given.get("num"))) and not paired:
        return Tremolo(kind, written_quarters * scale / count, True)
    stated = DURATIONS.get(given.get("unitdur") or given.get("measperf", ""))
    marks = min(int(hint(given.get("beams") or given.get("slash") or stem, 3)), 8)
    stroke = stated or stroke_quarters(1 if paired else written_quarters, marks)
    return Tremolo(kind, stroke * scale * (1 + paired), bool(stated) or given.get("form") == "meas")


def _ratio(tuplet: ET.Element) -> float:
    count = min(int(hint(tuplet.get("num"), 3)), 1000) or 3
    usual = 3 if count in (2, 4) else 2 ** (count.bit_length() - 1)
    return (min(int(hint(tuplet.get("numbase"))), 1000) or usual) / count
