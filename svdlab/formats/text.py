"""Bytes to text."""

import codecs
import re
from collections.abc import Iterator
from contextlib import contextmanager

import webencodings
from chardetng_py import EncodingDetector

from svdlab.errors import InputError
from svdlab.formats.source import Source
from svdlab.wording import quoted

# The detector is slow from the first byte that is not ASCII, so it sees only this much from there on.
SAMPLE_BYTES = 100_000
BLOCK_BYTES = 1 << 22


def read_text(source: Source, encoding: str | None = None) -> str:
    return "".join(decode(source, encoding)[0])


def decode(source: Source, encoding: str | None = None) -> tuple[Iterator[str], str]:
    """Return the file's text in pieces, and the name of its encoding. A byte order mark overrules any other."""
    if source.kind:
        raise source.not_a("text")
    data = source.read()
    try:
        codec = codecs.lookup(encoding or _detected(data))
    except LookupError as error:
        raise InputError(f"There is no encoding {quoted(encoding or '')}: name one such as cp1251.") from error

    blocks = (data[at : at + BLOCK_BYTES] for at in range(0, len(data), BLOCK_BYTES))
    with _in_encoding(source, codec.name):
        pieces, used = webencodings.iter_decode(blocks, webencodings.Encoding(codec.name, codec), "strict")

    def checked() -> Iterator[str]:
        with _in_encoding(source, used.name):
            yield from pieces

    return checked(), used.name


@contextmanager
def _in_encoding(source: Source, name: str) -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        raise InputError(f"{source.name} is not text in {name}: name its encoding, or save it as UTF-8.") from error


def _detected(data: bytes) -> str:
    first = None if data.isascii() else re.search(rb"[\x80-\xff]", data)
    start, detector = max(first.start() - 100, 0) if first else 0, EncodingDetector()
    detector.feed(data[start : start + SAMPLE_BYTES], last=start + SAMPLE_BYTES >= len(data))
    return str(detector.guess(tld=None, allow_utf8=True))
