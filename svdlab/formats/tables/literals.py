"""Matrices as people type them: NumPy, MATLAB and Mathematica literals, and bitmaps of 0s and 1s."""

import re

from svdlab.errors import InputError
from svdlab.formats.limits import Limits
from svdlab.formats.tables.numbers import is_missing, is_number
from svdlab.wording import quoted

_OPENING = re.compile(r"\s*(?:\w+\s*=\s*)?(?:[\w.]+\(\s*)?(?=[\[{])")
_CLOSING = re.compile(r"[\]}](?:\s*,\s*dtype=[\w.'\"]+)?\s*\)?(?P<transposed>'|\.T)?\s*;?\s*\Z")
_ONE_LINE = re.compile(r"\s*[-\d./]+(?:,? +[-\d./]+)+ *(?:; *[-\d./]+(?:,? +[-\d./]+)+ *)+;?\s*")
_BITMAP = re.compile(r"\s*[01]{3,}\s+[01][01\s]+")
_DISPLAY = re.compile(r"^\s*(?:1\.0+e[+-]\d+ \*|Columns \d+ through \d+:?)\s*$", re.MULTILINE)


def typed_matrix(name: str, text: str, limits: Limits) -> str | None:
    """The matrix as lines of comma-separated numbers; None if the text is no literal and no bitmap."""
    if display := _DISPLAY.search(text[:2000]):
        raise InputError(
            f"{name} holds {quoted(display[0].strip())}, from MATLAB's display: paste mat2str(A), or save a MAT file."
        )
    if _BITMAP.fullmatch(text[:20_000]):
        limits.check("text_bytes", len(text), name)
        return _bitmap(text)
    opening, closing = _OPENING.match(text), _CLOSING.search(text, max(len(text) - 200, 0))
    if opening and closing:
        inner = text[opening.end() + 1 : closing.start()]
    elif len(text) < 2000 and _ONE_LINE.fullmatch(text):
        inner = text
    else:
        return None
    limits.check("text_bytes", len(text), name)
    if '"' in inner or ":" in inner:
        raise InputError(f"{name} holds names among its brackets, as JSON does: save it as CSV.")
    inner = re.sub(r"(?:#|(?<!\d)%)[^\n]*|\.\.\.[ \t\r]*\n", "", inner).translate(str.maketrans("{}", "[]"))
    if re.search(r"\[\s*\[", inner):
        raise InputError(f"{name} has more than two levels of brackets: a matrix has rows and columns only.")
    lines = re.split(r"[\[\]]" if "[" in inner else r"[;\n]", inner)
    rows = [cells for line in lines if (cells := re.findall(r"[^\s,;]+", line))]
    _check(name, rows)
    return "\n".join(map(",".join, zip(*rows, strict=True) if closing and closing["transposed"] else rows))


def _bitmap(text: str) -> str | None:
    lines = [line.strip() for line in text.strip().split("\n")]
    is_padded = len(lines[0]) > 7 or (any(line.startswith("0") for line in lines) and len(set(map(len, lines))) == 1)
    return "\n".join(map(",".join, lines)) if is_padded and not any(" " in x or "\t" in x for x in lines) else None


def _check(name: str, rows: list[list[str]]) -> None:
    for number, row in enumerate(rows, 1):
        for cell in row:
            if not (is_number(cell) or (is_missing(cell) and cell.isalpha())):
                raise InputError(f"In {name}, {quoted(cell)} in row {number} is not a number: write out each entry.")
        if len(row) != len(rows[0]):
            raise InputError(f"In {name}, row {number} has {len(row)} entries, but row 1 has {len(rows[0])}: mend it.")
