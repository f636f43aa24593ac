"""Finds the table in a grid of cells, from its first rows: titles, the header and the row names."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import compress, pairwise, takewhile, zip_longest

import numpy as np

from svdlab.core.arrays import Array
from svdlab.errors import AmbiguousInput, InputError
from svdlab.formats.tables.numbers import cell_kinds, is_missing, is_number, rough_value
from svdlab.formats.tables.options import ALIGNED, SPACES, TableOptions
from svdlab.formats.tables.table import column_names
from svdlab.wording import quoted

Row = Sequence[str]
MOST_COMMENTS = 2000
LAST_ROWS = 5
AXIS_CELLS, AXIS_SAMPLE = 50, 2000  # a first row of this many numbers in even steps is no accident

_HEADING = re.compile(
    r"(.*[ _])?(id|names?|labels?|index|samples?|country|region|year|date|time|terms?|words?|genes?|users?|items?)"
    r"|(user|item|movie)id|.*\\.*",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Layout:
    """The table starts at row `top` and its data at row `body`. `names` has a name for each column of the grid.

    `named` holds the columns that the header names, and `numeric` those whose first cells are mostly numbers. `left`
    is the first column in use. `row_names` is None while only the whole of that column can tell.
    """

    top: int
    body: int
    left: int
    names: list[str]
    named: frozenset[int]
    numeric: frozenset[int]
    row_names: bool | None
    notes: tuple[str, ...]
    word_rows: tuple[Row, ...] = ()  # beside the header, with a word for each column: groups, once it is transposed

    @property
    def header(self) -> bool:
        return self.body > self.top


def first_rows(rows: Iterable[Row], skip: int | None) -> list[Row]:
    """Enough of a grid to find its layout from."""
    head: list[Row] = []
    filled = cells = 0
    for row in rows:
        head.append([cell.strip() for cell in row])
        if len(head) > (skip or 0) and any(head[-1]) and (len(head) > MOST_COMMENTS or not _is_comment(head[-1])):
            filled, cells = filled + 1, cells + len(row) - head[-1].count("")
            if filled >= 200 or (filled >= 10 and cells > 4_000):
                break
    return head


def find_layout(name: str, head: Sequence[Row], options: TableOptions) -> Layout:
    """Find the table in its first rows. `options.separator` is the one in use, or None for a sheet."""
    rows = {index: row for index, row in enumerate(head) if index >= (options.skip_rows or 0) and any(row)}
    if not rows:
        raise InputError(f"{name} has no rows to read: check the file, and the rows to skip.")
    grid = _Grid(name, list(rows.values()), options.separator in (SPACES, ALIGNED))
    top = min(rows) if options.skip_rows is not None else grid.top(rows)
    first, below = list(rows[top]), [row for index, row in rows.items() if index > top]
    notes = [skipped("Above", [row for index, row in rows.items() if index < top])]

    if first[0].startswith("# ") or (
        first[0] == "#" and grid.spaced and len(first) > grid.width
    ):  # as numpy.savetxt writes it
        first = first[1:] if first[0] == "#" else [first[0][2:], *first[1:]]
    short = len(first) == grid.width - 1 and options.header is not False and grid.lacks_corner(first, below)
    first = ["", *first] if short else first
    header = options.header if options.header is not None else short or grid.is_header(first, below)
    if not header:
        first = []
    elif len(first) < grid.right or any(first[grid.width :]):
        raise InputError(
            f"The header of {name} has {len(first)} cells, but the rows below it have {grid.width}: "
            "name every column, or set the separator or the rows to skip."
        )

    body, touching = top + header, takewhile(rows.__contains__, range(top - 1, -1, -1))
    word_rows = [rows[at] for at in touching if header and names_groups(rows[at], grid.numeric)]
    while header and body in rows and body < max(rows) and grid.is_units(rows[body]):
        notes.append(f"Row {body + 1} holds units or further headings, and is skipped: {_excerpt(rows[body])}.")
        word_rows += [rows[body]] * names_groups(rows[body], grid.numeric)
        body += 1
    left = min(grid.left, _span(first)[0]) if any(first) else grid.left
    row_names = options.row_names
    if row_names is None and header and grid.right - left > 1:
        corner, labels = first[left], first[left + 1 : grid.right]
        blank = corner in ("", "Unnamed: 0") and any(labels)
        has_axis = len(labels) > 1 and all(map(is_number, labels)) and not _is_axis(first, first, below)
        row_names = True if blank or has_axis else None
    names = column_names([first[column] if column < len(first) else "" for column in range(grid.width)])
    named = frozenset(column for column, cell in enumerate(first) if cell)
    numeric = grid.numeric if header else grid.numeric | grid.numeric_columns([rows[top], *below])
    return Layout(top, body, left, names, named, numeric, row_names, tuple(filter(None, notes)), tuple(word_rows))


def names_groups(row: Row, numeric: Collection[int]) -> bool:
    """Tell whether a row has words, and not all the same one, in every column of numbers after the first."""
    words = [row[column] if column < len(row) else "" for column in numeric if column]
    is_word = (not is_missing(word) and not re.match(r"[-+.<>(]?\d", word) for word in words)
    return len(set(words)) > 1 and all(is_word)


class _Grid:
    """The shape that most rows have, and what a row is when set against it."""

    def __init__(self, name: str, rows: list[Row], spaced: bool) -> None:
        self.name, self.spaced = name, spaced
        rows = [row for row in rows if not _is_comment(row)] or rows
        with_numbers = [row for row in rows if any(map(is_number, row))]
        # Lines of metadata may outnumber the first rows of data, so the last rows count as well.
        ends_in_numbers = len(rows) > LAST_ROWS and all(any(map(is_number, row)) for row in rows[-LAST_ROWS:])
        usual = with_numbers if 3 * len(with_numbers) >= len(rows) or ends_in_numbers else rows
        counts = Counter(map(len, usual))
        self.width = max(counts, key=lambda width: (counts[width], width))
        usual = [row for row in usual if len(row) == self.width]
        self.left = min(_span(row)[0] for row in usual)
        self.right = max(_span(row)[1] for row in usual)
        self._known: dict[int, tuple[Row, Array]] = {}
        # The first row may be a header of numbers.
        self.numeric = self.numeric_columns(usual) | self.numeric_columns(usual[1:])
        self._is_numeric = np.isin(np.arange(self.width), list(self.numeric))

    def numeric_columns(self, rows: Sequence[Row]) -> frozenset[int]:
        """Find the columns in which at least half of the cells that are not missing are numbers."""
        kinds = np.zeros((len(rows), max(map(len, rows), default=0)), np.int8)
        for line, row in zip(kinds, rows, strict=True):
            line[: len(row)] = self._kinds(row)
        return frozenset(np.flatnonzero((kinds.sum(axis=0) >= 0) & kinds.any(axis=0)).tolist())

    def _kinds(self, row: Row) -> Array:
        """Classify a row's cells only once, since it may have a hundred thousand."""
        if id(row) not in self._known:
            self._known[id(row)] = row, np.array(cell_kinds(row), np.int8)
        return self._known[id(row)][1]

    def top(self, rows: dict[int, Row]) -> int:
        """The header, if there is one: the fullest row of words above the first data. Otherwise the first data."""
        above = list(takewhile(lambda at: self._may_be_preamble(rows[at]), rows))
        if len(above) == len(rows):
            return min(rows)
        fitting = [at for at in above if self._may_head(rows[at], at + 1 in rows)]
        if not (fitting and self.numeric):
            titles = {at for at in above if self._is_title(rows[at]) or self._is_apart(rows, at)}
            return min(rows.keys() - titles)
        block = [at for at in fitting if all(between in rows for between in range(at, fitting[-1]))]
        return max(block, key=lambda at: (len(rows[at]) >= self.width, len(set(self._words(rows[at])))))

    def _may_be_preamble(self, row: Row) -> bool:
        is_setting = _span(row)[1] < self.right and not is_number(row[_span(row)[0]])  # such as “Runs, 3”
        return self._is_title(row) or (bool(self.numeric) and is_setting) or self._is_wordy(row)

    def _is_wordy(self, row: Row) -> bool:
        return bool(self._words(row)) and not self._numbers(row)

    def _is_apart(self, rows: dict[int, Row], at: int) -> bool:
        """Tell whether a row above the data is narrower than the table, and is no header that lacks its corner."""
        is_narrow = len(rows[at]) < self.right - (at + 1 in rows)
        return is_narrow and at < max(rows) and not self._numbers(rows[at])

    def _may_head(self, row: Row, touches_next: bool) -> bool:
        if _is_comment(row):
            cells = len(row) - (row[0] == "#" and self.spaced)
            return row[0][:2] in ("#", "# ") and cells == self.width > 1 and not self._numbers(row)
        if len(row) < self.right and not touches_next:
            return False
        if self.spaced:
            return self.width - 1 <= len(row) <= self.width and not any(map(is_number, row))
        if len(row) == 1 and self.width == 2 and (self.left not in self.numeric or " " not in row[0]):
            return touches_next or self.left not in self.numeric
        return self._is_wordy(row) and not self._is_title(row)

    def _is_title(self, row: Row) -> bool:
        filled = [cell for cell in row if cell]
        if is_number(filled[0]) or is_missing(filled[0]):
            return False
        if _is_comment(row) or (filled[0].endswith(":") and len(filled) <= 2 and bool(self.numeric)):
            return True
        if len(filled) == 1 and self.right - self.left > 1:
            return _span(row)[0] <= self.left
        return self.spaced and len(row) != self.width and 2 * sum(map(is_number, row)) < len(row)

    def _words(self, row: Row) -> list[str]:
        return self._among_numbers(row, -1)

    def _numbers(self, row: Row) -> list[str]:
        return self._among_numbers(row, 1)

    def _among_numbers(self, row: Row, kind: int) -> list[str]:
        """List a row's cells of one kind, in the columns of numbers."""
        chosen = (self._kinds(row)[: self.width] == kind) & self._is_numeric[: len(row)]
        return list(compress(row, chosen.tolist()))

    def is_units(self, row: Row) -> bool:
        words = self._words(row)
        if self.width > 1 and re.fullmatch(r"[-=:]{2,}", "".join(row)):
            return True
        if not words or self._numbers(row) or any(re.match(r"[-+.]?\d(?!/)", word) for word in words):
            return False
        is_remark = len(set(words)) == 1 and bool(re.fullmatch(r"[a-z. ]{4,}", words[0], re.IGNORECASE))  # “absent”
        return (len(words) > 1 and not is_remark) or words[0][0] in "[("

    def lacks_corner(self, row: Row, below: list[Row]) -> bool:
        """Tell whether the header lacks the cell above the row names, as R writes it."""
        firsts = [other[0] for other in below]
        if self.right < self.width or not below:
            return False
        if all(map(is_number, row)):
            return 0 not in self.numeric or (_counts_from_zero(row) and _counts_from_zero(firsts) and len(row) > 1)
        return not self._numbers(row) and (0 not in self.numeric or _are_row_numbers(firsts))

    def is_header(self, row: Row, below: list[Row]) -> bool:
        if not below:
            return not any(map(is_number, row))
        is_indexed = self.numeric == {0} and not row[0] and _are_row_numbers([other[0] for other in below])
        if not self.numeric or is_indexed:
            return not _is_like(row, below)
        words, numbers = self._words(row), self._numbers(row)
        names = [word for word in words if not re.match(r"[-+(.,]?\d", word)]
        if not numbers:
            return bool(names) or len(words) > 1 or any(re.fullmatch(r"\d+ ?[^\W\d]+", word) for word in words)
        if len(names) > 1 or (names and self.left not in self.numeric and _are_labels(numbers) and len(numbers) > 1):
            return True
        return _is_axis(row, numbers, below) or self._is_header_of_numbers(row, below)

    def _is_header_of_numbers(self, row: Row, below: list[Row]) -> bool:
        """Tell whether years, wavelengths or item numbers head the columns, beside a corner that is no number."""
        corner, labels = row[self.left] if self.left < len(row) else "", self._numbers(row)
        side = [other[self.left] for other in below if self.left < len(other)]
        if re.match(r"[-+(.,]?\d", corner) or is_number(corner) or len(set(labels)) < len(labels):
            return False
        if len(labels) < len(self.numeric - {self.left}):
            return False
        if not corner:
            is_long = len(labels) > 6 or _are_years(labels)
            counted = _counts_from_zero(labels) and all(map(str.isdigit, side)) and len(set(side)) == len(side)
            return self.left not in self.numeric or counted or (_rises(labels) and (is_long or _are_row_numbers(side)))
        if _HEADING.fullmatch(corner) and not any(map(_HEADING.fullmatch, side)):
            return len(labels) > 1 and (_rises(labels) or _rises(labels[::-1]) or all(map(str.isdigit, labels)))
        others = [self._numbers(other) for other in below]
        if is_missing(corner) or len(labels) < 2 or not _rises(labels):
            return False
        if _are_years(labels) and not any(map(_are_years, others)):
            return True
        if len(labels) < 3 or not _is_even(labels) or any(len(other) > 2 and _is_even(other) for other in others):
            return False
        if len(labels) > 5 or self.left in self.numeric or not all(cell.isdigit() for cell in others[0]):
            return True
        raise AmbiguousInput(
            f"The first row of {self.name}, {_excerpt(row)}, may be a header or data.",
            {"a header": ("header", True), "a row of data": ("header", False)},
        )


