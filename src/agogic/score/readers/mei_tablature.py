"""The open strings of an MEI tablature."""

import xml.etree.ElementTree as ET

from agogic.score.readers.mei_staff import ALTERS
from agogic.score.readers.pitch import sounding
from agogic.score.readers.values import hint

TUNINGS = {  # From the first course down.
    "guitar.standard": (64, 59, 55, 50, 45, 40),
    "guitar.drop.D": (64, 59, 55, 50, 45, 38),
    "guitar.open.D": (62, 57, 54, 50, 45, 38),
    "guitar.open.G": (62, 59, 55, 50, 43, 38),
    "guitar.open.A": (64, 61, 57, 52, 45, 40),
    "lute.renaissance.6": (67, 62, 57, 53, 48, 43),
    "lute.baroque.d.major": (66, 62, 57, 54, 50, 45, 43, 42, 40, 38, 37, 35, 33),
    "lute.baroque.d.minor": (65, 62, 57, 53, 50, 45, 43, 41, 40, 38, 36, 34, 33),
}


def courses_of(definition: ET.Element) -> dict[str, int]:
    """The MIDI number of each course. Empty unless the <staffDef> is a tablature's."""
    kind, tuning = definition.get("notationtype", ""), definition.find("tuning")
    if tuning is None and not kind.startswith("tab"):
        return {}
    usual = TUNINGS["lute.renaissance.6" if "lute" in kind else "guitar.standard"]
    named = usual if tuning is None else TUNINGS.get(tuning.get("tuning.standard", ""), usual)
    courses = {str(number): pitch for number, pitch in enumerate(named, 1)}
    for course in definition.iterfind("tuning/course[@pname][@oct]"):
        alter = ALTERS.get(course.get("accid", ""), 0)
        courses[course.get("n", "")] = sounding(course.attrib["pname"].upper(), alter, int(hint(course.get("oct"))))[0]
    return courses
