"""From a table's columns to numbers: categories become indicators."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from svdlab.core.arrays import Array
from svdlab.core.pca.preprocessing import Preprocessor
from svdlab.errors import InputError
from svdlab.formats.tables import Table
from svdlab.formats.tables.numbers import as_text
from svdlab.wording import listed, quoted

MOST_CATEGORIES = 500
NO_ANSWER = "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "?"


@dataclass(frozen=True, eq=False)
class Recoding:
    """How a row becomes values: its `numeric` columns are preprocessed, and indicators of the `levels` follow."""

    numeric: Sequence[str]
    levels: Mapping[str, Sequence[str]] = field(default_factory=dict)
    preprocessor: Preprocessor = field(default_factory=Preprocessor)

    @property
    def sources(self) -> list[str]:
        return [*self.numeric, *self.levels]

    @property
    def names(self) -> tuple[str, ...]:
        kept = np.array(self.numeric, object)[self.preprocessor.kept]
        return *kept, *(f"{column}: {level}" for column, levels in self.levels.items() for level in levels)

    def indicators(self, table: Table, rows: Array) -> list[Array]:
        """Return a block for each column of categories. It has NaN for a missing or an unknown one."""
        blocks = []
        for column, levels in self.levels.items():
            codes, found = pd.factorize(categories(table, column).iloc[rows])
            places = np.append(pd.Index(levels).get_indexer(pd.Index([as_text(level) for level in found])), -1)
            blocks.append(np.vstack([np.eye(len(levels)), np.full(len(levels), np.nan)])[places[codes]])
        return blocks

    def complete_rows(self, table: Table, rows: Array) -> tuple[Array, Array]:
        """Recode rows that were not fitted. Return those that are complete, and their values."""
        if missing := pd.Index(self.sources).difference(table.frame.columns, sort=False).tolist():
            raise InputError(f"{table.name} lacks {listed(missing)}: new rows need every column that is in use.")
        blocks = [numbers(table, self.numeric)[rows], *self.indicators(table, rows)]
        whole = ~np.any([np.isnan(block).any(axis=1) for block in blocks], axis=0)
        if not whole.any():
            raise InputError(f"The further rows of {table.name} all have a missing value or a new category: mend them.")
        return rows[whole], np.hstack([self.preprocessor(blocks[0][whole]), *(block[whole] for block in blocks[1:])])


def numbers(table: Table, columns: Sequence[str]) -> Array:
    return table.numbers(columns) if len(columns) else np.empty((table.shape[0], 0))


def categories(table: Table, name: str) -> "pd.Series[Any]":
    """Return a column in which NA, as R and spreadsheets write it, is missing. “None” may be a true answer."""
    column = table.frame[name]
    return column.mask(column.isin(NO_ANSWER))


def levels_of(table: Table, columns: Sequence[str], rows: Array) -> dict[str, list[str]]:
    levels = {
        name: [as_text(level) for level in sorted(categories(table, name).iloc[rows].unique())] for name in columns
    }
    for name, found in levels.items():
        if len(found) > MOST_CATEGORIES:
            raise InputError(
                f"{quoted(name)} has {len(found):,} categories, of at most {MOST_CATEGORIES}: leave it out."
            )
    table.limits.check("cells", len(rows) * sum(map(len, levels.values())), table.name)
    return levels
