"""Whether a table's first row is a header."""

import re
from itertools import pairwise, zip_longest

import numpy as np

from svdlab.errors import AmbiguousInput
from svdlab.formats.tables.grid import Grid, Row, excerpt
from svdlab.formats.tables.numbers import is_missing, is_number, rough_value

AXIS_CELLS, AXIS_SAMPLE = 50, 2000  # a first row of this many numbers in even steps is no accident
COMPARED_ROWS = 4  # among fewer, the first row often stands out by chance

_HEADING = re.compile(
    r"(.*[ _])?(id|names?|labels?|index|samples?|country|region|year|date|time|terms?|words?|genes?|users?|items?)"
    r"|(user|item|movie)id|.*\\.*",
    re.IGNORECASE,
)


def lacks_corner(grid: Grid, row: Row, below: list[Row]) -> bool:
    """Tell whether the header lacks the cell above the row names, as R writes it."""
    firsts = [other[0] for other in below]
    if grid.right < grid.width or not below:
        return False
    if all(map(is_number, row)):
        return 0 not in grid.numeric or (_counts_from_zero(row) and _counts_from_zero(firsts) and len(row) > 1)
    return not grid.numbers(row) and (0 not in grid.numeric or _are_row_numbers(firsts))


def is_header(grid: Grid, row: Row, below: list[Row]) -> bool:
    if not below:
        return not any(map(is_number, row))
    is_indexed = grid.numeric == {0} and not row[0] and _are_row_numbers([other[0] for other in below])
    if not grid.numeric or is_indexed:
        return not _resembles_data(row, below)
    words, numbers = grid.words(row), grid.numbers(row)
    names = [word for word in words if not _is_numeral(word)]
    if not numbers:
        return bool(names) or len(words) > 1 or any(re.fullmatch(r"\d+ ?[^\W\d]+", word) for word in words)
    if len(names) > 1 or (names and grid.left not in grid.numeric and _are_labels(numbers) and len(numbers) > 1):
        return True
    if is_axis(row, numbers, below) or _is_header_of_numbers(grid, row, below):
        return True
    if may_be_header(grid, row, below):
        raise AmbiguousInput(
            f"The first row of {grid.name}, {excerpt(row)}, may be a header or data.",
            {"a header": ("header", True), "a row of data": ("header", False)},
        )
    return False


def may_be_header(grid: Grid, row: Row, below: list[Row]) -> bool:
    """Tell whether a row with numbers differs enough from those below it that the user must be asked about it."""
    (corner, side), labels = _first_column(grid, row, below), grid.numbers(row)
    if not labels or not side or _is_numeral(corner) or corner in side or (corner and is_missing(corner)):
        return False
    others = [grid.numbers(other) for other in below]
    if _is_heading(corner, side) or (len(labels) > 1 and _are_years(labels) and not any(map(_are_years, others))):
        return True
    if not corner:
        return grid.left not in grid.numeric and all(side)
    is_sequence = _is_even(labels) and 2 * sum(map(_is_even, others)) < len(others)
    by_chance = len(others) // 3 if len(labels) > 3 else 0  # three numbers are too often in order to allow for that
    alone_is_sorted = _is_sorted(labels) and sum(map(_is_sorted, others)) <= by_chance
    alone_is_unnumbered = len(labels) > 1 and not _has_digit(corner) and all(map(_has_digit, side))
    stands_out = is_sequence or (len(below) >= COMPARED_ROWS and (alone_is_sorted or alone_is_unnumbered))
    return (is_sequence and _rises(labels)) or (stands_out and _lie_outside(labels, others))


def _lie_outside(labels: Row, others: list[list[str]]) -> bool:
    """Tell whether a row reaches beyond the range of the others, as a row of data seldom does."""
    first = [rough_value(cell) for cell in labels[:AXIS_CELLS]]
    rest = [rough_value(cell) for row in others for cell in row[:AXIS_CELLS]]
    return not rest or min(first) < min(rest) or max(first) > max(rest)


