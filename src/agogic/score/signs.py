"""The signs that steer a player from measure to measure, and the words that stand for them."""

import re
from dataclasses import dataclass, fields

_DAL_SEGNO = re.compile(r"\bd\. ?s\b|\bdal ?segno|^ds\b")
_DA_CAPO = re.compile(r"\bd\. ?c\b|\bda ?capo\b|^dc\b")
_TO_CODA = re.compile(r"\b(to|al|alla) (the )?(coda|\U0001d10c)|^to ?coda")
_WITH_REPEATS = re.compile(r"\b(con|with|mit|avec) (le |la |all )?(r[eié]p|wiederh)")
_NEGATION = re.compile(r"\b(senza|no|without|ohne|sans) d")


@dataclass(slots=True)
class Signs:
    """Those of one measure, in any part. Signs that pair up hold a name, which may be empty."""

    # At its start:
    opens_repeat: bool = False
    ending: tuple[int, ...] | None = None  # The passes on which a bracket that starts here is played.
    segno: str | None = None
    coda: bool = False  # The sign, which marks where to leave as well as where to arrive.
    coda_heading: bool = False
    trio_heading: bool = False
    opens_movement: bool = False
    # At its end:
    closes_repeat: bool = False
    repeat_times: int = 2
    repeats_after_jump: bool = False
    closes_ending: bool = False
    closes_section: bool = False  # A barline that a repeat is unlikely to cross unless an opening sign says so.
    # Words, which also act at its end:
    da_capo: bool = False
    dal_segno: str | None = None
    al_coda: bool = False  # The jump says so, and thus passes over a Fine.
    with_repeats: bool = False  # The jump says so.
    to_coda: bool = False
    fine: bool = False

    @classmethod
    def between(cls, start: "Signs", end: "Signs", words: "Signs") -> "Signs":
        """Those of a piece of a bar, with each of the three groups of fields from another source."""
        names = [field.name for field in fields(cls)]
        first_of_end, first_of_words = names.index("closes_repeat"), names.index("da_capo")
        sources = (start if at < first_of_end else end if at < first_of_words else words for at in range(len(names)))
        return cls(*map(getattr, sources, names))

    @property
    def steers(self) -> bool:
        """Whether a player may leave from, or arrive at, a barline with these signs."""
        return self.opens_repeat or self.closes_repeat or self.coda or (self.ending, self.segno) != (None, None)

    @property
    def leaves(self) -> bool:
        """Whether words here send the player elsewhere. A segno or coda sign beside them only shows where."""
        return self.to_coda or self.da_capo or self.dal_segno is not None

    def read_words(self, text: str) -> bool:
        """Returns whether they are a jump or a Fine."""
        words = " ".join(text.casefold().split())
        bare = re.sub(r"[\W\d_]", "", words)
        if _NEGATION.search(words):
            return False
        if _DAL_SEGNO.search(words):
            self.dal_segno = self.dal_segno or ""
        elif _DA_CAPO.search(words):
            self.da_capo = True
        else:
            to_coda, fine = bool(_TO_CODA.search(words)), bare in ("fine", "ilfine", "fin")
            self.to_coda |= to_coda
            self.fine |= fine
            self.coda_heading |= bare == "coda"
            self.trio_heading |= bare in ("trio", "trioi")
            return to_coda or fine
        self.al_coda |= "coda" in words and "fine" not in words
        self.with_repeats |= bool(_WITH_REPEATS.search(words))
        return True


def ending_numbers(label: str) -> tuple[int, ...]:
    """The passes that a bracket's label names, as in "1.", "1, 2" or "1-3"."""
    spans = re.findall(r"(\d{1,3})(?:\.? ?[-\u2013] ?(\d{1,3}))?", label[:100])
    return tuple(number for first, last in spans for number in range(int(first), int(last or first) + 1))
