"""Reading printed scores."""

import struct
import zlib
from collections import Counter

import numpy as np
import pypdfium2
import pytest
from PIL import Image, ImageDraw, ImageFilter
from printed_pages import HEIGHT, music, printed
from score_files import written

from agogic import InputError
from agogic.score.printed import network, reading, scan, systems
from agogic.score.printed.pages import chosen_pages, open_pages
from agogic.score.printed.staves import MARGIN_SPACES
from agogic.score.printed.symbols import Kind, likely
from agogic.score.read import read_score

REPEAT = {2: 'left="rptstart"', 7: 'right="rptend"'}


def page_picture(path, page, *, width_pixels):
    with open_pages(path) as pages:
        return pages.picture(page, width_pixels)


@pytest.fixture(scope="module")
def piano(tmp_path_factory):
    return printed(tmp_path_factory.mktemp("piano"), music(13, 0, barlines=REPEAT, endings=(7, 8), pickup=True))


@pytest.fixture(scope="module")
def first_page(piano):
    """Its picture, and how many measures it has."""
    return page_picture(piano.path, 1, width_pixels=1200), sum(box.page == 1 for box in piano.boxes)


def share_right(read, true, count=None, fields=("measure_index", "pitch")):
    ours, theirs = (Counter(notes[list(fields)].tolist()) for notes in (read.notes, true.notes))
    if count:
        theirs = Counter({note: times for note, times in theirs.items() if note[0] < count})
    return (ours & theirs).total() / max(ours.total(), theirs.total())


def centres(boxes):
    return np.array([complex(box.left + box.right, box.top + box.bottom) / 2 for box in boxes])


def joined_pdf(path, *sources):
    """None stands for a page of text."""
    document = pypdfium2.PdfDocument.new()
    for source in sources:
        if source is None:
            cover = Image.new("L", (600, 800), 255)
            ImageDraw.Draw(cover).multiline_text((40, 40), "Six easy pieces, with a preface by the editor.\n" * 40)
            cover.save(source := path.with_name("cover.pdf"))
        document.import_pages(pypdfium2.PdfDocument(source.read_bytes()))
    document.save(path)
    return path


def test_a_piano_score_is_read_with_its_boxes_and_its_form(piano):
    score = read_score(piano.path)
    assert {box.page for box in score.boxes} == {1, 2}
    assert np.abs(np.array(score.boxes) - piano.boxes).max() < 0.015
    assert score.measures == piano.score.measures
    assert score.form.order == piano.score.form.order == (*range(8), *range(2, 7), *range(8, 13))
    assert share_right(score, piano.score) > 0.95
    assert share_right(score, piano.score, fields=("quarter", "pitch", "part")) > 0.9


@pytest.mark.parametrize(("clefs", "fifths", "font"), [("F", (-3,), "Leland"), ("GCF", (4, 4, 4), "Gootville")])
def test_one_line_and_a_trio(tmp_path, clefs, fifths, font):
    true = printed(tmp_path, music(6, 1, clefs=clefs, fifths=fifths), font=font)
    score = read_score(true.path)
    assert score.measures == true.score.measures
    assert len(score.parts) == len(clefs)
    assert share_right(score, true.score) > 0.93


def test_a_clarinet_is_known_by_its_key_signature(tmp_path):
    true = printed(tmp_path, music(6, 2, clefs="GGF", fifths=(1, -1, -1)))
    true.score.notes["pitch"] -= 2 * (true.score.notes["part"] == 0).astype(np.int16)
    assert share_right(read_score(true.path), true.score) > 0.93


def test_a_bracket_that_passes_for_a_notehead_hides_no_key_signature(tmp_path, monkeypatch):
    def with_bracket(strip):
        symbols = network.find_symbols(strip)
        bracket = likely(symbols, Kind.HEAD, least=0.9)[:1]
        bracket["x"] = MARGIN_SPACES
        return np.concatenate([bracket, symbols])

    monkeypatch.setattr(systems, "find_symbols", with_bracket)
    true = printed(tmp_path, music(6, 1, clefs="GF", fifths=(4, 4)))
    score = read_score(true.path)
    assert score.measures == true.score.measures
    assert share_right(score, true.score) > 0.93


