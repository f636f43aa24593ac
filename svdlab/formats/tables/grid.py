"""The first rows of a file: the shape that most of them have, and which are titles, comments or units."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import compress, takewhile

import numpy as np

from svdlab.core.arrays import Array
from svdlab.formats.tables.numbers import NUMBER, WORD, cell_kinds, is_missing, is_number
from svdlab.wording import quoted

Row = Sequence[str]
LAST_ROWS = 5


class Grid:
    """Most rows have `width` cells, filled from `left` up to `right`. `numeric` holds the columns of numbers.

    `spaced` says that spaces separate the cells, so that a title falls apart into several.
    """

    def __init__(self, name: str, rows: list[Row], spaced: bool) -> None:
        self.name, self.spaced = name, spaced
        rows = [row for row in rows if not is_comment(row)] or rows
        with_numbers = [row for row in rows if any(map(is_number, row))]
        # Lines of metadata may outnumber the first rows of data, so the last rows count as well.
        ends_in_numbers = len(rows) > LAST_ROWS and all(any(map(is_number, row)) for row in rows[-LAST_ROWS:])
        usual = with_numbers if 3 * len(with_numbers) >= len(rows) or ends_in_numbers else rows
        counts = Counter(map(len, usual))
        self.width = max(counts, key=lambda width: (counts[width], width))
        usual = [row for row in usual if len(row) == self.width]
        self.left = min(span(row)[0] for row in usual)
        self.right = max(span(row)[1] for row in usual)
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
        """Find where the table starts: at the fullest row of words above the first data, or else at that data."""
        above = list(takewhile(lambda at: self._may_be_preamble(rows[at]), rows))
        if len(above) == len(rows):
            return min(rows)
        fitting = [at for at in above if self._may_be_header(rows[at], at + 1 in rows)]
        if not (fitting and self.numeric):
            titles = {at for at in above if self._is_title(rows[at]) or self._is_too_narrow(rows, at)}
            return min(rows.keys() - titles)
        block = [at for at in fitting if all(between in rows for between in range(at, fitting[-1]))]
        return max(block, key=lambda at: (len(rows[at]) >= self.width, len(set(self.words(rows[at])))))

    def _may_be_preamble(self, row: Row) -> bool:
        is_setting = span(row)[1] < self.right and not is_number(row[span(row)[0]])  # such as “Runs, 3”
        return self._is_title(row) or (bool(self.numeric) and is_setting) or self._has_only_words(row)

    def _has_only_words(self, row: Row) -> bool:
        return bool(self.words(row)) and not self.numbers(row)

    def _is_too_narrow(self, rows: dict[int, Row], at: int) -> bool:
        """Tell whether a row above the data is narrower than the table, and is no header that lacks its corner."""
        is_narrow = len(rows[at]) < self.right - (at + 1 in rows)
        return is_narrow and at < max(rows) and not self.numbers(rows[at])

    def _may_be_header(self, row: Row, touches_next: bool) -> bool:
        if is_comment(row):
            cells = len(row) - (row[0] == "#" and self.spaced)
            return row[0][:2] in ("#", "# ") and cells == self.width > 1 and not self.numbers(row)
        if len(row) < self.right and not touches_next:
            return False
        if self.spaced:
            return self.width - 1 <= len(row) <= self.width and not any(map(is_number, row))
        if len(row) == 1 and self.width == 2 and (self.left not in self.numeric or " " not in row[0]):
            return touches_next or self.left not in self.numeric
        return self._has_only_words(row) and not self._is_title(row)

    def _is_title(self, row: Row) -> bool:
        filled = [cell for cell in row if cell]
        if is_number(filled[0]) or is_missing(filled[0]):
            return False
        if is_comment(row) or (filled[0].endswith(":") and len(filled) <= 2 and bool(self.numeric)):
            return True
        if len(filled) == 1 and self.right - self.left > 1:
            return span(row)[0] <= self.left
        return self.spaced and len(row) != self.width and 2 * sum(map(is_number, row)) < len(row)

    def words(self, row: Row) -> list[str]:
        return self._in_numeric_columns(row, WORD)

    def numbers(self, row: Row) -> list[str]:
        return self._in_numeric_columns(row, NUMBER)

    def _in_numeric_columns(self, row: Row, kind: int) -> list[str]:
        """List a row's cells of one kind, in the columns of numbers."""
        chosen = (self._kinds(row)[: self.width] == kind) & self._is_numeric[: len(row)]
        return list(compress(row, chosen.tolist()))

    def is_units(self, row: Row) -> bool:
        words = self.words(row)
        if self.width > 1 and re.fullmatch(r"[-=:]{2,}", "".join(row)):
            return True
        if not words or self.numbers(row) or any(re.match(r"[-+.]?\d(?!/)", word) for word in words):
            return False
        is_remark = len(set(words)) == 1 and bool(re.fullmatch(r"[a-z. ]{4,}", words[0], re.IGNORECASE))  # “absent”
        return (len(words) > 1 and not is_remark) or words[0][0] in "[("


def is_comment(row: Row) -> bool:
    if re.match(r"[!^][A-Za-z]+(_\w+| = )", row[0]):  # the metadata of GEO's downloads
        return True
    if not row[0].startswith(("#", "%", "//")) or is_missing(row[0]):
        return False
    filled = [cell for cell in row if cell]
    return len(filled) == 1 or row[0][1:2] in (" ", "#", "%", "/") or row[0] in ("#", "%")


def span(row: Row) -> tuple[int, int]:
    """Return the position of the first filled cell, and the position after the last."""
    return next(compress(range(len(row)), row)), next(compress(range(len(row), 0, -1), reversed(row)))


def excerpt(row: Row) -> str:
    return quoted(" ".join(cell for cell in row[:50] if cell))
