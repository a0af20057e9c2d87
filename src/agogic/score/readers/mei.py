"""MEI in common notation or tablature, as people encode it or as Verovio converts Humdrum to it."""

import xml.etree.ElementTree as ET
from collections.abc import Iterator

from agogic.errors import InputError
from agogic.score.form import check_unfolded, form_of, with_order
from agogic.score.model import Part, Score
from agogic.score.readers.draft import ALTERNATIVE_NOTES, UNREADABLE_SIGNS, Draft
from agogic.score.readers.mei_controls import Controls, read_tempo
from agogic.score.readers.mei_heads import OnStaff, add_heads
from agogic.score.readers.mei_staff import XML_ID, Context, Staff, key_accidentals, key_fifths
from agogic.score.readers.mei_tablature import courses_of
from agogic.score.readers.mei_text import choose_readings, fill_copies, keep_movement, text_of
from agogic.score.readers.pitch import key_alters, sounding_key, steps_of
from agogic.score.readers.values import checked, meter_of
from agogic.score.signs import ending_numbers

NAMESPACE = "http://www.music-encoding.org/ns/mei"
METER_SYMBOLS = {"common": (4, 4), "cut": (2, 2)}


def read_mei(root: ET.Element, name: str, number: int | None) -> Score:
    """Read one movement. The tree is left holding only that, unexpanded, with the score's id on every notehead."""
    movement = keep_movement(root, name, number)
    draft = Draft(name, text_of(root.find("meiHead/fileDesc/titleStmt/title")))
    reader = _Reader(draft)
    try:
        choose_readings(movement)
        fill_copies(movement)
        reader.walk(movement)
        reader.place = ""
        reader.controls.read_directions()
        add_heads(reader.heads, reader.controls, draft)
        reader.controls.read_harmonies()
        form = form_of(draft.layout.signs, name)
        # The list that Verovio makes up for MusicXML misses jumps and misplaces repeats.
        made_up = any("from MusicXML" in text_of(application) for application in root.iterfind("meiHead//application"))
        if movement.find(".//expansion") is not None and not made_up:
            form = with_order(form, draft.layout.measure_indices(reader.expand(movement)))
    except (ValueError, OverflowError) as error:
        raise InputError(f"{name}{reader.place}: {error}") from error
    except RecursionError as error:
        raise InputError(f"{name}: its elements are nested too deeply, or refer to themselves") from error
    for parent in movement.findall(".//expansion/.."):
        parent[:] = [child for child in parent if child.tag != "expansion"]
    for element, measure in zip(reader.elements, draft.layout.whole, strict=True):
        if "n" in element.attrib:
            element.set("n", measure.number)
    root.set("xmlns", NAMESPACE)
    return draft.finish(form)


def _label(definition: ET.Element) -> str:
    return text_of(definition.find("label")) or definition.get("label", "")


