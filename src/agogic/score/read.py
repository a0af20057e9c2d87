"""Any source into a `Score`. Each reader is imported on use, so that a run pays for one only."""

import re
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from agogic import limits
from agogic.errors import InputError
from agogic.files.reading import FilePath, check_limit, checked_size, decode_text, read_bytes
from agogic.score.model import Score

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_PICTURES = ".gif .bmp .tif .tiff .webp .heic .svg .ps .eps .djvu"
_SOUNDS = ".wav .flac .aif .aiff .ogg .opus .mp3 .m4a .aac .mp4 .mov .mkv .webm"
_PRINTED_SUFFIXES, _PRINTED_OPENINGS = (".pdf", ".png", ".jpg", ".jpeg"), (b"%PDF", b"\x89PNG", b"\xff\xd8\xff")
_THROUGH_MUSESCORE = {
    **dict.fromkeys((".mscz", ".mscx"), "MuseScore"),
    **dict.fromkeys((".gp", ".gp3", ".gp4", ".gp5", ".gpx", ".gtp"), "Guitar Pro"),
}
_PROGRAMS = {
    "Sibelius": ".sib",
    "Finale": ".mus .musx",
    "Dorico": ".dorico",
    "capella": ".cap .capx",
    "Encore": ".enc",
    "Notion": ".notion",
}
ADVICE = {
    **dict.fromkeys(_PICTURES.split(), "this kind of picture is not read; save it as PDF, PNG or JPEG"),
    **dict.fromkeys(_SOUNDS.split(), "a recording, not a score; the score comes first, then the audio"),
    **{
        suffix: f"this is {program}'s own format; open it there and export MusicXML (.musicxml or .mxl)"
        for program, suffixes in _PROGRAMS.items()
        for suffix in suffixes.split()
    },
    ".ly": "this is LilyPond's own format; add a \\midi block and give the MIDI file that LilyPond then writes",
    ".nwc": "this is NoteWorthy Composer's own format; open it there and export MIDI",
}


def read_score(source: Any, *, number: int | None = None, pages: Any = None) -> Score:
    """Read a path, or a partitura or music21 score. `number` picks an ABC tune, or a movement, and `pages` some
    pages of a printed score."""
    score, _ = parse_score(source, number=number, pages=pages)
    if score.is_silent:
        cause = "slashes, but no notes or chord symbols" if score.slashes else "no notes"
        remarks = f" ({'; '.join(score.remarks)})" if score.remarks else ""
        raise InputError(f"{score.name}: the score has {cause}{remarks}")
    return score


def parse_score(source: Any, *, number: int | None = None, pages: Any = None) -> tuple[Score, "Element | None"]:
    """The score, even one without notes, and its notation as MusicXML, MEI or Humdrum with the same note ids.

    MIDI and printed scores have no such notation.
    """
    if is_printed(source):
        from agogic.score.printed.reading import read_printed

        return chosen_piece(read_printed(source, pages).score, number), None
    if pages is not None:
        raise InputError("pages: only a PDF or a picture has pages to choose from")
    if isinstance(source, str | PathLike):
        data, name = _load(source), str(source)
    else:
        from agogic.score.readers.objects import object_as_musicxml

        data, name = object_as_musicxml(source)
    if data.startswith((b"MThd", b"RIFF")):
        from agogic.score.readers.midi import read_midi

        _refuse_number(name, number)
        score, notation = read_midi(data, name), None
    else:
        from agogic.score.readers.markup import collector_paused

        with collector_paused():
            score, notation = _parse_notation(data, name, number)
    notes_in = np.bincount(score.notes["measure_index"], minlength=len(score.measures))
    if notes_in[list(score.form.order)].sum() > limits.NOTES:
        raise InputError(f"{name}: more than {limits.NOTES:,} notes, counting repeats")
    return score, notation


def is_printed(source: Any) -> bool:
    """Whether it is the path of a PDF or a picture, whatever its name."""
    if not isinstance(source, str | PathLike):
        return False
    checked_size(source)
    with Path(source).open("rb") as file:
        return file.read(4).startswith(_PRINTED_OPENINGS) or Path(source).suffix.lower() in _PRINTED_SUFFIXES


def chosen_piece(score: Score, number: int | None) -> Score:
    """One movement of a score that has several; all of it if `number` is None."""
    if number is None or not score.movements:
        _refuse_number(score.name, number)
        return score
    from agogic.score.select import select_movement

    return select_movement(score, number)


def _load(path: FilePath) -> bytes:
    suffix = Path(path).suffix.lower()
    if advice := ADVICE.get(suffix):
        raise InputError(f"{path}: {advice}")
    if maker := _THROUGH_MUSESCORE.get(suffix):
        from agogic.score.readers.musescore import converted

        return converted(path, maker)
    return read_bytes(path, limits.XML_BYTES)


def _parse_notation(data: bytes, name: str, number: int | None) -> tuple[Score, "Element"]:
    from agogic.score.readers.markup import parse_xml

    # The opening as ASCII, whatever its encoding and byte-order mark.
    opening = data[:100_000].replace(b"\0", b"").decode("ascii", "ignore").lstrip()
    if data.startswith(b"PK"):
        from agogic.score.readers.mxl import unpack

        data = unpack(data, name)
    elif not opening.startswith("<"):
        is_humdrum = re.search(r"(?:^|[\r\n])\*\*[A-Za-z]", opening) and not re.search(r"(?:^|[\r\n])X:", opening)
        if not is_humdrum and not re.search(r"(?:^|[\r\n])[ \t]*[XK]:", opening):
            raise InputError(f"{name}: not a score in MIDI, MusicXML, MEI, Humdrum kern, ABC or PDF")
        check_limit(name, len(data), limits.TEXT_SCORE_BYTES)
        if not is_humdrum:
            from agogic.score.readers.abc import read_abc

            return read_abc(decode_text(data, name), name, number)
        from agogic.score.readers.humdrum import read_humdrum

        return read_humdrum(decode_text(data, name), name, number)
    root = parse_xml(data, name)
    if root.tag == "mei":
        from agogic.score.readers.mei import read_mei

        return read_mei(root, name, number), root
    if root.tag not in ("score-partwise", "score-timewise"):
        advice = (
            "MuseScore's own format; end its name with .mscx"
            if root.tag == "museScore"
            else f"XML of <{root.tag[:40]}>, not a MusicXML or MEI score"
        )
        raise InputError(f"{name}: {advice}")
    from agogic.score.readers.musicxml import draft_musicxml, print_numbers

    draft = draft_musicxml(root, name)
    print_numbers(root, draft)
    return chosen_piece(draft.finish(), number), root


def _refuse_number(name: str, number: int | None) -> None:
    if number not in (None, 1):
        raise InputError(f"{name}: there is no piece {number}; the file has 1")
