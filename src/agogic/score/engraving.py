"""The score as Verovio should engrave it."""

import xml.etree.ElementTree as ET

from agogic import limits
from agogic.reading import FilePath, read_bytes
from agogic.score.markup import parse_xml, unpack
from agogic.score.musicxml import read_musicxml


def engraving_source(path: FilePath, *, number: int | None = None) -> str | None:
    data = read_bytes(path, limits.XML_BYTES)
    if data.startswith(b"MThd"):
        return None
    root = parse_xml(unpack(data, str(path)) if data.startswith(b"PK") else data, str(path))
    read_musicxml(root, str(path))
    return ET.tostring(root, encoding="unicode")
