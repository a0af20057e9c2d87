"""One voice of an ABC tune, written down as a MusicXML part."""

import re
import xml.etree.ElementTree as ET
from dataclasses import dataclass, field
from fractions import Fraction

from agogic.score.readers.abc_text import unescaped
from agogic.score.readers.musicxml_values import add, add_shape
from agogic.score.readers.pitch import SHARPS_IN_ORDER, key_alters
from agogic.score.readers.values import meter_of

DIVISIONS = 20_160  # Of a quarter. Whole for short notes in tuplets of 3, 5, 7 and 9.
ACCIDENTALS = {"__": -2, "_": -1, "=": 0, "^": 1, "^^": 2}
ACCIDENTAL_NAMES = {-2: "flat-flat", -1: "flat", 0: "natural", 1: "sharp", 2: "double-sharp"}
MODE_FIFTHS = {"lyd": 1, "ion": 0, "maj": 0, "mix": -1, "dor": -2, "aeo": -3, "min": -3, "m": -3, "phr": -4, "loc": -5}
CLEFS = {"treble": "G2", "alto": "C3", "tenor": "C4", "bass": "F4"}
KEY = re.compile(r"([A-G])([#b]?)\s*(?i:(lyd|ion|maj|mix|dor|aeo|min|phr|loc|m\b))?")


@dataclass(slots=True)
class Head:
    step: str
    alter: int
    octave: int
    shows_accidental: bool
    stops_tie: bool
    starts_tie: bool = False


@dataclass(slots=True)
class Event:
    """A note, chord or rest. Its length, ties and words may be settled by what follows it."""

    heads: list[Head]
    written_quarters: float
    ratio: Fraction  # Of a tuplet.
    grace: bool
    hidden: bool
    joins_beam: bool
    marks: list[str]
    lyrics: list[tuple[int, str, str]] = field(default_factory=list)  # Verse, text and MusicXML's `syllabic`.
    tremolo: tuple[str, int] | None = None  # MusicXML's type and marks.

    @property
    def has_flag(self) -> bool:
        return bool(self.heads) and self.written_quarters < 1


