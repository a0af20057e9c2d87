"""The page's engraving, piano roll or printed systems as rows of pixels, in which each notehead can be lit."""

import io
import re
from base64 import b64decode
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageFilter

from agogic.export.video.picture import INK, MARGIN, PAPER, QUIET, WIDTH, Patch, Picture, even
from agogic.export.video.raster import SANS, Rasteriser
from agogic.view.sheet import Bar, Sheet, System

ROOM = WIDTH - 2 * MARGIN
USUAL_WIDTH_UNITS = 2200  # Two systems of piano music then fill the picture.
WIDEST_UNITS = 9000
STAFF_UNITS = 250  # The height that a staff usually takes.
PADDING_UNITS = 12
PRINTED_ABOVE_UNITS, PRINTED_BELOW_UNITS = 180, 300  # From the staves. Verses stand below.
BAR_MARGIN_UNITS = 36
GLOW_UNITS = 7
GLOW_OPACITY = 0.4

PRINTED_PICTURE = re.compile(r'<image [^>]*?base64,([^"]*)')

SHAPES = (
    """
svg { fill: currentColor }
path, rect, ellipse, polygon, polyline { stroke: currentColor }
.ending, .fing, .reh, .tempo { font-weight: bold }
.dir, .dynam, .mNum { font-style: italic }
.roll rect, .roll .black-keys { stroke: none }
.roll .barlines { fill: none; stroke-width: 2 }
"""
    + f'.roll text {{ font-family: "{SANS}"; font-size: 24px }}'
)
COLOURS = f"""
.mNum, .roll text {{ color: {QUIET} }}
.roll text[data-head] {{ color: {INK} }}
.roll .black-keys {{ color: #f3f3f3 }}
.roll .barlines {{ color: #a3adbd }}
.roll rect {{ color: #8a93a3 }}
.roll .part-1 {{ color: #c4a174 }}
.roll .part-2 {{ color: #82ad9a }}
.roll .part-3 {{ color: #b592b1 }}
"""


class Drawn(NamedTuple):
    picture: Picture
    light: Callable[[int], Patch | None]  # What to paint for a notehead's number, if it is in this row.


class Row(NamedTuple):
    """As wide as the video."""

    height: int
    bars: list[Bar]  # In pixels.
    draw: Callable[[], Drawn]


def fitted_sheet(sheet_at: Callable[[int], Sheet], staff_count: int, room_height: int) -> Sheet:
    """In one width: the usual one or, for a tall score, one at which a whole system fills the picture."""

    def width_for(height_units: float) -> int:
        return round(np.clip((height_units + 2 * PADDING_UNITS) * ROOM / room_height, USUAL_WIDTH_UNITS, WIDEST_UNITS))

    guess = width_for(staff_count * STAFF_UNITS)
    sheet = sheet_at(guess)
    better = width_for(float(np.percentile([system.height for system in sheet.layouts[guess]], 80)))
    return sheet if 0.8 < better / guess < 1.2 else sheet_at(better)  # Engraving is slow.


def rows_of(sheet: Sheet, rasteriser: Rasteriser, room_height: int) -> list[Row]:
    ((width_units, systems),) = sheet.layouts.items()
    return [_row(system, width_units, sheet.glyphs, rasteriser, room_height) for system in systems]


def _row(system: System, width_units: int, glyphs: str, rasteriser: Rasteriser, room_height: int) -> Row:
    first, last = -float(PADDING_UNITS), system.height + PADDING_UNITS
    if printed := PRINTED_PICTURE.search(system.svg):  # Titles and footnotes would push the next one out of view.
        first = max(min(bar.top for bar in system.bars) - PRINTED_ABOVE_UNITS, 0)
        last = min(max(bar.bottom for bar in system.bars) + PRINTED_BELOW_UNITS, system.height)
    scale = min(ROOM / width_units, room_height / max(last - first, 1))
    left, top = (WIDTH - scale * width_units) / 2, -scale * first
    height, margin = max(even(scale * (last - first)), 2), scale * BAR_MARGIN_UNITS
    bars = [
        Bar(
            bar.first_measure,
            bar.stop_measure,
            left + scale * bar.left,
            left + scale * bar.right,
            top + scale * bar.top - margin,
            top + scale * bar.bottom + margin,
        )
        for bar in system.bars
    ]

    def placed(svg: str, colour: str) -> str:
        box = f'x="{left}" y="{top}" width="{scale * width_units}" height="{scale * system.height}"'
        unclipped = svg.replace("<svg", '<svg overflow="visible"', 1)
        return f'<defs>{glyphs}</defs><svg {box} overflow="visible" color="{colour}">{unclipped}</svg>'

    def draw() -> Drawn:
        if printed:  # Pillow scales it far faster than resvg does.
            strip, row = Image.open(io.BytesIO(b64decode(printed[1]))), Image.new("RGB", (WIDTH, height), PAPER)
            size = (round(scale * width_units), max(round(scale * system.height), 1))
            row.paste(strip.convert("L").resize(size), (round(left), round(top)))
            return Drawn(Picture.from_rgb(np.asarray(row)), lambda head: None)
        picture = Picture.from_rgb(rasteriser.rgb(placed(system.svg, INK), height, SHAPES + COLOURS))
        ink = cache(owned_ink)  # A row that is only in view needs none.
        return Drawn(picture, cache(lambda head: _light(picture, *ink(), scale * GLOW_UNITS, head)))

    def owned_ink() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Drawn again with each notehead's number as its colour, the row tells which pixels are whose."""
        numbered = re.sub(r'(<\w+ [^<>]*?)\bdata-head="(\d+)"', _coloured, system.svg)
        rgb = rasteriser.rgb(placed(numbered, "transparent"), height, SHAPES, smooth=False)
        ys, xs = np.nonzero(rgb[..., 0] < 255)
        return rgb[ys, xs].astype(int) @ [1 << 16, 1 << 8, 1], xs, ys

    return Row(height, bars, draw)


def _coloured(match: re.Match[str]) -> str:
    return f'{match[1]}color="#{int(match[2]):06x}"'


def _light(
    picture: Picture, owners: np.ndarray, xs: np.ndarray, ys: np.ndarray, glow_pixels: float, head: int
) -> Patch | None:
    """Its ink, and a glow around the thick parts of that."""
    own = owners == head
    if not own.any():
        return None
    xs, ys, reach = xs[own], ys[own], 2 * glow_pixels + 2
    left, top = (max(even(places.min() - reach), 0) for places in (xs, ys))
    luma = picture.planes[0][top : even(ys.max() + reach), left : even(xs.max() + reach)]
    mask = np.zeros(luma.shape, np.uint8)
    mask[ys - top, xs - left] = 255
    shape = Image.fromarray(mask)
    darkness = (luma.max() - luma).astype(np.float32)
    ink = darkness / max(np.median(darkness[mask > 0]), 1) * (np.asarray(shape.filter(ImageFilter.BoxBlur(1))) > 0)
    nearness = np.asarray(shape.filter(ImageFilter.GaussianBlur(glow_pixels))) / np.float32(255)
    return Patch(left, top, np.maximum(ink.clip(0, 1), GLOW_OPACITY * (5 * nearness - 0.5).clip(0, 1)))
