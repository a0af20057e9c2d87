"""Reducing an MEI edition to one plain text, so that what is engraved is what is aligned."""

import copy
import xml.etree.ElementTree as ET

from agogic.errors import InputError
from agogic.score.readers.mei_staff import XML_ID, reference

ALTERNATIVES = {"app", "choice", "subst"}
PREFERRED = {"lem", "corr", "reg", "expan", "add"}
WRAPPERS = ALTERNATIVES | PREFERRED | {"rdg", "rdgGrp", "sic", "orig", "abbr", "supplied", "unclear"}


def text_of(element: ET.Element | None) -> str:
    return "" if element is None else " ".join("".join(element.itertext()).split())


def keep_movement(root: ET.Element, name: str, number: int | None) -> ET.Element:
    body = next(root.iterfind(".//music/body"), ET.Element("body"))
    movements = body.findall(".//mdiv[score]")
    if not movements:
        raise InputError(f"{name}: this MEI file holds no <score>")
    if number is None and len(movements) > 1:
        raise InputError(f"{name}: the file has {len(movements)} movements; choose one with --number")
    if not 0 <= (index := 0 if number is None else number - 1) < len(movements):
        raise InputError(f"{name}: there is no movement {number}; the file has {len(movements)}")
    body[:] = [movements[index]]
    return movements[index]


def fill_copies(movement: ET.Element) -> None:
    """Write out each element that only names the one it is a copy of."""
    copies = movement.findall(".//*[@copyof]")
    by_id = {element.get(XML_ID): element for element in movement.iter()} if copies else {}
    room = 20 * len(by_id)
    for element in copies:
        if (original := by_id.get(reference(element, "copyof"))) is not None and not len(element):
            twin = copy.deepcopy(original)
            for inner in twin.iter():
                inner.attrib.pop(XML_ID, None)
                room -= 1
            if room < 0:
                raise ValueError("its copies of copies grow without bound")
            element.attrib = twin.attrib | element.attrib
            element.attrib.pop("copyof")
            element.extend(twin)


def choose_readings(parent: ET.Element) -> None:
    """Put the editor's preferred reading in the place of each set of alternatives."""
    for child in parent:
        choose_readings(child)
    if parent.tag in ALTERNATIVES and parent.find(".//expansion") is None:
        parent[:] = [child for child in parent if child.tag in PREFERRED][:1] or parent[:1]
    if any(child.tag in WRAPPERS or child.tag == "del" for child in parent):
        kept = [child for child in parent if child.tag != "del"]
        parent[:] = [inner for child in kept for inner in (child if child.tag in WRAPPERS else [child])]
