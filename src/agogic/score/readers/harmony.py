"""What a chord symbol means, from its text or from MusicXML's name for its kind."""

import re
from typing import NamedTuple

from agogic.score.readers.pitch import SEMITONES

Degrees = set[tuple[int, int]]  # Each is a degree of the root's major scale, and its sharps (+) or flats (-).

KIND_SUFFIXES = {
    "major": "",
    "minor": "m",
    "augmented": "+",
    "diminished": "dim",
    "dominant": "7",
    "major-seventh": "maj7",
    "minor-seventh": "m7",
    "diminished-seventh": "dim7",
    "augmented-seventh": "+7",
    "half-diminished": "m7b5",
    "major-minor": "m(maj7)",
    "major-sixth": "6",
    "minor-sixth": "m6",
    "dominant-ninth": "9",
    "major-ninth": "maj9",
    "minor-ninth": "m9",
    "dominant-11th": "11",
    "major-11th": "maj11",
    "minor-11th": "m11",
    "dominant-13th": "13",
    "major-13th": "maj13",
    "minor-13th": "m13",
    "suspended-second": "sus2",
    "suspended-fourth": "sus4",
    "power": "5",
    "pedal": "(no3,no5)",
    # These five are built on the note that the file gives as their root.
    "Neapolitan": "",
    "Italian": "(no5,add#6)",
    "French": "(no5,add#4,add#6)",
    "German": "(add#6)",
    "Tristan": "(no3,no5,add#4,add#6,add#9)",
    # Not in the standard, but music21 writes them.
    "dominant-seventh": "7",
    "half-diminished-seventh": "m7b5",
    "minor-major-seventh": "m(maj7)",
    "augmented-major-seventh": "+maj7",
    "suspended-fourth-seventh": "7sus4",
}
_MAJOR_SCALE = tuple(SEMITONES.values())
_PLAIN_SIGNS = str.maketrans(
    {"\u266d": "b", "\u266f": "#", "\u266e": "", "\U0001d12b": "bb", "\U0001d12a": "##"}
    | dict.fromkeys("\u2212\u2013", "-")
    | dict.fromkeys("\u0394\u2206\u25b3", "^")
    | dict.fromkeys("\u00b0\u00ba\u02da", "o")
    | dict.fromkeys("\u00f8\u00d8\u2205", "h")
)
_NUMBER = "(?:1[13]|[1-79])"
_SUFFIX = re.compile(
    r"(?:(?P<minor>min|mi|m(?!a(?!dd))|-)|(?P<diminished>dim|o(?!mit))|(?P<half>hdim|h)|(?P<augmented>aug|\+(?!5)))?"
    r"(?P<major>[Mm]aj|MAJ|[Mm]a(?!dd)|MA|M|j|\^)?(?P<top>1[13]|[245679])?"
)
_CHANGE = re.compile(
    rf"[\s(),/]+|(?P<verb>add|no|omit|sus|[Mm]aj|M|\^)?(?P<sign>[-+#b]?)(?P<degree>{_NUMBER})(?:rd|th)?"
    r"|(?P<word>sus|alt|aug|\+|dim)"
)
_SYMBOL = re.compile(r"([A-G])(#{1,2}|b{1,2}|)(.*?)(?:/\s*([A-Ga-g])(#{1,2}|b{1,2}|))?")


class Harmony(NamedTuple):
    pitch_classes: tuple[int, ...]  # The root first.
    bass: int | None
    text: str  # As written, wherever it is moved.

    def moved(self, semitones: int) -> "Harmony":
        bass = None if self.bass is None else (self.bass + semitones) % 12
        return Harmony(tuple((pitch_class + semitones) % 12 for pitch_class in self.pitch_classes), bass, self.text)


NO_CHORD = Harmony((), None, "N.C.")


def degree_semitones(degree: int, alter: int) -> int:
    return _MAJOR_SCALE[(degree - 1) % 7] + alter


def harmony_of(root: int, degrees: Degrees, bass: int | None, text: str) -> Harmony:
    pitch_classes = dict.fromkeys((root + degree_semitones(*degree)) % 12 for degree in sorted(degrees))
    return Harmony(tuple(pitch_classes), None if bass is None else bass % 12, text)


def without(degrees: Degrees, number: int) -> Degrees:
    return {degree for degree in degrees if degree[0] != number}


def parse_chord(text: str) -> Harmony | None:
    """A symbol such as "F#m7b5/A". None for any other text, such as a roman numeral or a direction."""
    text = " ".join(text.split())
    plain = text.translate(_PLAIN_SIGNS)
    plain = plain[1:-1] if plain.startswith("(") and plain.endswith(")") else plain
    if re.fullmatch(r"(?i)n\.? ?c\.?|n/c|no chord|tacet", plain):
        return NO_CHORD
    symbol = _SYMBOL.fullmatch(plain) if len(plain) < 60 and plain.count("(") == plain.count(")") else None
    if symbol is None or (degrees := degrees_of(symbol[3])) is None:
        return None
    bass = SEMITONES[symbol[4].upper()] + sharps_in(symbol[5]) if symbol[4] else None
    return harmony_of(SEMITONES[symbol[1]] + sharps_in(symbol[2]), degrees, bass, text)


def sharps_in(signs: str) -> int:
    return signs.count("#") + signs.count("+") - signs.count("b") - signs.count("-")


def degrees_of(suffix: str) -> Degrees | None:
    """What follows a symbol's root, such as "m7b5". None if it is no kind of chord."""
    suffix = suffix.translate(_PLAIN_SIGNS).strip().replace("minor", "m").replace("major", "maj")
    kind = _SUFFIX.match(suffix)
    assert kind  # Every part of it is optional.
    top = int(kind["top"] or (7 if kind["half"] or kind["major"] == "^" else 0))
    fifth = -1 if kind["diminished"] or kind["half"] else 1 if kind["augmented"] else 0
    degrees = {(1, 0), (3, -1 if kind["minor"] or fifth < 0 else 0), (5, fifth)}
    if top >= 7:
        degrees |= {(7, 0 if kind["major"] else -2 if kind["diminished"] else -1)}
        degrees |= {(number, 0) for number in range(9, top + 1, 2)}
    elif top:
        degrees = without(degrees, 3) if top in (4, 5) and kind[0] == kind["top"] else degrees
        degrees |= {(top, fifth if top == 5 else 0)}
    place = kind.end()
    while place < len(suffix):
        if (change := _CHANGE.match(suffix, place)) is None:
            return None
        degrees, place = _changed(degrees, change), change.end()
    return degrees


def _changed(degrees: Degrees, change: re.Match[str]) -> Degrees:
    verb, word = change["verb"], change["word"]
    if word == "alt":
        return without(without(degrees, 5), 9) | {(9, -1), (9, 1), (11, 1), (13, -1)}
    if word == "sus":
        return without(degrees, 3) | {(4, 0)}
    if word:
        return without(degrees, 5) | {(5, -1 if word == "dim" else 1)}
    if not change["degree"]:
        return degrees
    number, alter = int(change["degree"]), sharps_in(change["sign"])
    if verb in ("no", "omit"):
        return without(degrees, number)
    if verb == "sus":
        return without(degrees, 3) | {(number, alter)}
    if verb and verb != "add":  # A major seventh, and what is stacked on it.
        return without(degrees, 7) | {(above, 0) for above in range(7, number + 1, 2)}
    alter = alter or -(number == 7)
    return (degrees if verb else degrees - {(number, 0)}) | {(number, alter)}
