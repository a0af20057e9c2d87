"""ABC's text: its escapes for accents, and which lines of a file belong to a tune."""

import html
import re
import unicodedata
from collections.abc import Iterator

from agogic.errors import InputError

Lines = list[tuple[int, str]]

FIELD = re.compile(r"([A-Za-z+]):(?![|:])\s*(.*)")
ACCENTS = dict(
    zip("`'^~\"cuvH=.;", "\u0300\u0301\u0302\u0303\u0308\u0327\u0306\u030c\u030b\u0304\u0307\u0328", strict=True)
)
LIGATURES = {"ss": "ß", "AE": "Æ", "ae": "æ", "OE": "Œ", "oe": "œ", "AA": "Å", "aa": "å", "/O": "Ø", "/o": "ø"}
LIGATURES |= {"DH": "Ð", "dh": "ð", "TH": "Þ", "th": "þ", "/L": "Ł", "/l": "ł", "oA": "Å", "oa": "å"}
_ESCAPE = re.compile(r"\\(?:u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|[\\%&]|[^-\s][A-Za-z])|&#?\w{1,10};")
_NOT_NOTES = re.compile(r'"[^"]*"|![^!\s]*!|\+[^+\s]*\+|\[[A-Za-z]:[^\]]*\]|%.*')
_LETTERS_OF_PROSE = re.compile("[h-qstw]")  # Besides notes and rests, music has only the bowings u and v, and y.


def unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda escape: _meaning(escape[0]), text)


def _meaning(escape: str) -> str:
    if escape[0] == "&":
        return html.unescape(escape)
    code = escape[1:]
    if len(code) > 2:
        return html.unescape(f"&#x{code[1:]};")
    if len(code) == 2 and code not in LIGATURES:
        return unicodedata.normalize("NFC", code[1] + ACCENTS[code[0]]) if code[0] in ACCENTS else escape
    return LIGATURES.get(code, code)


def tune_lines(text: str, name: str, number: int | None) -> Lines:
    """The file's own header, then the tune whose X: field or, failing that, whose place is `number`."""
    blocks: list[Lines] = [[]]
    after_gap = False
    for line_number, line in _joined(_outside_text_blocks(text)):
        if line.startswith("X:"):
            blocks.append([])
            after_gap = False
        # An empty line ends a tune, and prose may follow. But tunes are also pasted with gaps between their lines.
        after_gap |= not line and len(blocks) > 1
        if not after_gap or FIELD.match(line) or line.startswith("%%") or _is_music(line):
            blocks[-1].append((line_number, line))
    header, tunes = (blocks[0], blocks[1:]) if len(blocks) > 1 else ([], blocks)
    labels = [re.sub(r"X:\s*0*(\d*).*", r"\1", tune[0][1]) for tune in blocks[1:]]
    if number is None and len(tunes) > 1:
        raise InputError(f"{name}: the file has {len(tunes)} tunes; choose one with --number")
    if labels.count(str(number)) == 1:
        index = labels.index(str(number))
    elif not 0 <= (index := 0 if number is None else number - 1) < len(tunes):
        raise InputError(f"{name}: there is no tune {number}; the file has {len(tunes)}")
    return [entry for entry in header if entry[1].startswith(("L:", "M:", "I:", "U:", "m:", "%%"))] + tunes[index]


def _is_music(line: str) -> bool:
    return "|" in line and not _LETTERS_OF_PROSE.search(_NOT_NOTES.sub("", line))


def _outside_text_blocks(text: str) -> Iterator[tuple[int, str]]:
    """Less what lies between %%begintext and %%endtext, and the like for PostScript or SVG."""
    closing = ""
    for line_number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if opening := re.match(r"(?:%%|I:\s*)begin(\w+)", line):
            closing = f"end{opening[1]}"
        elif closing and (line.startswith("X:") or re.match(rf"(?:%%|I:\s*){closing}", line)):
            closing = ""
        if not closing:
            yield line_number, line


def _joined(lines: Iterator[tuple[int, str]]) -> Lines:
    """A field goes on in each +: line, and words also in the next w: line after a backslash."""
    joined: list[tuple[int, list[str]]] = []
    field: list[str] = []
    for line_number, line in lines:
        goes_on = bool(field) and field[0].startswith("w:") and field[-1].endswith("\\") and line.startswith("w:")
        if field and (goes_on or line.startswith("+:")):
            field[-1] = without_comment(field[-1]).rstrip("\\")
            field.append(line[2:].strip())
        else:
            joined.append((line_number, [line]))
            field = joined[-1][1] if FIELD.match(line) else field if line.startswith("%") else []
    return [(line_number, " ".join(pieces)) for line_number, pieces in joined]


def without_comment(line: str) -> str:
    """Charts write "%" for the same chord again, though the standard would have it open a comment."""
    return re.split(r'(?<![\\"])%|(?<=")%(?!")', line, maxsplit=1)[0].strip()