class Voice:
    def __init__(self) -> None:
        self.name = ""
        self.program = 0
        self.measures: list[list[Event | ET.Element]] = [[]]  # None stays empty; the last is being written.
        self.has_events = False  # In the last measure.
        self.meter: tuple[int, int] | None = None
        self.unit_quarters: float | None = None
        self.key = key_alters(0)
        self.octave = self.clef_octave = 0
        self.semitones = self.midi_semitones = 0
        self.slashes = self.drums = False
        self.propagation = "pitch"
        self.accidentals: dict[object, int] = {}
        self.last: Event | None = None
        self.unsung: list[tuple[int, Event]] = []  # The notes that the next words belong to, with their measures.
        self.verse = 0
        self.open_ending = ""
        self.before_endings: Event | None = None

    def element(self, tag: str, **attributes: str) -> ET.Element:
        self.measures[-1].append(element := ET.Element(tag, attributes))
        return element

    def direct(self, tag: str, text: str | None = None) -> ET.Element:
        return add(add(self.element("direction", placement="above"), "direction-type"), tag, text)

    def end_measure(self) -> None:
        if self.has_events:
            self.measures.append([])
        self.has_events = False
        self.accidentals.clear()

    def head(self, accidental: str, letter: str, octaves: str) -> Head:
        step = letter.upper()
        octave = 4 + letter.islower() + octaves.count("'") - octaves.count(",") + self.octave + self.clef_octave
        scope = step if self.propagation == "pitch" else (step, octave)
        alter = ACCIDENTALS.get(accidental, self.accidentals.get(scope, self.key[step]))
        if accidental and self.propagation != "not":
            self.accidentals[scope] = alter
        for earlier in self.last.heads if self.last else ():
            if earlier.starts_tie and (earlier.step, earlier.octave) == (step, octave):
                alter = alter if accidental else earlier.alter
                return Head(step, alter, octave, bool(accidental), alter == earlier.alter)
        return Head(step, alter, octave, bool(accidental), False)

    def append(self, event: Event) -> None:
        self.measures[-1].append(event)
        event.marks += ["slash"] * self.slashes + ["drum"] * self.drums
        if not event.grace:
            self.last, self.has_events = event, True
            if self.verse:
                self.unsung, self.verse = [], 0
            if event.heads:
                self.unsung.append((len(self.measures), event))

    def set_meter(self, text: str) -> None:
        text = {"C": "4/4", "C|": "2/2"}.get(text, text)
        pairs = re.findall(r"(\d[\d+]*)\)?\s*/\s*(\d+)", text[:100])
        self.meter = meter_of(pairs) if pairs else None
        time = add(self.element("attributes"), "time")
        for tag, number in zip(("beats", "beat-type"), self.meter or (), strict=False):
            add(time, tag, number)

    def set_key(self, text: str) -> None:
        if key := KEY.match(text):
            fifths = SHARPS_IN_ORDER.index(key[1]) - 1 + {"#": 7, "b": -7}.get(key[2], 0)
            fifths += MODE_FIFTHS[(key[3] or "maj").lower()]
        elif text.lower().startswith(("hp", "none")):
            fifths = 2 * text.lower().startswith("hp")
        else:
            fifths = None
        if fifths is not None:
            fifths *= not re.search(r"\bexp\b", text)
            self.key = key_alters(fifths)
            add(add(self.element("attributes"), "key"), "fifths", fifths)
        for accidental, letter in re.findall(r"(?<![a-z]{3})(\^\^?|__?|=)([A-Ga-g])(?![a-z])", text):
            self.key[letter.upper()] = ACCIDENTALS[accidental]
        self.set_properties(text)

    def set_properties(self, text: str) -> None:
        """Those that a K: or V: field may give."""
        if name := re.search(r'\b(?:name|nm)=(?:"([^"]*)"|(\S+))', text):
            self.name = (name[1] or name[2] or "").replace("\\n", " ")
            self.name = unescaped(self.name)
        text = re.sub('"[^"]*"', "", text)
        if clef := re.search(r"\b(treble|alto|tenor|bass)\d?([-+]8)?", text):
            self.clef_octave = int(clef[2] or 0) // 8
            element = add(self.element("attributes"), "clef")
            for tag, value in zip(
                ("sign", "line", "clef-octave-change"), (*CLEFS[clef[1]], self.clef_octave), strict=True
            ):
                add(element, tag, value)
        if octave := re.search(r"\boctave=([-+]?\d)", text):
            self.octave = int(octave[1])
        if semitones := re.search(r"\b(?:transpose|t)=([-+]?\d+)", text):
            self.semitones = int(semitones[1])
        if semitones or (clef and self.midi_semitones):
            self._transpose()
        if style := re.search(r"\bstyle=(\w+)", text):
            self.slashes = style[1] == "rhythm"
        self.drums = bool(re.search(r"\bperc\b", text)) or (self.drums and not clef)

    def instruct(self, text: str) -> None:
        """An I: field, or a directive after %%."""
        if program := re.match(r"MIDI[ =]+program\s+(?:\d+\s+)?(\d{1,3})", text):
            self.program = int(program[1])
        elif shift := re.match(r"MIDI[ =]+(r?)transpose\s+([-+]?\d{1,2})", text):
            self.midi_semitones = int(shift[2]) + self.midi_semitones * bool(shift[1])
            self._transpose()
        elif channel := re.match(r"MIDI[ =]+channel\s+(\d{1,2})", text):
            self.drums = channel[1] == "10"
        elif scope := re.match(r"propagate-accidentals\s+(not|octave|pitch)", text):
            self.propagation = scope[1]

    def _transpose(self) -> None:
        # Some players ignore the 8 on a clef, so files say it again for MIDI.
        midi_semitones = self.midi_semitones * (self.midi_semitones != 12 * self.clef_octave)
        add(add(self.element("attributes"), "transpose"), "chromatic", self.semitones + midi_semitones)

    def sing(self, line: str) -> None:
        """Set a line of words to the notes before it."""
        self.verse += 1
        place, in_word, line = 0, False, unescaped(line)
        for text, hyphen in re.findall(r"((?:\\-|[^-\s_*|])+|[_*|]|(?=-))(-?)", line.rstrip("\\")):
            if text == "|":
                measure = self.unsung[min(place, len(self.unsung)) - 1][0] if place and self.unsung else 0
                while place < len(self.unsung) and self.unsung[place][0] == measure:
                    place += 1
                continue
            if text not in ("", "_", "*") and place < len(self.unsung):
                syllabic = ("single", "begin", "end", "middle")[2 * in_word + bool(hyphen)]
                self.unsung[place][1].lyrics.append((self.verse, text.replace("~", " ").replace("\\-", "-"), syllabic))
                in_word = bool(hyphen)
            place += 1

    def write(self, part: ET.Element) -> None:
        measures = self.measures if self.has_events else self.measures[:-1]
        for index, items in enumerate(measures):
            measure = add(part, "measure")
            attributes = add(measure, "attributes")
            if not index:
                add(attributes, "divisions", DIVISIONS)
            beams = iter(_beams([item for item in items if isinstance(item, Event)]))
            layer = elapsed = 0
            for item in items:
                if isinstance(item, Event):
                    elapsed += _write_event(measure, item, layer + 1, next(beams))
                elif item.tag == "attributes" and not elapsed:  # The last of each kind holds.
                    attributes[:] = [*(old for old in attributes if old.tag != item[0].tag), *item]
                else:
                    measure.append(item)
                    if item.tag == "backup":
                        add(item, "duration", elapsed)
                        layer, elapsed = layer + 1, 0
            if not index and attributes.find("clef") is None:
                clef = add(attributes, "clef")
                add(clef, "sign", "G")
                add(clef, "line", 2)
        if measures and not self.has_events:  # Words after the last barline.
            part[-1].extend(
                item for item in self.measures[-1] if isinstance(item, ET.Element) and item.tag == "direction"
            )


