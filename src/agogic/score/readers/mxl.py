"""The zip of an .mxl file."""

import io
import zipfile
import zlib

from agogic import limits
from agogic.errors import InputError
from agogic.files.reading import check_limit
from agogic.score.readers.markup import parse_xml

CONTAINER = "META-INF/container.xml"


def unpack(data: bytes, name: str) -> bytes:
    """The score inside a compressed MusicXML file."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = [member for member in archive.namelist() if not member.startswith(("META-INF", "__MACOSX"))]
            scores = [member for member in members if member.lower().endswith((".xml", ".musicxml", ".mei"))]
            if CONTAINER in archive.namelist():
                container = parse_xml(_member(archive, CONTAINER, name), name)
                listed = [rootfile.get("full-path") for rootfile in container.iter("rootfile")]
                scores = [member for member in listed if member in members][:1] or scores
            if len(scores) != 1:
                raise InputError(f"{name}: a zip file that does not hold one MusicXML score")
            return _member(archive, scores[0], name)
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError) as error:
        raise InputError(f"{name}: damaged or incomplete zip file") from error


def _member(archive: zipfile.ZipFile, member: str, name: str) -> bytes:
    entry = archive.getinfo(member)
    check_limit(name, entry.file_size, limits.XML_BYTES)
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # The others unpack without bound.
        raise InputError(f"{name}: compressed by a method that MusicXML does not allow")
    with archive.open(entry) as file:
        return file.read(entry.file_size)
