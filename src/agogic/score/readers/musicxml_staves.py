"""What a MusicXML part's <attributes> say of its staves, and what Verovio needs them to say."""

import math
import statistics
import xml.etree.ElementTree as ET
from collections import defaultdict
from typing import Generic, TypeVar

from agogic.score.readers.draft import UNREADABLE_SIGNS, Draft, meter_of
from agogic.score.readers.musicxml_values import add, hint, number_in
from agogic.score.readers.pitch import sounding, sounding_key, steps_of

Setting = TypeVar("Setting")
MOST_STAVES = 16  # That are declared for a file.
MIDDLE_C_OCTAVE = 4
FAR_SHARE = 0.05  # With so many notes both below the bass staff's middle and above the treble's, one staff will not do.


class ByStaff(Generic[Setting]):
    """A setting whose element names one staff in `number`, or else holds for all."""

    def __init__(self, default: Setting) -> None:
        self._all = default
        self._own: dict[int, Setting] = {}

    def set(self, element: ET.Element, setting: Setting) -> None:
        if staff := int(hint(element.get("number"))):
            self._own[staff] = setting
        else:
            self._all, self._own = setting, {}

    def __getitem__(self, staff: int) -> Setting:
        return self._own.get(staff, self._all)


class Staves:
    def __init__(self, draft: Draft, part: int) -> None:
        self.draft, self.part = draft, part
        self.divisions = 1.0
        self.meter = (4, 4)
        self.capo = 0
        self.clefs: dict[int, str] = {}
        self.unplayed: set[int] = set()  # Ossia staves and the like.
        self.transpositions = ByStaff((0, 0))  # Steps and semitones.
        self.doublings = ByStaff(0)  # Semitones to a second note for each written one.
        self._sounds: dict[tuple, tuple[int, int, bool]] = {}

    def read(self, attributes: ET.Element, index: int) -> None:
        if (divisions := attributes.findtext("divisions")) is not None:
            self.divisions = number_in(divisions, 1e-3, 1e12, "divisions")
        for transpose in attributes.findall("transpose"):
            self._transpose(transpose)
        for clef in attributes.findall("clef"):
            staff, sign = int(hint(clef.get("number"), 1)), clef.findtext("sign", "").strip()
            self.clefs[staff] = sign
            if sign == "TAB":
                self.draft.tablatures.add((self.part, staff))
        for details in attributes.findall("staff-details"):
            self._details(details)
        try:
            self._signatures(attributes, index)
        except (ValueError, OverflowError):
            self.draft.remarks[UNREADABLE_SIGNS] += 1

    def sound(self, pitch: ET.Element, staff: int) -> tuple[int, int, bool]:
        """A written pitch's MIDI number and spelling, and whether it was rounded to a semitone."""
        key = (pitch.findtext("step"), pitch.findtext("alter"), pitch.findtext("octave"), staff)
        if key not in self._sounds:
            alter, octave = number_in(key[1] or "0", -12, 12, "alter"), int(number_in(key[2], -1, 10, "octave"))
            step = (key[0] or "").strip().upper()
            self._sounds[key] = (*sounding(step, round(alter), octave, self.transpositions[staff]), alter % 1 != 0)
        return self._sounds[key]

    def _transpose(self, transpose: ET.Element) -> None:
        semitones = round(number_in(transpose.findtext("chromatic", "0"), -127, 127, "transposition"))
        steps = round(number_in(transpose.findtext("diatonic", str(steps_of(semitones))), -127, 127, "transposition"))
        octaves = round(number_in(transpose.findtext("octave-change", "0"), -10, 10, "octave change"))
        self.transpositions.set(transpose, (steps + 7 * octaves, semitones + 12 * octaves))
        double = transpose.find("double")
        self.doublings.set(transpose, 0 if double is None else 12 if double.get("above") == "yes" else -12)
        self._sounds.clear()

    def _details(self, details: ET.Element) -> None:
        staff, kind = int(hint(details.get("number"), 1)), details.findtext("staff-type", "").strip()
        self.capo = int(hint(details.findtext("capo"), self.capo))
        if kind == "alternate":
            self.draft.tablatures.add((self.part, staff))
        elif kind == "regular":
            self.unplayed.discard(staff)
        elif kind in ("ossia", "editorial", "cue"):
            self.unplayed.add(staff)

    def _signatures(self, attributes: ET.Element, index: int) -> None:
        bar = self.draft.bars[index]
        if (time := attributes.find("time")) is not None:
            uppers, lowers = ([number.text or "" for number in time.findall(tag)] for tag in ("beats", "beat-type"))
            pairs = [pair for pair in zip(uppers, lowers, strict=False) if all(pair)]
            self.meter = bar.meter = bar.meter or (meter_of(pairs) if pairs else (0, 4))
        if (fifths := attributes.findtext("key/fifths")) and bar.key_fifths is None:
            bar.key_fifths = sounding_key(round(number_in(fifths, -20, 20, "key signature")), self.transpositions[1])


def declare_staves(part: ET.Element) -> None:
    """Open the part with the number of its staves and a clef for each, or Verovio draws all on one treble staff."""
    if (first := part.find("measure")) is None:
        return
    if part.find("measure/note/staff") is None and len(part.findall("measure/attributes/clef[sign]")) < 3:
        _share_between_hands(part)
    octaves: defaultdict[int, list[float]] = defaultdict(list)
    for note in part.iterfind("measure/note"):
        octaves[int(hint(note.findtext("staff"), 1))] += [hint(text.text) for text in note.iterfind("pitch/octave")]
    count = min(max(octaves, default=1), MOST_STAVES)
    opening = ET.Element("attributes")
    for child in list(first):
        if child.tag == "note":
            break
        if child.tag == "attributes":
            opening.extend(element for element in child if element.tag != "staves")
            first.remove(child)
    first.insert(0, opening)
    add(opening, "staves", count)
    have_clefs = {int(hint(clef.get("number"), 1)) for clef in opening.iterfind("clef")}
    for staff in sorted({*range(1, count + 1)} - have_clefs):
        low = statistics.median(octaves[staff]) < MIDDLE_C_OCTAVE if octaves[staff] else staff > 1
        clef = add(opening, "clef", number=str(staff))
        for tag, value in zip(("sign", "line"), "F4" if low else "G2", strict=True):
            add(clef, tag, value)


def _share_between_hands(part: ET.Element) -> None:
    """Put the low notes of a keyboard part that names no staves on a second one: whole voices, if it has several."""
    voices: defaultdict[str | None, list[tuple[ET.Element, float]]] = defaultdict(list)
    for note in part.iterfind("measure/note"):
        voices[note.findtext("voice")].append((note, hint(note.findtext("pitch/octave"), math.nan)))
    octaves = {voice: [octave for _, octave in notes if not math.isnan(octave)] for voice, notes in voices.items()}
    every = [octave for own in octaves.values() for octave in own]
    low, high = sum(octave < MIDDLE_C_OCTAVE - 1 for octave in every), sum(octave > MIDDLE_C_OCTAVE for octave in every)
    if min(low, high) <= FAR_SHARE * len(every):
        return
    for voice, notes in voices.items():
        usual = statistics.median(octaves[voice] or [MIDDLE_C_OCTAVE])
        for note, octave in notes:
            add(note, "staff", 2 if (usual if len(voices) > 1 else octave) < MIDDLE_C_OCTAVE else 1)
    for attributes in part.iterfind("measure/attributes"):
        attributes[:] = [element for element in attributes if element.tag != "clef"]
