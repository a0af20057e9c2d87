"""MusicXML, partwise or timewise."""

import xml.etree.ElementTree as ET
from functools import cached_property

from agogic.errors import InputError
from agogic.score.model import SNARE_DRUM, UNPITCHED, Part
from agogic.score.readers.chart import WrittenChord
from agogic.score.readers.draft import ALTERNATIVE_NOTES, GUESSED_LENGTHS, OTHER_LABELS, UNREADABLE_NOTES, Draft
from agogic.score.readers.heads import (
    BEAT_SLASH,
    DIAMOND,
    GRACE,
    GRACE_IN_CHORD,
    ORDINARY,
    RHYTHM_SLASH,
    VELOCITIES,
    Head,
)
from agogic.score.readers.musicxml_harmony import read_harmony
from agogic.score.readers.musicxml_notes import SmallNotes, marks_of, syllable_of, velocity_of
from agogic.score.readers.musicxml_repeats import RepeatSigns
from agogic.score.readers.musicxml_signs import read_barline, read_direction, read_sound
from agogic.score.readers.musicxml_slashes import SlashStyle, beat_slash, beats_under, forward
from agogic.score.readers.musicxml_staves import ByStaff, Staves
from agogic.score.readers.musicxml_values import add, shape_quarters
from agogic.score.readers.values import beat_quarters, hint, number_in, signed_hint

LONGEST_QUARTERS = 100_000
SHAPE_NOTES = {"do", "re", "fa", "la", "ti", "triangle"}


def draft_musicxml(root: ET.Element, name: str) -> Draft:
    """Read the tree, and leave it partwise, with the score's id on every notehead."""
    if root.tag == "score-timewise":
        _make_partwise(root)
    titles = (root.findtext(path, "").strip() for path in ("work/work-title", "movement-title"))
    credit = next((c.findtext("credit-words", "") for c in root.iterfind("credit[credit-type='title']")), "")
    draft = Draft(name, ": ".join(dict.fromkeys(filter(None, titles))) or credit)
    listed = {entry.get("id"): entry for entry in root.iterfind("part-list/score-part")}
    small_notes = SmallNotes(root)
    for part in root.iterfind("part"):
        reader = _PartReader(draft, part, listed.get(part.get("id"), ET.Element("score-part")), small_notes)
        for index, measure in enumerate(part.findall("measure")):
            try:
                reader.read_measure(measure, index)
            except (ValueError, OverflowError) as error:
                place = f"part {draft.parts[-1].name}, measure {draft.bars[index].number or index + 1}"
                raise InputError(f"{name}, {place}: {error}") from error
            draft.check_size()
    return draft


def print_numbers(root: ET.Element, draft: Draft) -> None:
    """Give the tree the measure numbers of the score."""
    for part in root.iterfind("part"):
        for element, measure in zip(part.iterfind("measure"), draft.layout.whole, strict=False):
            element.set("number", measure.number)


def _make_partwise(root: ET.Element) -> None:
    parts: dict[str, ET.Element] = {}
    measures = root.findall("measure")
    root[:] = [child for child in root if child.tag != "measure"]
    for index, measure in enumerate(measures):
        for content in measure.iterfind("part"):
            if (key := content.get("id", "")) not in parts:
                parts[key] = ET.SubElement(root, "part", id=key)
            parts[key].extend(ET.Element("measure", skipped.attrib) for skipped in measures[len(parts[key]) : index])
            ET.SubElement(parts[key], "measure", measure.attrib).extend(content)
    root.tag = "score-partwise"


