"""XML in any encoding, within the limits."""

import codecs
import gc
import re
import xml.etree.ElementTree as ET
from collections.abc import Iterator
from contextlib import contextmanager

from agogic import limits
from agogic.errors import InputError
from agogic.files.reading import check_note_count

# What Windows means by these names. A declaration that could be read as ASCII is not in UTF-16, whatever it says.
AS_WRITTEN = {"shift_jis": "cp932", "gb2312": "gb18030", "euc_kr": "cp949", "iso8859-1": "cp1252", "utf-16": "utf-8"}


@contextmanager
def collector_paused() -> Iterator[None]:
    """A tree has no cycles, yet the collector would walk it again and again as it grows."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def parse_xml(data: bytes, name: str) -> ET.Element:
    """The tree, with no namespace in its tags."""
    if len(data) > 10 * limits.NOTES:  # Smaller files cannot pass either limit.
        _check_counts(data, name)
    try:
        root = ET.fromstring(_as_declared(data.lstrip(b" \t\r\n")))
    except (ET.ParseError, ValueError, LookupError) as error:
        raise InputError(f"{name}: damaged or incomplete XML ({error})") from error
    if root.tag.startswith("{"):
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]
    return root


def _as_declared(data: bytes) -> bytes | str:
    """The parser itself knows no encoding of several bytes a letter but Unicode's."""
    declared = re.match(rb"<\?xml[^>]*encoding=[\"']([\w.-]+)", data[:200])
    if not declared or declared[1].upper() == b"UTF-8":
        return data
    codec = codecs.lookup(declared[1].decode()).name
    return data.decode(AS_WRITTEN.get(codec, codec), "replace")


def _check_counts(data: bytes, name: str) -> None:
    if data.count(b"<") > limits.XML_TAGS:
        raise InputError(f"{name}: more than {limits.XML_TAGS:,} XML tags")
    check_note_count(name, data.count(b"<pitch>") + data.count(b" pname="))
