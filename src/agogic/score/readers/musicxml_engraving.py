"""What Verovio needs a MusicXML part to say of its staves, and files leave out."""

import math
import statistics
import xml.etree.ElementTree as ET
from collections import defaultdict

from agogic.score.readers.musicxml_values import add
from agogic.score.readers.values import hint

MOST_STAVES = 16  # That are declared for a file.
MIDDLE_C_OCTAVE = 4
FAR_SHARE = 0.05  # With so many notes both below the bass staff's middle and above the treble's, one staff will not do.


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
