"""XLSX, XLS and ODS."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from python_calamine import CalamineWorkbook, MergedCellsNotSupported, SheetTypeEnum, SheetVisibleEnum

from svdlab.formats.bundles import check_zip
from svdlab.formats.limits import Limits
from svdlab.formats.source import Source
from svdlab.formats.tables.columns import as_text, assemble, kept_as_text
from svdlab.formats.tables.extents import spanned_cells
from svdlab.formats.tables.footers import FOOTNOTE_ROWS, footnotes
from svdlab.formats.tables.layout import find_layout, first_rows
from svdlab.formats.tables.options import KeepText, TableOptions
from svdlab.formats.tables.table import Table, chosen_sheet

KIND = "a workbook"


def sheet_names(source: Source, limits: Limits) -> list[str]:
    with _opened(source, limits) as workbook:
        return _names(workbook)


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
        rows = _unmerged(sheet.to_python(skip_empty_area=False), merged)
    how = replace(options, sheet=name, encoding=None, separator=None)
    layout = find_layout(source.name, first_rows((list(map(as_text, row)) for row in rows), how.skip_rows), how)
    del rows[: layout.body]
    count, notes = footnotes([[as_text(cell).strip() for cell in row] for row in rows[-FOOTNOTE_ROWS:]], layout)
    cells = np.array(rows[: len(rows) - count], object).reshape(-1, len(layout.names))
    cells[cells == ""] = np.nan
    body = pd.DataFrame(cells, pd.RangeIndex(layout.body + 1, layout.body + 1 + len(cells))).infer_objects()
    kept = kept_as_text(source.name, layout, options, keep_text)
    return assemble(source.name, body, replace(layout, notes=layout.notes + notes), how, kept)


@contextmanager
def _opened(source: Source, limits: Limits) -> Iterator[CalamineWorkbook]:
    with source.parsing(KIND), source.open() as file:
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
    return (
        names
        if len(names) == 1
        else [name for name in names if workbook.get_sheet_by_name(name, load_merged_cells=False).height]
    )


def _unmerged(rows: list[list[Any]], merged: list[tuple[tuple[int, int], tuple[int, int]]]) -> list[list[Any]]:
    """Copy a cell that is merged down several rows into each of them."""
    for (top, left), (bottom, right) in merged:
        for row in rows[top + 1 : bottom + 1] if left == right else ():
            row[left : left + 1] = rows[top][left : left + 1]
    return rows