def _is_axis(row: Row, numbers: Row, below: list[Row]) -> bool:
    """Tell whether a whole row is wavelengths or column numbers: it goes in even steps, and the next wavers."""
    if len(numbers) < max(len(row), AXIS_CELLS) or not below or not is_number(row[0]):
        return False
    steps, following = (np.diff([rough_value(cell) for cell in cells[:AXIS_SAMPLE]]) for cells in (row, below[0]))
    is_even = steps[0] != 0 and np.allclose(steps, steps[0], rtol=0.02, atol=0)
    return bool(is_even and (following > 0).any() and (following < 0).any())


def _is_like(row: Row, below: list[Row]) -> bool:
    """Whether a row of text is data: it has a cell that comes again, or is made like the next, as u17 is like u4."""
    for cell, *others in zip_longest(row, *below, fillvalue=""):
        pattern = re.sub(r"\d+", "0", cell)
        if cell and (cell in others or ("0" in pattern and pattern == re.sub(r"\d+", "0", others[0]))):
            return True
    return False


def _is_comment(row: Row) -> bool:
    if re.match(r"[!^][A-Za-z]+(_\w+| = )", row[0]):  # the metadata of GEO's downloads
        return True
    if not row[0].startswith(("#", "%", "//")) or is_missing(row[0]):
        return False
    filled = [cell for cell in row if cell]
    return len(filled) == 1 or row[0][1:2] in (" ", "#", "%", "/") or row[0] in ("#", "%")


