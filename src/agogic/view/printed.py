"""A printed score as its own pages, cut between the systems into strips that the page stacks up again."""

import io
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import TYPE_CHECKING

import numpy as np

from agogic.files.reading import FilePath
from agogic.score.model import Box
from agogic.view.bundle import as_text
from agogic.view.sheet import Bar, Sheet, System

if TYPE_CHECKING:
    from PIL.Image import Image

WIDTH_PIXELS = (1700, 1300)  # Of a few pages, and of more than MANY_PAGES.
MANY_PAGES = 24
SIDE_MARGIN = 0.045  # Of a page's width: room for braces and bar numbers beside the staves.
EDGE_MARGIN = 0.012
QUALITY = 55

Row = list[tuple[int, Box]]  # The measures of one system, with their indices.


def printed_sheet(path: FilePath, boxes: Sequence[Box], shown: range, width: int) -> Sheet:
    """The whole of each page on which one of the `shown` measures stands."""
    from agogic.score.printed.pages import open_pages

    pages = {boxes[index].page for index in shown}
    systems: list[System] = []
    with open_pages(path) as opened:
        for page, measures in groupby(enumerate(boxes), lambda measure: measure[1].page):
            if page in pages:
                picture = opened.picture(page, WIDTH_PIXELS[len(pages) > MANY_PAGES])
                for column in _columns(list(measures)):
                    systems += _strips(picture, column, width)
    return Sheet({width: systems})


def _columns(measures: Row) -> list[list[Row]]:
    """A page's systems from top to bottom; a scan of an open book has two such columns."""
    columns = [[measures[:1]]]
    for (_, before), (index, box) in pairwise(measures):
        if box.bottom < (before.top + before.bottom) / 2 or box.left > before.right + 2 * SIDE_MARGIN:
            columns.append([[]])
        elif box.top > (before.top + before.bottom) / 2:
            columns[-1].append([])
        columns[-1][-1].append((index, box))
    return columns


def _strips(picture: "Image", rows: list[Row], width: int) -> Iterator[System]:
    """Together they show the column from its first ink to its last, with the page's side margins trimmed."""
    edges = np.array([box[1:] for row in rows for _, box in row])
    left, right = np.clip([edges[:, 0].min() - SIDE_MARGIN, edges[:, 2].max() + SIDE_MARGIN / 2], 0, 1) * picture.width
    column = picture.crop((round(left), 0, round(right), picture.height))
    ink = (np.asarray(column) < 128).mean(axis=1)
    tops, bottoms = (
        [round(pick(getattr(box, edge) for _, box in row) * picture.height) for row in rows]
        for pick, edge in ((min, "top"), (max, "bottom"))
    )
    inked, margin = np.r_[np.flatnonzero(ink), tops[0], bottoms[-1]], round(EDGE_MARGIN * picture.height)
    cuts = [max(int(inked.min()) - margin, 0), *map(_emptiest, [ink] * len(rows), bottoms, tops[1:])]
    cuts.append(min(int(inked.max()) + margin, picture.height))
    units = width / column.width
    for row, (top, bottom) in zip(rows, pairwise(cuts), strict=True):
        bottom = max(bottom, top + 1)
        bars = [
            Bar(
                index,
                index + 1,
                *(round((share * picture.width - round(left)) * units, 1) for share in (box.left, box.right)),
                *(round((share * picture.height - top) * units, 1) for share in (box.top, box.bottom)),
            )
            for index, box in row
        ]
        height = round((bottom - top) * units, 1)
        yield System(_svg(column.crop((0, top, column.width, bottom)), width, height), height, bars)


def _emptiest(ink: np.ndarray, start: int, stop: int) -> int:
    """The row of pixels between two systems with the least ink, and of those the nearest to the middle."""
    rows = np.arange(min(start, stop), max(start, stop) + 1).clip(max=len(ink) - 1)
    return int(rows[np.argmin(ink[rows] + 1e-5 * np.abs(rows - rows.mean()))])


def _svg(strip: "Image", width: int, height: float) -> str:
    file = io.BytesIO()
    strip.save(file, "webp", quality=QUALITY, method=2)
    return (
        f'<svg class="printed" viewBox="0 0 {width} {height}"><image width="{width}" height="{height}" '
        f'preserveAspectRatio="none" href="data:image/webp;base64,{as_text(file.getvalue())}"/></svg>'
    )