class _PartReader:
    """Walks one part's measures, keeping what carries over from each to the next."""

    def __init__(self, draft: Draft, element: ET.Element, entry: ET.Element, small_notes: SmallNotes) -> None:
        self.draft, self.element, self.small_notes = draft, element, small_notes
        self.part = len(draft.parts)
        name = entry.findtext("part-name", "").strip() or entry.findtext("score-instrument/instrument-name", "")
        program = int(hint(entry.findtext("midi-instrument/midi-program"), 1) - 1) % 128
        draft.parts.append(Part(" ".join(name.split()) or f"Part {self.part + 1}", program))
        self.drum_keys = {
            instrument.get("id"): int(hint(instrument.findtext("midi-unpitched"), 1) - 1) % 128
            for instrument in entry.iterfind("midi-instrument[midi-unpitched]")
        }
        self.staves = Staves(draft, self.part)
        self.repeat_signs = RepeatSigns(draft, self.part)
        self.slash_styles = ByStaff[SlashStyle | None](None)
        self.velocity = VELOCITIES["mf"]
        self.voice_numbers: dict[str | None, int] = {}
        self.staff_numbers: dict[str | None, int] = {}
        self.index = self.head_count = self.small_count = 0
        self.position = self.onset = 0.0  # In quarters into the measure: the cursor, and the last note's start.
        self.visible_end = 0.0
        self.redrawn: dict[ET.Element, list[ET.Element]] = {}  # What is engraved in an element's place.

    def read_measure(self, measure: ET.Element, index: int) -> None:
        draft, bar = self.draft, self.draft.bars[index]
        bar.number = bar.number or " ".join(measure.get("number", "").split())
        bar.uncounted |= measure.get("implicit") == "yes"
        draft.bar_count = max(draft.bar_count, index + 1)
        self.index, self.head_count, self.small_count = index, 0, 0
        self.position = self.onset = self.visible_end = length = 0.0
        self.repeat_signs.start_measure()
        for element in measure:
            tag = element.tag
            if tag == "note":
                self._note(element, measure)
            elif tag == "backup":
                self.position = max(self.position - self._quarters(element, self.position), 0.0)
            elif tag == "forward":
                self.position += self._quarters(element)
            elif tag == "direction":
                read_direction(element, draft, index, self.position)
                self._dynamics(element)
            elif tag == "attributes":
                self._attributes(element)
            elif tag == "barline":
                read_barline(element, measure, draft, index, self.position)
            elif tag == "sound":
                read_sound(element, draft, index, self.position)
                self._dynamics(element)
            elif tag == "harmony":
                self._harmony(element)
            if self.position > length:
                length = self.position
        self.repeat_signs.end_measure(length)
        bar.length_quarters = max(bar.length_quarters, self.visible_end)
        bar.padded_quarters = max(bar.padded_quarters, length)
        if self.redrawn:
            measure[:] = [drawn for element in measure for drawn in self.redrawn.get(element, [element])]
            self.redrawn.clear()

    def _quarters(self, element: ET.Element, default: float = 0.0) -> float:
        """From the duration or, if that is missing or cannot be right, from the note's value."""
        duration, divisions = element.findtext("duration"), self.staves.divisions
        try:
            return number_in(duration, 0, LONGEST_QUARTERS * divisions, "duration") / divisions
        except ValueError:
            written = shape_quarters(element, "type", "dot")
            self.draft.remarks[GUESSED_LENGTHS] += duration is not None or not written
            actual, normal = (
                hint(element.findtext(f"time-modification/{kind}-notes")) for kind in ("actual", "normal")
            )
            return written * (normal / actual if 0 < normal <= 4 * actual else 1) or default

    def _note(self, note: ET.Element, measure: ET.Element) -> None:
        find, draft = note.find, self.draft
        in_chord = find("chord") is not None
        grace = ORDINARY if find("grace") is None else GRACE_IN_CHORD if in_chord else GRACE
        length = 0.0 if grace else self._quarters(note)
        if not in_chord:
            self.onset = self.position
            self.position += length
        written = find("pitch")
        is_rest = written is None and find("unpitched") is None
        is_small = find("cue") is not None
        if is_small and (is_rest or not self.small_notes.sounds(note, measure)):
            draft.remarks["cue note{s} left out"] += not is_rest
            return
        if is_rest and note.get("print-object") == "no":
            return
        if self.position > self.visible_end:
            self.visible_end = max(self.visible_end, self._small_note_end()) if is_small else self.position
        staff = self._label(self.staff_numbers, note.findtext("staff"))
        style = self.slash_styles[staff]
        if style and note.findtext("voice", "1").strip() in style.other_voices:
            style = None
        head_id = "" if is_rest else self._name(note, is_small)
        if style and not style.rhythmic:
            draft.remarks["note{s} under slash notation left out"] += not is_rest
            self._slash_beats(note, 0.0 if in_chord else length, style, staff)
        elif is_rest:
            draft.remarks[UNREADABLE_NOTES] += find("rest") is None
        elif staff in self.staves.unplayed:
            draft.remarks[ALTERNATIVE_NOTES] += 1
        else:
            marks = marks_of(note, length)
            try:
                pitch = self._pitch(note, written, staff, style, marks)
            except ValueError:
                draft.remarks[UNREADABLE_NOTES] += 1
                self.redrawn[note] = [] if in_chord or grace else [forward(length * self.staves.divisions)]
                return
            marks.setdefault("velocity", self.velocity)
            voice = self._label(self.voice_numbers, note.findtext("voice"))
            place = (self.onset, length, pitch, self.part, self.index, grace)
            self._add(Head(*place, staff=staff, voice=voice, in_chord=in_chord, **marks), head_id, note)

    def _small_note_end(self) -> float:
        """Small notes are fitted in freely, so one that starts inside a measure does not lengthen it."""
        beats, unit = self.staves.meter
        full = 4 * beats / unit
        return min(self.position, full) if self.onset < full else self.position

    def _name(self, note: ET.Element, is_small: bool) -> str:
        """Stored alignments hold these ids, so which noteheads each count includes must never change."""
        self.small_count += is_small
        self.head_count += not is_small
        count = f"c{self.small_count}" if is_small else f"n{self.head_count}"
        note.set("id", head_id := self.draft.ids.claim(note.get("id"), f"p{self.part + 1}m{self.index}{count}"))
        return head_id

    def _pitch(
        self, note: ET.Element, written: ET.Element | None, staff: int, style: SlashStyle | None, marks: dict
    ) -> int:
        """What goes with the pitch is added to `marks`."""
        shape = note.findtext("notehead")
        if style and shape != "slash":
            note[:] = [child for child in note if child.tag != "notehead"]
            add(note, "notehead", "slash")
        if style or shape == "slash":
            return BEAT_SLASH if note.findtext("stem") == "none" else RHYTHM_SLASH
        if written is None:
            instrument = note.find("instrument")
            key = next(iter(self.drum_keys), None) if instrument is None else instrument.get("id")
            marks["drum_key"] = self.drum_keys.get(key, SNARE_DRUM)
            return UNPITCHED
        pitch, marks["alter"], rounded = self.staves.sound(written, staff)
        marks["transposition_semitones"] = self.staves.transpositions[staff][1]
        if rounded:
            self.draft.remarks["microtone{s} rounded to semitones"] += 1
        if shape in ("diamond", "mi") and not self._has_shape_notes:
            marks.setdefault("harmonic", DIAMOND)
        return pitch

    @cached_property
    def _has_shape_notes(self) -> bool:
        """In a hymnal of that kind, a diamond names a degree of the scale."""
        return any(head.text in SHAPE_NOTES for head in self.element.iter("notehead"))

    def _add(self, head: Head, head_id: str, note: ET.Element) -> None:
        draft = self.draft
        for lyric in note.findall("lyric"):
            if syllable := syllable_of(lyric, len(draft.heads)):
                draft.lyrics.append(syllable)
        draft.add_head(head, head_id)
        if (doubling := self.staves.doublings[head.staff]) and head.pitch >= 0 and 0 <= head.pitch + doubling < 128:
            grace = GRACE_IN_CHORD if head.grace_rank else ORDINARY
            double = head._replace(pitch=head.pitch + doubling, grace_rank=grace, in_chord=True)
            draft.add_head(double, draft.ids.claim_undrawn(f"{head_id}d", head_id))

    def _slash_beats(self, note: ET.Element, length: float, style: SlashStyle, staff: int) -> None:
        """Whatever is written under beat slashes only holds the time."""
        draft, divisions = self.draft, self.staves.divisions
        beat = style.beat_quarters or beat_quarters(self.staves.meter)
        starts, end = beats_under(self.onset, length, beat), self.onset + length
        lead = starts[0] - self.onset if starts else length
        drawn = self.redrawn[note] = [forward(lead * divisions)] if lead > 1e-6 else []
        for start in starts:
            slash_id = draft.ids.claim(None, f"slash{len(draft.heads) + 1}")
            draft.add_head(Head(start, beat, BEAT_SLASH, self.part, self.index, staff=staff), slash_id)
            ticks = min(beat, end - start) * divisions
            drawn.append(beat_slash(note, slash_id, beat, ticks, self.staves.clefs.get(staff, "G")))

    def _harmony(self, element: ET.Element) -> None:
        if (harmony := read_harmony(element)) is None:
            self.draft.remarks[OTHER_LABELS] += 1
            return
        chords = self.draft.chart.chords
        chord_id = self.draft.ids.claim(None, f"chord{len(chords) + 1}")
        element.attrib |= {"id": chord_id, "type": chord_id}  # Verovio drops the id, but draws the type as a class.
        staff = self._label(self.staff_numbers, element.findtext("staff"))
        harmony = harmony.moved(self.staves.transpositions[staff][1])
        offset = self.position + signed_hint(element.findtext("offset")) / self.staves.divisions
        chords.append(WrittenChord(self.index, offset, self.part, harmony, chord_id, self.staves.capo))

    @staticmethod
    def _label(known: dict[str | None, int], text: str | None) -> int:
        """A staff's or voice's number. A voice may have any name."""
        return known.get(text) or known.setdefault(text, int(hint(text, len(known) + 1 if text else 1) - 1) % 255 + 1)

    def _attributes(self, attributes: ET.Element) -> None:
        self.staves.read(attributes, self.index)
        for style in attributes.findall("measure-style"):
            self.repeat_signs.read(style, attributes, self.position, self.staves.meter)
            if (slash := style.find("slash")) is not None:
                attributes.remove(style)
                self.slash_styles.set(style, SlashStyle.of(slash) if slash.get("type") == "start" else None)

    def _dynamics(self, element: ET.Element) -> None:
        for dynamics in element.iter("dynamics"):
            self.velocity = VELOCITIES.get(dynamics[0].tag, self.velocity) if len(dynamics) else self.velocity
        for sound in element.iter("sound"):
            self.velocity = velocity_of(sound.attrib["dynamics"]) if "dynamics" in sound.attrib else self.velocity
