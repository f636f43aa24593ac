"""The rows and columns of a table that PCA and clustering work on."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from svdlab.core.arrays import Array
from svdlab.core.pca.summary import Summary
from svdlab.errors import InputError
from svdlab.formats.tables import Table
from svdlab.formats.tables.table import listed, quoted
from svdlab.progress import Progress, silent

ID_NAME = re.compile(r"(?i:(.*[\W_])?id|index|no\.?|nr\.?|row|#|unnamed: 0|序号|编号)|.*[a-z]I[dD]")
LABEL_NAME = re.compile(r"(?i)label|class|target|cluster|group|species")


@dataclass(frozen=True, eq=False)
class Observations:
    """`values` holds these `rows` (positions) and `columns` of the table, all finite."""

    table: Table
    columns: tuple[str, ...]
    rows: Array
    values: Array
    notes: tuple[str, ...]

    def names(self, chosen: Array) -> list[str]:
        """Of some of the rows in use: their own names, or their numbers."""
        if self.table.how.row_names:
            return [str(name) for name in self.table.frame.index[self.rows[chosen]]]
        return [f"row {row + 1}" for row in self.rows[chosen]]

    def column(self, name: str, chosen: Array | slice = slice(None)) -> "pd.Series[Any]":
        """Any column of the table, in the rows in use or in some of them."""
        return self.table.frame[name].iloc[self.rows[chosen]]

    def in_all_rows(self, results: pd.DataFrame) -> pd.DataFrame:
        """Results for the rows in use, lined up with the table: a row that was dropped stays empty."""
        frame = self.table.frame
        return results.set_axis(self.rows).reindex(range(len(frame))).set_axis(frame.index)


def row_numbers(frame: pd.DataFrame) -> list[str]:
    """Columns of whole numbers that count the rows, or that are all different and named as an id."""
    found = []
    for name in frame.columns[[kind.kind in "iu" for kind in frame.dtypes]]:
        values = frame[name].to_numpy()
        counts = len(values) >= 5 and values[0] in (0, 1) and np.all(np.diff(values) == 1)
        if counts or (ID_NAME.fullmatch(name) and frame[name].is_unique):
            found.append(name)
    return found


def label_column(table: Table) -> str | None:
    """A column whose name says that it holds the true groups."""
    return next(filter(LABEL_NAME.fullmatch, table.frame.columns), None)


def usual_columns(table: Table) -> tuple[str, ...]:
    """The columns of numbers, but for row numbers."""
    left_out = set(row_numbers(table.frame))
    return tuple(column for column in table.numeric_columns if column not in left_out)


def observe(
    table: Table,
    columns: Sequence[str] | None = None,
    *,
    impute: bool = False,
    label: str | None = None,
    progress: Progress = silent,
) -> Observations:
    """These columns or the usual ones, but never `label` or a constant one. Rows with gaps are dropped or filled."""
    notes = [] if columns else left_out(row_numbers(table.frame), "row numbers")
    columns = list(dict.fromkeys(columns or usual_columns(table)))
    if label in columns:
        columns.remove(label)
        notes += left_out([label], "the true groups")
    values = table.numbers(columns)
    values, columns = _varying(table, values, columns, notes)
    rows, gaps = np.arange(len(values)), np.isnan(values)
    if gaps.any():
        rows = np.flatnonzero(~(gaps.all(axis=1) if impute else gaps.any(axis=1)))
        worst = quoted(columns[int(np.argmax(gaps.sum(axis=0)))])
        if len(rows) < 2:
            raise InputError(f"{table.name} has under two rows without gaps: leave out {worst}, or impute the gaps.")
        if len(rows) < len(values):
            notes.append(f"{dropped(len(values), len(rows))} Most gaps are in {worst}.")
        values, columns = _varying(table, values[rows], columns, notes)
    if impute and (filled := int(np.isnan(values).sum())):
        from svdlab.core.pca.imputation import imputed

        values, rank = imputed(values, progress=progress)
        notes.append(f"Missing cells filled by iterative SVD of rank {rank}: {filled:,}.")
    return Observations(table, tuple(columns), rows, values, tuple(notes))


def left_out(columns: Sequence[str], reason: str) -> list[str]:
    return [f"Left out, as {reason}: {listed(columns)}."] if columns else []


def dropped(rows: int, kept: int) -> str:
    return f"Rows dropped for their gaps: {rows - kept:,} of {rows:,}."


def nothing_varies(name: str) -> InputError:
    return InputError(f"No column in use varies in {name}: it needs two or more rows that differ.")


def _varying(table: Table, values: Array, columns: list[str], notes: list[str]) -> tuple[Array, list[str]]:
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    varies = high - low > Summary.ROUNDING * np.maximum(np.abs(low), np.abs(high))
    if not varies.any():
        raise nothing_varies(table.name)
    if (extreme := varies & ((high - low > 1e140) | (high - low < 1e-140))).any():
        raise InputError(f"In {table.name}, {quoted(columns[np.argmax(extreme)])} cannot be squared: rescale it.")
    notes += left_out(np.compress(~varies, columns).tolist(), "constant or empty")
    return values if varies.all() else values[:, varies], np.compress(varies, columns).tolist()
