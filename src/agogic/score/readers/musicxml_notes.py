"""What a MusicXML <note> says besides its pitch and its place."""

import re
import xml.etree.ElementTree as ET
from typing import Any

from agogic.score.model import Syllable
from agogic.score.readers.heads import (
    BASE_PITCH,
    FIRST_OF_TREMOLO,
    ONE_NOTE_TREMOLO,
    SECOND_OF_TREMOLO,
    SOUNDING_PITCH,
    TOUCHING_PITCH,
)
from agogic.score.readers.musicxml_values import shape_quarters
from agogic.score.readers.tremolos import FASTEST_QUARTERS, stroke_quarters
from agogic.score.readers.values import hint
from agogic.score.signs import ending_numbers

FORTE_VELOCITY = 90  # What MusicXML's dynamics are a percentage of.
MOST_PASSES = 31
ORNAMENT = re.compile("trill-mark|wavy-line|shake|turn|mordent")
HARMONIC_ROLES = {"base-pitch": BASE_PITCH, "touching-pitch": TOUCHING_PITCH, "sounding-pitch": SOUNDING_PITCH}
TREMOLO_KINDS = {"start": FIRST_OF_TREMOLO, "stop": SECOND_OF_TREMOLO}


def velocity_of(dynamics: str) -> int:
    return min(max(round(hint(dynamics, 100) * FORTE_VELOCITY / 100), 1), 127)


def marks_of(note: ET.Element, length_quarters: float) -> dict[str, Any]:
    """The fields of `Head` that its attributes and notations set."""
    marks: dict[str, Any] = {}
    ties = [tie.get("type") for tie in note.findall("tie")]
    for notations in note.findall("notations"):
        for mark in notations:
            if mark.tag == "tied":
                ties += ("start", "stop") if mark.get("type") == "continue" else (mark.get("type"),)
            elif mark.tag == "ornaments":
                if any(ORNAMENT.search(ornament.tag) for ornament in mark):
                    marks["ornamented"] = True
                if length_quarters and (tremolo := mark.find("tremolo")) is not None:
                    marks |= _tremolo(tremolo, note, length_quarters)
            elif mark.tag == "arpeggiate":
                marks["rolled"] = True
            elif mark.tag == "technical":
                for role in mark.iterfind("harmonic/*"):
                    marks["harmonic"] = HARMONIC_ROLES.get(role.tag, 0)
    if ties:
        marks |= {"starts_tie": "start" in ties, "stops_tie": "stop" in ties}
    if (dynamics := note.get("dynamics")) and not dynamics.startswith("-"):
        marks["velocity"] = velocity_of(dynamics) if hint(dynamics, 1) else 0
    if passes := note.get("time-only"):
        marks["passes"] = sum({1 << number for number in ending_numbers(passes) if 0 < number <= MOST_PASSES})
    return marks


def _tremolo(tremolo: ET.Element, note: ET.Element, length_quarters: float) -> dict[str, Any]:
    kind, count = TREMOLO_KINDS.get(tremolo.get("type", ""), ONE_NOTE_TREMOLO), min(int(hint(tremolo.text, 3)), 8)
    paired = kind != ONE_NOTE_TREMOLO
    written = shape_quarters(note, "type", "dot") or length_quarters * (1 + paired)
    if paired and written >= 1:  # Such notes have no beam of their own, so any that joins them is a mark.
        count += min(len(note.findall("beam")), 8)
    if tremolo.get("type") == "unmeasured" or not count:
        return {"tremolo": kind, "stroke_quarters": FASTEST_QUARTERS * paired}
    tuplet = length_quarters / written
    if paired and tuplet < 0.6:  # Each of the two notes is written with the length of both.
        tuplet *= 2
    return {"tremolo": kind, "stroke_quarters": stroke_quarters(written, count) * tuplet}


def syllable_of(lyric: ET.Element, head_index: int) -> Syllable | None:
    text = " ".join(" ".join(piece.text or "" for piece in lyric.findall("text")).split())
    verse = re.findall(r"\d{1,4}", lyric.get("number", "")) or ["1"]
    syllabic = [element.text for element in lyric.findall("syllabic")] or ["single"]
    return Syllable(head_index, max(int(verse[-1]), 1), text, syllabic[-1] not in ("begin", "middle")) if text else None


class SmallNotes:
    """Tells the notes that MuseScore writes as <cue/> only because they are small from cues, which are silent."""

    def __init__(self, root: ET.Element) -> None:
        software = " ".join(element.text or "" for element in root.iterfind("identification/encoding/software"))
        version = re.search(r"MuseScore (\d{1,3})\.(\d{1,3})", software)
        self._version = (int(version[1]), int(version[2])) if version else (4, 0)
        self._resting: dict[tuple[ET.Element, str | None], bool] = {}  # By measure and staff.

    def sounds(self, cue: ET.Element, measure: ET.Element) -> bool:
        # From 3.6 on, a cue is also muted. If it is hidden as well, it only anchors a line or a slur.
        if self._version >= ((3, 6) if cue.get("print-object") == "no" else (4, 0)):
            return False
        key = (measure, cue.findtext("staff"))
        if key not in self._resting:
            self._resting[key] = _rests_throughout(*key)
        return not self._resting[key]


def _rests_throughout(measure: ET.Element, staff: str | None) -> bool:
    """The player of a real cue is shown a whole measure's rest, and no notes of full size."""
    own = [note for note in measure.findall("note") if note.find("cue") is None and note.findtext("staff") == staff]
    return all(note.find("rest") is not None for note in own) and any(
        rest.get("print-object") != "no" and rest.findtext("type", "whole") == "whole" for rest in own
    )
