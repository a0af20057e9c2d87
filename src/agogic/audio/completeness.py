"""Whether a file has all the bytes that it says it has. FFmpeg plays what is there and does not tell."""

import math
import mmap
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from agogic.files.reading import FilePath

# Programs that write to a pipe cannot go back to fill in a size, and leave one of these.
UNKNOWN_SIZES = (range(0x7F00_0000, 0x8010_0000), range(0xFFFF_0000, 0x1_0000_0000))
OGG_PAGE_BYTES = 65_307  # The largest.
HOLE_BYTES = 4096  # A disk block, and more than any frame of a bare stream.
PADDING_BYTES = 16_384  # Some programs end a whole file with zeros, though fewer than this.
TAG_MARKS = (b"ID3\2\0", b"ID3\3\0", b"ID3\4\0", b"APETAGEX", b"LYRICSBEGIN")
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
            return _last_page_is_broken(_tail(path, OGG_PAGE_BYTES + HOLE_BYTES))
        if head[4:8] in (b"ftyp", b"moov", b"wide"):
            return _boxes_overrun(file, size)
        if head[:4] == b"\x1a\x45\xdf\xa3":
            return _segment_overruns(head, size)
    return False


def ends_in_zeros(path: FilePath) -> bool:
    """As an unfinished download or copy does, whose room was reserved beforehand."""
    count = min(PADDING_BYTES, max(Path(path).stat().st_size // 4, 1))
    return _tail(path, count) == bytes(count)


def ends_in_tag(path: FilePath) -> bool:
    """Whether an APE or Lyrics3 tag is last, but for an ID3v1 tag of 128 bytes."""
    tail = _tail(path, 160)
    return b"APETAGEX" in tail or b"LYRICS200" in tail


def is_chained_ogg(path: FilePath) -> bool:
    """Whether the last page has another serial number than the first."""
    with Path(path).open("rb") as file:
        head = file.read(18)
    tail = _tail(path, OGG_PAGE_BYTES)
    return tail[tail.rfind(b"OggS\0") :][14:18] != head[14:18]


def hole_position(path: FilePath) -> float:
    """The byte at which a run of zeros interrupts a bare stream such as MP3, or infinity."""
    with _stream(path) as (data, start):
        hole = data.find(bytes(HOLE_BYTES), start)
        if hole < 0 or (len(data) - hole < min(PADDING_BYTES, len(data) // 4) and not any(data[hole:-128])):
            return math.inf
    return hole if hole < tag_position(path) else math.inf


def tag_position(path: FilePath) -> float:
    """The byte at which the first tag after sound starts, or infinity. Its picture and padding are no damage."""
    with _stream(path) as (data, start):
        return min((at for mark in TAG_MARKS if (at := data.find(mark, start)) >= 0), default=math.inf)


def mp3_header_seconds(path: FilePath, rate_hz: int) -> float:
    """The length in the Xing header, or infinity. FFmpeg guesses instead if a large tag follows the sound."""
    with _stream(path) as (data, start):
        header = re.search(rb"(?:Xing|Info)\0\0\0(.)(....)", data[start : start + 64], re.S)
    if not header or not header[1][0] & 1:  # The flag for a count of frames.
        return math.inf
    return int.from_bytes(header[2]) * (1152 if rate_hz >= 32_000 else 576) / rate_hz


@contextmanager
def _stream(path: FilePath) -> Iterator[tuple[mmap.mmap, int]]:
    """A bare stream's bytes, and where its sound starts: after any ID3 tags and padding."""
    with Path(path).open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        start = 0
        while data[start : start + 3] == b"ID3":
            start += 10 + sum(byte << 7 * place for place, byte in enumerate(data[start + 6 : start + 10][::-1]))
        yield data, max(data.find(b"\xff", start), 0) if start else 0


def _tail(path: FilePath, count: int) -> bytes:
    with Path(path).open("rb") as file:
        file.seek(max(file.seek(0, os.SEEK_END) - count, 0))
        return file.read()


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


def _last_page_is_broken(tail: bytes) -> bool:
    """The flag for a stream's last page is no use, as some phones never set it."""
    page = tail[tail.rfind(b"OggS\0") :]
    return len(page) < 27 or not 0 <= len(page) - 27 - page[26] - sum(page[27 : 27 + page[26]]) < HOLE_BYTES


def _boxes_overrun(file: BinaryIO, size: int) -> bool:
    position, in_fragments = 0, False
    while position + 8 <= size:
        file.seek(position)
        header = file.read(16)
        length = int.from_bytes(header[8:] if header[:4] == b"\0\0\0\1" else header[:4])
        if length < 8:  # It runs to the end of the file, unless it is the zeros where a fragment should be.
            return in_fragments and not any(header)
        in_fragments = in_fragments or header[4:8] == b"moof"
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