def _beams(events: list[Event]) -> list[str | None]:
    main = [event for event in events if not event.grace]
    joined = [
        index > 0 and now.joins_beam and now.has_flag and main[index - 1].has_flag for index, now in enumerate(main)
    ]
    states = (
        (None, "begin", "end", "continue")[2 * back + on]
        for back, on in zip(joined, [*joined[1:], False], strict=False)
    )
    return [None if event.grace else next(states) for event in events]


def _write_event(measure: ET.Element, event: Event, layer: int, beam: str | None) -> int:
    """Returns its length in divisions."""
    duration = 0 if event.grace else round(event.written_quarters * float(event.ratio) * DIVISIONS)
    paired = event.tremolo is not None and event.tremolo[0] != "single"
    heads: list[Head | None] = [*event.heads] or [None]
    for index, head in enumerate(heads):
        note = add(measure, "note", **({"print-object": "no"} if event.hidden else {}))
        for tag in ["grace"] * event.grace + ["chord"] * (index > 0):
            add(note, tag)
        drum = "drum" in event.marks
        sound = add(note, "rest" if not head else "unpitched" if drum else "pitch")
        if not event.grace:
            add(note, "duration", duration)
        add(note, "voice", layer)
        add_shape(note, event.written_quarters * (2 if paired else 1))
        if head and head.shows_accidental:
            add(note, "accidental", ACCIDENTAL_NAMES[head.alter])
        if event.ratio != 1 or paired:
            modification = add(note, "time-modification")
            add(modification, "actual-notes", event.ratio.denominator * (2 if paired else 1))
            add(modification, "normal-notes", event.ratio.numerator)
        if head and "slash" in event.marks:
            add(note, "notehead", "slash")
        if beam and not index and not paired:
            add(note, "beam", beam, number="1")
        if head or event.marks:
            _write_notations(note, event, head, first=not index)
        if head and drum:
            add(sound, "display-step", head.step)
            add(sound, "display-octave", head.octave)
        elif head:
            add(sound, "step", head.step)
            add(sound, "alter", head.alter)
            add(sound, "octave", head.octave)
        for verse, text, syllabic in () if index else event.lyrics:
            lyric = add(note, "lyric", number=str(verse))
            add(lyric, "syllabic", syllabic)
            add(lyric, "text", text)
    return duration


def _write_notations(note: ET.Element, event: Event, head: Head | None, *, first: bool) -> None:
    notations = ET.Element("notations")
    for kind in ["stop"] * head.stops_tie + ["start"] * head.starts_tie if head else ():
        add(notations, "tied", type=kind)
    for mark in event.marks:
        if mark == "arpeggiate":
            add(notations, mark)
        elif first and mark in ("start", "stop"):
            add(notations, "tuplet", type=mark)
        elif first and mark not in ("slash", "drum"):
            add(add(notations, "ornaments"), mark)
    if first and event.tremolo:
        add(add(notations, "ornaments"), "tremolo", event.tremolo[1], type=event.tremolo[0])
    if len(notations):
        note.append(notations)
