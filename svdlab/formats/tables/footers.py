"""Rows at the end of a table that are not data: footnotes and totals."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from svdlab.formats.tables.layout import Layout, Row, skipped
from svdlab.formats.tables.numbers import is_missing, is_number, rough_value

FOOTNOTE_ROWS = 30
CHECKED_COLUMNS = 20

_REMARK = re.compile(
    r"[*†©#]\s|[*†©]\w+ |(sources?|notes?|quelle|stand|注|来源|数据来源)\s*[:：]|(generated|exported) (on|at|by)\b|"
    r"[(\[]\d+ rows",
    re.IGNORECASE,
)
_TOTAL = r"(grand |overall )?(totals?|totale|totaal|summe|gesamt|insgesamt|合计|总计)"
_SURELY_TOTAL = re.compile(rf"{_TOTAL}\W*", re.IGNORECASE)
_PERHAPS_TOTAL = re.compile(rf"({_TOTAL}|sum|all|mean|average)\b.{{0,20}}", re.IGNORECASE)


def footnotes(last_rows: Sequence[Row], layout: Layout) -> tuple[int, tuple[str, ...]]:
    """How many of the last rows lie below the table, and a note on them.

    These have no numbers, and either read like a footnote or lie below an empty row.
    """
    count = 0
    for taken, row in enumerate(reversed(last_rows), 1):
        if not any(row) or _is_footnote(row, layout):
            count = taken
        elif _may_be_data(row, layout):
            break
    note = skipped("Below", [row for row in last_rows[len(last_rows) - count :] if any(row)])
    return count, (note,) if note else ()


def _may_be_data(row: Row, layout: Layout) -> bool:
    if not layout.numeric:
        return sum(map(bool, row)) > 1 or len(layout.names) - layout.left == 1
    cells = (row[column] for column in layout.numeric if column < len(row))
    return any(cell and (is_number(cell) or is_missing(cell)) for cell in cells)


def _is_footnote(row: Row, layout: Layout) -> bool:
    filled = [cell for cell in row if cell]
    is_short, among_numbers = len(row) < len(layout.names), layout.left in layout.numeric
    if is_number(filled[0]) or is_missing(filled[0]):
        return False
    if _REMARK.match(" ".join(filled)):
        return among_numbers or len(row) != len(layout.names) or not _may_be_data(row, layout)
    is_sentence = " " in filled[0] and len(filled) == 1 < len(layout.names)
    return (is_sentence or (filled[0].endswith(":") and not _may_be_data(row, layout))) and (is_short or among_numbers)


def totals_rows(body: pd.DataFrame) -> list[int]:
    """The first row and the last few, if they are labelled as totals or not at all and their figures bear it out."""
    if len(body) < 3:
        return []
    ends = {}
    for position in range(-1, -min(4, len(body) - 1), -1):
        if (label := _label(body, position)) is None or (not label and position < -1):
            break
        ends[body.index[position]] = label
    if first := _label(body, 0):
        ends[body.index[0]] = first
    if not ends:
        return []
    figures = body.iloc[:, :CHECKED_COLUMNS].apply(_rough)
    others = figures.drop(index=list(ends))
    sums, means, largest, found = others.sum(), others.mean(), others.max(), []
    for row, label in sorted(ends.items()):
        figure = figures.loc[row]
        filled = figure.notna() & largest.notna()
        agrees = np.isclose(figure, sums, 5e-3 if label else 1e-9) | (np.isclose(figure, means, 5e-3) & bool(label))
        if _SURELY_TOTAL.fullmatch(label):  # the total of a larger table, of which this is a part, counts too
            is_total = agrees[filled].sum() * 2 >= filled.sum() or (figure > largest)[filled].all()
        else:
            is_total = agrees[filled].all()
        if is_total and figure[filled].any():
            found.append(int(row))
    return found


def _label(body: pd.DataFrame, position: int) -> str | None:
    """The row's label if it may be that of a total; empty if the row has none where the others do."""
    cells = body.iloc[position, :CHECKED_COLUMNS]
    for place, cell in enumerate(cells.dropna()):
        if isinstance(cell, str) and not is_number(cell):
            # After a number, “All quiet” is the title of the row with that id.
            return cell.strip() if (_SURELY_TOTAL if place else _PERHAPS_TOTAL).fullmatch(cell.strip()) else None
    return "" if pd.isna(cells.iloc[0]) and not is_number(str(body.iloc[1, 0])) else None


def _rough(column: "pd.Series[Any]") -> "pd.Series[float]":
    if column.dtype.kind in "iuf":
        return column.astype(float)
    codes, distinct = pd.factorize(column)
    return pd.Series(np.array([*(rough_value(str(cell)) for cell in distinct), np.nan])[codes], column.index)
