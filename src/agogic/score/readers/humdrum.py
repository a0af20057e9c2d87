"""Humdrum kern, which Verovio converts to MEI."""

import re
from collections.abc import Iterator
from itertools import pairwise

from agogic.errors import InputError
from agogic.files.reading import check_note_count
from agogic.score.readers.isolation import isolated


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
