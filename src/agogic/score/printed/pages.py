"""The pages of a PDF, PNG or JPEG file as pictures, upright as a viewer shows them."""

import re
import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import RLock
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from agogic.errors import InputError
from agogic.files.reading import FilePath, check_limit, checked_size

FILE_BYTES = 2_000_000_000
PICTURE_PIXELS = 150_000_000  # A3 at 800 dpi.
DRAWN_PIXELS = 40_000_000

_PDFIUM = RLock()  # The library may be entered by one thread at a time, even for different files.


class Pages(ABC):
    """Page numbers count from 1."""

    count = 1

    @abstractmethod
    def size(self, page: int) -> tuple[float, float]:
        """Width and height, in points or in pixels."""

    def picture(self, page: int, width_pixels: int) -> Image.Image:
        """In shades of grey, and narrower than was asked if it would be huge. A `Box` is in fractions of this."""
        width, height = self.size(page)
        scale = min(width_pixels / width, (DRAWN_PIXELS / (width * height)) ** 0.5, 30_000 / height)
        return self._drawn(page, (max(round(width * scale), 1), max(round(height * scale), 1)))

    @abstractmethod
    def _drawn(self, page: int, size_pixels: tuple[int, int]) -> Image.Image: ...


@contextmanager
def open_pages(path: FilePath) -> Iterator[Pages]:
    check_limit(path, checked_size(path), FILE_BYTES)
    with Path(path).open("rb") as file:
        opening = file.read(1024)
    if opening.startswith((b"\x89PNG", b"\xff\xd8\xff")):
        yield _Picture(path)
        return
    if b"%PDF" not in opening:
        raise InputError(f"{path}: not a PDF, PNG or JPEG file, whatever its name says")
    import pypdfium2

    try:
        with _PDFIUM:
            document = pypdfium2.PdfDocument(Path(path))
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise InputError(f"{path}: the PDF is locked; open it with its password and save a copy without") from error
        raise InputError(f"{path}: the PDF is damaged or cut short") from error
    try:
        yield _Pdf(document, path)
    finally:
        with _PDFIUM:
            document.close()


def chosen_pages(choice: Any, count: int, name: FilePath) -> list[int]:
    """`choice`: a number, several, or text such as "3-5,8" or "3-"; None for all."""
    if choice is None:
        return list(range(1, count + 1))
    is_list = isinstance(choice, Sequence | np.ndarray) and not isinstance(choice, str)
    text = ",".join(map(str, choice)) if is_list else str(choice)
    chosen: set[int] = set()
    for item in re.split("[,;]", text.strip(",; ")):
        span = re.fullmatch(r"\s*(\d{0,9})\s*(?:(-|\u2013|:|\.\.)\s*(\d{0,9})\s*)?", item)
        if not span or not (span[1] or span[3]):
            raise InputError(f"{name}: give the pages as numbers and ranges, such as 3-5 or 2,4")
        first = int(span[1] or 1)
        last = int(span[3] or count) if span[2] else first
        for page in (first, last):
            if not 1 <= page <= count:
                raise InputError(f"{name}: there is no page {page}; the file has {count}")
        if last < first:
            raise InputError(f"{name}: page {last} comes before page {first}")
        chosen.update(range(first, last + 1))
    return sorted(chosen)


class _Pdf(Pages):
    def __init__(self, document: Any, path: FilePath) -> None:
        self._document, self._path = document, path
        with _PDFIUM:
            self.count = len(document)

    def size(self, page: int) -> tuple[float, float]:
        with self._opened(page) as opened:
            return opened.get_size()

    def _drawn(self, page: int, size_pixels: tuple[int, int]) -> Image.Image:
        with self._opened(page) as opened:
            # The library rounds each side up.
            bitmap = opened.render(scale=(size_pixels[0] - 0.01) / opened.get_width(), grayscale=True)
            picture = bitmap.to_pil().copy()
            bitmap.close()
        return picture

    @contextmanager
    def _opened(self, page: int) -> Iterator[Any]:
        import pypdfium2

        with _PDFIUM:
            try:
                opened = self._document[page - 1]
            except pypdfium2.PdfiumError as error:
                raise InputError(f"{self._path}: page {page} of the PDF is damaged") from error
            try:
                yield opened
            finally:
                opened.close()


class _Picture(Pages):
    def __init__(self, path: FilePath) -> None:
        too_large = InputError(f"{path}: the picture has more than {PICTURE_PIXELS // 10**6} million pixels")
        try:
            with warnings.catch_warnings(action="ignore"), Image.open(path) as stored:
                if stored.width * stored.height > PICTURE_PIXELS:
                    raise too_large
                self._picture = _grey(ImageOps.exif_transpose(stored))
        except Image.DecompressionBombError as error:
            raise too_large from error
        except (OSError, SyntaxError, ValueError) as error:
            raise InputError(f"{path}: the picture is damaged or cut short") from error

    def size(self, page: int) -> tuple[float, float]:
        return self._picture.size

    def _drawn(self, page: int, size_pixels: tuple[int, int]) -> Image.Image:
        return self._picture.resize(size_pixels, Image.Resampling.BICUBIC, reducing_gap=2)


def _grey(picture: Image.Image) -> Image.Image:
    """What is transparent is paper."""
    if picture.mode.startswith("I"):  # Sixteen bits, which a plain conversion would clip.
        return Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
    if picture.has_transparency_data:
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA"))
    return picture.convert("L")
