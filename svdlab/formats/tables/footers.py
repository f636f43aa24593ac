"""Rows at the end of a table that are not data."""

import re
from collections.abc import Iterable
from dataclasses import replace

from svdlab.formats.tables.grid import Row
from svdlab.formats.tables.layout import Layout, names_groups, skipped
from svdlab.formats.tables.numbers import is_missing, is_number

FOOTNOTE_ROWS = 30

_REMARK = re.compile(
    r"[*†©#]\s|[*†©]\w+ |(sources?|notes?|quelle|stand|注|来源|数据来源)\s*[:：]|(generated|exported) (on|at|by)\b|"
    r"[(\[]\d+ rows|!\w+_end|_{5,}",
    re.IGNORECASE,
)


def without_footer(rows_upwards: Iterable[Row], layout: Layout) -> tuple[int, Layout]:
    """Count the last rows that lie below the table, and add what they hold to the layout.

    They have no numbers, and either read like a footnote, lie below an empty row, or give each column a word.
    """
    count, seen, groups = 0, list[Row](), list[Row]()
    for row in rows_upwards:
        seen.append(row)
        if layout.header and len(seen) == count + 1 and names_groups(row, layout.numeric):
            count, groups = len(seen), [row, *groups]
        elif not any(row) or _is_footnote(row, layout):
            count = len(seen)
        elif _may_be_data(row, layout):
            break
    notes = skipped("Below", [row for row in reversed(seen[:count]) if any(row)])
    return count, replace(layout, notes=layout.notes + notes, word_rows=(*layout.word_rows, *groups))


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
