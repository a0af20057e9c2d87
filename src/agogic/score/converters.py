"""Scores that other libraries turn into MusicXML or MEI."""

import re
import warnings
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from agogic.errors import InputError
from agogic.reading import check_note_count
from agogic.score.isolation import isolated


def humdrum_as_mei(text: str, name: str) -> bytes:
    if "**kern" not in text:
        raise InputError(f"{name}: this Humdrum file has no **kern spine")
    check_note_count(name, len(re.findall(r"\d\.*[A-Ga-g]", text)))
    mei = isolated(_convert_humdrum, "".join(f"{line}\n" for line in _checked_lines(text, name)), name=name)
    if not mei:
        raise InputError(f"{name}: not valid Humdrum")
    return mei.encode()


def _checked_lines(text: str, name: str) -> Iterator[str]:
    """Less the empty lines and trailing spaces that editors leave. Verovio dies on a line of the wrong width."""
    spines = 0
    for number, line in enumerate(map(str.rstrip, text.splitlines()), 1):
        if line and not line.startswith("!!"):
            fields = re.split("\t+", line)
            spines = spines or len(fields) * line.startswith("**")
            if len(fields) != spines:
                raise InputError(f"{name}, line {number}: {len(fields)} tab-separated fields for {spines} spines")
            joins = sum(pair == ("*v", "*v") for pair in pairwise(fields))
            spines += fields.count("*^") + fields.count("*+") - fields.count("*-") - joins
        if line:
            yield line
    if spines:
        raise InputError(f"{name}: incomplete Humdrum file: no line of *- ends its spines")


def _convert_humdrum(text: str) -> str:
    import verovio

    toolkit = verovio.toolkit()
    toolkit.setInputFrom("humdrum")
    toolkit.setOptions({"breaks": "none", "expandNever": True, "xmlIdSeed": 1})
    return toolkit.getMEI() if toolkit.loadData(text) else ""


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
                import partitura

                return partitura.save_musicxml(source), name
            from music21.musicxml.m21ToXml import GeneralObjectExporter

            return GeneralObjectExporter(source).parse(), name
    except Exception as error:  # Neither library has one family of errors.
        raise InputError(f"{name}: it cannot be written as MusicXML ({' '.join(str(error).split())[:200]})") from error
