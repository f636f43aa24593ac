"""A part of a document with its marks, as escaped HTML."""

import base64
from collections.abc import Sequence

from markupsafe import Markup

from svdlab.formats.documents.pdf import PAGE_BREAK, page_picture
from svdlab.formats.source import Source
from svdlab.jobs.search.reader import Mark, Place, Reader


def text_html(reader: Reader, place: Place) -> str:
    """Write the part in which the place lies. The mark at that place has the class `current`."""
    pieces = (
        Markup('<mark class="{}">{}</mark>').format(_classes(mark, start == place), text) if mark else text
        for text, start, mark in reader.spans(reader.part_at(place))
    )
    return Markup('<div class="text" dir="auto">{}</div>').format(Markup().join(pieces).replace(PAGE_BREAK, "\n"))


def page_html(reader: Reader, place: Place, file: Source) -> str:
    """Show the PDF's page in which the place lies, with the marks laid over its picture."""
    number, marks = reader.part_at(place), list[Mark]()

    def find(text: str) -> Sequence[tuple[int, int]]:
        marks.extend(reader.marks(text))
        return [(mark.start, mark.end) for mark in marks]

    picture = page_picture(file, number, find)
    # The page's own text differs a little from the indexed one, so the current mark is found by counting.
    places = [start for _, start, mark in reader.spans(number) if mark]
    current = min(places.index(place), len(marks) - 1) if place in places else None
    box = Markup('<mark class="{}" style="left:{:.2%};top:{:.2%};width:{:.2%};height:{:.2%}"></mark>')
    laid_over = Markup().join(
        box.format(_classes(mark, at == current), *each)
        for at, (mark, boxes) in enumerate(zip(marks, picture.boxes, strict=True))
        for each in boxes
    )
    image = Markup(
        '<div class="page"><img alt="Page {}" width="{}" height="{}" src="data:image/png;base64,{}">{}</div>'
    )
    return image.format(number, *picture.size, base64.b64encode(picture.png).decode(), laid_over)


def _classes(mark: Mark, is_current: bool) -> str:
    return ("related" if mark.is_related else "match") + " current" * is_current
