"""MusicXML's <harmony>."""

import xml.etree.ElementTree as ET

from agogic.score.readers.harmony import (
    KIND_SUFFIXES,
    NO_CHORD,
    Degrees,
    Harmony,
    degree_semitones,
    degrees_of,
    harmony_of,
    parse_chord,
    without,
)
from agogic.score.readers.pitch import SEMITONES
from agogic.score.readers.values import hint, signed_hint


def read_harmony(element: ET.Element) -> Harmony | None:
    """At written pitch. None for an analysis, such as a roman numeral, and for a kind that is not known."""
    chords: list[ET.Element] = []  # A polychord has several, from the top down.
    for child in element:
        if child.tag in ("root", "numeral", "function") or not chords:
            chords.append(ET.Element("chord"))
        chords[-1].append(child)
    read = [harmony for chord in chords if (harmony := _one_chord(chord))]
    if not read or len(read) < len(chords) or element.get("type") == "implied":
        return None
    pitch_classes = dict.fromkeys(pitch_class for harmony in reversed(read) for pitch_class in harmony.pitch_classes)
    return Harmony(tuple(pitch_classes), read[-1].bass, "|".join(harmony.text for harmony in read))


def _one_chord(chord: ET.Element) -> Harmony | None:
    kind = chord.findtext("kind", "").strip()
    shown = next((element.get("text") for element in chord.iterfind("kind")), None)
    if chord.find("function") is not None or chord.find("numeral") is not None:
        return None
    if kind == "none":  # MuseScore writes any text that it cannot parse in this way too.
        return parse_chord(shown) if shown else NO_CHORD
    if (root := _note(chord, "root")) is None:
        return None
    suffix = KIND_SUFFIXES.get(kind, (shown or "") if kind in ("other", "") else kind)
    changes = chord.findall("degree")
    spelled_out = kind == "other" and changes and not suffix
    if (degrees := {(1, 0)} if spelled_out else degrees_of(suffix)) is None:
        return parse_chord(shown or "")
    names = []
    for change in changes:
        degrees, name = _changed(degrees, change)
        names += [name] if change.get("print-object") != "no" and name not in (shown or suffix) else []
    text = root[1] + (shown or suffix) + (f"({','.join(names)})" if names else "")
    if bass := _note(chord, "bass"):
        return harmony_of(root[0], degrees, bass[0], f"{text}/{bass[1]}")
    inverted = sorted(degrees)[inversion:] if (inversion := int(hint(chord.findtext("inversion")))) else []
    return harmony_of(root[0], degrees, root[0] + degree_semitones(*inverted[0]) if inverted else None, text)


def _note(chord: ET.Element, tag: str) -> tuple[int, str] | None:
    """The pitch class and name of the root or the bass."""
    step = chord.findtext(f"{tag}/{tag}-step", "").strip().upper()
    alter = _alter(chord.findtext(f"{tag}/{tag}-alter"))
    return (SEMITONES[step] + alter, step + _signs(alter)) if step in SEMITONES else None


def _alter(text: str | None) -> int:
    return max(-2, min(round(signed_hint(text)), 2))


def _signs(alter: int) -> str:
    return "#" * alter + "b" * -alter


def _changed(degrees: Degrees, change: ET.Element) -> tuple[Degrees, str]:
    """An added degree is altered from that of a dominant chord, an altered one from that of the chord's kind."""
    number, alter = int(hint(change.findtext("degree-value"), 1)), _alter(change.findtext("degree-alter"))
    action = change.findtext("degree-type", "").strip()
    if action == "subtract":
        return without(degrees, number), f"no{number}"
    name, dominant = f"{_signs(alter)}{number}", -(number == 7)
    if action == "alter":
        present = next((old for degree, old in sorted(degrees) if degree == number), dominant)
        return without(degrees, number) | {(number, present + alter)}, name
    return degrees | {(number, dominant + alter)}, name if alter else f"add{name}"
