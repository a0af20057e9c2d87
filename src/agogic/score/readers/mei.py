"""MEI in common notation, as people encode it or as Verovio converts Humdrum to it."""

import re
import xml.etree.ElementTree as ET
from collections import defaultdict

from agogic.errors import InputError
from agogic.score.form import check_unfolded, form_of, with_order
from agogic.score.model import UNPITCHED, Part, Score, Syllable
from agogic.score.readers.draft import GRACE, GRACE_IN_CHORD, ORDINARY, SNARE_DRUM, VELOCITIES, Draft, checked, meter_of
from agogic.score.readers.mei_staff import ALTERS, XML_ID, Notehead, Staff, reference
from agogic.score.readers.mei_text import choose_readings, fill_copies, keep_movement
from agogic.score.readers.pitch import key_alters, sounding, sounding_key, steps_of
from agogic.score.signs import ending_numbers

NAMESPACE = "http://www.music-encoding.org/ns/mei"
METER_SYMBOLS = {"common": (4, 4), "cut": (2, 2)}
OCTAVE_SHIFTS = {"8": 1, "15": 2, "22": 3}
REPEAT_MARKS = {"daCapo": "D.C.", "dalSegno": "D.S.", "fine": "Fine"}
Place = tuple[int, float]  # A measure's index, and quarters into it.


def read_mei(root: ET.Element, name: str, number: int | None) -> Score:
    """Read one movement. The tree is left holding only that, unexpanded, with the score's id on every notehead."""
    movement = keep_movement(root, name, number)
    reader = _Reader(Draft(name, _text(root.find("meiHead/fileDesc/titleStmt/title"))))
    try:
        choose_readings(movement)
        fill_copies(movement)
        reader.walk(movement)
        reader.add_heads()
        form = form_of(reader.draft.signs(), name)
        # The list that Verovio makes up for MusicXML misses jumps and misplaces repeats.
        made_up = any("from MusicXML" in _text(application) for application in root.iterfind("meiHead//application"))
        if movement.find(".//expansion") is not None and not made_up:
            form = with_order(form, reader.expand(movement))
    except (ValueError, OverflowError) as error:
        raise InputError(f"{name}{reader.place}: {error}") from error
    except RecursionError as error:
        raise InputError(f"{name}: its elements are nested too deeply, or refer to themselves") from error
    for parent in movement.findall(".//expansion/.."):
        parent[:] = [child for child in parent if child.tag != "expansion"]
    root.set("xmlns", NAMESPACE)
    return reader.draft.finish(form)


def _text(element: ET.Element | None) -> str:
    return "" if element is None else " ".join("".join(element.itertext()).split())


def _label(definition: ET.Element) -> str:
    return _text(definition.find("label")) or definition.get("label", "")