def _is_header_of_numbers(grid: Grid, row: Row, below: list[Row]) -> bool:
    """Tell whether years, wavelengths or item numbers head the columns, beside a corner that is no number."""
    (corner, side), labels = _first_column(grid, row, below), grid.numbers(row)
    if _is_numeral(corner) or len(set(labels)) < len(labels) or len(labels) < len(grid.numeric - {grid.left}):
        return False
    if not corner:
        is_long = len(labels) > 6 or _are_years(labels)
        counted = _counts_from_zero(labels) and all(map(str.isdigit, side)) and len(set(side)) == len(side)
        return grid.left not in grid.numeric or counted or (_rises(labels) and (is_long or _are_row_numbers(side)))
    is_in_order = _rises(labels) or _rises(labels[::-1])
    if _is_heading(corner, side):
        return len(labels) > 1 and (is_in_order or all(map(str.isdigit, labels)))
    others = [grid.numbers(other) for other in below]
    if is_missing(corner) or len(labels) < 2 or not (_rises(labels) or (is_in_order and _lie_outside(labels, others))):
        return False
    if _are_years(labels) and not any(map(_are_years, others)):
        return True
    if not _is_even(labels) or any(map(_is_even, others)):
        return False
    return len(labels) > 5 or grid.left in grid.numeric or (_rises(labels) and not all(map(str.isdigit, others[0])))


def _first_column(grid: Grid, row: Row, below: list[Row]) -> tuple[str, list[str]]:
    """Return the table's corner, and the cells below it."""
    return row[grid.left] if grid.left < len(row) else "", [
        cells[grid.left] for cells in below if grid.left < len(cells)
    ]


def _is_heading(corner: str, side: Row) -> bool:
    return bool(_HEADING.fullmatch(corner)) and not any(map(_HEADING.fullmatch, side))


def _is_numeral(cell: str) -> bool:
    return bool(re.match(r"[-+(.,]?\d", cell)) or is_number(cell)


def _has_digit(cell: str) -> bool:
    return any(map(str.isdigit, cell))


def is_axis(row: Row, numbers: Row, below: list[Row]) -> bool:
    """Tell whether a whole row is wavelengths or column numbers: it goes in even steps, and the next row does not."""
    if len(numbers) < max(len(row), AXIS_CELLS) or not below or not is_number(row[0]):
        return False
    steps, following = (np.diff([rough_value(cell) for cell in cells[:AXIS_SAMPLE]]) for cells in (row, below[0]))
    is_even = steps[0] != 0 and np.allclose(steps, steps[0], rtol=0.02, atol=0)
    return bool(is_even and (following > 0).any() and (following < 0).any())


def _resembles_data(row: Row, below: list[Row]) -> bool:
    """Tell whether a row of text is data: a cell recurs below, or has the pattern of the next, as u17 and u4 do."""
    for cell, *others in zip_longest(row, *below, fillvalue=""):
        pattern = re.sub(r"\d+", "0", cell)
        if cell and (cell in others or ("0" in pattern and pattern == re.sub(r"\d+", "0", others[0]))):
            return True
    return False


def _rises(cells: Row) -> bool:
    return all(a < b for a, b in pairwise(map(rough_value, cells)))


def _is_even(cells: Row) -> bool:
    steps = (round(b - a, 9) for a, b in pairwise(map(rough_value, cells)))
    return len(cells) > 2 and (first := next(steps)) != 0 and all(step == first for step in steps)


def _is_sorted(cells: Row) -> bool:
    """Tell whether numbers of three or more values only rise or only fall."""
    values = [rough_value(cell) for cell in cells[:AXIS_CELLS]]
    return len(set(values)) > 2 and sorted(values) in (values, values[::-1])


def _are_labels(cells: Row) -> bool:
    return all(map(str.isdecimal, cells)) and _rises(cells)


def _are_row_numbers(cells: Row) -> bool:
    """Tell whether cells number the rows. A few may rise by chance, so those must also count in ones from 0 or 1."""
    return _are_labels(cells) and (len(cells) > 5 or int(cells[-1]) <= len(cells))


def _are_years(cells: Row) -> bool:
    return bool(cells) and all(re.fullmatch(r"(19|20)\d\d", cell) for cell in cells)


def _counts_from_zero(cells: Row) -> bool:
    return list(cells) == [str(count) for count in range(len(cells))]
