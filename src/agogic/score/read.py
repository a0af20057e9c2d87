"""Any source into a `Score`."""

from typing import Any

from agogic import limits
from agogic.errors import InputError
from agogic.reading import read_bytes
from agogic.score.model import Score


def read_score(source: Any, *, number: int | None = None) -> Score:
    score = parse_score(source, number=number)
    if not len(score.notes):
        raise InputError(f"{score.name}: the score has no notes")
    return score


def parse_score(source: Any, *, number: int | None = None) -> Score:
    name = str(source)
    data = read_bytes(source, limits.XML_BYTES)
    if data.startswith(b"MThd"):
        from agogic.score.midi import read_midi

        return read_midi(data, name)
    from agogic.score.markup import collector_paused, parse_xml, unpack
    from agogic.score.musicxml import read_musicxml

    with collector_paused():
        return read_musicxml(parse_xml(unpack(data, name) if data.startswith(b"PK") else data, name), name)