class _Reader:
    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.place = ""  # For messages.
        self.staves: dict[str, Staff] = {}
        self.meter = (4, 4)
        self.heads: list[tuple[Notehead, Staff, tuple[int, int]]] = []  # Each with its transposition.
        self.controls: defaultdict[str, list[tuple[ET.Element, int, int]]] = defaultdict(list)  # Measure, beat unit.
        self.spans: dict[ET.Element, range] = {}  # The measures of each section, ending and measure.
        self.sections: dict[str, ET.Element] = {}
        self.by_id: defaultdict[str | None, list[Notehead]] = defaultdict(list)  # A chord's id names all its notes.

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
            self.staves[element.get("n", "1")] = Staff(part, int(checked(siblings + 1, 1, 255, "number of staves")))
        for child in element:
            self._declare(child, part)

    def _configure(self, definition: ET.Element, staves: list[Staff]) -> None:
        bar = self.draft.bars[self.draft.bar_count]
        given = dict(definition.attrib)
        for tag, prefix in (("meterSig", "meter"), ("keySig", "key"), ("clef", "clef")):
            given |= {f"{prefix}.{key}": value for child in definition.iterfind(tag) for key, value in child.items()}
        signs = [
            (sign.get("count", "4"), sign.get("unit", "4")) for sign in definition.iterfind("meterSigGrp/meterSig")
        ]
        if signs or "meter.count" in given:
            bar.meter = meter_of(signs or [(given["meter.count"], given.get("meter.unit", "4"))])
        bar.meter = bar.meter or METER_SYMBOLS.get(given.get("meter.sym", ""))
        self.meter = bar.meter or self.meter
        self._tempo(given, (self.draft.bar_count, 0.0))
        key = re.fullmatch(r"(\d{1,2})([sf]?)", given.get("keysig") or given.get("key.sig", ""))
        for staff in staves:
            staff.default_duration = given.get("dur.default", staff.default_duration)
            if "clef.shape" in given:
                staff.unpitched = given["clef.shape"] == "perc"
            if "trans.semi" in given:
                semitones = round(checked(float(given["trans.semi"]), -127, 127, "transposition"))
                staff.transposition = (round(float(given.get("trans.diat", steps_of(semitones)))), semitones)
            if key:
                fifths = int(key[1]) * (-1 if key[2] == "f" else 1)
                staff.key = key_alters(fifths)
                if (staff.part, staff.number) == (0, 1):
                    bar.key_fifths = sounding_key(fifths, staff.transposition)
            for accidental in definition.iterfind("keySig/keyAccid"):
                staff.key[accidental.get("pname", "").upper()] = ALTERS.get(accidental.get("accid", ""), 0)

    def _measure(self, measure: ET.Element) -> None:
        draft, index = self.draft, self.draft.bar_count
        bar = draft.bars[index]
        bar.number = " ".join(measure.get("n", "").split())
        self.place = in_measure = f", measure {bar.number or index + 1}"
        for side, after in (("left", index), ("right", index + 1)):
            draft.bars[after].signs.opens_repeat |= measure.get(side) in ("rptstart", "rptboth")
            draft.bars[after - 1].signs.closes_repeat |= measure.get(side) in ("rptend", "rptboth")
        bar.signs.closes_section = measure.get("right") == "end"
        spans = measure.findall("tupletSpan")
        for child in measure:
            if child.tag == "staffDef":
                self._define(child)
            elif child.tag != "staff":
                self.controls[child.tag].append((child, index, self.meter[1]))
            elif (staff := self.staves.get(child.get("n", "1"))) is None:
                raise ValueError(f"staff {child.get('n')} has no <staffDef>")
            else:
                self.place = f", part {draft.parts[staff.part].name}{in_measure}"
                heads, length = staff.read(child.findall("layer"), index, self.meter, spans)
                bar.length_quarters = max(bar.length_quarters, length)
                self.heads += [(head, staff, staff.transposition) for head in heads]
        draft.bar_count += 1
        draft.check_size(len(self.heads))

    def add_heads(self) -> None:
        """Hand the noteheads to the draft, now that every sign that points at one is known."""
        self.place = ""
        for head, _, _ in self.heads:
            for key in {head.element.get(XML_ID), head.chord.get(XML_ID)} if not head.echo else ():
                self.by_id[key].append(head)
        self._read_directions()
        tie_starts, tie_stops = self._marked(("tie",), "startid"), self._marked(("tie",), "endid")
        ornamented = self._marked(("trill", "mordent", "turn"), "startid")
        rolled = self._marked(("arpeg",), "plist") | self._marked(("arpeg",), "startid")
        shifts = self._octave_shifts()
        tied_alters: dict[tuple[int, str, str], int] = {}
        for count, (head, staff, transposition) in enumerate(self.heads):
            bar = self.draft.bars[head.measure_index]
            self.place = f", part {self.draft.parts[staff.part].name}, measure {bar.number or head.measure_index + 1}"
            step, octave = head.get("pname.ges") or head.get("pname"), head.get("oct.ges") or head.get("oct")
            starts = id(head) in tie_starts or bool({"i", "m"} & set(head.get("tie")))
            stops = id(head) in tie_stops or bool({"t", "m"} & set(head.get("tie")))
            alter = tied_alters.pop((staff.part, step, octave), head.alter) if stops else head.alter
            if starts:
                tied_alters[staff.part, step, octave] = alter
            if staff.unpitched or not step:
                pitch, alter, drum_key = UNPITCHED, 0, SNARE_DRUM
            elif not octave:
                raise ValueError("a note has no octave")
            else:
                place = (head.measure_index, round(head.offset_quarters, 6))
                lines = () if head.get("oct.ges") else shifts[id(staff)]
                shift = next((octaves for first, last, octaves in lines if first <= place <= last), 0)
                (pitch, alter), drum_key = sounding(step.upper(), alter, int(octave) + shift, transposition), 0
            first_of_chord = head.element is next(head.chord.iter("note"))
            grace = ORDINARY if not head.grace else GRACE if first_of_chord else GRACE_IN_CHORD
            head_id = self.draft.claim_id(None if head.echo else head.element.get(XML_ID), f"note{count + 1}")
            if not head.echo:
                head.element.set(XML_ID, head_id)
                self._lyrics(head.element, head.chord if first_of_chord else head.element)
            self.draft.head_ids.append(head_id)
            self.draft.heads.append(
                (head.offset_quarters, head.length_quarters, pitch, staff.part, head.measure_index, grace,
                 id(head) in ornamented, id(head) in rolled, VELOCITIES["mf"], drum_key, alter, staff.number,
                 head.layer, starts, stops)
            )  # fmt: skip

    def _marked(self, tags: tuple[str, ...], attribute: str) -> set[int]:
        keys = (key for tag in tags for sign, _, _ in self.controls[tag] for key in sign.get(attribute, "").split())
        return {id(head) for key in keys for head in self.by_id[key.lstrip("#")]}

    def _place(self, sign: ET.Element, index: int, unit: int, *, end: bool = False) -> Place:
        for head in self.by_id[reference(sign, "endid" if end else "startid")]:
            return head.measure_index, round(head.offset_quarters, 6)
        measures, _, beat = sign.get("tstamp2" if end else "tstamp", "1").rpartition("m")
        offset = (checked(float(beat), 0, 10_000, "time stamp") - 1) * 4 / unit
        return index + int(measures or 0), round(max(offset, 0), 6)

    def _octave_shifts(self) -> defaultdict[int, list[tuple[Place, Place, int]]]:
        shifts = defaultdict(list)
        for line, *where in self.controls["octave"]:
            octaves = OCTAVE_SHIFTS.get(line.get("dis", ""), 0) * (-1 if line.get("dis.place") == "below" else 1)
            for staff in line.get("staff", "").split():
                span = (self._place(line, *where), self._place(line, *where, end=True))
                shifts[id(self.staves.get(staff))].append((*span, octaves))
        return shifts

    def _read_directions(self) -> None:
        for tag in ("tempo", "dir", "repeatMark", "reh"):
            for sign, index, unit in self.controls[tag]:
                place = self._place(sign, index, unit)
                self._tempo(sign.attrib, place)
                kind, words = sign.get("func") or sign.get("type", ""), _text(sign)
                signs = self.draft.bars[index].signs
                signs.read_words(words or REPEAT_MARKS.get(kind, ""))
                glyphs = [kind, words, *(symbol.get("glyph.name") for symbol in sign.iter("symbol"))]
                if not signs.leaves:
                    marked = self.draft.bars[index + (place[1] > 0)].signs
                    marked.segno = "" if {"segno", "\U0001d10b", "\ue047"} & set(glyphs) else marked.segno
                    marked.coda |= bool({"coda", "\U0001d10c", "\ue048"} & set(glyphs))

    def _tempo(self, given: dict[str, str], place: Place) -> None:
        if "midi.bpm" in given:
            self.draft.add_tempo(*place, float(given["midi.bpm"]))
        elif "mm" in given and (unit := given.get("mm.unit", "4")).isdecimal() and int(unit):
            self.draft.add_tempo(
                *place, float(given["mm"]) * 4 / int(unit) * (1.5 if given.get("mm.dots") == "1" else 1)
            )

    def _lyrics(self, note: ET.Element, chord: ET.Element) -> None:
        for owner in dict.fromkeys((note, chord)):
            for verse in [owner, *owner.findall("verse")]:
                syllables = verse.findall("syl")
                if text := " ".join(filter(None, map(_text, syllables))):
                    number = verse.get("n", "") if verse is not owner else ""
                    ends_word = syllables[-1].get("wordpos") not in ("i", "m") and syllables[-1].get("con") != "d"
                    verse_number = max(int(number[:4]), 1) if number.isdecimal() else 1
                    self.draft.lyrics.append(Syllable(len(self.draft.heads), verse_number, text, ends_word))