def _span(row: Row) -> tuple[int, int]:
    return next(compress(range(len(row)), row)), next(compress(range(len(row), 0, -1), reversed(row)))


def _rises(cells: Row) -> bool:
    return all(a < b for a, b in pairwise(map(rough_value, cells)))


def _is_even(cells: Row) -> bool:
    return len({round(b - a, 9) for a, b in pairwise(map(rough_value, cells))}) == 1


def _are_labels(cells: Row) -> bool:
    return all(map(str.isdecimal, cells)) and _rises(cells)


def _are_row_numbers(cells: Row) -> bool:
    """Tell whether cells number the rows. A few may rise by chance, so those must also count in ones from 0 or 1."""
    return _are_labels(cells) and (len(cells) > 5 or int(cells[-1]) <= len(cells))


def _are_years(cells: Row) -> bool:
    return bool(cells) and all(re.fullmatch(r"(19|20)\d\d", cell) for cell in cells)


def _counts_from_zero(cells: Row) -> bool:
    return list(cells) == [str(count) for count in range(len(cells))]


def _excerpt(row: Row) -> str:
    return quoted(" ".join(cell for cell in row[:50] if cell))


def skipped(side: str, rows: list[Row]) -> str:
    if not rows:
        return ""
    more = f" and {len(rows) - 1} more" if len(rows) > 1 else ""
    return f"{side} the table, the row {_excerpt(rows[0])}{more} {'are' if more else 'is'} skipped."
