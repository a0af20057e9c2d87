"""The score as Verovio should engrave it."""

import xml.etree.ElementTree as ET
from typing import Any

from agogic.errors import InputError
from agogic.score.read import parse_score


def engraving_source(source: Any, *, number: int | None = None) -> str | None:
    """MusicXML or MEI whose noteheads have the score's ids, with the measures as written. None for MIDI."""
    score, notation = parse_score(source, number=number)
    try:
        return None if notation is None else ET.tostring(notation, encoding="unicode")
    except RecursionError as error:
        raise InputError(f"{score.name}: its elements are nested too deeply") from error
