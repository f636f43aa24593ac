"""Numbers as people and spreadsheets spell them."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from svdlab.errors import AmbiguousInput

MISSING = frozenset(
    {"", "-", "--", "–", "—", "?", ".", "..", "\\n", "na", "n/a", "n.a.", "nan", "-nan", "<na>", "null", "none"}
    | {"#n/a", "#nv", "#div/0!", "#value!", "#num!", "#ref!", "#null!", "#name?"}
)
NUMBER, GAP, WORD = 1, 0, -1

_PLAIN_FORMS = str.maketrans("−–‐‑－＋．％０１２３４５６７８９\u00a0\u202f\u2009’", "-----+.%0123456789   '")
_UNIT = re.compile(r"%$|(?:US|R)?[$€£¥￥₹₩₽元]|\b(?:USD|EUR|GBP|CHF|CNY|JPY)\b")
_FRACTION = re.compile(r"[+-]?(?:0|[1-9]\d{0,2})/[1-9]\d{0,2}", re.ASCII)
_BARE = re.compile(r"[+-]?\d+(?:[.,]\d+)?(?:[eE][+-]?\d+)?", re.ASCII)
_BARE_LINES = re.compile(rf"{_BARE.pattern}(?:\n{_BARE.pattern})*+", re.ASCII)
_CODE = re.compile(r"^(0\d|\+\d{7}|9\d{15}|\d{17})", re.MULTILINE)
_SLASHED = re.compile(r"(\d+/\d+\n)+")
_THOUSAND_OR_ONE = re.compile(r"\D*[1-9]\d{0,2}[.,]\d{3}\D*")


def _digits(point: str, group: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?P<group>[{group} '])(?:\d{{2,3}}(?P=group))*\d{{3}}"
    pattern = rf"[+-]?(?:(?:(?:\d+|{grouped})(?:[{point}]\d*)?|[{point}]\d+)(?:e[+-]?\d+|d[+-]\d+)?|inf|infinity)"
    return re.compile(pattern, re.ASCII | re.IGNORECASE)


_DIGITS = {".": _digits(".", ","), ",": _digits(",", ".")}


class Number(NamedTuple):
    value: float
    unit: str = ""


def is_missing(cell: str) -> bool:
    return cell.strip().lower() in MISSING


def read_number(cell: str, decimal: str) -> Number | None:
    """Read 1 234,5, (1.2), 1.2-, 12%, $5 and 1/2 as well as plain numbers. None if the cell is no number."""
    if len(cell) > 400:
        return None
    if _BARE.fullmatch(cell) and ("," if decimal == "." else ".") not in cell:
        return Number(float(cell.replace(",", ".")))
    text = cell.translate(_PLAIN_FORMS).strip().removeprefix("'")
    if text.startswith('="') and text.endswith('"'):
        text = text[2:-1]
    unit = ""
    if found := _UNIT.search(text):
        before, unit, after = text[: found.start()].strip(), found[0], text[found.end() :].strip()
        if before.strip("+-(") and after.strip("-)"):
            return None
        text = before + after
    if text.startswith("(") and text.endswith(")"):
        text = "-" + text[1:-1].strip()
    elif text.endswith("-"):
        text = "-" + text[:-1]
    if found := _DIGITS[decimal].fullmatch(text):
        text = text.replace(found["group"] or " ", "").replace(",", ".").lower().replace("d", "e")
        value = float(text)
    elif _FRACTION.fullmatch(text):
        above, below = text.split("/")
        value = int(above) / int(below)
    else:
        return None
    return Number(value / 100 if unit == "%" else value, unit)


def is_number(cell: str) -> bool:
    """Tell whether a cell is a number with either decimal mark."""
    if cell[:1].isalpha() and not (_UNIT.match(cell) or cell[:3].lower() == "inf"):
        return False
    return bool(_BARE.fullmatch(cell) or read_number(cell, ".") or read_number(cell, ","))


def cell_kinds(cells: Sequence[str]) -> list[int]:
    """Tell for each cell whether it is a NUMBER, a GAP or a WORD."""
    if _BARE_LINES.fullmatch(lines := "\n".join(cells)) and lines.count("\n") == len(cells) - 1:
        return [NUMBER] * len(cells)
    return [NUMBER if is_number(cell) else GAP if is_missing(cell) else WORD for cell in cells]


def are_codes(cells: Iterable[str]) -> bool:
    """Whether reading these as numbers would change them: 007, +49170…, 19 digits, or nothing but 1/15 and 120/80."""
    lines = "".join(f"{cell.strip()}\n" for cell in cells if not is_missing(cell))
    return bool(_SLASHED.fullmatch(lines) or (_CODE.search(lines) and not re.search(r"[^+\d\n]", lines)))


def rough_value(cell: str) -> float:
    """Read a cell with whichever decimal mark fits, or as NaN if neither does."""
    return (read_number(cell, ".") or read_number(cell, ",") or Number(math.nan)).value


def has_ambiguous_separator(cell: str) -> bool:
    """Whether the cell is like 1,234, which is a thousand times as much under one mark as under the other."""
    return bool(_THOUSAND_OR_ONE.fullmatch(cell))


def decimal_mark(name: str, columns: Iterable[Iterable[str]], separator: str | None) -> str | None:
    """Find a file's decimal mark, by the vote of the cells that allow only one. None if no cell has a mark."""
    votes, doubts = {".": 0.0, ",": 0.0}, []
    for column in columns:
        cells = [cell for cell in column if is_number(cell)]
        marked = [cell for cell in cells if "." in cell or "," in cell]
        for cell in marked:
            if not has_ambiguous_separator(cell):
                votes["." if read_number(cell, ".") else ","] += 1
            # Semicolons go with decimal commas, so there a point among whole numbers may well mark thousands.
            elif ("," in cell) != (separator == ";") and ("," in cell or len(marked) < len(cells)):
                doubts.append(cell)
            else:
                votes["," if "," in cell else "."] += 1e-9  # convention decides only if no cell does
    if doubts and max(votes.values()) < 1:
        raise ambiguous_mark(f"In {name}, “{doubts[0]}” may have a decimal mark or a thousands separator.", doubts[0])
    return max(votes, key=votes.__getitem__) if any(votes.values()) else None


def ambiguous_mark(question: str, cell: str) -> AmbiguousInput:
    numbers = {mark: read_number(cell, mark) for mark in ".,"}
    return AmbiguousInput(
        question, {f"{number.value:g}": ("decimal", mark) for mark, number in numbers.items() if number}
    )


def as_text(cell: object) -> str:
    """A typed cell as a sheet shows it: 7 and not 7.0."""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e16:
        return str(int(cell))
    return "" if cell is None or cell != cell else str(cell)


def complex_text(value: complex, digits: str = "") -> str:
    """Write 1.5-2.0i, as MATLAB and Excel read it: in full, or in the format `digits`."""
    return f"{value.real:{digits}}{value.imag:+{digits}}i"
