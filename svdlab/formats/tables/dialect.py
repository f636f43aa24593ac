"""How a text is cut into cells."""

import csv
import importlib.util
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from svdlab.errors import AmbiguousInput
from svdlab.formats.tables.numbers import is_number
from svdlab.formats.tables.options import ALIGNED, NO_SEPARATOR, SPACES, TableOptions

SAMPLE_CHARACTERS = 20_000

# Stands in for separators that are not one character long, since parsers take only those.
STAND_IN = "\x1f"

_LINE = re.compile(rb"[^\n]*\n|[^\n]+")
_QUOTED = re.compile(r'"[^"]*"|\[\d*,\d*\]')  # quoted cells, and R's labels [1,] and [,1]
_GAP = re.compile(r"[ \t]{2,}|\t")
_GROUPED_THOUSANDS = re.compile(r"(-?\d+( \d{3})*([.,]\d+)?(\t|$))+")

# A cell may hold a whole document. The csv module's limit on a cell's length belongs to the whole process, so this
# is a separate instance of its parser.
_SPEC: Any = importlib.util.find_spec("_csv")
_PARSER: Any = importlib.util.module_from_spec(_SPEC)
_SPEC.loader.exec_module(_PARSER)
_PARSER.field_size_limit(2**31 - 1)


@dataclass(frozen=True)
class Dialect:
    separator: str
    quote: str = '"'
    escape: str | None = None

    @property
    def delimiter(self) -> str:
        return self.separator if len(self.separator) == 1 and self.separator.isascii() else STAND_IN

    def prepared(self, data: bytes) -> bytes:
        """Put `delimiter` between the cells of a text in UTF-8."""
        if self.separator == ALIGNED:
            return "\n".join(_GAP.sub(STAND_IN, line.strip()) for line in _lines(data)).encode()
        if self.separator == SPACES:
            return data.replace(b"\t", b" ")
        is_long = self.separator not in ("", self.delimiter)
        return data.replace(self.separator.encode(), STAND_IN.encode()) if is_long else data

    def rows(self, data: bytes) -> Iterator[list[str]]:
        """The rows of a prepared text, one by one."""
        lines = _lines(data)
        rows: Iterator[list[str]] = _PARSER.reader(
            (line.strip() + "\n" for line in lines) if self.separator == SPACES else lines,
            delimiter=self.delimiter,
            quotechar=self.quote or None,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            escapechar=self.escape,
            skipinitialspace=True,
        )
        return rows


def widest_row(data: bytes, dialect: Dialect) -> int:
    """Return an upper bound on the cells in any of the first rows of a prepared text."""
    lines = islice(_LINE.finditer(data), 300)
    return max((data.count(dialect.delimiter.encode(), *line.span()) + 1 for line in lines), default=0)


def _lines(data: bytes) -> Iterator[str]:
    return (line[0].decode() for line in _LINE.finditer(data))


def find_dialect(name: str, data: bytes, options: TableOptions) -> Dialect:
    sample = _sample(data, options.skip_rows or 0)
    unquoted = _QUOTED.sub(lambda cell: "0.0" if is_number(cell[0].strip('"')) else "x", sample)
    lines = [line.strip(" ") for line in unquoted.split("\n") if line.strip()]
    if options.separator is not None:
        candidates = [options.separator]
    elif _mostly(["::" in line for line in lines]) and not _mostly([bool(re.match(r"[^:]*[,;\t]", x)) for x in lines]):
        candidates = ["::"]
    else:
        candidates = _separators(lines) or [_by_spaces(lines)]
        if candidates == [","] and len(lines) > 1 and "," not in lines[0]:
            candidates = [_one_column_or_two(name, lines, options.decimal)]
    if candidates[0] in ("::", ALIGNED):
        return Dialect(candidates[0], "")
    if len(candidates[0]) != 1 or (len(candidates) == 1 and not re.search(r"\"|(^|[,;\t])'", sample)):
        return Dialect(candidates[0])

    import clevercsv

    found = clevercsv.Detector().detect(sample[:SAMPLE_CHARACTERS], delimiters=candidates)
    if found is None or not found.delimiter:
        return Dialect(candidates[0])
    quote = found.quotechar if found.quotechar in ('"', "'") else "" if _has_stray_quote(sample) else '"'
    return Dialect(found.delimiter, quote, "\\" if found.escapechar == "\\" and f"\\{quote}" in sample else None)