class _Reader:
    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.place = ""  # For messages.
        self.staves: dict[str, Staff] = {}
        self.meter = (4, 4)
        self.heads: list[OnStaff] = []
        self.controls = Controls(draft, self.staves)
        self.elements: list[ET.Element] = []  # Of each measure.
        self.spans: dict[ET.Element, range] = {}  # The measures of each section, ending and measure.
        self.sections: dict[str, ET.Element] = {}

    def walk(self, parent: ET.Element) -> None:
        for element in parent:
            first = self.draft.bar_count
            if element.tag == "measure":
                self._measure(element)
            elif element.tag in ("scoreDef", "staffDef"):
                self._define(element)
            else:
                self.walk(element)
            if span := range(first, self.draft.bar_count):
                self.spans[element] = span
                self.sections[f"#{element.get(XML_ID)}"] = element
                if element.tag == "ending":
                    self.draft.bars[first].signs.ending = ending_numbers(element.get("n") or element.get("label", ""))
                    self.draft.bars[span[-1]].signs.closes_ending = True

    def expand(self, section: ET.Element) -> list[int]:
        """The measures in the order that the encoder lists. A list with a type is an abridged one."""
        lists = section.findall("expansion")
        if (expansion := min(lists, key=lambda listed: "type" in listed.attrib, default=None)) is not None:
            parts = [self.sections[key] for key in expansion.get("plist", "").split() if key in self.sections]
        else:
            parts = [child for child in section if child in self.spans]
        order: list[int] = []
        for element in parts:
            order += self.spans[element] if element.find(".//expansion") is None else self.expand(element)
            check_unfolded(len(order), self.draft.name)
        return order

    def _define(self, definition: ET.Element) -> None:
        self._declare(definition, None)
        if definition.tag == "scoreDef":
            self._configure(definition, list(self.staves.values()))
        for staff_definition in definition.iter("staffDef"):
            self._configure(staff_definition, [self.staves[staff_definition.get("n", "1")]])

    def _declare(self, element: ET.Element, part: int | None) -> None:
        """Make a part of each new staff, or of each group of staves that one instrument plays."""
        new = [staff for staff in element.iter("staffDef") if staff.get("n", "1") not in self.staves]
        if not new:
            return
        braced = element.get("symbol") == "brace" or element.find("grpSym[@symbol='brace']") is not None
        joint = (
            element.tag == "staffGrp" and not any(map(_label, new)) and (_label(element) or (braced and len(new) == 2))
        )
        if part is None and (joint or element.tag == "staffDef"):
            part = len(self.draft.parts)
            program = next((instrument.get("midi.instrnum", "") for instrument in element.iter("instrDef")), "")
            self.draft.parts.append(
                Part(_label(element) or f"Part {part + 1}", int(program) % 128 if program.isdecimal() else 0)
            )
            self.draft.check_size()
        if element.tag == "staffDef" and part is not None:
            siblings = sum(staff.part == part for staff in self.staves.values())
            name = element.get("n", "1")
            self.staves[name] = Staff(part, int(checked(siblings + 1, 1, 255, "number of staves")), name)
        for child in element:
            self._declare(child, part)

    def _configure(self, definition: ET.Element, staves: list[Staff]) -> None:
        bar = self.draft.bars[self.draft.bar_count]
        given = dict(definition.attrib)
        for tag, prefix in (("meterSig", "meter"), ("keySig", "key"), ("clef", "clef")):
            given |= {f"{prefix}.{key}": value for child in definition.iterfind(tag) for key, value in child.items()}
        self._read_meter(definition, given)
        read_tempo(given, self.draft, (self.draft.bar_count, 0.0))
        fifths = key_fifths(given.get("keysig") or given.get("key.sig", ""))
        for staff in staves:
            staff.default_duration = given.get("dur.default", staff.default_duration)
            staff.default_octave = given.get("oct.default") or given.get("octave.default", staff.default_octave)
            if courses := courses_of(definition):
                staff.courses = courses
                self.draft.tablatures.add((staff.part, staff.number))
            if "clef.shape" in given:
                staff.unpitched = given["clef.shape"] == "perc"
            if "trans.semi" in given:
                semitones = round(checked(float(given["trans.semi"]), -127, 127, "transposition"))
                staff.transposition = (round(float(given.get("trans.diat", steps_of(semitones)))), semitones)
            if fifths is not None:
                staff.key = key_alters(fifths)
                if (staff.part, staff.number) == (0, 1):
                    bar.key_fifths = sounding_key(fifths, staff.transposition)
            for signature in definition.iterfind("keySig"):
                staff.key |= key_accidentals(signature)

    def _read_meter(self, parent: ET.Element, given: dict[str, str]) -> None:
        bar = self.draft.bars[self.draft.bar_count]
        signs = [(sign.get("count", "4"), sign.get("unit", "4")) for sign in parent.iterfind("meterSigGrp/meterSig")]
        try:
            if signs or "meter.count" in given:
                bar.meter = meter_of(signs or [(given["meter.count"], given.get("meter.unit", "4"))])
        except (ValueError, OverflowError):
            self.draft.remarks[UNREADABLE_SIGNS] += 1
        bar.meter = bar.meter or METER_SYMBOLS.get(given.get("meter.sym", ""))
        self.meter = bar.meter or self.meter

    def _measure(self, measure: ET.Element) -> None:
        draft, index = self.draft, self.draft.bar_count
        bar = draft.bars[index]
        bar.number = " ".join(measure.get("n", "").split())
        self.elements.append(measure)
        self.place = f", measure {bar.number or index + 1}"
        for side, after in (("left", index), ("right", index + 1)):
            draft.bars[after].signs.opens_repeat |= measure.get(side) in ("rptstart", "rptboth")
            draft.bars[after - 1].signs.closes_repeat |= measure.get(side) in ("rptend", "rptboth")
        bar.signs.closes_section = measure.get("right") == "end"
        for layer in measure.iterfind("staff/layer"):
            signature = {f"meter.{key}": value for sign in layer.findall("meterSig") for key, value in sign.items()}
            if signature or layer.find("meterSigGrp") is not None:
                self._read_meter(layer, signature)
        for child in measure:
            if child.tag == "staffDef":
                self._define(child)
            elif child.tag not in ("staff", "ossia"):
                self.controls.add(child, index, self.meter[1])
        spans = measure.findall("tupletSpan")
        context = Context(index, bar, self.meter, spans, draft.remarks, draft.chart.repeated_bars)
        for element, counted in self._main_text(measure, "staff"):
            self._staff(element, counted, context)
        draft.bar_count += 1
        draft.check_size(len(self.heads))

    def _main_text(self, parent: ET.Element, tag: str) -> Iterator[tuple[ET.Element, bool]]:
        """A measure's staves or a staff's layers, less their ossias. Each comes with whether it stands outside one."""
        for child in parent:
            if child.tag == tag:
                yield child, True
            elif child.tag == "ossia":
                regular = child.findall(f"{tag}[@n]") or child.findall(tag)
                main = {element.get("n"): element for element in reversed(regular)}
                others = (element for element in child if element not in main.values())
                self.draft.remarks[ALTERNATIVE_NOTES] += sum(len(element.findall(".//note")) for element in others)
                yield from ((element, False) for element in main.values())

    def _staff(self, element: ET.Element, counted: bool, context: Context) -> None:
        name = element.get("n", "1")
        if name not in self.staves:
            self._declare(ET.Element("staffDef", n=name), None)
            self.draft.remarks["undeclared part{s} read with no key signature"] += 1
        staff = self.staves[name]
        for definition in element.iterfind("staffDef"):
            self._configure(definition, [staff])
        layers = [(layer, counted and outside) for layer, outside in self._main_text(element, "layer")]
        heads, length = staff.read(layers, context)
        context.bar.length_quarters = max(context.bar.length_quarters, length)
        if (staff.part, staff.number) == (0, 1) and (signature := element.find("layer/keySig")) is not None:
            context.bar.key_fifths = sounding_key(key_fifths(signature.get("sig", "")) or 0, staff.transposition)
        for head in heads:
            self.heads.append(OnStaff(head, staff, staff.transposition, staff.unpitched))
            if not head.echoes:
                self.controls.add_target(head, staff)
