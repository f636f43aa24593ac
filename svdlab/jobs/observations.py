"""The rows and columns of a table that PCA and clustering work on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from svdlab.core.arrays import Array
from svdlab.core.pca.summary import Summary
from svdlab.errors import InputError
from svdlab.formats.tables import Table
from svdlab.formats.tables.numbers import as_text
from svdlab.formats.tables.roles import GROUP_HEADING, TEXT, notes_on
from svdlab.progress import Progress, silent
from svdlab.wording import left_out, quoted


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
        if ids := next((name for name in self.table.with_role("name") if name in self.labels), None):
            return [as_text(cell) for cell in self.column(ids, chosen)]
        return [f"row {row}" for row in self.table.row_numbers[self.rows[chosen]]]

    def column(self, name: str, chosen: Array | slice = slice(None)) -> "pd.Series[Any]":
        """Any column of the table, in the rows in use or in some of them."""
        return self.table.frame[name].iloc[self.rows[chosen]]

    def in_all_rows(self, results: pd.DataFrame) -> pd.DataFrame:
        """Results for the rows in use, lined up with the table: a row that was dropped stays empty."""
        frame = self.table.frame
        return results.set_axis(self.rows).reindex(range(len(frame))).set_axis(frame.index)


def label_column(table: Table) -> str | None:
    """Find the column of true groups, by its heading."""
    return next(filter(GROUP_HEADING.fullmatch, table.with_role("group")), None)


def colour_column(table: Table) -> str | None:
    return label_column(table) or next(iter(table.with_role("group")), None)


def has_missing_values(table: Table) -> bool:
    return bool(table.frame[table.with_role("measure")].isna().any(axis=None))


def observe(table: Table, preparation: Preparation = USUAL, *, progress: Progress = silent) -> Observations:
    """Take the chosen columns but for constant ones, and drop or fill the rows with missing values."""
    columns: Sequence[str] | None = preparation.columns
    impute, label = preparation.impute, preparation.label
    # Nobody expects plain text or the true groups to be measured, so those need no note.
    notable = {name: found for name, found in table.roles.items() if found.reason != TEXT and name != label}
    notes = [] if columns else list(notes_on(notable))
    columns = [name for name in dict.fromkeys(columns or table.with_role("measure")) if name != label]
    values = table.numbers(columns)
    values, columns = _varying(table, values, columns, notes)
    rows, gaps = np.arange(len(values)), np.isnan(values)
    if gaps.any():
        rows = np.flatnonzero(~(gaps.all(axis=1) if impute else gaps.any(axis=1)))
        worst = quoted(columns[int(np.argmax(gaps.sum(axis=0)))])
        if len(rows) < 2:
            raise InputError(f"{table.name} has under two rows without missing values: leave out {worst}, or impute.")
        if len(rows) < len(values):
            notes.append(f"{dropped(len(values), len(rows))} Most are missing in {worst}.")
        values, columns = _varying(table, values[rows], columns, notes)
    if impute and (filled := int(np.isnan(values).sum())):
        from svdlab.core.imputation import impute_missing

        values, rank = impute_missing(values, progress=progress)
        notes.append(f"Missing cells filled from a model of rank {rank}: {filled:,}.")
    labels = pd.Index(table.with_role("name", "group", "time")).difference(columns, sort=False)
    return Observations(table, tuple(columns), rows, values, tuple(notes), tuple(labels), preparation)


def dropped(rows: int, kept: int) -> str:
    return f"Rows left out for their missing values: {rows - kept:,} of {rows:,}."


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
