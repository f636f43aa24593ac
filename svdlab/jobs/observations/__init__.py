"""The rows and columns of a table that PCA and clustering work on."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from svdlab.core.arrays import Array
from svdlab.core.pca.preprocessing import Preprocessor, preprocess
from svdlab.core.pca.summary import Summary
from svdlab.errors import InputError
from svdlab.formats.tables import Table
from svdlab.formats.tables.roles import GROUP_HEADING, TEXT, notes_on
from svdlab.jobs.observations.annotations import annotate
from svdlab.jobs.observations.missing import imputed, without_gaps
from svdlab.jobs.observations.names import find_rows, row_names
from svdlab.jobs.observations.preparation import USUAL, Preparation
from svdlab.jobs.observations.recoding import Recoding, categories, levels_of, numbers
from svdlab.jobs.observations.recognition import category_columns, coded_groups
from svdlab.progress import Progress, silent
from svdlab.wording import left_out, listed, quoted

MOST_NAMED = 50  # more constant columns than this are only counted


@dataclass(frozen=True, eq=False)
class Observations:
    """The finite `values` of these `rows` (positions) of a table, under the names `columns`.

    `labels` are the table's columns that describe the rows, and `added` holds such columns from elsewhere.
    """

    table: Table
    columns: tuple[str, ...]
    rows: Array
    values: Array
    notes: tuple[str, ...]
    labels: tuple[str, ...]
    preparation: Preparation = USUAL
    recoding: Recoding = field(default_factory=lambda: Recoding(()))
    added: pd.DataFrame | None = None

    @cached_property
    def annotations(self) -> pd.DataFrame:
        """All that describes the rows, for every row of the table."""
        return pd.concat([self.table.frame[list(self.labels)], self.added], axis=1)

    @property
    def variable_count(self) -> int:
        """Count a column of categories once, though it has an indicator for each."""
        return len(self.recoding.sources if self.recoding.levels else self.columns)

    def names(self, chosen: Array) -> list[str]:
        """Name some of the rows in use."""
        return row_names(self.table, self.rows[chosen])

    def column(self, name: str, chosen: Array | slice = slice(None)) -> "pd.Series[Any]":
        """Any annotation or column of the table, in the rows in use or in some of them."""
        frame = self.annotations if name in self.annotations else self.table.frame
        if name not in frame:
            raise _no_column(self.table, name)
        return frame[name].iloc[self.rows[chosen]]

    def in_all_rows(self, results: pd.DataFrame) -> pd.DataFrame:
        """Results for the rows in use, lined up with the table: a row that was dropped stays empty."""
        frame = self.table.frame
        return results.set_axis(self.rows).reindex(range(len(frame))).set_axis(frame.index)


def label_column(table: Table) -> str | None:
    """Find the column of true groups, by its heading."""
    return next(filter(GROUP_HEADING.fullmatch, table.with_role("group")), None)


def colour_column(table: Table, added: pd.DataFrame | None = None) -> str | None:
    """Choose the groups that colour a plot unasked. Those that the user added come first."""
    groups = [] if added is None else [name for name in added if 1 < added[name].nunique() < added[name].count()]
    return next(filter(None, [*map(str, groups), label_column(table), *table.with_role("group")]), None)


def marked_by(preparation: Preparation, table: Table, *marks: str | None) -> Preparation:
    """Make the measurements that colour or shape a plot supplementary, so that they cannot cause its pattern."""
    measures = [name for name in marks if name and name in table.roles and table.roles[name].role == "measure"]
    return replace(preparation, supplementary=tuple(dict.fromkeys([*preparation.supplementary, *measures])))


def observe(table: Table, preparation: Preparation = USUAL, *, progress: Progress = silent) -> Observations:
    """Take the chosen rows and columns, drop or fill what is missing, and prepare the rest."""
    how, added = preparation, annotate(table, preparation.sheet, preparation.groups)
    numeric, categorical, notes = _variables(table, how, list(added.frame.columns))
    aside, values = find_rows(table, how.leave_out + how.supplementary_rows), numbers(table, numeric)
    rows = np.delete(np.arange(len(values)), aside)
    if len(rows) < 2:
        raise nothing_varies(table.name)
    notes += [*added.notes, *left_out(how.leave_out, "rows, as you chose")]
    progress(0, 1)
    values, numeric = _varying(table, values[rows] if len(aside) else values, numeric, how, notes)
    gaps = np.column_stack([np.isnan(values), *(categories(table, name).iloc[rows].isna() for name in categorical)])
    if gaps.any():
        whole, kept = without_gaps(table, gaps, [*numeric, *categorical], how, notes)
        rows, values = rows[whole], values[np.ix_(whole, kept[: len(numeric)])]
        numeric, categorical = list(compress(numeric, kept)), list(compress(categorical, kept[len(numeric) :]))
        values, numeric = _varying(table, values, numeric, how, notes)
    levels = levels_of(table, categorical, rows)
    notes += left_out([name for name in levels if len(levels[name]) < 2], "constant or empty")
    levels = {name: found for name, found in levels.items() if len(found) > 1}
    if not numeric and not levels:
        raise nothing_varies(table.name)
    if how.method != "ca" and not how.columns and (coded := coded_groups(values, numeric)):
        notes.append(
            f"Analysed as numbers, though they may be groups: {listed(coded)}. If so, make them supplementary."
        )
    if how.method == "ca":
        rows, values = _counted_rows(table, rows, values, notes)
    values = imputed(values, notes, progress) if how.impute else values
    progress(1, 1)
    values, preprocessor = preprocess(values, how.steps) if numeric else (values, Preprocessor())
    recoding = Recoding(numeric, levels, preprocessor)
    values = np.hstack([values, *recoding.indicators(table, rows)]) if levels else values
    described = [*table.with_role("name", "group", "time"), *how.supplementary, how.label]
    labels = pd.Index(described).intersection(table.frame.columns, sort=False).difference(numeric, sort=False)
    return Observations(table, recoding.names, rows, values, tuple(notes), tuple(labels), how, recoding, added.frame)


def nothing_varies(name: str) -> InputError:
    return InputError(f"No column in use varies in {name}: it needs two or more rows that differ.")


def _no_column(table: Table, name: str) -> InputError:
    return InputError(f"{table.name} has no column {quoted(name)}: choose from {listed(list(table.frame.columns))}.")


def _variables(table: Table, how: Preparation, added: Sequence[str]) -> tuple[list[str], list[str], list[str]]:
    """Choose the columns of numbers and those of categories, and note which others there are."""
    aside, takes_categories = {how.label, *how.supplementary}, how.method in ("mca", "famd")
    for name in filter(None, (*(how.columns or ()), *how.supplementary, how.label)):
        if name not in table.frame.columns and (name not in added or name not in aside):
            raise _no_column(table, name)
    groups = category_columns(table, how.method) if takes_categories else []
    usual = groups if how.method == "mca" else [*table.with_role("measure"), *groups]
    chosen = [name for name in dict.fromkeys(how.columns or usual) if name not in aside]
    words = set(chosen) if how.method == "mca" else {*groups, *table.text_columns} if takes_categories else set()
    if not chosen:
        needs = "categories" if how.method == "mca" else "numbers"
        way = "for categories, choose the method MCA" if table.with_role("group") else "check how it is read"
        raise InputError(f"{table.name} has no column of {needs} to analyse: {way}.")
    # Nobody expects plain text or the true groups to be measured, so those need no note.
    known = aside | words
    unused = {name: found for name, found in table.roles.items() if found.reason != TEXT and name not in known}
    measured = [name for name in table.with_role("measure") if name not in known] if how.method == "mca" else []
    notes = [] if how.columns else [*notes_on(unused), *left_out(measured, "measurements, which FAMD would use")]
    if how.supplementary:
        notes.append(f"Supplementary, so shown but not analysed: {listed(how.supplementary)}.")
    return [name for name in chosen if name not in words], [name for name in chosen if name in words], notes


def _counted_rows(table: Table, rows: Array, counts: Array, notes: list[str]) -> tuple[Array, Array]:
    """Check a table for CA, and leave out its rows of zeros."""
    used = counts.any(axis=1)
    if counts.min() < 0 or counts.shape[1] < 2 or used.sum() < 2:
        raise InputError(f"CA needs two or more rows and columns of counts, none negative: use PCA for {table.name}.")
    notes += left_out(row_names(table, rows[~used]), "rows without counts")
    return rows[used], counts[used]


def _varying(
    table: Table, values: Array, columns: list[str], how: Preparation, notes: list[str]
) -> tuple[Array, list[str]]:
    """Leave out the constant columns, and refuse one whose squares would overflow or vanish."""
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    sizes = np.maximum(np.abs(low), np.abs(high))
    # In CA, equal counts are unequal shares of their rows.
    varies = sizes > 0 if how.method == "ca" else high - low > Summary.ROUNDING * sizes
    if (extreme := (high > low) & varies & ((high - low > 1e140) | (high - low < 1e-140))).any():
        raise InputError(f"In {table.name}, {quoted(columns[np.argmax(extreme)])} cannot be squared: rescale it.")
    if len(constant := list(compress(columns, ~varies))) > MOST_NAMED:
        notes.append(f"Left out (constant or empty): {len(constant):,} variables.")
    else:
        notes += left_out(constant, "constant or empty")
    return values if varies.all() else values[:, varies], list(compress(columns, varies))
