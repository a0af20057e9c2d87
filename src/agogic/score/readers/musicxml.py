"""MusicXML, partwise or timewise."""

import re
import xml.etree.ElementTree as ET

from agogic.errors import InputError
from agogic.score.model import UNPITCHED, Part, Slash, Syllable
from agogic.score.readers.chart import WrittenChord
from agogic.score.readers.draft import (
    GRACE,
    GRACE_IN_CHORD,
    ORDINARY,
    SNARE_DRUM,
    VELOCITIES,
    Draft,
    meter_of,
)
from agogic.score.readers.musicxml_harmony import read_harmony
from agogic.score.readers.musicxml_slashes import SlashStyle, beat_slash, beats_under, forward
from agogic.score.readers.musicxml_values import TYPE_QUARTERS, add, hint, number_in, signed_hint
from agogic.score.readers.pitch import sounding, sounding_key, steps_of
from agogic.score.signs import ending_numbers

FORTE_VELOCITY = 90  # What MusicXML's dynamics are a percentage of.
LONGEST_QUARTERS = 100_000
ORNAMENT = re.compile("trill-mark|wavy-line|shake|turn|mordent")


def draft_musicxml(root: ET.Element, name: str) -> Draft:
    """Read the tree, and leave it partwise, with the score's id on every notehead."""
    if root.tag == "score-timewise":
        _make_partwise(root)
    titles = (root.findtext(path, "").strip() for path in ("work/work-title", "movement-title"))
    credit = next((c.findtext("credit-words", "") for c in root.iterfind("credit[credit-type='title']")), "")
    draft = Draft(name, ": ".join(dict.fromkeys(filter(None, titles))) or credit)
    listed = {entry.get("id"): entry for entry in root.iterfind("part-list/score-part")}
    for part in root.iterfind("part"):
        reader = _PartReader(draft, listed.get(part.get("id"), ET.Element("score-part")))
        for index, measure in enumerate(part.findall("measure")):
            try:
                reader.read_measure(measure, index)
            except (ValueError, OverflowError) as error:
                place = f"part {draft.parts[-1].name}, measure {draft.bars[index].number or index + 1}"
                raise InputError(f"{name}, {place}: {error}") from error
            draft.check_size()
    return draft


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

    def __init__(self, draft: Draft, entry: ET.Element) -> None:
        self.draft = draft
        self.part = len(draft.parts)
        name = entry.findtext("part-name", "").strip() or entry.findtext("score-instrument/instrument-name", "")
        program = int(hint(entry.findtext("midi-instrument/midi-program"), 1) - 1) % 128
        draft.parts.append(Part(" ".join(name.split()) or f"Part {self.part + 1}", program))
        self.drum_keys = {
            instrument.get("id"): int(hint(instrument.findtext("midi-unpitched"), 1) - 1) % 128
            for instrument in entry.iterfind("midi-instrument[midi-unpitched]")
        }
        self.divisions = 1.0
        self.transpositions: dict[int | None, tuple[int, int]] = {None: (0, 0)}  # Steps and semitones, by staff.
        self.velocity = VELOCITIES["mf"]
        self.voices: dict[str | None, int] = {}
        self.staves: dict[str | None, int] = {}
        self.sounds: dict[tuple, tuple[int, int]] = {}  # Pitch and alter by spelling and staff.
        self.index = self.head_count = 0
        self.position = self.onset = 0.0  # In quarters into the measure: the cursor, and the last note's start.
        self.visible_end = 0.0
        self.meter = (4, 4)
        self.capo = 0
        self.clefs: dict[int, str] = {}  # By staff.
        self.slash_styles: dict[int, SlashStyle | None] = {}  # By staff; 0 stands for all.
        self.redrawn: dict[ET.Element, list[ET.Element]] = {}  # What is engraved in an element's place.

    def read_measure(self, measure: ET.Element, index: int) -> None:
        bar = self.draft.bars[index]
        bar.number = bar.number or " ".join(measure.get("number", "").split())
        bar.uncounted |= measure.get("implicit") == "yes"
        self.draft.bar_count = max(self.draft.bar_count, index + 1)
        self.index, self.head_count = index, 0
        self.position = self.onset = self.visible_end = length = 0.0
        for element in measure:
            tag = element.tag
            if tag == "note":
                self._note(element)
            elif tag == "backup":
                self.position = max(self.position - self._quarters(element), 0.0)
            elif tag == "forward":
                self.position += self._quarters(element)
            elif tag == "direction":
                self._direction(element)
            elif tag == "attributes":
                self._attributes(element)
            elif tag == "barline":
                self._barline(element)
            elif tag == "sound":
                self._sound(element)
            elif tag == "harmony":
                self._harmony(element)
            if self.position > length:
                length = self.position
        bar.length_quarters = max(bar.length_quarters, self.visible_end)
        bar.padded_quarters = max(bar.padded_quarters, length)
        if self.redrawn:
            measure[:] = [drawn for element in measure for drawn in self.redrawn.get(element, [element])]
            self.redrawn.clear()

    def _quarters(self, element: ET.Element) -> float:
        duration = element.findtext("duration")
        if duration is None and (kind := element.findtext("type", "").strip()) in TYPE_QUARTERS:
            return TYPE_QUARTERS[kind] * (2 - 0.5 ** len(element.findall("dot")))
        return number_in(duration, 0, LONGEST_QUARTERS * self.divisions, "duration") / self.divisions

    def _note(self, note: ET.Element) -> None:
        find = note.find
        in_chord = find("chord") is not None
        grace = ORDINARY if find("grace") is None else GRACE_IN_CHORD if in_chord else GRACE
        length = 0.0 if grace else self._quarters(note)
        if not in_chord:
            self.onset = self.position
            self.position += length
        written = find("pitch")
        is_rest = written is None and find("unpitched") is None
        if find("cue") is not None or (is_rest and note.get("print-object") == "no"):
            return
        if self.position > self.visible_end:
            self.visible_end = self.position
        if is_rest and not self.slash_styles:
            return
        staff = self._label(self.staves, note.findtext("staff"))
        style = self.slash_styles.get(staff, self.slash_styles.get(0))
        style = None if style and note.findtext("voice", "1").strip() in style.other_voices else style
        if style and not style.rhythmic:
            self.head_count += not is_rest
            self._slash_beats(note, 0.0 if in_chord else length, style, staff)
            return
        if is_rest:
            return
        if style or note.findtext("notehead") == "slash":
            self._slash(note, length)
            return
        pitch, alter, drum_key = UNPITCHED, 0, 0
        if written is None:
            instrument = find("instrument")
            key = next(iter(self.drum_keys), None) if instrument is None else instrument.get("id")
            drum_key = self.drum_keys.get(key, SNARE_DRUM)
        else:
            spelling = (written.findtext("step"), written.findtext("alter"), written.findtext("octave"), staff)
            pitch, alter = self.sounds.get(spelling) or self.sounds.setdefault(spelling, self._sounding(*spelling))

        ties = [tie.get("type") for tie in note.findall("tie")]
        ornamented = rolled = False
        for notations in note.findall("notations"):
            for mark in notations:
                if mark.tag == "tied":
                    ties += ("start", "stop") if mark.get("type") == "continue" else (mark.get("type"),)
                elif mark.tag == "ornaments":
                    ornamented |= any(ORNAMENT.search(ornament.tag) for ornament in mark)
                elif mark.tag == "arpeggiate":
                    rolled = True
        for lyric in note.findall("lyric"):
            self._lyric(lyric)

        draft = self.draft
        draft.head_ids.append(self._name_head(note))
        voice = self._label(self.voices, note.findtext("voice"))
        draft.heads.append(
            (self.onset, length, pitch, self.part, self.index, grace, ornamented, rolled, self.velocity, drum_key,
             alter, staff, voice, "start" in ties, "stop" in ties)
        )  # fmt: skip

    def _name_head(self, note: ET.Element) -> str:
        self.head_count += 1
        head_id = self.draft.claim_id(note.get("id"), f"p{self.part + 1}m{self.index}n{self.head_count}")
        note.set("id", head_id)
        return head_id

    def _slash(self, note: ET.Element, length: float) -> None:
        slash_id, chart = self._name_head(note), self.draft.chart
        if note.findtext("notehead") != "slash":
            note[:] = [child for child in note if child.tag != "notehead"]
            add(note, "notehead", "slash")
        if length:
            rhythmic = note.findtext("stem") != "none"
            chart.slashes.append(Slash(self.onset, length, self.index, self.part, rhythmic, slash_id))
        if note.find("tie[@type='stop']") is not None or note.find("notations/tied[@type='stop']") is not None:
            chart.tied_slashes.add(slash_id)

    def _slash_beats(self, note: ET.Element, length: float, style: SlashStyle, staff: int) -> None:
        """Whatever is written under beat slashes only holds the time."""
        beats, unit = self.meter
        beat_quarters = style.beat_quarters or 4 / unit * (3 if beats > 3 and not beats % 3 and unit > 4 else 1)
        starts, end = beats_under(self.onset, length, beat_quarters), self.onset + length
        lead = starts[0] - self.onset if starts else length
        drawn = self.redrawn[note] = [forward(lead * self.divisions)] if lead > 1e-6 else []
        for start in starts:
            slashes = self.draft.chart.slashes
            slash_id = self.draft.claim_id(None, f"slash{len(slashes) + 1}")
            slashes.append(Slash(start, beat_quarters, self.index, self.part, False, slash_id))
            ticks = min(beat_quarters, end - start) * self.divisions
            drawn.append(beat_slash(note, slash_id, beat_quarters, ticks, self.clefs.get(staff, "G")))

    def _harmony(self, element: ET.Element) -> None:
        if (harmony := read_harmony(element)) is None:
            self.draft.remark("harmony label{s} not read as chord symbol{s}")
            return
        chords = self.draft.chart.chords
        chord_id = self.draft.claim_id(None, f"chord{len(chords) + 1}")
        element.attrib |= {"id": chord_id, "type": chord_id}  # Verovio drops the id, but draws the type as a class.
        staff = self._label(self.staves, element.findtext("staff"))
        harmony = harmony.moved(self.transpositions.get(staff, self.transpositions[None])[1])
        offset = self.position + signed_hint(element.findtext("offset")) / self.divisions
        chords.append(WrittenChord(self.index, offset, self.part, harmony, chord_id, self.capo))

    @staticmethod
    def _label(known: dict[str | None, int], text: str | None) -> int:
        """A staff's or voice's number. A voice may have any name."""
        return known.get(text) or known.setdefault(text, int(hint(text, len(known) + 1 if text else 1) - 1) % 255 + 1)

    def _sounding(self, step: str | None, alter: str | None, octave: str | None, staff: int) -> tuple[int, int]:
        return sounding(
            (step or "").strip().upper(),
            round(number_in(alter or "0", -12, 12, "alter")),
            int(number_in(octave, -1, 10, "octave")),
            self.transpositions.get(staff, self.transpositions[None]),
        )

    def _lyric(self, lyric: ET.Element) -> None:
        text = " ".join(" ".join(piece.text or "" for piece in lyric.findall("text")).split())
        if text:
            verse = re.findall(r"\d{1,4}", lyric.get("number", "")) or ["1"]
            syllabic = [element.text for element in lyric.findall("syllabic")] or ["single"]
            ends_word = syllabic[-1] not in ("begin", "middle")
            self.draft.lyrics.append(Syllable(len(self.draft.heads), max(int(verse[-1]), 1), text, ends_word))

    def _attributes(self, attributes: ET.Element) -> None:
        bar = self.draft.bars[self.index]
        if (divisions := attributes.findtext("divisions")) is not None:
            self.divisions = number_in(divisions, 1e-3, 1e12, "divisions")
        for transpose in attributes.findall("transpose"):
            semitones = round(number_in(transpose.findtext("chromatic", "0"), -127, 127, "transposition"))
            steps = round(
                number_in(transpose.findtext("diatonic", str(steps_of(semitones))), -127, 127, "transposition")
            )
            octaves = round(number_in(transpose.findtext("octave-change", "0"), -10, 10, "octave change"))
            staff = int(hint(transpose.get("number"))) or None
            self.transpositions = self.transpositions if staff else {}
            self.transpositions[staff] = (steps + 7 * octaves, semitones + 12 * octaves)
            self.sounds.clear()
        if (time := attributes.find("time")) is not None:
            uppers, lowers = ([number.text or "" for number in time.findall(tag)] for tag in ("beats", "beat-type"))
            pairs = [pair for pair in zip(uppers, lowers, strict=False) if all(pair)]
            bar.meter = bar.meter or (meter_of(pairs) if pairs else (0, 4))
            self.meter = bar.meter
        self.capo = int(hint(attributes.findtext("staff-details/capo"), self.capo))
        for clef in attributes.findall("clef"):
            self.clefs[int(hint(clef.get("number"), 1))] = clef.findtext("sign", "").strip()
        for style in attributes.findall("measure-style[slash]"):
            attributes.remove(style)
            staff = int(hint(style.get("number")))
            self.slash_styles = self.slash_styles if staff else {}
            for slash in style.iterfind("slash"):
                self.slash_styles[staff] = SlashStyle.of(slash) if slash.get("type") == "start" else None
        if (fifths := attributes.findtext("key/fifths")) and bar.key_fifths is None:
            bar.key_fifths = sounding_key(round(number_in(fifths, -20, 20, "key signature")), self.transpositions[None])

    def _direction(self, direction: ET.Element) -> None:
        sound = direction.find("sound")
        words = []
        for kinds in direction.findall("direction-type"):
            for element in kinds:
                if element.tag in ("words", "rehearsal"):
                    words.append(element.text or "")
                elif element.tag == "dynamics" and len(element):
                    self.velocity = VELOCITIES.get(element[0].tag, self.velocity)
                elif element.tag == "metronome" and (sound is None or "tempo" not in sound.attrib):
                    unit = TYPE_QUARTERS.get(element.findtext("beat-unit", ""), 1)
                    unit *= 2 - 0.5 ** len(element.findall("beat-unit-dot"))
                    self.draft.add_tempo(self.index, self.position, unit * hint(element.findtext("per-minute")))
        signs = self.draft.bars[self.index].signs
        if words:
            signs.read_words(" ".join(words))
        if sound is not None:
            self._sound(sound)
        if not (signs.leaves and (words or sound is not None or self.position)):
            for kinds in direction.findall("direction-type"):
                self._marks(kinds, self.index + (self.position > 0 and sound is None))

    def _marks(self, parent: ET.Element, index: int) -> None:
        if parent.find("segno") is not None:
            signs = self.draft.bars[index].signs
            signs.segno = signs.segno or ""
        if parent.find("coda") is not None:
            self.draft.bars[index].signs.coda = True

    def _sound(self, sound: ET.Element) -> None:
        signs = self.draft.bars[self.index].signs
        given = sound.attrib
        if "tempo" in given:
            self.draft.add_tempo(self.index, self.position, hint(given["tempo"]))
        if "dynamics" in given:
            self.velocity = min(max(round(hint(given["dynamics"]) * FORTE_VELOCITY / 100), 1), 127)
        signs.segno = given.get("segno", signs.segno)
        signs.dal_segno = given.get("dalsegno", signs.dal_segno)
        signs.da_capo |= given.get("dacapo") == "yes"
        signs.coda_heading |= "coda" in given
        signs.to_coda |= "tocoda" in given
        signs.fine |= given.get("fine", "no") != "no"
        signs.opens_repeat |= given.get("forward-repeat") == "yes"

    def _barline(self, barline: ET.Element) -> None:
        bars = self.draft.bars
        # The measure that starts at this barline. One inside a measure counts as at its end.
        after = self.index + (barline.get("location") != "left" and self.position > 0)
        before = max(self.index - (barline.get("location") == "left" and self.position == 0), 0)
        self._marks(barline, after)
        bars[before].signs.closes_section |= barline.findtext("bar-style") == "light-heavy"
        for repeat in barline.findall("repeat"):
            if repeat.get("direction") == "forward":
                bars[after].signs.opens_repeat = True
            elif repeat.get("direction") == "backward":
                signs = bars[before].signs
                signs.closes_repeat = True
                signs.repeat_times = max(signs.repeat_times, int(hint(repeat.get("times"))))
        for ending in barline.findall("ending"):
            if ending.get("type") == "start":
                signs = bars[self.index].signs
                signs.ending = (
                    signs.ending or ending_numbers(ending.get("number", "")) or ending_numbers(ending.text or "")
                )
            else:
                bars[before].signs.closes_ending = True
