"""The lines of one ABC 2.1 tune, translated into MusicXML."""

import re
import xml.etree.ElementTree as ET
from fractions import Fraction

from agogic import limits
from agogic.score.readers.abc_text import FIELD, unescaped, without_comment
from agogic.score.readers.abc_voice import Event, Head, Voice
from agogic.score.readers.draft import GUESSED_LENGTHS, UNREADABLE_SIGNS
from agogic.score.readers.harmony import parse_chord
from agogic.score.readers.heads import Remarks
from agogic.score.readers.musicxml_values import add
from agogic.score.readers.values import checked

_PITCH = r"(\^\^|\^|__|_|=|)([A-Ga-g])([,']*)"
_LENGTH = r"\d*(?:/+\d*)?"
_HEAD = re.compile(rf"{_PITCH}({_LENGTH})(-?)")
_TEXT = r'"(?:\\.|[^"\\])*"|"[^"]*"|![^!\s|:]*!|\+[^+\s|:]*\+'
_TOKENS = {
    "notes": rf"{_PITCH}{_LENGTH}",
    "field": r"\[[A-Za-z]:[^\]]*\]",
    "bar": r"(?::*\[?\|[|\]]*:*|::+|:\])(?:\d[\d,-]*)?",
    "ending": r"\[\d[\d,-]*",
    "repeated_measures": r"(?<=\|)\s*/+(?=\s*:*\|)",
    "chord": rf"\[[^][|]*\]{_LENGTH}",
    "rest": rf"[zx]{_LENGTH}",
    "silent_measures": r"[ZX]\d*",
    "tuplet": r"\(\d+(?::\d*){0,2}",
    "broken": "<{1,3}|>{1,3}",
    "decoration": f"{_TEXT}|[~H-Wh-w]",
    "sign": "[-{}&]",
    "space": r"\s+",
}
TOKEN = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _TOKENS.items()))
MARKS = {
    **dict.fromkeys(("T", "trill", "trill("), "trill-mark"),
    **dict.fromkeys(("M", "mordent", "lowermordent"), "mordent"),
    **dict.fromkeys(("P", "pralltriller", "uppermordent"), "inverted-mordent"),
    **dict.fromkeys(("~", "roll", "turn", "turnx", "invertedturn", "invertedturnx"), "turn"),
    "arpeggio": "arpeggiate",
    **dict.fromkeys(("style=rhythm", "head-slash"), "slash"),
}
TREMOLOS = {"/" * marks: marks for marks in range(1, 5)}
PAIRED_TREMOLOS = {f"trem{marks}": marks for marks in range(1, 5)}
SYMBOLS = {"S": "segno", "segno": "segno", "O": "coda", "coda": "coda"}
WORDS = {"fine": "Fine", "dacapo": "D.C.", "dacoda": "To Coda", "D.C.": "D.C.", "D.S.": "D.S."} | {
    f"{jump}al{goal.lower()}": f"{jump} al {goal}" for jump in ("D.C.", "D.S.") for goal in ("Coda", "Fine")
}
IN_THE_TIME_OF = {2: 3, 3: 2, 4: 3, 6: 2, 8: 3}
NO_TUPLET = Fraction(1)


