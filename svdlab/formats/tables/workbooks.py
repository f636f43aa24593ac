"""XLSX, XLS and ODS."""

import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from python_calamine import CalamineSheet, CalamineWorkbook, MergedCellsNotSupported, SheetTypeEnum, SheetVisibleEnum

from svdlab.core.parallel import batched
from svdlab.formats.bundles import check_zip
from svdlab.formats.limits import Limits
from svdlab.formats.source import Source
from svdlab.formats.tables.columns import assemble, kept_as_text
from svdlab.formats.tables.extents import spanned_cells
from svdlab.formats.tables.footers import FOOTNOTE_ROWS, without_footer
from svdlab.formats.tables.layout import find_layout, first_rows
from svdlab.formats.tables.numbers import as_text
from svdlab.formats.tables.options import KeepText, TableOptions
from svdlab.formats.tables.table import Table, chosen_sheet
from svdlab.stopping import stoppable

KIND = "a workbook"
BLOCK_CELLS = 500_000
SLOW_BYTES = 30_000_000  # a workbook of this size takes a second to open, and longer to read


@stoppable(lambda source, limits: source.size > SLOW_BYTES)
def sheet_names(source: Source, limits: Limits) -> list[str]:
    with _opened(source, limits) as workbook:
        return _names(workbook)


@stoppable(lambda source, *_: source.size > SLOW_BYTES / 2)
def read_workbook(source: Source, options: TableOptions, keep_text: KeepText | None, limits: Limits) -> Table:
    with _opened(source, limits) as workbook:
        name = options.sheet if options.sheet in workbook.sheet_names else None
        name = name or chosen_sheet(source.name, _names(workbook), options.sheet, "sheet")
        try:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
            merged = sheet.merged_cell_ranges or []
        except MergedCellsNotSupported:  # ODS
            sheet, merged = workbook.get_sheet_by_name(name, load_merged_cells=False), []
        last_row, last_column = sheet.end or (0, 0)
        limits.check("cells", (last_row + 1) * (last_column + 1), source.name)
    how = replace(options, sheet=name, encoding=None, separator=None)
    head = first_rows((list(map(as_text, row)) for row in _rows(sheet, merged)), how.skip_rows)
    layout = find_layout(source.name, head, how)
    # In blocks, since a sheet's cells as Python objects take several times the memory of its numbers.
    blocks = batched(islice(_rows(sheet, merged), layout.body, None), BLOCK_CELLS // len(layout.names) + 1)
    body = pd.concat([_frame(block, len(layout.names)) for block in blocks] or [_frame([], len(layout.names))])
    last_rows = [[as_text(cell).strip() for cell in row] for row in body[-FOOTNOTE_ROWS:].itertuples(index=False)]
    count, layout = without_footer(reversed(last_rows), layout)
    body = body[: len(body) - count].infer_objects()
    body.index = pd.RangeIndex(layout.body + 1, layout.body + 1 + len(body))
    kept = kept_as_text(source.name, layout, options, keep_text)
    return assemble(source.name, body, layout, how, kept)


@contextmanager
def _opened(source: Source, limits: Limits) -> Iterator[CalamineWorkbook]:
    with source.parsing(KIND, "zip"), source.open() as file:
        if zipfile.is_zipfile(file):
            check_zip(source, limits)
            limits.check("cells", spanned_cells(zipfile.ZipFile(file)), source.name)
        file.seek(0)
        yield CalamineWorkbook.from_filelike(file)


def _names(workbook: CalamineWorkbook) -> list[str]:
    """The sheets that a person sees and that hold something."""
    names = [
        sheet.name
        for sheet in workbook.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ]
    if len(names) == 1:
        return names
    return [name for name in names if workbook.get_sheet_by_name(name, load_merged_cells=False).height]


def _rows(sheet: CalamineSheet, merged: list[tuple[tuple[int, int], tuple[int, int]]]) -> Iterator[list[Any]]:
    """Yield the rows from the sheet's corner on. A cell that is merged down several rows stands in each of them."""
    margin, above = [""] * (sheet.start or (0, 0))[1], list[Any]()
    continued: defaultdict[int, list[int]] = defaultdict(list)
    for (top, left), (bottom, right) in merged:
        for at in range(top + 1, min(bottom, (sheet.end or (0, 0))[0]) + 1) if left == right else ():
            continued[at].append(left)
    for at, cells in enumerate(sheet.iter_rows() if sheet.end else ()):
        row = [*margin, *cells]
        for column in continued.get(at, ()):
            row[column : column + 1] = above[column : column + 1]
        yield (above := row)


def _frame(rows: list[list[Any]], width: int) -> pd.DataFrame:
    cells = np.array(rows, object).reshape(-1, width)
    cells[cells == ""] = np.nan
    return pd.DataFrame(cells).infer_objects()
