"""What a MusicXML part's <attributes> say of its staves."""

import xml.etree.ElementTree as ET
from typing import Generic, TypeVar

from agogic.score.readers.draft import UNREADABLE_SIGNS, Draft
from agogic.score.readers.pitch import sounding, sounding_key, steps_of
from agogic.score.readers.values import hint, meter_of, number_in

Setting = TypeVar("Setting")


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
