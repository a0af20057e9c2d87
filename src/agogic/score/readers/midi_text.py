"""The names and words in a MIDI file: lyric events, and the text events of a karaoke (.kar) file."""

import re
from typing import NamedTuple

from agogic.files.reading import text_encoding
from agogic.score.readers.heads import Remarks
from agogic.score.readers.midi_events import LYRIC, TEXT, TRACK_NAME, Track

DECLARED_ENCODINGS = {b"{@JP}": "cp932", b"{@LATIN}": "cp1252"}  # The standard itself names none.
KARAOKE_HEADERS = (b"@K", b"@L", b"@T")
KARAOKE_LINE_MARKS = (b"/", b"\\")
LEAST_MARKED_LINES = 3  # Without a header, so many show that text events are words to sing.
# What the MIDI Association's display extensions add: an escaped character, a tag, or ruby to read above the words.
EXTENSION = re.compile(r"\\([^\0])|\{[^}]*\}|\[[^\]]*\]")
ESCAPES = {"r": "\r", "n": "\n", "t": " "}
TITLE_TAG = re.compile(r"\{#title=([^}\0]*)", re.I)
BREAKS = "\r\n"

Events = list[tuple[int, bytes]]


class TimedSyllable(NamedTuple):
    tick: int
    text: str
    ends_word: bool
    starts_line: bool


class Text(NamedTuple):
    title: str  # Only where the lyrics give one.
    track_names: list[str]
    lyrics: dict[int, list[TimedSyllable]]  # By track index.


def read_text(tracks: list[Track], remarks: Remarks) -> Text:
    def of_kind(kind: int) -> list[Events]:
        return [[(tick, text.replace(b"\0", b"")) for tick, own, text in t.metas if own == kind] for t in tracks]

    texts, sung = of_kind(TEXT), {index: events for index, events in enumerate(of_kind(LYRIC)) if events}
    karaoke = _karaoke_words(texts)
    is_karaoke = sum(map(len, karaoke.values())) > max(map(_count_worded, sung.values()), default=0)
    sung = karaoke if is_karaoke else sung
    titles = [text[2:] for events in texts for _, text in events if karaoke and text.startswith(b"@T")][:1]
    names = [events[0][1] if events else b"" for events in of_kind(TRACK_NAME)]

    words = b"".join(text for events in sung.values() for _, text in events)
    declared = next((encoding for tag, encoding in DECLARED_ENCODINGS.items() if tag in words.upper()), None)
    encoding = declared or _encoding(words)
    name_encoding = _encoding(b" ".join(name for name in names + titles if not name.isascii()))
    if "utf_8" not in (name_encoding, encoding):  # The words are the better evidence.
        name_encoding = encoding
    for guess, pieces in ((encoding, [] if declared else [words]), (name_encoding, names + titles)):
        if guess not in ("utf_8", "cp1252", declared):
            remarks[f"character{{s}} read in the encoding {guess}, which the file does not state"] += sum(
                not character.isascii() for piece in pieces for character in piece.decode(guess, "replace")
            )

    lyrics = {}
    title = titles[0].decode(name_encoding, "replace") if titles else ""
    for index, events in sung.items():
        joined = "\0".join(text.decode(encoding, "replace") for _, text in events).replace("\ufeff", "")
        if tag := TITLE_TAG.search(joined):
            title = title or tag[1]
        pieces_sung = zip((tick for tick, _ in events), _plain(joined).split("\0"), strict=True)
        lyrics[index] = _syllables([(tick, text) for tick, text in pieces_sung if text], is_karaoke)
    track_names = [" ".join(name.decode(name_encoding, "replace").split()) for name in names]
    return Text(" ".join(title.split()), track_names, lyrics)


def _encoding(text: bytes) -> str:
    return text_encoding(text) or "cp1252"


def _count_worded(events: Events) -> int:
    return sum(bool(text.strip()) for _, text in events)


def _karaoke_words(texts: list[Events]) -> dict[int, Events]:
    """The track that has them, if any. Other files use text events for comments."""
    words = [[(tick, text) for tick, text in events if text and not text.startswith(b"@")] for events in texts]
    index = max(range(len(words)), key=lambda index: len({tick for tick, _ in words[index]}), default=None)
    if index is None or len({tick for tick, _ in words[index]}) < 2:
        return {}
    has_header = any(text.startswith(KARAOKE_HEADERS) for events in texts for _, text in events)
    marked = {tick for tick, text in words[index] if text.startswith(KARAOKE_LINE_MARKS)}
    return {index: words[index]} if has_header or len(marked) >= LEAST_MARKED_LINES else {}


def _plain(events: str) -> str:
    """Events joined by NUL, with each of the ways to mark a line turned into a line break."""
    if "{@" in events or "{#" in events:
        return EXTENSION.sub(lambda found: ESCAPES.get(found[1], found[1] or "\0" * found[0].count("\0")), events)
    return re.sub(r"\\[rn](?=\0|$)|\\|(?<![^\0])/|/(?![^\0])|(?<![^\0])<(?![^\0]*>)", "\n", events)


def _syllables(events: list[tuple[int, str]], is_karaoke: bool) -> list[TimedSyllable]:
    # Karaoke files put spaces between words; notation programs put hyphens inside them.
    is_spaced = is_karaoke or any(text != text.strip(" ") for _, text in events)
    syllables: list[TimedSyllable] = []
    before = ""  # What has come since the last syllable's letters.
    for tick, text in events:
        letters = " ".join(text.split()).strip(" _-")
        before += text[: text.index(letters[0])] if letters else text
        if not letters:
            continue
        starts_line = any(mark in before for mark in BREAKS)
        if syllables:
            ends_word = "-" not in before and (not is_spaced or any(map(str.isspace, before)))
            syllables[-1] = syllables[-1]._replace(ends_word=ends_word or starts_line)
        syllables.append(TimedSyllable(tick, letters, True, starts_line))
        before = text[text.rindex(letters[-1]) + 1 :]
    if any(syllable.starts_line for syllable in syllables):
        syllables[0] = syllables[0]._replace(starts_line=True)
    return syllables
