"""A table as it was read, and the numbers in it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from svdlab.core.arrays import Array, Matrix
from svdlab.errors import InputError
from svdlab.formats.limits import COMMAND_LIMITS, Limits
from svdlab.formats.source import Source
from svdlab.formats.tables.options import AUTOMATIC, TableOptions
from svdlab.wording import left_out, listed, quoted, unique_names


@dataclass(frozen=True, eq=False)
class NamedMatrix:
    """Finite numbers, dense or sparse. The names are None where the file has none."""

    values: Matrix
    row_names: Sequence[str] | None = None
    column_names: Sequence[str] | None = None
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Table:
    """A table as it was read from `source` with `options`. `how` holds those with the reader's own choices filled in.

    A column of numbers with a bad cell stays text in `cells` and has its message in `faults`, which is raised when
    its numbers are asked for. `file_rows` holds each row's number in the file.
    """

    name: str
    cells: Matrix
    how: TableOptions = AUTOMATIC
    notes: tuple[str, ...] = ()
    faults: Mapping[str, str] = field(default_factory=dict)
    file_rows: "pd.Index[int] | None" = None
    limits: Limits = COMMAND_LIMITS
    source: Source | None = None
    options: TableOptions = AUTOMATIC

    @property
    def shape(self) -> tuple[int, int]:
        rows, columns = self.cells.shape
        return rows, columns

    @property
    def is_sparse(self) -> bool:
        return not isinstance(self.cells, pd.DataFrame)

    @cached_property
    def frame(self) -> pd.DataFrame:
        """Numbers with gaps as NaN, and text. The index holds the row names, if there are any."""
        if isinstance(self.cells, pd.DataFrame):
            return self.cells
        self.limits.check("cells", self.shape[0] * self.shape[1], self.name)
        return frame_of(self.cells.toarray())

    @cached_property
    def numeric_columns(self) -> list[str]:
        """Those with a bad cell too, so that none is dropped unseen."""
        return [
            name
            for name, kind in zip(self.frame.columns.tolist(), self.frame.dtypes, strict=True)
            if kind.kind in "iuf" or name in self.faults
        ]

    @property
    def text_columns(self) -> list[str]:
        return self.frame.columns.difference(self.numeric_columns, sort=False).tolist()

    @property
    def row_names(self) -> list[str] | None:
        return self.frame.index.tolist() if self.how.row_names else None

    def corner(self, rows: int, columns: int) -> pd.DataFrame:
        """The first cells, for a preview."""
        return frame_of(self.cells[:rows, :columns].toarray()) if self.is_sparse else self.frame.iloc[:rows, :columns]

    def place(self, row: int, column: str) -> str:
        """A cell's place in a message, from its position in `frame`."""
        return place(row + 1 if self.file_rows is None else self.file_rows[row], column)

    def numbers(self, columns: Sequence[str] | None = None, *, gaps: bool = True) -> Array:
        """These columns, or all numeric ones, in float64 with gaps as NaN. Names a bad or an infinite cell."""
        columns = self.numeric_columns if columns is None else list(columns)
        numeric = set(self.numeric_columns)
        for column in columns:
            if column in self.faults:
                raise InputError(self.faults[column])
            if column not in numeric and column not in self.frame.columns:
                raise InputError(f"{self.name} has no column “{column}”: choose from {listed(self.numeric_columns)}.")
            if column not in numeric:
                raise InputError(f"The column “{column}” of {self.name} holds text: choose columns of numbers.")
        if not columns:
            raise InputError(f"{self.name} has no column of numbers: check the separator and the rows to skip.")
        values = self.frame[columns].to_numpy(float)
        if (bad := np.isinf(values) if gaps else ~np.isfinite(values)).any():
            row, position = divmod(int(np.argmax(bad)), len(columns))
            raise self._not_finite(values[row, position], self.place(row, columns[position]))
        return values

    def matrix(self) -> NamedMatrix:
        """All the numbers. Names a missing cell too, and notes the text columns that are left out."""
        if self.is_sparse:
            if not np.isfinite(self.cells.data).all():
                entries = self.cells.tocoo()
                first = np.argmin(np.isfinite(entries.data))
                raise self._not_finite(entries.data[first], self.place(entries.row[first], unnamed(entries.col[first])))
            return NamedMatrix(self.cells)
        names, text, columns = self.row_names, self.text_columns, self.numeric_columns
        if names is None and self.how.row_names is None and text[:1] == [self.frame.columns[0]]:
            names = self.frame[text.pop(0)].fillna("").tolist()
        suspects = self.frame.columns[self.frame.iloc[:1].isna().all()] if self.shape[0] > 2 else ()
        if empty := [name for name in suspects if name in columns and self.frame[name].isna().all()]:
            columns = list(pd.Index(columns).difference(empty, sort=False))
        notes = left_out(text, "text") + left_out(empty, "empty")
        return NamedMatrix(self.numbers(columns, gaps=False), names, columns if self.how.header else None, notes)

    def transposed(self) -> "Table":
        how = replace(self.how, transpose=True, header=bool(self.how.row_names), row_names=bool(self.how.header))
        if self.is_sparse:
            return replace(self, cells=self.cells.T.tocsr(), how=how)
        frame = frame_of(self.numbers().T)
        if self.row_names is not None:
            frame.columns = pd.Index(column_names(self.row_names))
        if self.how.header:
            frame.index = pd.Index(self.numeric_columns)
        return replace(
            self, cells=frame, how=how, notes=self.notes + left_out(self.text_columns, "text"), file_rows=None
        )

    def _not_finite(self, value: float, where: str) -> InputError:
        fault = "is empty or missing" if np.isnan(value) else f"is {value}, which is not finite"
        return InputError(f"In {self.name}, {where} {fault}: put a number there, or remove the row.")


def frame_of(values: Array) -> pd.DataFrame:
    return pd.DataFrame(values, columns=[unnamed(position) for position in range(values.shape[1])], copy=False)


def unnamed(position: int) -> str:
    return f"column {position + 1}"


def column_names(names: Sequence[str]) -> list[str]:
    """Make headings fit to name columns: a blank one becomes “column 3”, and repeats are told apart."""
    return unique_names([" ".join(name.split()) or unnamed(position) for position, name in enumerate(names)])


def place(row: int, column: str) -> str:
    return f"row {row}, {column}" if column.startswith("column ") else f"row {row}, column {quoted(column)}"


def chosen_sheet(file: str, names: Sequence[str], wanted: str | None, kind: str) -> str:
    """The only sheet or array. Of several, the user must name one."""
    if not names:
        raise InputError(f"{file} holds no {kind} with anything in it: save the table by itself, as plain numbers.")
    if wanted is not None and list(names) != [""]:
        raise InputError(f"{file} has no {kind} {quoted(wanted)}: choose from {listed(names)}.")
    if len(names) > 1:
        raise InputError(f"{file} holds {len(names)} {kind}s: choose one of {listed(names)} with --sheet.")
    return names[0]
