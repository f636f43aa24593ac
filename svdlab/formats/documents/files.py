"""The text of one file."""

import re
import threading
from contextlib import closing
from typing import Any

from svdlab.core.writing_systems import UNSPACED
from svdlab.errors import InputError
from svdlab.formats.bundles import check_zip
from svdlab.formats.limits import Limits
from svdlab.formats.source import Source
from svdlab.formats.text import read_text
from svdlab.progress import Progress

_PDFIUM = threading.Lock()  # PDFium is not thread-safe, even across documents
_OLD_OR_LOCKED_OFFICE = b"\xd0\xcf\x11\xe0"
_AS_BROWSERS_READ = {
    **dict.fromkeys(("gb2312", "gbk"), "gb18030"),
    **dict.fromkeys(("iso-8859-1", "latin1", "us-ascii"), "cp1252"),
    "shift_jis": "cp932",
    "euc-kr": "cp949",
    "big5": "big5hkscs",
}
_BLOCKS = (
    "address,article,aside,blockquote,br,button,caption,dd,div,dt,figcaption,footer,h1,h2,h3,h4,h5,h6,header,hr,"
    "label,li,main,nav,option,p,pre,section,summary,td,th,title"
)
_HYPHENATED = re.compile(
    r"\b([^\W\d_]+)(?:[\x02\ufffe\u00ad]\n?|[-\u2010]\n)([^\W\d_]+)"
)  # PDFium's marks, and print's
_LINK_ADDRESS = re.compile(r'\]\([^()\s]*(?: "[^"\n]*")?\)')
_WRAPPED = re.compile(f"(?<=[{UNSPACED}])\n(?=[{UNSPACED}])")


def file_text(source: Source, encoding: str | None, limits: Limits, progress: Progress) -> str:
    """PDF, DOCX and HTML give what a reader sees. Any other file must be text."""
    with source.open() as file:
        start = file.read(4096)
    if start.startswith(b"%PDF-") or source.suffix == ".pdf":
        return _pdf(source, limits, progress)
    if start.startswith((_OLD_OR_LOCKED_OFFICE, b"{\\rtf")):
        raise InputError(f"{source.name} has a password or an old Office format: save it as DOCX or PDF, without one.")
    if source.suffix in (".docx", ".docm"):
        return _docx(source, limits)
    if start.startswith(b"PK\x03\x04") or source.suffix == ".zip":
        raise InputError(f"{source.name} is no document that svdlab reads: unpack it, or save it as DOCX or PDF.")
    if source.suffix in (".html", ".htm", ".xhtml"):
        return _html(read_text(source, encoding or _declared_encoding(source, start))[0])
    text = read_text(source, encoding)[0]
    return _LINK_ADDRESS.sub("]", text) if source.suffix in (".md", ".markdown") else text


def _declared_encoding(source: Source, start: bytes) -> str | None:
    """A page's charset tag. Editors leave the old tag when they save as Unicode, and then it is not believed."""
    if not (tag := re.search(rb"<meta[^>]+charset\s*=\s*[\"']?(?!utf)([\w-]+)", start, re.IGNORECASE)):
        return None
    label, data = tag[1].decode().lower(), source.read()
    return "utf-8" if data.decode(errors="ignore").encode() == data else _AS_BROWSERS_READ.get(label, label)


def _html(markup: str) -> str:
    from selectolax.lexbor import LexborHTMLParser

    page = LexborHTMLParser(markup)
    page.strip_tags(["script", "style", "template", "noscript"])
    for block in page.css(_BLOCKS):  # other tags may stand within a word
        block.insert_before("\n")
        block.insert_after("\n")
    return page.text().strip()


def _docx(source: Source, limits: Limits) -> str:
    from docx2python import docx2python

    with source.parsing("a Word document"), source.open() as opened:
        check_zip(source, limits)
        file: Any = opened
        with docx2python(file, duplicate_merged_cells=False) as document:
            text = document.text
    # docx2python writes links as HTML, and pictures and footnotes' places as ----name----.
    return re.sub(
        r'<a href="[^"]*">|</a>|----(?:Image alt text---->|\S+?----)|^(?:foot|end)note\d+\)', "", text, flags=re.M
    )


def _pdf(source: Source, limits: Limits, progress: Progress) -> str:
    import pypdfium2 as pdfium

    with source.parsing("a PDF"), _PDFIUM:
        try:
            document = pdfium.PdfDocument(source.content)
        except pdfium.PdfiumError as error:
            if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
                raise InputError(f"{source.name} has a password: save a copy without one.") from error
            raise
        count = len(document)
    pages, length = [], 0
    try:
        for number in range(count):
            progress(number, count)
            with source.parsing("a PDF"), _PDFIUM, closing(document[number]) as page:
                pages.append(page.get_textpage().get_text_range())
            limits.check("text_bytes", length := length + len(pages[-1]), source.name)
    finally:
        with _PDFIUM:
            document.close()
    return _unwrapped("\n".join(pages).replace("\r\n", "\n"))


def _unwrapped(text: str) -> str:
    """Mend words that a line's end cuts. The hyphen stays if the text has both halves as words, but not the whole."""
    known = set(re.findall(r"\w+", _HYPHENATED.sub(" ", text).lower()))

    def mended(cut: re.Match[str]) -> str:
        head, tail = cut[1].lower(), cut[2].lower()
        is_compound = head in known and tail in known and head + tail not in known
        return cut[1] + "-" * is_compound + cut[2]

    return _WRAPPED.sub("", _HYPHENATED.sub(mended, text))
