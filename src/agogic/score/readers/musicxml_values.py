"""MusicXML's note values, and making elements."""

import xml.etree.ElementTree as ET

NOTE_TYPES = ("long", "breve", "whole", "half", "quarter", "eighth", "16th", "32nd", "64th", "128th", "256th")
TYPE_QUARTERS = {name: 16 / 2**place for place, name in enumerate(NOTE_TYPES)}
SHAPES = {length * (2 - 0.5**dots): (name, dots) for name, length in TYPE_QUARTERS.items() for dots in range(3)}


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
