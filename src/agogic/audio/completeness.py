"""Whether a file has all the bytes that it says it has. FFmpeg plays what is there and does not tell."""

import os
from pathlib import Path
from typing import BinaryIO

from agogic.files.reading import FilePath

# Programs that write to a pipe cannot go back to fill in a size, and leave one of these.
UNKNOWN_SIZES = (range(0x7F00_0000, 0x8010_0000), range(0xFFFF_0000, 0x1_0000_0000))
OGG_PAGE_BYTES = 65_307  # The largest.
MP3_KILOBITS = (
    (0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160, 0),  # MPEG-2 and 2.5
    (0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 0),  # MPEG-1
)


def lacks_bytes(path: FilePath) -> bool:
    """For the containers that state their size: WAV, AIFF, AVI, Ogg, MP4 and Matroska."""
    with Path(path).open("rb") as file:
        head = file.read(4096)
        size = file.seek(0, os.SEEK_END)
        if head[:4] in (b"RIFF", b"FORM"):
            return _chunks_overrun(file, size, head)
        if head[:4] in (b"RF64", b"BW64"):
            return int.from_bytes(head[20:28], "little") in range(size + 1, 1 << 62)
        if head[:4] == b"OggS":
            return _last_page_overruns(file, size)
        if head[4:8] in (b"ftyp", b"moov", b"wide"):
            return _boxes_overrun(file, size)
        if head[:4] == b"\x1a\x45\xdf\xa3":
            return _segment_overruns(head, size)
    return False


def is_partial_mp3_frame(packet: bytes, rate_hz: int) -> bool:
    if len(packet) < 4 or packet[0] != 0xFF or packet[1] & 0xE6 != 0xE2:  # Not Layer III: a tag, perhaps.
        return False
    mpeg_1 = rate_hz >= 32_000
    return len(packet) < (144_000 if mpeg_1 else 72_000) * MP3_KILOBITS[mpeg_1][packet[2] >> 4] // rate_hz


def _chunks_overrun(file: BinaryIO, size: int, head: bytes) -> bool:
    """Only the sound's own chunk counts, as many programs get the outer size wrong."""
    position = 12
    for _ in range(1000):
        file.seek(position)
        header = file.read(12)
        length = int.from_bytes(header[4:8], "little" if head[:4] == b"RIFF" else "big")
        if header[:4] in (b"data", b"SSND") or header[8:] == b"movi":
            return position + length > size and not any(length in sizes for sizes in UNKNOWN_SIZES)
        position += 8 + length + length % 2
    return False


def _last_page_overruns(file: BinaryIO, size: int) -> bool:
    """The flag for a stream's last page is no use, as some phones never set it."""
    file.seek(max(size - OGG_PAGE_BYTES, 0))
    tail = file.read()
    page = tail[tail.rfind(b"OggS\0") :]
    return page.startswith(b"OggS") and (len(page) < 27 or len(page) < 27 + page[26] + sum(page[27 : 27 + page[26]]))


def _boxes_overrun(file: BinaryIO, size: int) -> bool:
    position = 0
    while position + 8 <= size:
        file.seek(position)
        header = file.read(16)
        length = int.from_bytes(header[8:] if header[:4] == b"\0\0\0\1" else header[:4])
        if length < 8:  # It runs to the end of the file.
            return False
        position += length
        if position > size:
            return header[4:8] in (b"mdat", b"moov", b"moof")  # Some cameras append data that is no box.
    return False


def _segment_overruns(head: bytes, size: int) -> bool:
    _, _, rest = head.partition(b"\x18\x53\x80\x67")
    if not rest:
        return False
    width = 9 - rest[0].bit_length()
    unknown = (1 << 7 * width) - 1  # As in a live recording.
    length = int.from_bytes(rest[:width]) & unknown
    return length != unknown and len(head) - len(rest) + width + length > size
