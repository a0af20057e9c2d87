"""A stretch of MusicXML in slash notation, rewritten as slash noteheads, which can each carry an id."""

import math
import xml.etree.ElementTree as ET
from typing import NamedTuple

from agogic.score.readers.musicxml_values import add, add_shape, shape_quarters

MIDDLE_LINES = {"G": ("B", 4), "F": ("D", 3), "C": ("C", 4)}  # By clef.
MOST_BEATS = 64  # Under one note or rest.


class SlashStyle(NamedTuple):
    rhythmic: bool
    beat_quarters: float  # 0 for the time signature's beat.
    other_voices: frozenset[str]  # Those that stay notes.

    @classmethod
    def of(cls, slash: ET.Element) -> "SlashStyle":
        voices = frozenset((voice.text or "").strip() for voice in slash.iterfind("except-voice"))
        return cls(slash.get("use-stems") == "yes", shape_quarters(slash, "slash-type", "slash-dot"), voices)


def beats_under(onset: float, length: float, beat_quarters: float) -> list[float]:
    first, stop = (math.ceil(quarter / beat_quarters - 1e-6) for quarter in (onset, onset + length))
    return [beat * beat_quarters for beat in range(first, min(stop, first + MOST_BEATS))]


def beat_slash(covered: ET.Element, slash_id: str, beat_quarters: float, ticks: float, clef: str) -> ET.Element:
    """A slash in the voice and staff of the note or rest that it covers."""
    note = ET.Element("note", id=slash_id)
    pitch = add(note, "pitch")
    for tag, value in zip(("step", "octave"), MIDDLE_LINES.get(clef, MIDDLE_LINES["G"]), strict=True):
        add(pitch, tag, value)
    add(note, "duration", f"{ticks:g}")
    note.extend(covered.findall("voice"))
    add_shape(note, beat_quarters)
    add(note, "stem", "none")
    add(note, "notehead", "slash")
    note.extend(covered.findall("staff"))
    return note


def forward(ticks: float) -> ET.Element:
    add(element := ET.Element("forward"), "duration", f"{ticks:g}")
    return element
