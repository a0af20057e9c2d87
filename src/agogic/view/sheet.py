"""What the page shows of a score, whether engraved or as a piano roll: rows of bars, drawn in SVG."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

# The score is laid out once for each width, in units of which a staff space has 18: phone, tablet and desktop.
WIDTHS = (1150, 2000, 3000)


class Notehead(NamedTuple):
    number: int  # What the page's script knows it by: its element has this as `data-head`.
    measure_index: int


Noteheads = Mapping[str, Notehead]  # By the id of a note, a slash or a chord symbol.


class Bar(NamedTuple):
    first_measure: int
    stop_measure: int  # More than one further for a multi-bar rest, or a bar with a repeat sign inside.
    left: float
    right: float
    top: float
    bottom: float


@dataclass(frozen=True)
class System:
    svg: str
    height: float
    bars: list[Bar]


@dataclass(frozen=True)
class Sheet:
    layouts: dict[int, list[System]]  # By width.
    has_ties: bool = False  # Whether the later noteheads of a tie are drawn apart from the first.
    glyphs: str = ""  # SVG definitions that the systems refer to.
    font_css: str = ""  # For musical signs inside text.
