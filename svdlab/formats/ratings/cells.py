"""A table's columns as ids, numbers and times, whether or not the reader kept them as text."""

import warnings

import numpy as np
import pandas as pd

from svdlab.core.arrays import Array
from svdlab.errors import InputError
from svdlab.formats.tables import Table
from svdlab.formats.tables.numbers import as_text, is_missing, is_number, read_number
from svdlab.wording import quoted

SAMPLED_ROWS = 2000
THUMBS = {"true": 1.0, "yes": 1.0, "like": 1.0, "false": 0.0, "no": 0.0, "dislike": 0.0}


def ids(table: Table, column: str) -> tuple[Array, "pd.Index[str]"]:
    """Each row's code, −1 for an empty cell, and the ids that the codes stand for."""
    cells = table.frame[column]
    if isinstance(cells.dtype, pd.CategoricalDtype):
        codes, written = cells.cat.codes.to_numpy(), cells.cat.categories
    else:
        codes, distinct = pd.factorize(cells)
        written = pd.Index([as_text(cell) for cell in distinct.tolist()], dtype="str")
    if (plain := plain_ids(written)) is written:
        return codes, written
    merged, names = pd.factorize(plain)
    return np.append(merged, -1)[codes], names


def plain_ids(written: "pd.Index[str]") -> "pd.Index[str]":
    """Give each id one spelling: one Unicode form, plain single spaces, and 12000 for 12000.0."""
    if not written.str.contains(r"[^ -~]|  |^\d+\.0$").any():
        return written
    spaced = written.str.normalize("NFC").str.replace("[\\s\u00a0\u2009\u202f\u3000]+", " ", regex=True).str.strip()
    return spaced.str.replace(r"^(\d+)\.0$", r"\1", regex=True)


def is_among(texts: "pd.Index[str]", known: "pd.Index[str]") -> Array:
    """Do what `texts.isin(known)` does. That converts each known text on every call, which is slow for many."""
    return np.asarray((known if known.is_unique else known.unique()).get_indexer(texts) >= 0)


def are_codes_in(table: Table, column: str) -> bool:
    """Tell whether a column holds codes that only look like numbers, as ISBNs do."""
    cells = table.frame[column][:SAMPLED_ROWS]
    return cells.dtype.kind not in "iuf" and bool(cells.astype("str").str.fullmatch(r"0\d{3,}X?|\d{9}X").any())


def numbers(table: Table, column: str) -> Array:
    """Gaps are NaN. Names a cell that is no number."""
    if table.frame[column].dtype.kind in "iuf" or column in table.faults:
        return table.numbers([column])[:, 0]
    codes, distinct = ids(table, column)
    if set(words := distinct.str.lower()) <= THUMBS.keys():
        return np.asarray(np.append([THUMBS[word] for word in words], np.nan)[codes])
    values = np.append(_values(table, distinct), np.nan)
    for code in np.flatnonzero(~np.isfinite(values[:-1])).tolist():
        if not is_missing(distinct[code]):
            where = table.place(int(np.argmax(codes == code)), column)
            raise InputError(f"In {table.name}, {quoted(distinct[code])} at {where} is not a number: mend the cell.")
    return np.asarray(values[codes])


def numeric_sample(table: Table, column: str) -> Array | None:
    """Numbers from all along a column, to tell what it holds; None if most are text."""
    cells = table.frame[column].iloc[:: table.shape[0] // SAMPLED_ROWS + 1]
    if cells.dtype.kind in "iuf":
        return cells.to_numpy(float)
    codes, distinct = pd.factorize(cells)
    is_word = np.array([not (is_number(cell) or is_missing(cell)) for cell in map(str, distinct)], bool)
    if is_word.any() and is_word[codes[codes >= 0]].mean() >= 0.5:
        return None
    return np.asarray(np.append(_values(table, distinct.astype("str")), np.nan)[codes])


def times(table: Table, column: str) -> Array | None:
    """Numbers that put the rows in order of time, with gaps first; None if the column cannot be read so."""
    if numeric_sample(table, column) is not None:
        return np.nan_to_num(numbers(table, column))
    codes, distinct = ids(table, column)
    moments = dates(distinct.where([not is_missing(cell) for cell in distinct.tolist()]))
    if moments is None:
        return None
    seconds = (moments - moments.min()).total_seconds().to_numpy() + 1
    return np.asarray(np.append(np.nan_to_num(seconds), 0)[codes])


def is_day_unclear(table: Table, column: str) -> bool:
    """Whether every date, like 1/2/2020, could have its day first or its month first."""
    if table.frame[column].dtype.kind in "iuf":
        return False
    return bool(ids(table, column)[1].str.match(r"((0?[1-9]|1[0-2])[-/]){2}").all())


def dates(cells: "pd.Index[str]") -> pd.DatetimeIndex | None:
    """In the one format that fits them all. Where either would, 1.2.2020 is in February and 1/2/2020 in January."""
    day_first = bool(cells[:100].str.contains(r"^\d\d?\.").any())
    with warnings.catch_warnings(action="ignore"):
        for form, first in [("ISO8601", False), (None, day_first), (None, not day_first), ("mixed", day_first)]:
            try:
                return pd.to_datetime(cells, format=form, dayfirst=first, utc=True)
            except (ValueError, OverflowError):
                continue
    return None


def _values(table: Table, cells: "pd.Index[str]") -> Array:
    """The reader cannot have seen a decimal comma in a column that it kept as text, so that is tried too."""
    mark = table.how.decimal or "."
    values = pd.to_numeric(cells.to_series(), errors="coerce").to_numpy(float, copy=True)
    for at in np.flatnonzero(np.isnan(values)).tolist():
        if number := read_number(cells[at], mark) or read_number(cells[at], ","):
            values[at] = number.value
    return values
