"""Bytes to text."""

import chardet

from svdlab.errors import InputError
from svdlab.formats.source import Source

# A longer list guesses worse on short files, so any other encoding is a setting.
LIKELY_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "gb18030"]


def read_text(source: Source, encoding: str | None = None) -> tuple[str, str]:
    """The file's text, and the encoding that it was read with."""
    data = source.read()
    encoding = (
        encoding
        or chardet.detect(data, prefer_superset=True, max_bytes=len(data) or 1, include_encodings=LIKELY_ENCODINGS)[
            "encoding"
        ]
    )
    if encoding is None:
        raise InputError(f"{source.name} is not a text file: save it as text in UTF-8.")
    try:
        return data.decode(encoding).removeprefix("\ufeff"), encoding
    except (UnicodeError, LookupError) as error:
        raise InputError(
            f"{source.name} cannot be read as {encoding}: name its encoding, or save it as UTF-8."
        ) from error
