"""partitura's and music21's scores, by way of the MusicXML that those libraries write."""

import warnings
import xml.etree.ElementTree as ET
from typing import Any

from agogic.errors import InputError

# partitura's class, MusicXML's attribute of <sound>, and whether the sign belongs to the measure that it ends.
JUMP_SIGNS = (
    ("Segno", "segno", False),
    ("Coda", "coda", False),
    ("DaCapo", "dacapo", True),
    ("DalSegno", "dalsegno", True),
    ("ToCoda", "tocoda", True),
    ("Fine", "fine", True),
)


def object_as_musicxml(source: Any) -> tuple[bytes, str]:
    """A partitura or music21 score as its own library writes it, and a name for it."""
    libraries = {kind.__module__.partition(".")[0] for kind in type(source).__mro__} & {"music21", "partitura"}
    if not libraries:
        raise InputError(f"{type(source).__name__}: a score must be a path, or a partitura or music21 score")
    name = f"the {min(libraries)} score"
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            if "partitura" in libraries:
                return _from_partitura(source), name
            from music21.musicxml.m21ToXml import GeneralObjectExporter

            return GeneralObjectExporter(source).parse(), name
    except Exception as error:  # Neither library has one family of errors.
        raise InputError(f"{name}: it cannot be written as MusicXML ({' '.join(str(error).split())[:200]})") from error


def _from_partitura(source: Any) -> bytes:
    """Its writer leaves out transpositions, jumps and the silence that ends a measure, and misspells the title."""
    import partitura
    from partitura import score as model

    root = ET.fromstring(partitura.save_musicxml(source))
    for title in (*root.iterfind("work/work_title"), *root.iterfind("movement_title")):
        title.tag = title.tag.replace("_", "-")
    parts = source.parts if isinstance(source, model.Score) else model.iter_parts(source)
    for part, element in zip(parts, root.findall("part"), strict=True):
        transpositions = list(part.iter_all(model.Transposition))
        signs = [
            (sign, key, at_end) for kind, key, at_end in JUMP_SIGNS for sign in part.iter_all(getattr(model, kind))
        ]
        for measure, written in zip(part.iter_all(model.Measure), element.findall("measure"), strict=True):
            start, end = measure.start.t, measure.end.t
            for change in (change for change in transpositions if start <= change.start.t < end):
                written.insert(0, attributes := ET.Element("attributes"))
                transpose = ET.SubElement(attributes, "transpose")
                ET.SubElement(transpose, "diatonic").text = str(change.diatonic or 0)
                ET.SubElement(transpose, "chromatic").text = str(change.chromatic or 0)
            for sign, attribute, at_end in signs:
                if start <= sign.start.t - at_end < end:
                    ET.SubElement(written, "sound", {attribute: "yes"})
            if (silence := end - start - _cursor_ticks(written)) > 0:
                ET.SubElement(ET.SubElement(written, "forward"), "duration").text = str(silence)
    return ET.tostring(root)


def _cursor_ticks(measure: ET.Element) -> int:
    moves = (element for element in measure if element.find("chord") is None)
    return sum(int(move.findtext("duration", "0")) * (-1 if move.tag == "backup" else 1) for move in moves)
