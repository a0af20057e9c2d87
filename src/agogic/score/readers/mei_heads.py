"""An MEI score's noteheads, with their pitches and ids, once every sign that points at one is known."""

import xml.etree.ElementTree as ET
from typing import Any, NamedTuple

from agogic.score.model import SNARE_DRUM, UNPITCHED, Syllable
from agogic.score.readers.draft import UNREADABLE_NOTES, Draft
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
from agogic.score.readers.mei_controls import Controls
from agogic.score.readers.mei_staff import XML_ID, Notehead, Staff
from agogic.score.readers.mei_text import text_of
from agogic.score.readers.pitch import SEMITONES, sounding
from agogic.score.readers.values import checked, hint

SHAPE_NOTES = {"isotriangle", "rtriangle", "semicircle", "piewedge"}


class OnStaff(NamedTuple):
    """A notehead, and what held on its staff in its measure."""

    head: Notehead
    staff: Staff
    transposition: tuple[int, int]
    unpitched: bool


def add_heads(heads: list[OnStaff], controls: Controls, draft: Draft) -> None:
    tie_starts, tie_stops = controls.marked("tie"), controls.marked("tie", end=True)
    ornamented, rolled = controls.marked("trill", "mordent", "turn"), controls.marked("arpeg")
    shifts = controls.octave_shifts()
    has_shape_notes = any(entry.head.element.get("head.shape") in SHAPE_NOTES for entry in heads)
    tied_alters: dict[tuple[int, str, str], int] = {}
    counts = {True: 0, False: 0}
    for entry in heads:
        head, staff, written = entry.head, entry.staff, entry.head.echoes or entry.head
        counts[head.counted] += 1
        _name(head, f"{'note' if head.counted else 'head'}{counts[head.counted]}", draft)
        starts = id(head) in tie_starts or bool({"i", "m"} & set(head.get("tie")))
        stops = id(head) in tie_stops or bool({"t", "m"} & set(head.get("tie")))
        line = (staff.part, head.get("pname"), written.octave)
        alter = tied_alters.pop(line, written.alter) if stops else written.alter
        if starts:
            tied_alters[line] = alter
        place = (written.measure_index, round(written.offset_quarters, 6))
        shift = next((octaves for first, last, octaves in shifts[staff.name] if first <= place <= last), 0)
        try:
            sound = _sound(entry, alter, shift)
        except ValueError:
            draft.remarks[UNREADABLE_NOTES] += 1
            continue
        in_chord = head.element is not next(head.chord.iter("note"))
        if not head.echoes:
            _add_lyrics(head.element, head.element if in_chord else head.chord, draft)
        sounded = Head(
            quarter=head.offset_quarters,
            length_quarters=head.length_quarters,
            part=staff.part,
            measure_index=head.measure_index,
            grace_rank=ORDINARY if not head.grace else GRACE_IN_CHORD if in_chord else GRACE,
            ornamented=id(written) in ornamented,
            rolled=id(written) in rolled,
            velocity=min(int(hint(head.get("vel"), VELOCITIES["mf"])), 127),
            staff=staff.number,
            voice=head.layer,
            starts_tie=starts,
            stops_tie=stops,
            in_chord=in_chord,
            harmonic=DIAMOND * (head.get("head.shape") == "diamond" and not has_shape_notes),
            **head.tremolo._asdict(),
            **sound,
        )
        draft.add_head(sounded, head.id)


def _name(head: Notehead, made: str, draft: Draft) -> None:
    if head.echoes:
        head.id = draft.ids.claim_undrawn(made, head.echoes.id)
    else:
        head.id = draft.ids.claim(head.element.get(XML_ID), made)
        head.element.set(XML_ID, head.id)


def _sound(entry: OnStaff, alter: int, octave_shift: int) -> dict[str, Any]:
    """The fields of `Head` that say what is heard."""
    head, staff, transposition, unpitched = entry
    step = head.get("pname.ges") or head.get("pname")
    if head.get("head.shape") == "slash":
        stemless = head.get("stem.visible") == "false" or head.get("stem.len") in ("0", "0vu")
        return {"pitch": BEAT_SLASH if stemless else RHYTHM_SLASH}
    if unpitched or not (step or head.get("pnum") or head.get("tab.course")):
        return {"pitch": UNPITCHED, "drum_key": int(hint(head.get("pnum"), SNARE_DRUM)) % 128}
    if step:
        octave = int(head.get("oct.ges") or int((head.echoes or head).octave) + octave_shift)
        pitch, alter = sounding(step.upper(), alter, octave, transposition)
        return {"pitch": pitch, "alter": alter, "transposition_semitones": transposition[1]}
    if head.get("pnum"):
        pitch = int(head.get("pnum"))
    else:
        pitch = staff.courses.get(head.get("tab.course"), -128) + int(head.get("tab.fret") or 0) + transposition[1]
    checked(max(min(pitch, 128), -1), 0, 127, "pitch")
    return {"pitch": pitch, "alter": int(pitch % 12 not in SEMITONES.values())}


def _add_lyrics(note: ET.Element, chord: ET.Element, draft: Draft) -> None:
    for owner in dict.fromkeys((note, chord)):
        for verse in [owner, *owner.findall("verse")]:
            syllables = verse.findall("syl")
            if text := " ".join(filter(None, map(text_of, syllables))):
                number = verse.get("n", "") if verse is not owner else ""
                ends_word = syllables[-1].get("wordpos") not in ("i", "m") and syllables[-1].get("con") != "d"
                verse_number = max(int(number[:4]), 1) if number.isdecimal() else 1
                draft.lyrics.append(Syllable(len(draft.heads), verse_number, text, ends_word))
