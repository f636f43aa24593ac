"""The text of one file."""

import codecs
import html
import re
import zipfile
from collections.abc import Iterator
from itertools import islice
from typing import Any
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

HTML_SUFFIXES, MARKDOWN_SUFFIXES = (".html", ".htm", ".xhtml"), (".md", ".markdown")
MAIL_SUFFIXES = ".eml", ".mbox", ".mht", ".mhtml"
DOCUMENT_SUFFIXES = ".docx", *HTML_SUFFIXES, *MARKDOWN_SUFFIXES, *MAIL_SUFFIXES

_MAIL_HEADERS = "subject", "from", "to", "cc", "date"
_OLD_OR_LOCKED_OFFICE = b"\xd0\xcf\x11\xe0"
_BLOCKS = (
    "address,article,aside,blockquote,br,button,caption,center,dd,div,dt,figcaption,footer,h1,h2,h3,h4,h5,h6,header,"
    "hr,label,legend,li,main,nav,option,p,pre,section,summary,td,text,th,title"
)
# A parser of HTML takes all that follows one of these tags for its content, up to an end tag that may never come.
_RAW_TEXT_TAG = r"(?i)<(script|style|title|textarea|iframe|template|noscript)(?=[\s/>])[^<>]*"
_EMBEDDED_FILE = re.compile(r"data:[\w/+.-]+;base64,[\w+/=]+")
# In a DOCX: what is deleted or moved away, and the copies of text boxes that are kept for older programs.
_UNSEEN = {"del", "moveFrom", "Fallback", "pPr", "rt"}
_BREAKS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-", "p": "\n", "oMath": " "}


def file_text(source: Source, encoding: str | None, limits: Limits, progress: Progress) -> str:
    """PDF, DOCX, HTML and mail give what a reader sees. Any other file must be text."""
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
    if source.suffix in HTML_SUFFIXES:
        return _html(read_text(source, encoding or _declared_encoding(source, start)))
    if source.suffix in MAIL_SUFFIXES:
        return _mail(source, encoding)
    text = read_text(source, encoding)
    if "\0" in text[:10_000]:
        raise InputError(f"{source.name} is not a text file that svdlab reads: save it as text in UTF-8, or as PDF.")
    return _markdown(text) if source.suffix in MARKDOWN_SUFFIXES else text


def _markdown(text: str) -> str:
    from markdown_it import MarkdownIt

    def inline_tag(renderer: object, tokens: Any, at: int, *_: object) -> str:
        """Keep a tag that a sentence only speaks of, as in “add a <script> tag”, from hiding the rest of the file."""
        tag, later = str(tokens[at].content), (token.content for token in islice(tokens, at, None))
        is_open = (raw := re.match(_RAW_TEXT_TAG, tag)) and f"</{raw[1]}>" not in later
        return html.escape(tag) if is_open else tag

    parser = MarkdownIt().enable(["table", "strikethrough"])
    parser.add_render_rule("html_inline", inline_tag)
    return _html(parser.render(_EMBEDDED_FILE.sub("data", text)))


def _mail(source: Source, encoding: str | None) -> str:
    """Read the subject, the people, the date and the body of each message. On disk these are often encoded."""
    from email import headerregistry, message_from_bytes, policy

    headers: Any = headerregistry.HeaderRegistry()
    for name in _MAIL_HEADERS:  # as plain text, since the parser of addresses fails on malformed ones
        headers.map_to_type(name, headers.default_class)
    parsing, data = policy.default.clone(header_factory=headers), source.read().removeprefix(codecs.BOM_UTF8).lstrip()
    with source.parsing("mail"):
        messages = re.split(rb"(?m)^From .*\n(?=[!-~]+:)", data) if source.suffix == ".mbox" else [data]
        texts = [_part_text(source.name, message_from_bytes(raw, policy=parsing), encoding) for raw in messages]
    return "\n".join(filter(None, texts))


def _part_text(name: str, part: Any, encoding: str | None) -> str:
    if part.is_multipart():
        texts = [text for inner in part.get_payload() if (text := _part_text(name, inner, encoding)).strip()]
        # Alternatives hold the same words, in the fullest form last.
        texts = texts[-1:] if part.get_content_subtype() == "alternative" else texts
    elif part.get_content_type() in ("text/plain", "text/html"):
        text = _decoded(name, part.get_payload(decode=True), part.get_content_charset(""), encoding)
        texts = [_html(text) if part.get_content_subtype() == "html" else text]
    else:
        texts = [part.get_filename("")]
    return "\n".join(filter(None, [*(str(part.get(header, "")) for header in _MAIL_HEADERS), *texts]))


def _decoded(name: str, content: bytes, charset: str, encoding: str | None) -> str:
    """Decode a part of a message. Mailers often call UTF-8 ASCII, and then they are not believed."""
    declared = webencodings.lookup("utf-8" if not content.isascii() and _is_utf8(content) else charset)
    if declared and not encoding:
        return str(webencodings.decode(content, declared)[0])
    return read_text(Source(name, content), encoding)


def _is_utf8(data: bytes) -> bool:
    return data.decode(errors="ignore").encode() == data


def _declared_encoding(source: Source, start: bytes) -> str | None:
    """A page's charset tag. Editors leave the old tag when they save as Unicode, and then it is not believed."""
    if not (tag := re.search(rb"<meta[^>]+charset\s*=\s*[\"']?(?!utf)([\w-]+)", start, re.IGNORECASE)):
        return None
    declared = webencodings.lookup(tag[1].decode())
    return "utf-8" if _is_utf8(source.read()) else declared and declared.codec_info.name


def _html(markup: str) -> str:
    from selectolax.lexbor import LexborHTMLParser

    page = LexborHTMLParser(re.sub(_RAW_TEXT_TAG + "/>", "", markup))  # XHTML writes an empty one as <script/>
    page.strip_tags(["script", "style", "template", "noscript", "iframe", "rt", "rp"])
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
