"""A printed score's own pages."""

import io
import re
from base64 import b64decode
from dataclasses import replace

import numpy as np
import pytest
from made_results import alignment_of, scale_score, timing_of
from page_actions import bar, download_anchors, flag_path, marked, next_seek, seek
from PIL import Image, ImageDraw

from agogic.score.model import Box
from agogic.score.timeline import Passage
from agogic.view.page import page_html
from agogic.view.printed import printed_sheet


def write_pages(path, boxes):
    """Each measure is a black block."""
    pages = [Image.new("L", (600, 800), 255) for _ in range(boxes[-1].page)]
    for page, left, top, right, bottom in boxes:
        ImageDraw.Draw(pages[page - 1]).rectangle((left * 600 + 3, top * 800, right * 600 - 3, bottom * 800), 0)
    pages[0].save(path, save_all=True, append_images=pages[1:])
    return path


def grid(page, lefts, tops):
    return [Box(page, left, top, left + 0.17, top + 0.1) for top in tops for left in lefts]


@pytest.mark.parametrize(
    "boxes", [grid(1, (0.2, 0.37), (0.2, 0.5)), grid(1, (0.1, 0.27), (0.2, 0.5)) + grid(1, (0.6, 0.77), (0.2, 0.5))]
)
def test_each_system_is_a_strip_whose_bars_lie_on_the_print(tmp_path, boxes):
    (systems,) = printed_sheet(write_pages(tmp_path / "a.pdf", boxes), boxes, range(1), 3000).layouts.values()
    assert [[one.first_measure for one in system.bars] for system in systems] == np.arange(len(boxes)).reshape(
        -1, 2
    ).tolist()
    for system in systems:
        picture = Image.open(io.BytesIO(b64decode(re.search(r'base64,([^"]*)', system.svg)[1]))).convert("L")
        inked = np.array(picture.point(lambda grey: grey < 128).getbbox()) * 3000 / picture.width
        first, last = system.bars
        assert inked == pytest.approx([first.left, first.top, last.right, last.bottom], abs=50)


def test_the_printed_bar_is_lit_but_never_as_sure_when_it_is_doubtful(show, tmp_path):
    boxes = [box for page in (2, 3, 4) for box in grid(page, (0.2, 0.37, 0.54), (0.1, 0.3))]
    timing = timing_of(scale_score(18, boxes=tuple(boxes)), [Passage(0, 48)])
    timing = replace(timing, confidence=np.where(np.arange(48) // 4 == 2, 0.2, 0.9))
    page = show(page_html(alignment_of(timing, score_path=write_pages(tmp_path / "a.pdf", boxes))))
    assert len(page.texts(".system")) == 4  # Neither the cover nor the next piece.
    for seconds, sure, guessed in [(3.5, [2], []), (5.5, [], [3]), (1.5, [1], [])]:
        seek(page, seconds)
        assert (marked(page, "current"), marked(page, "guessed")) == (sure, guessed)
    assert page.text("#tempo").endswith("120") and page.text("#tempo-high")
    page.click(bar(page, 2).at(), shift=True)
    assert marked(page, "looped") == [1, 2]
    page.drag(flag_path(page, 1, 0.25))
    assert download_anchors(page, tmp_path / "a.csv") == [("2", "1", pytest.approx(3.5, abs=0.03))]
    assert next_seek(page, lambda: page.click(bar(page, 3).at())) == pytest.approx(5, abs=0.05)
