"""The text of one file."""

import re
import zipfile
from collections.abc import Iterator
from xml.etree import ElementTree

import webencodings

from svdlab.errors import InputError
from svdlab.formats.bundles import check_zip
from svdlab.formats.documents.pdf import is_pdf, pdf_text
from svdlab.formats.limits import Limits
from svdlab.formats.saved import is_saved_file
from svdlab.formats.source import Source
from svdlab.formats.text import read_text
from svdlab.progress import Progress

_OLD_OR_LOCKED_OFFICE = b"\xd0\xcf\x11\xe0"
_BLOCKS = (
    "address,article,aside,blockquote,br,button,caption,dd,div,dt,figcaption,footer,h1,h2,h3,h4,h5,h6,header,hr,"
    "label,li,main,nav,option,p,pre,section,summary,td,th,title"
)
_EMBEDDED_FILE = re.compile(r"data:[\w/+.-]+;base64,[\w+/=]+")
# In a DOCX: what is deleted or moved away, and the copies of text boxes that are kept for older programs.
_UNSEEN = {"del", "moveFrom", "Fallback", "pPr", "rt"}
_BREAKS = {"tab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-", "p": "\n", "oMath": " "}


def file_text(source: Source, encoding: str | None, limits: Limits, progress: Progress) -> str:
    """PDF, DOCX and HTML give what a reader sees. Any other file must be text."""
    with source.open() as file:
        start = file.read(4096)
    if is_pdf(source):
        return pdf_text(source, limits, progress)
    if source.suffix == ".npz" and is_saved_file(source):
        raise InputError(
            f"{source.name} was saved by svdlab, and is no document: to extend an index, use `search add`."
        )
    if start.startswith((_OLD_OR_LOCKED_OFFICE, b"{\\rtf")):
        raise InputError(f"{source.name} has a password or an old Office format: save it as DOCX or PDF, without one.")
    if source.suffix in (".docx", ".docm"):
        return _docx(source, limits)
    if start.startswith(b"PK\x03\x04") or source.suffix == ".zip":
        raise InputError(f"{source.name} is no document that svdlab reads: unpack it, or save it as DOCX or PDF.")
    if source.suffix in (".html", ".htm", ".xhtml"):
        return _html(read_text(source, encoding or _declared_encoding(source, start)))
    text = read_text(source, encoding)
    if "\0" in text[:10_000]:
        raise InputError(f"{source.name} is not a text file that svdlab reads: save it as text in UTF-8, or as PDF.")
    return _markdown(text) if source.suffix in (".md", ".markdown") else text


def _markdown(text: str) -> str:
    from markdown_it import MarkdownIt

    return _html(MarkdownIt().enable(["table", "strikethrough"]).render(_EMBEDDED_FILE.sub("data", text)))


def _declared_encoding(source: Source, start: bytes) -> str | None:
    """A page's charset tag. Editors leave the old tag when they save as Unicode, and then it is not believed."""
    if not (tag := re.search(rb"<meta[^>]+charset\s*=\s*[\"']?(?!utf)([\w-]+)", start, re.IGNORECASE)):
        return None
    declared, data = webencodings.lookup(tag[1].decode()), source.read()
    return "utf-8" if data.decode(errors="ignore").encode() == data else declared and declared.codec_info.name


def _html(markup: str) -> str:
    from selectolax.lexbor import LexborHTMLParser

    page = LexborHTMLParser(markup)
    page.strip_tags(["script", "style", "template", "noscript"])
    for block in page.css(_BLOCKS):  # other tags may stand within a word
        block.insert_before("\n")
        block.insert_after("\n")
    return page.text().strip()


def _docx(source: Source, limits: Limits) -> str:
    """Read the body, the notes, the headers and the footers."""
    with source.parsing("a Word document", "zip"), source.open() as file, zipfile.ZipFile(file) as archive:
        check_zip(source, limits)
        kinds = "document", "footnotes", "endnotes", "header", "footer"
        parts = [name for kind in kinds for name in archive.namelist() if re.fullmatch(rf"word/{kind}\d*\.xml", name)]
        if not parts:
            raise source.not_a("a Word document")
        text = "".join(piece for name in parts for piece in _words_of(ElementTree.fromstring(archive.read(name))))
    return re.sub(r"\n\s*\n", "\n", text).strip()


def _words_of(element: ElementTree.Element) -> Iterator[str]:
    if (tag := element.tag.rpartition("}")[2]) in _UNSEEN:
        return
    yield (element.text or "") if tag == "t" else _BREAKS.get(tag, "")
    for child in element:
        yield from _words_of(child)
    if len(element):
        yield _BREAKS.get(tag, "")
