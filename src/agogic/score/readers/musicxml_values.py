"""The numbers in MusicXML's elements, and making elements."""

import re
import xml.etree.ElementTree as ET

from agogic.score.readers.draft import checked

NOTE_TYPES = ("long", "breve", "whole", "half", "quarter", "eighth", "16th", "32nd", "64th", "128th", "256th")
TYPE_QUARTERS = {name: 16 / 2**place for place, name in enumerate(NOTE_TYPES)}
SHAPES = {length * (2 - 0.5**dots): (name, dots) for name, length in TYPE_QUARTERS.items() for dots in range(3)}


def number_in(text: str | None, low: float, high: float, what: str) -> float:
    try:
        value = float(text or "")
    except ValueError:
        raise ValueError(f"{what} {(text or '')[:20]!r} is not a number") from None
    return checked(value, low, high, what)


def hint(text: str | None, default: float = 0.0) -> float:
    """The first number in a value that the notes do not depend on."""
    found = re.search(r"\d{1,9}(\.\d+)?", text or "")
    return float(found[0]) if found else default


def signed_hint(text: str | None) -> float:
    return -hint(text) if (text or "").lstrip().startswith("-") else hint(text)


def shape_quarters(parent: ET.Element, type_tag: str, dot_tag: str) -> float:
    """The length that a note value and its dots stand for, or 0 if none is given."""
    return TYPE_QUARTERS.get(parent.findtext(type_tag, "").strip(), 0.0) * (2 - 0.5 ** len(parent.findall(dot_tag)))


def add(parent: ET.Element, tag: str, text: object = None, /, **attributes: str) -> ET.Element:
    element = ET.SubElement(parent, tag, attributes)
    element.text = None if text is None else str(text)
    return element


def add_shape(note: ET.Element, quarters: float) -> None:
    """Give a note the value and dots that come nearest to a length."""
    name, dots = SHAPES.get(quarters) or SHAPES[min(SHAPES, key=lambda length: abs(length - quarters))]
    add(note, "type", name)
    for _ in range(dots):
        add(note, "dot")