def test_a_poor_photograph_of_a_bent_page(tmp_path, piano, first_page):
    picture, count = first_page
    ink = np.asarray(picture.rotate(3, Image.Resampling.BICUBIC, expand=True, fillcolor=255), float)
    along = np.linspace(0, 1, ink.shape[1])
    bent = np.array([np.roll(column, round(30 * x**4)) for column, x in zip(ink.T, along, strict=True)]).T
    shaded = 30 + bent * (0.8 - 0.4 * along**3) + np.random.default_rng(0).normal(0, 5, bent.shape)
    photograph = Image.fromarray(shaded.clip(0, 255).astype(np.uint8)).filter(ImageFilter.GaussianBlur(0.8))
    photograph.save(tmp_path / "a.jpg", quality=40)
    score = read_score(tmp_path / "a.jpg")
    assert len(score.measures) == count
    assert share_right(score, piano.score, count) > 0.9


@pytest.mark.parametrize("quarter_turns", [1, 2, 3])
def test_a_page_may_lie_any_way_round(tmp_path, piano, first_page, quarter_turns):
    picture, count = first_page
    picture.rotate(90 * quarter_turns, expand=True).save(tmp_path / "a.png")
    expected = (centres(piano.boxes[:count]) - (0.5 + 0.5j)) * (-1j) ** quarter_turns + (0.5 + 0.5j)
    assert np.abs(centres(read_score(tmp_path / "a.png").boxes) - expected).max() < 0.01


def test_an_open_book_is_read_page_by_page(tmp_path, piano):
    pages = [np.asarray(page_picture(piano.path, page, width_pixels=1000)) for page in (1, 2)]
    book = np.hstack(pages)
    book[:, 980:1020] = 0  # The spine's shadow.
    Image.fromarray(book).save(tmp_path / "a.png")
    expected = centres(piano.boxes)
    expected.real = (expected.real + [box.page - 1 for box in piano.boxes]) / 2
    assert np.abs(centres(read_score(tmp_path / "a.png").boxes) - expected).max() < 0.01


def test_pictures_as_cameras_and_programs_save_them(tmp_path, first_page):
    picture = first_page[0]
    turned = Image.Exif()
    turned[0x0112] = 6
    picture.rotate(90, expand=True).convert("CMYK").save(tmp_path / "camera.jpg", exif=turned, quality=95)
    Image.merge("LA", [Image.new("L", picture.size), picture.point(lambda level: 255 - level)]).save(
        tmp_path / "clear.png"
    )
    Image.fromarray(np.asarray(picture).astype(np.uint16) * 257).save(tmp_path / "deep.png")
    for name in ("camera.jpg", "clear.png", "deep.png"):
        shown = page_picture(tmp_path / name, 1, width_pixels=picture.width)
        assert np.abs(np.asarray(shown, float) - np.asarray(picture)).mean() < 1


def test_a_book_has_a_cover_and_several_pieces(tmp_path, piano):
    other = printed(tmp_path, music(4, 3, fifths=(-2, -2)))
    book = joined_pdf(tmp_path / "book.pdf", None, other.path, piano.path)
    score = read_score(book)
    assert score.movements == (("piece 1 (page 2)", 0), ("piece 2 (page 3)", 4))
    assert [measure.number for measure in score.measures[2:6]] == ["3", "4", "0", "1"]
    assert "1 page without staves passed over" in score.remarks
    assert {box.page for box in read_score(book, pages="1-2").boxes} == {2}
    assert read_score(book, pages=[2, 3], number=2).form.order[0] == 4


@pytest.mark.parametrize(
    ("choice", "expected"),
    [(3, [3]), ("2-4", [2, 3, 4]), (" 4 \u2013 ", [4, 5]), ("-2", [1, 2]), ("5; 1,1", [1, 5]), (range(2, 4), [2, 3])],
)
def test_pages_as_people_type_them(choice, expected):
    assert chosen_pages(choice, 5, "a.pdf") == expected


@pytest.mark.parametrize(
    ("choice", "cause"), [(0, "no page 0"), ("4-9", "no page 9; the file has 5"), ("3-2", "before"), ("x", "such as")]
)
def test_bad_choices_of_pages(choice, cause):
    with pytest.raises(InputError, match=cause):
        chosen_pages(choice, 5, "a.pdf")


