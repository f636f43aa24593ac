"""Writing tables. Excel opens its files correctly, and takes no text in them for a formula."""

import io
import math
from collections.abc import Mapping
from itertools import chain
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from svdlab.choices import TABLE_SUFFIXES
from svdlab.errors import InputError
from svdlab.formats.tables.numbers import complex_text

EXCEL_ROWS, EXCEL_COLUMNS, EXCEL_CHARACTERS = 1_048_576, 16_384, 32_767


def write_table(frame: pd.DataFrame, suffix: str = ".csv", *, index: bool = False) -> bytes:
    """The file that `suffix` names. With `index`, the row names are its first column."""
    match suffix.lower():
        case ".csv":
            return write_csv(frame, index=index)
        case ".tsv":
            return write_csv(frame, index=index, separator="\t")
        case ".xlsx":
            return write_xlsx({"Table": frame}, index=index)
        case ".parquet":
            return frame.rename(columns=str).to_parquet(index=index)
    raise InputError(f"A table cannot be saved as “{suffix}”: end the name in {', '.join(TABLE_SUFFIXES)}.")


def write_csv(frame: pd.DataFrame, *, index: bool = False, header: bool = True, separator: str = ",") -> bytes:
    """Write UTF-8 with the mark that Excel needs. Text that could start a formula gets an apostrophe before it."""
    from svdlab.formats.tables.csv_output import csv_bytes

    return csv_bytes(_as_written(frame, index), header, separator)


def write_xlsx(sheets: Mapping[str, pd.DataFrame], *, index: bool = False) -> bytes:
    """A sheet for each frame. Text is stored as text, so it needs no apostrophe."""
    import xlsxwriter

    file = io.BytesIO()
    # XlsxWriter keeps its parts in files, and leaves them behind if it fails.
    with (
        TemporaryDirectory() as parts,
        xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": parts}) as workbook,
    ):
        for title, frame in sheets.items():
            if len(frame) >= EXCEL_ROWS or frame.shape[1] + index > EXCEL_COLUMNS:
                raise InputError(f"{len(frame):,} × {frame.shape[1]:,} cells do not fit an Excel sheet: save as CSV.")
            sheet, written = workbook.add_worksheet(title), _as_written(frame, index)
            sheet.freeze_panes(1, int(index))
            for row, cells in enumerate(chain([tuple(written.columns)], written.itertuples(index=False, name=None))):
                for column, cell in enumerate(cells):
                    if _is_exact_in_excel(cell):
                        sheet.write_number(row, column, cell)
                    elif not pd.isna(cell) and sheet.write_string(row, column, str(cell)):
                        raise InputError(f"Row {row} has more than Excel's {EXCEL_CHARACTERS:,} letters: save as CSV.")
    return file.getvalue()


def _as_written(frame: pd.DataFrame, index: bool) -> pd.DataFrame:
    """Make text of the headings and of complex numbers, and with `index` a first column of the row names."""
    written = frame.set_axis(list(map(str, frame.columns.tolist())), axis=1)
    for at, kind in enumerate(frame.dtypes.tolist()):
        if kind.kind == "c":
            written.isetitem(at, frame.iloc[:, at].map(complex_text, na_action="ignore").array)
    if index:
        written.insert(0, str(frame.index.name or ""), frame.index.to_flat_index(), allow_duplicates=True)
    return written


def _is_exact_in_excel(cell: object) -> bool:
    if isinstance(cell, float | np.floating):
        return math.isfinite(cell)
    return isinstance(cell, int | np.integer) and not isinstance(cell, bool) and abs(int(cell)) < 1e15
