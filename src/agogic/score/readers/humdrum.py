"""Humdrum kern, which Verovio converts to MEI."""

import re
import xml.etree.ElementTree as ET
from collections.abc import Iterator

from agogic.errors import InputError
from agogic.files.reading import check_note_count
from agogic.score.model import Score
from agogic.score.readers.draft import UNREADABLE_NOTES
from agogic.score.readers.heads import Remarks
from agogic.score.readers.humdrum_chords import from_harte, from_mxhm
from agogic.score.readers.humdrum_converter import humdrum_as_mei
from agogic.score.readers.isolation import isolated
from agogic.score.readers.markup import parse_xml
from agogic.score.readers.mei import read_mei

CHORD_SPINES = {"**mxhm": from_mxhm, "**harte": from_harte}
# Kern writes every note out, and these ask Verovio to fold them into a sign, which loses some.
ABBREVIATIONS = {"*tremolo", "*Xtremolo", "*rep", "*Xrep"}
METER_SYMBOLS = {"*met(c)": "*M4/4", "*met(c|)": "*M2/2"}
INVENTED_TEMPI = {"200", "400"}  # Verovio's, for music in long notes.


def read_humdrum(text: str, name: str, number: int | None) -> tuple[Score, ET.Element]:
    """The score, and its MEI."""
    if "**kern" not in text:
        raise InputError(f"{name}: this Humdrum file has no **kern spine")
    check_note_count(name, len(re.findall(r"\d\.*[A-Ga-g]", text)))
    remarks = Remarks()
    mei = isolated(humdrum_as_mei, "".join(f"{line}\n" for line in _plain_lines(text, name, remarks)), name=name)
    if not mei:
        raise InputError(f"{name}: not valid Humdrum")
    root = parse_xml(mei.encode(), name)
    written = {str(round(float(tempo))) for tempo in re.findall(r"\*MM(\d{1,4}(?:\.\d+)?)", text)}
    for definition in root.iterfind(".//scoreDef[@midi.bpm]"):
        if definition.get("midi.bpm") in INVENTED_TEMPI - written:
            del definition.attrib["midi.bpm"]
        elif not written and not re.search(r"!!!OMD.*=\s*\d", text):
            remarks["tempo{s} guessed from a heading"] += 1
    return read_mei(root, name, number, remarks), root


def _plain_lines(text: str, name: str, remarks: Remarks) -> Iterator[str]:
    """Less the empty lines and trailing spaces that editors leave, and the tokens that Verovio misreads.

    A note's id is made from its line and field, so no line with content is dropped.
    """
    spines: list[str] = []  # The kind of each.
    meters = set(re.findall(r"\*M\d\S*", text))
    for number, line in enumerate(map(str.rstrip, text.splitlines()), 1):
        if line and not line.startswith("!!"):
            fields = re.split("\t+", line)
            spines = spines or fields * line.startswith("**")
            if len(fields) != len(spines):  # Verovio would die.
                raise InputError(f"{name}, line {number}: {len(fields)} tab-separated fields for {len(spines)} spines")
            if line.startswith("*"):
                spines = _spines_after(spines, fields)
                line = "\t".join(_plain_interpretation(field, meters) for field in fields)
            elif not line.startswith(("!", "=")):
                line = "\t".join(_plain_token(*pair, remarks) for pair in zip(fields, spines, strict=True))
        if line:
            yield line
    if spines:
        raise InputError(f"{name}: incomplete Humdrum file: no line of *- ends its spines")


def _spines_after(spines: list[str], fields: list[str]) -> list[str]:
    exchanged = [spine for spine, field in zip(spines, fields, strict=True) if field == "*x"]
    after = []
    for spine, field, before in zip(spines, fields, ["", *fields], strict=False):
        if field.startswith("**"):
            after.append(field)
        elif field == "*x":
            after.append(exchanged.pop())
        elif field != "*-" and not field == before == "*v":
            after += [spine] * (2 if field in ("*^", "*+") else 1)
    return after


def _plain_interpretation(field: str, meters: set[str]) -> str:
    if field in CHORD_SPINES:
        return "**cdata"  # Text, which Verovio sets where chord symbols go.
    # Verovio puts a mensuration sign in the place of the time signature, even one that says something else.
    if field in ABBREVIATIONS or (field.startswith("*met(") and not _means_its_meter(field, meters)):
        return "*"
    if (meter := re.fullmatch(r"\*M(\d{1,3})/([1-9]\d?)%(\d\d?)", field)) and not int(meter[1]) * int(meter[3]) % int(
        meter[2]
    ):
        return f"*M{int(meter[1]) * int(meter[3]) // int(meter[2])}/1"
    return field


def _means_its_meter(sign: str, meters: set[str]) -> bool:
    return sign in METER_SYMBOLS and meters <= {METER_SYMBOLS[sign]}


def _plain_token(token: str, spine: str, remarks: Remarks) -> str:
    if token == ".":
        return token
    if spine == "**kern" and not re.search("[A-Ga-gRr]", token):
        remarks[UNREADABLE_NOTES] += 1
    return CHORD_SPINES[spine](token) if spine in CHORD_SPINES else token
