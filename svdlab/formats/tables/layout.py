"""Where a table lies in a grid of cells, and its columns' names, found from the first rows."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile

from svdlab.errors import AmbiguousInput, InputError
from svdlab.formats.tables.grid import Grid, Row, excerpt, is_comment, span
from svdlab.formats.tables.headers import is_axis, is_header, lacks_corner, may_be_header
from svdlab.formats.tables.numbers import is_missing, is_number
from svdlab.formats.tables.options import ALIGNED, SPACES, TableOptions
from svdlab.formats.tables.table import column_names

MOST_COMMENTS = 2000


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
        if len(head) > (skip or 0) and any(head[-1]) and (len(head) > MOST_COMMENTS or not is_comment(head[-1])):
            filled, cells = filled + 1, cells + len(row) - head[-1].count("")
            if filled >= 200 or (filled >= 10 and cells > 4_000):
                break
    return head


def find_layout(name: str, head: Sequence[Row], options: TableOptions) -> Layout:
    """Find the table in its first rows. `options.separator` is the one in use, or None for a sheet."""
    rows = {index: row for index, row in enumerate(head) if index >= (options.skip_rows or 0) and any(row)}
    if not rows:
        raise InputError(f"{name} has no rows to read: check the file, and the rows to skip.")
    grid = Grid(name, list(rows.values()), options.separator in (SPACES, ALIGNED))
    top = min(rows) if options.skip_rows is not None else grid.top(rows)
    first, below = rows[top], [row for index, row in rows.items() if index > top]
    notes = [*skipped("Above", [row for index, row in rows.items() if index < top])]

    # numpy.savetxt writes its header as a comment.
    if first[0].startswith("# "):
        first = [first[0][2:], *first[1:]]
    elif first[0] == "#" and grid.spaced and len(first) > grid.width:
        first = first[1:]
    short = len(first) == grid.width - 1 and options.header is not False
    short = short and (lacks_corner(grid, first, below) or bool(options.row_names and grid.words(first)))
    first = ["", *first] if short else first
    header = options.header if options.header is not None else short or is_header(grid, first, below)
    if not header:
        first = []
    elif len(first) < grid.right or any(first[grid.width :]):
        raise InputError(
            f"The header of {name} has {len(first)} cells, but the rows below it have {grid.width}: "
            "name every column, or set the row names, the separator or the rows to skip."
        )
    elif options.skip_rows is None and top + 1 in rows and _has_subheadings(grid, first, below):
        raise AmbiguousInput(
            f"Row {top + 2} of {name}, {excerpt(below[0])}, may hold further headings or data.",
            {"headings": ("skip_rows", top + 1), "a row of data": ("skip_rows", top)},
        )

    body, touching = top + header, takewhile(rows.__contains__, range(top - 1, -1, -1))
    word_rows = [rows[at] for at in touching if header and names_groups(rows[at], grid.numeric)]
    while header and body in rows and body < max(rows) and grid.is_units(rows[body]):
        notes.append(f"Row {body + 1} holds units or further headings, and is skipped: {excerpt(rows[body])}.")
        if names_groups(rows[body], grid.numeric):
            word_rows.append(rows[body])
        body += 1
    left = min(grid.left, span(first)[0]) if any(first) else grid.left
    row_names = options.row_names
    if row_names is None and header and grid.right - left > 1:
        corner, labels = first[left], first[left + 1 : grid.right]
        blank = corner in ("", "Unnamed: 0") and any(labels)
        has_axis = len(labels) > 1 and all(map(is_number, labels)) and not is_axis(first, first, below)
        row_names = True if blank or has_axis else None
    names = column_names([first[column] if column < len(first) else "" for column in range(grid.width)])
    named = frozenset(column for column, cell in enumerate(first) if cell)
    numeric = grid.numeric if header else grid.numeric | grid.numeric_columns([rows[top], *below])
    return Layout(top, body, left, names, named, numeric, row_names, tuple(notes), tuple(word_rows))


def _has_subheadings(grid: Grid, header: Row, below: list[Row]) -> bool:
    """Tell whether each heading spans several columns, and the next row may name those by numbers such as years."""
    headings, labels = {*grid.words(header), *grid.numbers(header)}, grid.numbers(below[0])
    both_repeat = 2 * len(headings) <= len(grid.numeric) and 2 * len(set(labels)) <= len(labels)
    return both_repeat and may_be_header(grid, below[0], below[1:])


def names_groups(row: Row, numeric: Collection[int]) -> bool:
    """Tell whether a row has words, and not all the same one, in every column of numbers after the first."""
    words = [row[column] if column < len(row) else "" for column in numeric if column]
    is_word = (not (is_missing(word) or is_number(word) or re.match(r"\W{0,2}\d", word)) for word in words)
    return all(is_word) and len(set(words)) > 1


def skipped(side: str, rows: Sequence[Row]) -> tuple[str, ...]:
    """Return the note on the rows above or below the table, if there are any."""
    more = f" and {len(rows) - 1} more are" if len(rows) > 1 else " is"
    return (f"{side} the table, the row {excerpt(rows[0])}{more} skipped.",) if rows else ()
