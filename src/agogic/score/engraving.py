"""The score as Verovio should engrave it."""

import xml.etree.ElementTree as ET
from typing import Any

from agogic.errors import InputError
from agogic.score.read import is_printed, parse_score
from agogic.score.readers.humdrum_engraving import humdrum_as_mei
from agogic.score.readers.musicxml_engraving import declare_staves

MARGIN_MEASURES = 24  # More than a system holds.


def engraving_source(source: Any, *, number: int | None = None, measures: range | None = None) -> str | None:
    """MusicXML or MEI whose noteheads have the score's ids, with the measures as written. None for MIDI
    and for a printed score. Measures that lie far from `measures` may be left empty, which is quicker to lay out."""
    if is_printed(source):
        return None
    score, notation = parse_score(source, number=number)
    if notation is None:
        return None
    if notation.tag == "humdrum":
        notation = humdrum_as_mei(notation.text or "", score.name)
    for part in notation.iterfind("part"):
        declare_staves(part)
        written = part.findall("measure")
        lag = max(len(score.measures) - len(written), 0)  # A repeat sign inside a bar makes two measures of it.
        for index, measure in enumerate(written):
            if measures and not measures.start - lag - MARGIN_MEASURES <= index < measures.stop + MARGIN_MEASURES:
                measure[:] = [child for child in measure if child.tag in ("attributes", "barline")]
    try:
        return ET.tostring(notation, encoding="unicode")
    except RecursionError as error:
        raise InputError(f"{score.name}: its elements are nested too deeply") from error
