"""From the cells below the header to a table: which columns are numbers, which cells are bad, and the row names."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from svdlab.errors import AmbiguousInput, InputError
from svdlab.formats.tables.layout import Layout
from svdlab.formats.tables.numbers import (
    Number,
    ambiguous_mark,
    are_codes,
    as_text,
    decimal_mark,
    has_ambiguous_separator,
    is_missing,
    is_number,
    read_number,
    rough_value,
)
from svdlab.formats.tables.options import KeepText, TableOptions
from svdlab.formats.tables.table import Table, place
from svdlab.formats.tables.totals import Column, totals_rows
from svdlab.wording import LISTED_NAMES, listed, quoted, unique_names

SAMPLE_CELLS = 500


def kept_as_text(name: str, layout: Layout, options: TableOptions, keep_text: KeepText | None) -> frozenset[int]:
    """The positions of the columns that the user or the caller wants as they are written."""
    names = layout.names[layout.left + bool(layout.row_names) :]
    if unknown := [column for column in options.text_columns if column not in layout.names]:
        raise InputError(f"{name} has no column {quoted(unknown[0])}: choose from {listed(names)}.")
    wanted = {*options.text_columns, *(keep_text(names) if keep_text else ())}
    return frozenset(position for position, column in enumerate(layout.names) if column in wanted)


def assemble(
    name: str, body: pd.DataFrame, layout: Layout, how: TableOptions, kept: Collection[int], mark: str | None = None
) -> Table:
    """Make a table of `body`, which has the grid's columns by position, the file's row numbers, and NaN where empty.

    Columns of a numeric type are taken as they are. `mark` is the decimal mark, if the first rows showed it.
    """
    body = _without_empties(body, layout)
    if body.empty:
        raise InputError(f"{name} has no rows of data: check the file, and whether it has a header.")
    body, notes = _without_codes(body, how.missing, kept), layout.notes
    if not kept or layout.numeric - set(kept):
        body, of_totals = _without_totals(body, layout)
        notes += of_totals

    positions: list[Any] = body.columns.tolist()
    first = positions[0]
    text = {*kept, *([first] if layout.row_names else [])}
    unread = [column for column, kind in zip(positions, body.dtypes, strict=True) if kind.kind not in "iuf"]
    samples = {column: _sample(body[column]) for column in unread if column not in text}
    numeric = {column: cells for column, cells in samples.items() if 2 * sum(map(_is_numeric, cells)) >= len(cells)}
    if layout.header:
        codes = {column for column in numeric if are_codes(map(as_text, body[column].dropna().unique()))}
        # If no other numbers would be left, these are padded numbers or fractions.
        if len(codes) < len(numeric) + len(set(positions) - text - set(unread)):
            numeric = {column: cells for column, cells in numeric.items() if column not in codes}
    spelled = ([cell for cell in cells if isinstance(cell, str)] for cells in numeric.values())
    mark = how.decimal or mark or decimal_mark(name, spelled, how.separator) or "."

    faults = {}
    for column in sorted(text.union(unread).intersection(positions)):
        if column in numeric:
            try:
                body[column] = _numbers(body[column], name, layout.names[column], mark, bool(how.decimal))
                continue
            except InputError as fault:
                faults[layout.names[column]] = fault.with_traceback(None)
        body[column] = (_categories if column in kept or body[column].dtype == "category" else _text)(body[column])

    row_names = layout.row_names
    if row_names is None and first in samples and first not in numeric and body.shape[1] > 1:
        row_names = True if layout.numeric and body[first].notna().all() and body[first].is_unique else None
    file_rows = body.index
    if row_names:
        body.index = pd.Index(body.pop(first).astype("str").fillna("")).rename(
            layout.names[first] if first in layout.named else None
        )
    else:
        body.index = pd.RangeIndex(len(body))
    if body.columns.empty:
        raise InputError(f"{name} has row names and nothing else: check the separator, or read it without row names.")
    body.columns = pd.Index([layout.names[column] for column in positions[bool(row_names) :]])
    how = replace(how, decimal=mark, header=layout.header, row_names=row_names, skip_rows=layout.top)
    return Table(name, body, how, notes, faults, file_rows, column_groups=_column_groups(layout))


def _column_groups(layout: Layout) -> dict[str, dict[str, str]]:
    """Name each row of words by its first cell, if that is not one of its words."""
    titles = [row[layout.left] if layout.left not in layout.numeric else "" for row in layout.word_rows]
    words = (dict(zip(layout.names, row, strict=False)) for row in layout.word_rows)
    return dict(zip(unique_names([title or "group" for title in titles]), words, strict=True))


def _without_totals(body: pd.DataFrame, layout: Layout) -> tuple[pd.DataFrame, tuple[str, ...]]:
    totals, only_called_so = totals_rows(body)
    notes = [f"Left out (totals or means of other rows, as their figures show): {_rows(totals)}."] if totals else []
    if only_called_so and layout.numeric and len(only_called_so) <= LISTED_NAMES:
        notes.append(f"Kept (called a total, but not the sum of other rows): {_rows(only_called_so)}.")
    return body.drop(index=totals) if totals else body, tuple(notes)


def _rows(numbers: Sequence[int]) -> str:
    more = f" and {len(numbers) - LISTED_NAMES:,} more" if len(numbers) > LISTED_NAMES else ""
    return f"{'rows' if len(numbers) > 1 else 'row'} {', '.join(map(str, numbers[:LISTED_NAMES]))}{more}"


def _without_codes(body: pd.DataFrame, codes: Sequence[str], kept: Collection[int]) -> pd.DataFrame:
    """Empty the cells that the user says are missing, whether they were parsed as numbers or not."""
    if not codes:
        return body
    is_code = body.isin([*(code.strip() for code in codes), *filter(np.isfinite, map(rough_value, codes))])
    return body.mask(is_code & ~body.columns.isin(list(kept)))


def _without_empties(body: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    if body.iloc[:, min(layout.left, body.shape[1] - 1)].isna().any():
        body = body.dropna(how="all")
    start_empty = np.flatnonzero(body.iloc[:1].isna().to_numpy().all(axis=0))
    suspects = body.columns[start_empty].difference(list(layout.named))
    return body.drop(columns=[column for column in suspects if body[column].isna().all()])


def _sample(column: Column) -> list[object]:
    """Cells that are not missing, from all along the column."""
    if column.dtype == "category":
        return _sample(column.cat.categories.to_series()) if len(column.cat.categories) else []
    present = column.dropna()
    cells = [cell for cell in present.iloc[:: len(present) // SAMPLE_CELLS + 1] if not is_missing(str(cell))]
    return cells or [cell for cell in present.unique() if not is_missing(str(cell))][:SAMPLE_CELLS]


def _is_numeric(cell: object) -> bool:
    return is_number(cell) if isinstance(cell, str) else isinstance(cell, int | float) and not isinstance(cell, bool)


def _numbers(column: Column, file: str, name: str, mark: str, mark_is_given: bool) -> Column:
    """Read a column's numbers, each distinct cell once. Raises for the first that is bad."""
    codes, distinct = pd.factorize(column)
    cells: Sequence[Any] = distinct.tolist()

    def bad(index: int, cause: str) -> InputError:
        where = place(column.index[int(np.argmax(codes == index))], name)
        return InputError(f"In {file}, {quoted(str(cells[index]).strip())} at {where} {cause}.")

    values, unit = np.full(len(cells) + 1, np.nan), None
    for index, cell in enumerate(cells):
        if not isinstance(cell, str):
            number = Number(cell, unit or "") if _is_numeric(cell) else None
        elif (number := read_number(cell, mark)) is None and is_missing(cell):
            continue
        if number is None and is_number(str(cell)):
            word = "point" if mark == "." else "comma"
            raise bad(index, f"does not fit the file's decimal mark, a {word}: use one mark throughout")
        if number is None:
            readings = {
                "a missing value": ("missing", (str(cell).strip(),)),
                "a column of text": ("text_column", (name,)),
            }
            raise AmbiguousInput(str(bad(index, "is not a number")), readings)
        if number.value and isinstance(cell, str):
            if unit is not None and unit != number.unit and ("%" in (unit, number.unit) or (unit and number.unit)):
                raise bad(index, "has another unit than the cells above it: use one unit throughout")
            unit = number.unit or unit or ""
        values[index] = number.value

    # Among decimals, 1,234 is as likely a slip of the finger as a thousand.
    is_grouped = mark_is_given or any(isinstance(cell, str) and "." in cell and "," in cell for cell in cells)
    if not is_grouped and 2 * sum(mark in str(cell) for cell in cells) >= len(cells):
        for index, cell in enumerate(cells):
            if isinstance(cell, str) and mark not in cell and has_ambiguous_separator(cell):
                raise ambiguous_mark(str(bad(index, "may have a decimal mark or a thousands separator")), cell)
    return pd.Series(values[codes], column.index)


def _text(column: Column) -> Column:
    """Trim a column's text, and remove the apostrophe that keeps a spreadsheet from seeing a formula."""
    if column.dtype != "str":
        column = column.astype(object).map(as_text, na_action="ignore").astype("str")
    column = column.str.strip()
    if column.str.startswith("'").any():
        column = column.str.replace(r"^'([=+\-@])", r"\1", regex=True)
    return column.mask(column == "")


def _categories(column: Column) -> Column:
    """Do the same for a categorical, in order of appearance. Only the distinct cells are trimmed."""
    codes, distinct = pd.factorize(column)
    merged, names = pd.factorize(_text(pd.Series(distinct)))
    return pd.Series(pd.Categorical.from_codes(np.append(merged, -1).astype(np.int32)[codes], names), column.index)
