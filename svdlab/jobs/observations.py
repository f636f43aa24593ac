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
from svdlab.formats.tables.columns import as_text
from svdlab.progress import Progress, silent
from svdlab.wording import left_out, quoted

ID_NAME = re.compile(r"(?i:(.*[\W_])?id|编号)|.*[a-z]I[dD]")
COUNTER_NAME = re.compile(r"(?i)index|no\.?|nr\.?|row|#|unnamed: 0|序号")
LABEL_NAME = re.compile(r"(?i)label|class|target|cluster|group|species")


@dataclass(frozen=True)
class Preparation:
    """How a table becomes observations. Without `columns`, all measurements are used; `label` never is."""

    columns: tuple[str, ...] | None = None
    scale: bool = True
    impute: bool = False
    label: str | None = None


USUAL = Preparation()


@dataclass(frozen=True, eq=False)
class Observations:
    """The finite `values` of these `rows` (positions) and `columns` of a table. `labels` describe the rows."""

    table: Table
    columns: tuple[str, ...]
    rows: Array
    values: Array
    notes: tuple[str, ...]
    labels: tuple[str, ...]
    preparation: Preparation = USUAL

    def names(self, chosen: Array) -> list[str]:
        """Name some of the rows in use, by their own names or else their numbers."""
        if self.table.how.row_names:
            return [str(name) for name in self.table.frame.index[self.rows[chosen]]]
        if ids := next(filter(ID_NAME.fullmatch, self.labels), None):
            return [as_text(cell) for cell in self.column(ids, chosen)]
        return [f"row {row + 1}" for row in self.rows[chosen]]

    def column(self, name: str, chosen: Array | slice = slice(None)) -> "pd.Series[Any]":
        """Any column of the table, in the rows in use or in some of them."""
        return self.table.frame[name].iloc[self.rows[chosen]]

    def in_all_rows(self, results: pd.DataFrame) -> pd.DataFrame:
        """Results for the rows in use, lined up with the table: a row that was dropped stays empty."""
        frame = self.table.frame
        return results.set_axis(self.rows).reindex(range(len(frame))).set_axis(frame.index)


def non_measurements(frame: pd.DataFrame) -> dict[str, str]:
    """The columns of whole numbers that count, identify or classify the rows, each with that reason."""
    found = {}
    for name, kind in frame.dtypes.items():
        named = ID_NAME.fullmatch(name := str(name)) or LABEL_NAME.fullmatch(name)
        if kind.kind not in ("iuf" if named else "iu") or ((column := frame[name].dropna()) % 1).any():
            continue
        counts = len(column) >= 5 and column.iloc[0] in (0, 1) and np.all(np.diff(column) == 1)
        if counts or (COUNTER_NAME.fullmatch(name) and column.is_unique):
            found[name] = "row numbers"
        elif named and (ID_NAME.fullmatch(name) or column.nunique() <= len(column) / 2):
            found[name] = "ids" if ID_NAME.fullmatch(name) else "groups"
    return found


def label_column(table: Table) -> str | None:
    """A column whose name says that it holds the true groups."""
    named = filter(LABEL_NAME.fullmatch, table.frame.columns)
    return next((name for name in named if name in table.text_columns or non_measurements(table.frame[[name]])), None)


def colour_column(table: Table) -> str | None:
    return label_column(table) or next(iter(table.text_columns), None)


def usual_columns(table: Table) -> tuple[str, ...]:
    """The columns that hold measurements."""
    others = non_measurements(table.frame)
    return tuple(column for column in table.numeric_columns if column not in others)


def observe(table: Table, preparation: Preparation = USUAL, *, progress: Progress = silent) -> Observations:
    """Take the chosen columns but for constant ones, and drop or fill the rows with missing values."""
    columns: Sequence[str] | None = preparation.columns
    impute, label, others = preparation.impute, preparation.label, non_measurements(table.frame)
    notes = [] if columns else [*notes_on(others), *left_out(_nearly_numbers(table), "text")]
    columns = list(dict.fromkeys(columns or (name for name in table.numeric_columns if name not in others)))
    if label in columns:
        columns.remove(label)
        notes += left_out([label], "groups")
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
        from svdlab.core.pca.imputation import impute_missing

        values, rank = impute_missing(values, progress=progress)
        notes.append(f"Missing cells filled by iterative SVD of rank {rank}: {filled:,}.")
    labels = table.frame.columns.intersection([*table.text_columns, *others]).difference(columns, sort=False)
    return Observations(table, tuple(columns), rows, values, tuple(notes), tuple(labels), preparation)


def notes_on(others: dict[str, str]) -> list[str]:
    reasons = {reason: [name for name in others if others[name] == reason] for reason in others.values()}
    return [note for reason, names in reasons.items() for note in left_out(names, reason)]


def dropped(rows: int, kept: int) -> str:
    return f"Rows dropped for their gaps: {rows - kept:,} of {rows:,}."


def nothing_varies(name: str) -> InputError:
    return InputError(f"No column in use varies in {name}: it needs two or more rows that differ.")


def _nearly_numbers(table: Table) -> list[str]:
    """Text columns that the user may take for numbers, such as one full of “<0.1” or “12 kg”."""
    cells = table.frame[table.text_columns][:1000].astype("str")
    return [name for name in cells.columns if cells[name].str.match(r"\W{0,2}\d").any()]


def _varying(table: Table, values: Array, columns: list[str], notes: list[str]) -> tuple[Array, list[str]]:
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    varies = high - low > Summary.ROUNDING * np.maximum(np.abs(low), np.abs(high))
    if not varies.any():
        raise nothing_varies(table.name)
    if (extreme := varies & ((high - low > 1e140) | (high - low < 1e-140))).any():
        raise InputError(f"In {table.name}, {quoted(columns[np.argmax(extreme)])} cannot be squared: rescale it.")
    notes += left_out(np.compress(~varies, columns).tolist(), "constant or empty")
    return values if varies.all() else values[:, varies], np.compress(varies, columns).tolist()
