"""Users' text in a plot: never read as mathematics, and drawn in whichever installed fonts have its characters."""

from contextlib import suppress
from functools import cache

import matplotlib
from matplotlib.font_manager import FontEntry, FontProperties, findfont, findSystemFonts, fontManager
from matplotlib.ft2font import FT2Font

from agogic.text import one_line

UNDRAWABLE = "\N{REPLACEMENT CHARACTER}"


def plain(text: str) -> str:
    """The text as Matplotlib should be given it, together with `families(text)`."""
    text = one_line(text)
    undrawable = {ord(character): UNDRAWABLE for character in _lacking(text) if not _family_with(character)}
    return text.translate(undrawable).replace("$", r"\$")


def families(*texts: str) -> list[str]:
    """The current fonts, then those that have what they lack. Matplotlib's own has no Chinese, Japanese or Korean."""
    others = (_family_with(character) or _family_with(UNDRAWABLE) for character in _lacking(one_line("".join(texts))))
    return list(dict.fromkeys([*matplotlib.rcParams["font.family"], *filter(None, others)]))


def _lacking(text: str) -> list[str]:
    if text.isascii():
        return []
    present = _characters(findfont(FontProperties()))
    return [character for character in dict.fromkeys(text) if ord(character) not in present]


def _family_with(character: str) -> str | None:
    return next((font.name for font in _installed_fonts() if ord(character) in _characters(font.fname)), None)


@cache
def _installed_fonts() -> list[FontEntry]:
    """Upright and regular ones, sans-serif first."""
    for path in set(findSystemFonts()) - {font.fname for font in fontManager.ttflist}:  # Newer than Matplotlib's list.
        with suppress(OSError, RuntimeError):
            fontManager.addfont(path)
    fonts = [font for font in fontManager.ttflist if font.style == "normal" and font.weight in (400, "normal")]
    # A last-resort font has a box for every character.
    fonts = [font for font in fonts if "lastresort" not in font.name.replace(" ", "").lower()]
    return sorted(fonts, key=lambda font: ("Sans" not in font.name and "Gothic" not in font.name, font.name))


@cache
def _characters(path: str) -> frozenset[int]:
    try:
        return frozenset(FT2Font(str(path)).get_charmap())
    except (OSError, RuntimeError):  # The font has been removed, or cannot be scaled.
        return frozenset()
