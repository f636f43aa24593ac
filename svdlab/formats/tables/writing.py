"""The one writer of tables. Excel opens its files rightly, and takes no text in them for a formula."""

import csv
import io
import math
import re
from collections.abc import Mapping
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from svdlab.choices import TABLE_SUFFIXES
from svdlab.core.parallel import in_parallel
from svdlab.errors import InputError
from svdlab.formats.tables.numbers import complex_text

EXCEL_ROWS, EXCEL_COLUMNS, EXCEL_CHARACTERS = 1_048_576, 16_384, 32_767
BLOCK_CELLS = 500_000  # written by one core at a time

_FORMULA = r"\s*[=+\-@＝＋－＠]|[\t\r]"
_HARMLESS = r"[+-]?(\d+([.,]\d*)?|\.\d+)([eE][+-]?\d+)?([+-][\d.]+(e[+-]\d+)?i)?|[+-]+"
_NEEDS_QUOTES = r'[,;\t"\r\n]'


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
    import pyarrow as pa
    from pyarrow import csv as arrow_csv

    names, columns = _columns(frame, index)
    columns = [column if column.dtype.kind in "iuf" else _escape_formulas(column) for column in columns]
    quoted = any(column.str.contains(_NEEDS_QUOTES).any() for column in columns if column.dtype.kind not in "iuf")
    top = io.StringIO()
    if header:
        quote_all = re.search(_NEEDS_QUOTES, "".join(names))
        csv.writer(
            top, delimiter=separator, lineterminator="\n", quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL
        ).writerow(_escape_formulas(pd.Series(names)))
    style = arrow_csv.WriteOptions(
        include_header=False, delimiter=separator, quoting_style="needed" if quoted else "none"
    )
    table, step = pa.table([pa.array(column) for column in columns], names), max(BLOCK_CELLS // (len(names) or 1), 256)

    def block(start: int) -> Any:
        file = pa.BufferOutputStream()
        arrow_csv.write_csv(table.slice(start, step), file, style)
        return file.getvalue()

    return b"".join([top.getvalue().encode("utf-8-sig"), *in_parallel(block, range(0, len(table), step))])


def write_xlsx(sheets: Mapping[str, pd.DataFrame], *, index: bool = False) -> bytes:
    """A sheet for each frame. Text is stored as text, so it needs no apostrophe."""
    import xlsxwriter

    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"constant_memory": True}) as workbook:
        for title, frame in sheets.items():
            if len(frame) >= EXCEL_ROWS or frame.shape[1] + index > EXCEL_COLUMNS:
                raise InputError(f"{len(frame):,} × {frame.shape[1]:,} cells do not fit an Excel sheet: save as CSV.")
            sheet, (names, columns) = workbook.add_worksheet(title), _columns(frame, index)
            sheet.freeze_panes(1, int(index))
            for row, cells in enumerate(chain([names], zip(*columns, strict=True))):
                for column, cell in enumerate(cells):
                    if _is_exact_in_excel(cell):
                        sheet.write_number(row, column, cell)
                    elif not pd.isna(cell) and sheet.write_string(row, column, str(cell)):
                        raise InputError(f"Row {row} has more than Excel's {EXCEL_CHARACTERS:,} letters: save as CSV.")
    return file.getvalue()


def _columns(frame: pd.DataFrame, index: bool) -> tuple[list[str], list["pd.Series[Any]"]]:
    names, columns = [str(name) for name in frame.columns], [column for _, column in frame.items()]
    columns = [
        column.map(complex_text, na_action="ignore") if column.dtype.kind == "c" else column for column in columns
    ]
    return ([str(frame.index.name or ""), *names], [frame.index.to_series(), *columns]) if index else (names, columns)


def _escape_formulas(column: "pd.Series[Any]") -> "pd.Series[Any]":
    text = column.astype("str")
    risky = text.str.match(_FORMULA)
    return text.mask(risky & ~text.str.fullmatch(_HARMLESS), "'" + text) if risky.any() else text


def _is_exact_in_excel(cell: object) -> bool:
    if isinstance(cell, float | np.floating):
        return math.isfinite(cell)
    return isinstance(cell, int | np.integer) and not isinstance(cell, bool) and abs(int(cell)) < 1e15