def test_a_page_whose_barlines_are_in_doubt_is_left_out(piano, monkeypatch):
    def half_seen(page):
        found = systems.find_systems(page)
        for symbols in (staff for system in found for staff in system.staves if page.page == 1):
            symbols["probability"][symbols["kind"] == Kind.BARLINE] = 0.6
        return found

    monkeypatch.setattr(reading, "find_systems", half_seen)
    score = read_score(piano.path)
    assert {box.page for box in score.boxes} == {2}
    assert "too faint or too coarse to read: page 1" in score.remarks
    with pytest.raises(InputError, match="too faint or too coarse"):
        read_score(piano.path, pages=1)


def test_staves_whose_joining_lines_have_faded_are_still_a_system(tmp_path, piano, first_page):
    picture, count = first_page[0].copy(), first_page[1]
    box = piano.boxes[count - 1]
    staff = 4 * 180 / HEIGHT
    gap = np.array([box.top + staff + 0.003, box.bottom - staff - 0.003]) * picture.height
    ImageDraw.Draw(picture).rectangle((0, gap[0], picture.width, gap[1]), 255)
    picture.save(tmp_path / "a.png")
    assert np.abs(centres(read_score(tmp_path / "a.png").boxes) - centres(piano.boxes[:count])).max() < 0.01


def test_many_fine_staves_are_not_taken_for_one_huge_staff():
    rows = np.arange(2000) % 66
    slices = np.tile(np.where((rows < 30) & (rows % 6 == 0), 0.3, 0.15 * (rows < 30)), (30, 1)).T.astype(np.float32)
    assert scan._commonest_space(slices)[1] == pytest.approx(6, abs=0.3)


def locked_pdf(source):
    """It asks for a password, which is not the empty one."""
    lock = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'11' * 32}> /U <{'22' * 32}> >> /ID [<33> <33>] /Root"
    return source.replace(b"/Root", lock.encode())


def huge_png():
    chunks = [b"IHDR" + struct.pack(">IIBBBBB", 13_000, 13_000, 1, 0, 0, 0, 0), b"IDAT", b"IEND"]
    return b"\x89PNG\r\n\x1a\n" + b"".join((len(c) - 4).to_bytes(4) + c + zlib.crc32(c).to_bytes(4) for c in chunks)


def test_files_that_cannot_be_read_get_one_line(tmp_path, piano, first_page):
    whole = piano.path.read_bytes()
    first_page[0].save(tmp_path / "whole.png")
    Image.new("L", (3, 2)).save(tmp_path / "tiny.png")
    for content, name, cause in [
        (locked_pdf(whole), "a.pdf", "the PDF is locked"),
        (whole[:400], "a.pdf", "the PDF is damaged"),
        (b"<html>Not found</html>", "a.pdf", "not a PDF, PNG or JPEG"),
        ((tmp_path / "whole.png").read_bytes()[:3000], "a.png", "the picture is damaged"),
        (huge_png(), "a.png", "more than 150 million pixels"),
        ((tmp_path / "tiny.png").read_bytes(), "a.png", "no staves"),
        (joined_pdf(tmp_path / "text.pdf", None).read_bytes(), "a.pdf", "no staves"),
    ]:
        with pytest.raises(InputError, match=f"{name}: .*{cause}"):
            read_score(written(tmp_path, content, name))


@pytest.mark.parametrize(("count", "cause", "most_looks"), [(200, "no staves", 12), (301, "more than 300 pages", 0)])
def test_a_long_file_is_refused_without_reading_it_all(tmp_path, monkeypatch, count, cause, most_looks):
    document, looks = pypdfium2.PdfDocument.new(), []
    for _ in range(count):
        document.new_page(600, 800)
    document.save(tmp_path / "a.pdf")
    monkeypatch.setattr(reading, "scans_of", lambda _, page: looks.append(page) or ())
    with pytest.raises(InputError, match=f"{cause}.*--pages"):
        read_score(tmp_path / "a.pdf")
    assert len(looks) <= most_looks
