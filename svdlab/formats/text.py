"""Bytes to text."""

import codecs
import re

from svdlab.errors import InputError
from svdlab.formats.source import Source

# A longer list guesses worse on short files, so any other encoding is a setting.
LIKELY_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "gb18030"]
SAMPLE_BYTES = 20_000


def read_text(source: Source, encoding: str | None = None) -> tuple[str, str]:
    """The file's text, and the encoding that it was read with."""
    data = source.read()
    if not (encoding := encoding or _encoding_of(_telling_words(data))):
        raise InputError(f"{source.name} is not a text file: save it as text in UTF-8.")
    try:
        return data.decode(encoding).removeprefix("\ufeff"), encoding
    except (UnicodeError, LookupError) as error:
        advice = "name its encoding, or save it as UTF-8"
        raise InputError(f"{source.name} cannot be read as {encoding}: {advice}.") from error


def _encoding_of(words: bytes) -> str | None:
    if not words:
        return "ASCII"
    import chardet

    return chardet.detect(words, prefer_superset=True, include_encodings=LIKELY_ENCODINGS)["encoding"]


def _telling_words(data: bytes) -> bytes:
    """The first words that are not ASCII. Among a table's many digits, chardet takes “Größe” for Chinese."""
    if b"\0" in data[:1000] or data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data  # UTF-16 cannot be cut at single bytes
    words, start = b"", 0
    while start < len(data) and len(words) < SAMPLE_BYTES:
        end = data.find(b"\n", start + SAMPLE_BYTES) + 1 or len(data)
        if not (block := data[start:end]).isascii():
            words += b"".join(word + b" " for word in re.findall(rb"[^\0-/;]+", block) if not word.isascii())
        start = end
    return words
