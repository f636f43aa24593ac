"""Split a matrix into low rank plus sparse, and list the suspect cells."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from svdlab.core.matrix import gross_errors as core
from svdlab.errors import InputError, LimitError
from svdlab.formats.tables import NamedMatrix, Table
from svdlab.jobs.matrix import real_cells
from svdlab.progress import Progress, silent

# Each step decomposes a square of the shorter side, and cannot be cancelled meanwhile.
SHORTEST_SIDE, LONGEST_SHORT_SIDE = 3, 2500


@dataclass(frozen=True, eq=False)
class GrossErrors:
    table: Table
    matrix: NamedMatrix
    split: core.Split
    notes: tuple[str, ...]

    @cached_property
    def suspects(self) -> pd.DataFrame:
        """The suspect cells, the clearest first. A row goes by its name, or else by its number in the file."""
        at, names = (self.split.rows, self.split.columns), self.matrix.row_names
        value, expected = self.matrix.values[at], self.split.low_rank[at]
        rows, columns = np.array(names or self.table.row_numbers), np.array(self.table.matrix_columns)
        places = {"row": rows[at[0]], "column": columns[at[1]]}
        return pd.DataFrame(places | {"value": value, "expected": expected, "difference": value - expected})

    @property
    def low_rank(self) -> NamedMatrix:
        return replace(self.matrix, values=self.split.low_rank)

    @property
    def sparse(self) -> NamedMatrix:
        return replace(self.matrix, values=self.matrix.values - self.split.low_rank)

    @property
    def repaired(self) -> NamedMatrix:
        """The matrix with only the suspect cells replaced."""
        values, at = self.matrix.values.copy(), (self.split.rows, self.split.columns)
        values[at] = self.split.low_rank[at]
        return replace(self.matrix, values=values)


def find_gross_errors(table: Table, *, progress: Progress = silent) -> GrossErrors:
    matrix = real_cells(table, "Robust PCA")
    m, n = matrix.values.shape
    if min(m, n) < SHORTEST_SIDE:
        raise InputError(f"{table.name} is {m:,} × {n:,}: robust PCA needs at least {SHORTEST_SIDE} rows and columns.")
    if min(m, n) > LONGEST_SHORT_SIDE:
        raise LimitError(f"{table.name} is {m:,} × {n:,}: robust PCA needs one side of {LONGEST_SHORT_SIDE:,} or less.")
    return GrossErrors(table, matrix, core.split(matrix.values, progress=progress), table.notes + matrix.notes)
