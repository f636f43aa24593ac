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
    from email import message_from_bytes, policy

    pieces, data = [], source.read().removeprefix(codecs.BOM_UTF8).lstrip()
    with source.parsing("mail"):
        for raw in re.split(rb"(?m)^From .*\n(?=[!-~]+:)", data) if source.suffix == ".mbox" else [data]:
            message = message_from_bytes(raw, policy=policy.default)
            pieces += [str(message.get(name, "")) for name in ("subject", "from", "to", "cc", "date")]
            for part in message.walk():
                if part.get_content_type() == "multipart/alternative":  # the same words, in the fullest form last
                    forms = [form for form in part.iter_parts() if form.get_body(("html", "plain")) is not None]
                    part.set_payload([*forms[-1:]])
                elif part.get_content_type() in ("text/plain", "text/html"):
                    text = _part_text(source.name, part, encoding)
                    pieces.append(_html(text) if part.get_content_subtype() == "html" else text)
                else:
                    pieces.append(part.get_filename(""))
    return "\n".join(filter(None, pieces))


def _part_text(name: str, part: Any, encoding: str | None) -> str:
    content, declared = part.get_payload(decode=True), webencodings.lookup(part.get_content_charset(""))
    if declared and not encoding:
        return str(webencodings.decode(content, declared)[0])
    return read_text(Source(name, content), encoding)


def _declared_encoding(source: Source, start: bytes) -> str | None:
    """A page's charset tag. Editors leave the old tag when they save as Unicode, and then it is not believed."""
    if not (tag := re.search(rb"<meta[^>]+charset\s*=\s*[\"']?(?!utf)([\w-]+)", start, re.IGNORECASE)):
        return None
    declared, data = webencodings.lookup(tag[1].decode()), source.read()
    return "utf-8" if data.decode(errors="ignore").encode() == data else declared and declared.codec_info.name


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
