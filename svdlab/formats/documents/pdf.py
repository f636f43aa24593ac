"""The text of a PDF, and pictures of its pages."""

import io
import re
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any

from svdlab.core.writing_systems import UNSPACED
from svdlab.errors import InputError
from svdlab.formats.limits import Limits
from svdlab.formats.source import Source
from svdlab.progress import Progress

PAGE_BREAK = "\f"
PICTURE_SIDE = 1800  # pixels along a page's longer side
_PDFIUM = threading.Lock()  # PDFium is not thread-safe, even across documents
# PDFium's marks for a hyphen at a line's end, and print's.
_HYPHENATED = re.compile(r"\b([^\W\d_]+)(?:[\x02\ufffe\u00ad][\n\f]?|[-\u2010][\n\f])([^\W\d_]+)")
_WRAPPED = re.compile(f"(?<=[{UNSPACED}])\n(?=[{UNSPACED}])")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]{2,}")

# Left, top, width and height, as shares of the page.
Box = tuple[float, float, float, float]


@dataclass(frozen=True, eq=False)
class PagePicture:
    """A page as a PNG file, and the boxes that cover each stretch of text that was asked for."""

    png: bytes
    size: tuple[int, int]
    boxes: list[list[Box]]


def is_pdf(source: Source) -> bool:
    return source.suffix == ".pdf" or source.start(5) == b"%PDF-"


def pdf_text(source: Source, limits: Limits, progress: Progress) -> str:
    """Read all pages, with a `PAGE_BREAK` between them."""
    pages, length = [], 0
    with _opened(source) as (document, count):
        for number in range(count):
            progress(number, count)
            with source.parsing("a PDF", "document"), _PDFIUM, closing(document[number]) as page:
                pages.append(_in_reading_order(page.get_textpage()).replace(PAGE_BREAK, "\n"))
            limits.check("text_bytes", length := length + len(pages[-1]), source.name)
    return _unwrapped(PAGE_BREAK.join(pages).replace("\r\n", "\n"))


def page_picture(source: Source, number: int, find: Callable[[str], Iterable[tuple[int, int]]]) -> PagePicture:
    """Draw a page, counted from 1. `find` gives the starts and ends of the stretches to locate in its text."""
    with (
        _opened(source) as (document, _),
        source.parsing("a PDF", "document"),
        _PDFIUM,
        closing(document[number - 1]) as page,
        closing(page.render(scale=PICTURE_SIDE / max(page.get_size()))) as bitmap,
    ):
        text, picture, place = page.get_textpage(), bitmap.to_pil().convert("RGB"), bitmap.get_posconv(page).to_bitmap

        def box(left: float, bottom: float, right: float, top: float) -> Box:
            xs, ys = zip(place(left, top), place(right, bottom), strict=True)  # the page may be turned
            width, height = picture.size
            return min(xs) / width, min(ys) / height, abs(xs[1] - xs[0]) / width, abs(ys[1] - ys[0]) / height

        boxes = []
        for start, end in find(re.sub("[\x02\ufffe]", "\u00ad", _in_reading_order(text))):
            first, last = _character(text, start), _character(text, end - 1)
            boxes.append([box(*text.get_rect(at)) for at in range(text.count_rects(first, max(last - first + 1, 1)))])
    png = io.BytesIO()
    picture.save(png, "PNG", compress_level=1)
    return PagePicture(png.getvalue(), picture.size, boxes)


@contextmanager
def _opened(source: Source) -> Iterator[tuple[Any, int]]:
    """Yield the document and its number of pages."""
    import pypdfium2 as pdfium

    with source.parsing("a PDF", "document"), _PDFIUM:
        try:
            document = pdfium.PdfDocument(source.content)
        except pdfium.PdfiumError as error:
            if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
                raise InputError(f"{source.name} has a password: save a copy without one.") from error
            raise
        count = len(document)
    try:
        yield document, count
    finally:
        with _PDFIUM:
            document.close()


def _character(page: Any, position: int) -> int:
    """Find PDFium's number for the character at a position in the page's text."""
    from pypdfium2.raw import FPDFText_GetCharIndexFromTextIndex

    return max(int(FPDFText_GetCharIndexFromTextIndex(page, position)), 0)


def _in_reading_order(page: Any) -> str:
    """Return a page's text. PDFium gives some Arabic and Hebrew words from left to right, so those are turned round."""

    def left_edge(position: int) -> float:
        return float(page.get_charbox(_character(page, position))[0])

    def turned(word: re.Match[str]) -> str:
        return word[0][::-1] if left_edge(word.start()) < left_edge(word.end() - 1) else word[0]

    return _RIGHT_TO_LEFT.sub(turned, page.get_text_range())


def _unwrapped(text: str) -> str:
    """Mend words that a line's end cuts. The hyphen stays if the text has both halves as words, but not the whole."""
    known = set(re.findall(r"\w+", _HYPHENATED.sub(" ", text).lower()))

    def mended(cut: re.Match[str]) -> str:
        head, tail = cut[1].lower(), cut[2].lower()
        is_compound = head in known and tail in known and head + tail not in known
        return cut[1] + "-" * is_compound + cut[2] + PAGE_BREAK * (PAGE_BREAK in cut[0])

    return _WRAPPED.sub("", re.sub("[\x02\ufffe]", "-", _HYPHENATED.sub(mended, text)))  # as in COVID-19
