"""What the single tokens of a **kern spine mean."""

import re
from functools import lru_cache
from typing import NamedTuple

from agogic.score.model import UNPITCHED
from agogic.score.readers.pitch import SEMITONES

_DURATION = re.compile(r"(\d{1,6})(?:%(\d{1,3}))?")
_PITCH = re.compile(r"([A-Ga-g])\1*")
_METER = re.compile(r"\*M(\d{1,3})/(\d{1,3}(?:%\d\d?)?)")
ORNAMENTS = frozenset("tTmMwWS$")


class Tone(NamedTuple):
    place: int  # In its token, from 1.
    length_quarters: float
    pitch: int
    alter: int
    starts_tie: bool
    stops_tie: bool


class Token(NamedTuple):
    """A note, a chord or a rest."""

    length_quarters: float  # 0 for grace notes.
    tones: tuple[Tone, ...]
    is_chord: bool
    ornamented: bool
    rolled: bool
    unreadable_count: int
    is_length_guessed: bool


@lru_cache(maxsize=4096)
def token_of(text: str) -> Token:
    """A chord lasts as long as its first note that has a length."""
    pieces, is_grace = text.split(), "q" in text or "Q" in text
    lengths = [0.0 if is_grace else _length_quarters(piece) for piece in pieces]
    given = next(filter(None, lengths), 0.0)
    length = 0.0 if is_grace else given or 1.0
    read = [
        _tone(piece, place, own or length)
        for place, (piece, own) in enumerate(zip(pieces, lengths, strict=True), 1)
        if "r" not in piece
    ]
    tones = tuple(filter(None, read))
    is_guessed = bool(tones) and not (given or is_grace)
    return Token(
        length, tones, len(pieces) > 1, not ORNAMENTS.isdisjoint(text), ":" in text, len(read) - len(tones), is_guessed
    )


def meter_in(interpretation: str) -> tuple[int, int] | None:
    """A unit that is no plain note value, such as a breve, is restated in whole notes."""
    if not (found := _METER.match(interpretation)) or not (unit_quarters := _length_quarters(found[2])):
        return None
    if found[2].isdecimal() and int(found[2]):
        return int(found[1]), int(found[2])
    return round(int(found[1]) * unit_quarters / 4), 1


def _length_quarters(text: str) -> float:
    """0 if it has none. The number is the reciprocal of the length in whole notes, and each 0 doubles one."""
    if not (found := _DURATION.search(text)):
        return 0.0
    wholes = int(found[2] or 1) / int(found[1]) if int(found[1]) else 2.0 ** len(found[1])
    return 4 * wholes * (2 - 0.5 ** text.count("."))


def _tone(text: str, place: int, length_quarters: float) -> Tone | None:
    pitch, alter = UNPITCHED, 0
    if "R" not in text or not ORNAMENTS.isdisjoint(text):  # After an ornament, R is its closing turn.
        if not (letters := _PITCH.search(text)):
            return None
        octave = 3 + len(letters[0]) if letters[1].islower() else 4 - len(letters[0])
        alter = text.count("#") - text.count("-")
        pitch = 12 * (octave + 1) + SEMITONES[letters[1].upper()] + alter
        if not 0 <= pitch <= 127 or abs(alter) > 3:
            return None
    ties = "[" in text or "_" in text, "]" in text or "_" in text
    return Tone(place, length_quarters, pitch, alter, *ties)