def _sample(data: bytes, skip: int) -> str:
    """Take whole lines from the start, a few at the least, without comments."""
    lines: list[str] = []
    size = 0
    for index, line in enumerate(_lines(data)):
        if size > SAMPLE_CHARACTERS and len(lines) > 5:
            break
        if index >= skip and not line.startswith(("# ", "##", "% ", "//", "!")):
            lines.append(line[:SAMPLE_CHARACTERS].rstrip("\n") + "\n")
            size += len(line)
    sample = "".join(lines)
    cut_inside_quotes = size > SAMPLE_CHARACTERS and sample.count('"') % 2
    return sample[: sample.rindex('"')] if cut_inside_quotes else sample


def _separators(lines: list[str]) -> list[str]:
    """List the separators that most lines have. A comma is none where it is the decimal mark between others."""
    found = [mark for mark in "\t;|," if _mostly([mark in line for line in lines])]
    if not found and len(lines) > 1:  # a short table with many notes below it
        found = [mark for mark in "\t;," if lines[0].count(mark) == lines[1].count(mark) > 0]
    if "\t" in found and _mostly([bool(re.search(r"\d +[-\d]", line)) and _are_numbers(line) for line in lines]):
        return [] if not _mostly([bool(_GROUPED_THOUSANDS.fullmatch(line)) for line in lines]) else ["\t"]
    for mark in found if "," in found else ():
        cells = [line.split(mark if mark != "," else None) for line in lines]
        marked = [[_is_comma_number(cell) for cell in row if "," in cell] for row in cells if len(row) > 1]
        if mark != "," and _mostly([any(row) for row in marked if row]):
            return [mark]
        spaced = [_are_numbers(line) and " " in line for line in lines]
        if found == [","] and (_mostly(spaced) or (_mostly([sum(row) > 1 for row in marked]) and len(marked) > 1)):
            return []
    return found


def _by_spaces(lines: list[str]) -> str:
    """Choose among runs of spaces; wide gaps alone, if names hold spaces; and no separator, for one column."""
    rows = [line.split() for line in lines]
    data = [line for line, row in zip(lines, rows, strict=True) if is_number(row[-1])]
    if not _mostly([is_number(row[-1]) or is_number(row[0]) for row in rows]):
        counts = Counter(map(len, rows))
        is_even = len(counts) == 1 and len(rows[0]) > 1 and len(rows) > 2
        has_numbers = is_even and all(any(map(is_number, row)) for row in rows[1:])
        return SPACES if has_numbers or (is_even and len(rows[0]) == 2) else NO_SEPARATOR
    if not _mostly([len(row) > 1 for row in rows[1:] or rows]):
        return NO_SEPARATOR
    wide = [_GAP.split(line) for line in (data[1:] if len(data) > 2 else data)]
    spaced = [cell for row in wide for cell in row if " " in cell]
    are_names = all(cell[0].isalpha() and not re.search(r" -?\d*[.,]\d+$", cell) for cell in spaced)
    return ALIGNED if spaced and are_names and len({len(row) for row in wide}) == 1 < len(wide[0]) else SPACES


def _one_column_or_two(name: str, lines: list[str], decimal: str | None) -> str:
    """Decide whether commas under a heading that has none are punctuation, decimal marks or separators."""
    counts = Counter(line.count(",") for line in lines[1:])
    is_prose = _mostly([bool(re.search(r"[^\W\d], [^\W\d]", line)) for line in lines])
    if is_prose and max(counts.values()) < 0.8 * counts.total():
        return NO_SEPARATOR
    if not all(re.fullmatch(r"-?\d+(,\d+)?", line) for line in lines[1:]) or decimal == ".":
        return ","
    if decimal == ",":
        return NO_SEPARATOR
    raise AmbiguousInput(
        f"In {name}, “{lines[1]}” under one heading may be one number or two.",
        {"one number": ("decimal", ","), "two numbers": ("decimal", ".")},
    )


def _has_stray_quote(sample: str) -> bool:
    return any(line.count('"') % 2 for line in sample.split("\n")) or bool(re.search(r'(^|\t)"[^"\t]*" ', sample, re.M))


def _are_numbers(line: str) -> bool:
    return all(_is_comma_number(cell) if "," in cell else is_number(cell) for cell in line.split()[:50])


def _is_comma_number(cell: str) -> bool:
    return bool(re.search(r"\d,\d", cell)) and is_number(cell)


def _mostly(truths: list[bool]) -> bool:
    """Tell whether a test holds for most lines, or for most of the later ones, since a long preamble may come first."""
    return any(2 * sum(part) > len(part) for part in (truths, truths[len(truths) // 2 :]))
