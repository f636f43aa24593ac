"""A frame as CSV. Arrow formats a whole run of like columns at once, so a wide table is as fast as a tall one."""

import codecs
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from svdlab.core.arrays import Array
from svdlab.core.parallel import in_parallel

BLOCK_CELLS = 500_000  # written by one core at a time

_FORMULA = r"\s*[=+\-@＝＋－＠]|[\t\r]"
_HARMLESS = r"[+-]?(\d+([.,]\d*)?|\.\d+)([eE][+-]?\d+)?([+-][\d.]+(e[+-]\d+)?i)?|[+-]+"
_NEEDS_QUOTES = r'[,;\t"\r\n]'
_TEXT = pa.large_string()


def csv_bytes(frame: pd.DataFrame, header: bool, separator: str) -> bytes:
    """Write the columns, whose headings are text. If any text of a column needs quotes, all of it gets them."""
    parts, step = list(_parts(frame)), BLOCK_CELLS // (frame.shape[1] or 1) + 1

    def lines(start: int) -> bytes:
        fields = (_fields(part[start : start + step], separator) for part in parts)
        rows = pc.binary_join_element_wise(*fields, pa.scalar(separator, _TEXT))
        return bytes(_joined(rows, len(rows), "\n")[0].as_buffer()) + b"\n"

    top = [separator.join(_as_fields(frame.columns.to_series()).to_pylist()).encode() + b"\n"] if header else []
    return b"".join([codecs.BOM_UTF8, *top, *in_parallel(lines, range(0, len(frame) if parts else 0, step))])


def _parts(frame: pd.DataFrame) -> Iterator[Array | pa.Array]:
    """Yield a matrix for each run of numeric columns of one type, and the finished fields of each other column."""
    end = 0
    for kind, run in groupby(frame.dtypes.tolist()):
        start, end = end, end + len(list(run))
        if isinstance(kind, np.dtype) and kind.kind in "iuf":
            yield frame.iloc[:, start:end].to_numpy()
        else:
            yield from (_as_fields(frame.iloc[:, at]) for at in range(start, end))


def _fields(part: Array | pa.Array, separator: str) -> pa.Array:
    """Return the text of each row of a part."""
    if not isinstance(part, np.ndarray):
        return part
    cells = pa.array(part.ravel(), from_pandas=True).cast(_TEXT).fill_null("")
    return _joined(cells, part.shape[1], separator)


def _joined(texts: pa.Array, count: int, separator: str) -> pa.Array:
    """Join every `count` texts into one."""
    groups = pa.LargeListArray.from_arrays(np.arange(0, len(texts) + 1, count), texts)
    return pc.binary_join(groups, pa.scalar(separator, _TEXT))


def _as_fields(column: "pd.Series[Any]") -> pa.Array:
    """Make text of a column, with formulas escaped and quotes where they are needed."""
    if column.dtype.kind not in "iuf":
        column = column.astype("str")
        if (risky := column.str.match(_FORMULA)).any():
            column = column.mask(risky & ~column.str.fullmatch(_HARMLESS), "'" + column)
        if column.str.contains(_NEEDS_QUOTES).any():
            column = '"' + column.str.replace('"', '""') + '"'
    return pa.chunked_array(pa.array(column)).combine_chunks().cast(_TEXT).fill_null("")
