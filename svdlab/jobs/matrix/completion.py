"""Fill a matrix's empty cells, and say what error to expect."""

from dataclasses import dataclass, replace

import numpy as np

from svdlab.core.arrays import Array
from svdlab.core.imputation import Holdout, fit_imputer
from svdlab.core.ranks import RankRule
from svdlab.errors import InputError
from svdlab.formats.tables import NamedMatrix, Table
from svdlab.jobs.matrix import real_cells
from svdlab.progress import Progress, silent, stage
from svdlab.wording import quoted


@dataclass(frozen=True, eq=False)
class Completion:
    """`matrix` is whole, and `gaps` marks the cells that were filled."""

    table: Table
    matrix: NamedMatrix
    gaps: Array
    asked: int | None
    rank: int
    holdout: Holdout | None
    notes: tuple[str, ...]

    @property
    def error(self) -> float | None:
        """The root mean square error on known cells that were hidden from the fit."""
        return float(self.holdout.errors[self.rank]) if self.holdout else None


def complete(table: Table, rank: int | None = None, *, progress: Progress = silent) -> Completion:
    """Fill the gaps at this rank, or at the one that predicts hidden known cells best."""
    rank = None if rank is None else int(RankRule("fixed", rank).value)
    matrix = real_cells(table, "Completion", gaps=True)
    gaps = np.isnan(matrix.values)
    if (empty_rows := gaps.all(axis=1)).any():
        row = int(np.argmax(empty_rows))
        name = f" ({quoted(matrix.row_names[row])})" if matrix.row_names else ""
        raise InputError(
            f"In {table.name}, row {table.row_numbers[row]}{name} has no known cell to complete it from: "
            "fill one in, or remove the row."
        )
    if (empty_columns := gaps.all(axis=0)).any():
        column = int(np.argmax(empty_columns))
        raise InputError(
            f"In {table.name}, {quoted(table.matrix_columns[column])} has no known cell to complete it from: "
            "fill one in, or remove the column."
        )
    imputer = fit_imputer(matrix.values, rank, progress=stage(progress, 0, 0.9))
    filled = replace(matrix, values=imputer.fill(matrix.values, progress=stage(progress, 0.9, 1)))
    notes = [*table.notes, *matrix.notes, *_skipped_rows(table)]
    if not gaps.any():
        notes.append("No cell is empty, so nothing was filled.")
    elif rank and imputer.rank < rank:
        notes.append(f"The rank was lowered from {rank} to {imputer.rank}, the highest for a matrix of this size.")
    elif not imputer.rank:
        notes.append("No rank predicts hidden cells better than the columns' means, so the gaps hold those means.")
    return Completion(table, filled, gaps, rank, imputer.rank, imputer.holdout, tuple(notes))


def _skipped_rows(table: Table) -> list[str]:
    """The reader drops blank rows, which here may be rows that the user wants filled."""
    rows = table.row_numbers
    skipped = np.setdiff1d(np.arange(rows[0], rows[-1]), rows)
    more = f", and so are {len(skipped) - 1:,} more" if len(skipped) > 1 else ""
    return [f"Row {skipped[0]} has no known cell of its own, and is left out{more}."] if len(skipped) else []