class Tune:
    """Give it each line in turn, then ask for `musicxml`."""

    def __init__(self) -> None:
        self.title = self.part_order = ""
        self.voices: dict[str, Voice] = {}
        self.voice = Voice()  # Stands for every voice until the header ends.
        self._header: list[tuple[str, str]] = []
        self._declared: dict[str, str] = {}
        self._in_body = False
        self._marks: list[str] = []
        self._ratio, self._tuplet_left = NO_TUPLET, 0
        self._stretch = 1.0  # What a broken rhythm does to the next note.
        self._in_grace = self._joined = False
        self._size = 0
        self._symbols: dict[str, str] = {}  # What U: fields make letters stand for.
        self._tremolo = ""  # The next note's.
        self.remarks = Remarks()

    def read_line(self, line: str) -> None:
        if line.startswith("%%"):
            line = f"I:{line[2:]}"
        line = without_comment(line)
        if field := FIELD.match(line):
            self._read_field(field[1], field[2])
        elif line and self._in_body:
            self._in_grace = self._joined = False
            for token in TOKEN.finditer(line):
                getattr(self, f"_{token.lastgroup}")(token[0])

    def musicxml(self) -> ET.Element:
        if not self._in_body:
            raise ValueError("the tune has no K: line, which must end its header")
        root = ET.Element("score-partwise", version="4.0")
        add(root, "movement-title", self.title)
        listing = add(root, "part-list")
        sounding = [voice for voice in self.voices.values() if voice.last]
        for number, voice in enumerate(sounding, 1):
            entry = add(listing, "score-part", id=f"P{number}")
            add(entry, "part-name", voice.name)
            add(add(entry, "midi-instrument", id=f"I{number}"), "midi-program", voice.program + 1)
            voice.write(add(root, "part", id=f"P{number}"))
        return root

    def _read_field(self, letter: str, text: str) -> None:
        if letter == "T":
            self.title = self.title or unescaped(text)
        elif letter == "U" and (symbol := re.fullmatch(r"([~H-Wh-w])\s*=\s*(.+)", text)):
            self._symbols[symbol[1]] = symbol[2]
        elif letter in "ms":
            self.remarks["macro{s} not expanded" if letter == "m" else "line{s} of symbols passed over"] += 1
        elif letter == "V":
            label, _, properties = text.partition(" ")
            if self._in_body:
                self._enter_voice(label).set_properties(properties)
            else:
                self._declared[label] = properties
        elif self._in_body:
            self._apply(letter, text)
        elif letter == "P":
            self.part_order = text
        elif letter in "KLMQI":
            self._header.append((letter, text))
            if letter == "K":
                self._in_body = True
                for label in [*self._declared, next(iter(self._declared), "1")]:
                    self._enter_voice(label)

    def _enter_voice(self, label: str) -> Voice:
        if label not in self.voices:
            checked(len(self.voices), 0, limits.PARTS, "number of voices")
            self.voice = voice = self.voices[label] = Voice()
            for letter, text in sorted(self._header, key=lambda field: field[0] == "Q"):
                self._apply(letter, text)
            voice.unit_quarters = _unit_quarters(voice)
            voice.set_properties(self._declared.get(label, ""))
        self.voice = self.voices[label]
        return self.voice

    def _apply(self, letter: str, text: str) -> None:
        voice = self.voice
        if letter == "K":
            voice.set_key(text)
        elif letter == "M":
            try:
                voice.set_meter(text)
            except ValueError:
                self.remarks[UNREADABLE_SIGNS] += 1
        elif letter == "L" and (length := re.match(r"\d+(/\d+)?", text.replace(" ", ""))):
            voice.unit_quarters = 4 * self._factor(length[0])
        elif letter == "Q" and (speed := re.search(r"(\d{1,4})\s*$", text := re.sub('"[^"]*"', "", text[:200]))):
            beat = 4 * sum(map(self._factor, re.findall(r"\d+/\d+", text))) or _unit_quarters(voice)
            voice.element("sound", tempo=f"{beat * int(speed[1]):f}")
        elif letter == "P":
            voice.end_measure()
            voice.direct("rehearsal", text)
        elif letter == "w":
            voice.sing(text)
        elif letter == "I":
            voice.instruct(text)

    def _event(self, heads: list[Head], quarters: float, *, hidden: bool = False) -> None:
        self._size += len(heads) or 1
        if self._size > limits.NOTES:
            raise ValueError(f"more than {limits.NOTES:,} notes")
        event = Event(heads, quarters, NO_TUPLET, self._in_grace, hidden, self._joined, [])
        if not self._in_grace:
            event.written_quarters *= self._stretch
            event.marks, self._marks, self._stretch, self._joined = self._marks, [], 1.0, True
            if self._tuplet_left:
                self._tuplet_left -= 1
                event.ratio = self._ratio
                event.marks += ["stop"] * (not self._tuplet_left)
            self._shake(event)
        self.voice.append(event)

    def _shake(self, event: Event) -> None:
        """The sign for a two-note tremolo stands before its second note."""
        sign, self._tremolo, first = self._tremolo, "", self.voice.last
        if sign in TREMOLOS:
            event.tremolo = ("single", TREMOLOS[sign])
        elif sign and first and first.heads and event.heads and first.written_quarters == event.written_quarters:
            first.tremolo, event.tremolo = ("start", PAIRED_TREMOLOS[sign]), ("stop", PAIRED_TREMOLOS[sign])

    def _factor(self, length: str) -> float:
        """What a length such as "3", "/", "//" or "3/2" multiplies the unit by."""
        upper, slash, lower = length[:12].partition("/")
        divisor = int(lower.lstrip("/") or 2) * 2 ** lower.count("/") if slash else 1
        self.remarks[GUESSED_LENGTHS] += not divisor
        return int(upper or 1) / (divisor or 1)

    # One method for each kind of token:

    def _notes(self, text: str, factor: float = 1.0) -> None:
        written = _HEAD.findall(text)
        heads = [self.voice.head(*pitch) for *pitch, _, _ in written]
        for head, (*_, tie) in zip(heads, written, strict=True):
            head.starts_tie = bool(tie)
        if heads:
            self._event(heads, _unit_quarters(self.voice) * self._factor(written[0][3]) * factor)

    def _chord(self, text: str) -> None:
        inside, _, length = text.rpartition("]")
        self._notes(re.sub(_TEXT, "", inside), self._factor(length))

    def _rest(self, text: str) -> None:
        self._event([], _unit_quarters(self.voice) * self._factor(text[1:]), hidden=text[0] == "x")

    def _silent_measures(self, text: str) -> None:
        beats, unit = self.voice.meter or (4, 4)
        for index in range(int(checked(self._factor(text[1:]), 1, 10_000, "number of silent measures"))):
            if index:
                self.voice.end_measure()
            self._event([], 4 * beats / unit, hidden=text[0] == "X")

    def _repeated_measures(self, text: str) -> None:
        """A bar of only "/" is the one before again, and "//" is the two before."""
        self._repeat_sign(count := min(text.count("/"), 2), "start")
        self._silent_measures(f"Z{count}")
        self.voice.end_measure()
        self._repeat_sign(count, "stop")

    def _repeat_sign(self, count: int, kind: str) -> None:
        add(add(self.voice.element("attributes"), "measure-style"), "measure-repeat", count, type=kind)

    def _space(self, text: str) -> None:
        self._joined = False

    def _field(self, text: str) -> None:
        self._read_field(text[1], text[3:-1].strip())

    def _tuplet(self, text: str) -> None:
        notes, time, count = (int(number[:3] or 0) for number in [*text[1:].split(":"), "", ""][:3])
        compound = bool(self.voice.meter and self.voice.meter[0] in (6, 9, 12))
        if notes:
            self._ratio = Fraction(time or IN_THE_TIME_OF.get(notes, 2 + compound), notes)
            self._tuplet_left = count or notes
            self._marks.append("start")

    def _broken(self, text: str) -> None:
        short = 0.5 ** len(text)
        first, self._stretch = (2 - short, short) if text[0] == ">" else (short, 2 - short)
        if self.voice.last and not self._in_grace:
            self.voice.last.written_quarters *= first
        else:
            self._stretch = 1.0

    def _decoration(self, text: str) -> None:
        text = self._symbols.get(text, text)
        name = text.strip("!+")
        if name in MARKS:
            self._marks.append(MARKS[name])
        elif name in SYMBOLS:
            self.voice.direct(SYMBOLS[name])
        elif name in WORDS:
            self.voice.direct("words", WORDS[name])
        elif name in TREMOLOS or name in PAIRED_TREMOLOS:
            self._tremolo = name
        elif text[0] == '"':
            self._quoted(unescaped(text[1:-1]))

    def _quoted(self, text: str) -> None:
        """Text that opens with a sign for its place is no chord symbol. Of alternative chords, the first counts."""
        first = re.split(r";|\\n|(?<=\S)\s*\([A-G].*\)$", text[:100])[0]
        if parse_chord(first):
            harmony = self.voice.element("harmony")
            add(add(harmony, "root"), "root-step", "C", text="")
            add(harmony, "kind", "none", text=first)  # With this kind, the text is the whole symbol.
        elif words := text.lstrip("^_<>@"):
            self.voice.direct("words", words)

    def _sign(self, text: str) -> None:
        if text == "&":
            self.voice.element("backup")
        elif text != "-":
            self._in_grace = text == "{"
        elif self.voice.last and not self._in_grace:
            for head in self.voice.last.heads:
                head.starts_tie = True

    def _bar(self, text: str) -> None:
        voice = self.voice
        sign = text.rstrip("0123456789,-")
        lines = sign.strip(":")
        closes, opens = sign[0] == ":", sign[-1] == ":"
        voice.end_measure()
        self._in_grace, self._tuplet_left = False, 0
        if len(voice.measures) > 1 and (closes or opens or lines not in ("|", "[|]")):
            voice.measures[-2].append(barline := ET.Element("barline", location="right"))
            add(barline, "bar-style", "light-heavy" if closes or "]" in lines else "light-light")
            if voice.open_ending:
                add(barline, "ending", number=voice.open_ending, type="stop")
                voice.open_ending = ""
            if closes:
                times = 1 + len(sign) - len(sign.lstrip(":")) if lines else 2
                add(barline, "repeat", direction="backward", times=str(times))
        if opens:
            add(voice.element("barline", location="left"), "repeat", direction="forward")
        if sign != text:
            self._ending(text[len(sign) :])

    def _ending(self, text: str) -> None:
        self.voice.end_measure()
        self.voice.open_ending = text.lstrip("[")
        if text.lstrip("[").startswith("1"):
            self.voice.before_endings = self.voice.last
        self.voice.last = self.voice.before_endings or self.voice.last  # Its ties lead into every ending.
        add(self.voice.element("barline", location="left"), "ending", number=self.voice.open_ending, type="start")


def _unit_quarters(voice: Voice) -> float:
    return voice.unit_quarters or (0.25 if voice.meter and voice.meter[0] / voice.meter[1] < 0.75 else 0.5)
