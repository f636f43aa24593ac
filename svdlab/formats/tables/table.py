"""A table as it was read, and the numbers in it."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from svdlab.choices import Role
from svdlab.core.arrays import Array, Matrix
from svdlab.errors import InputError
from svdlab.formats.limits import COMMAND_LIMITS, Limits
from svdlab.formats.source import Source
from svdlab.formats.tables.numbers import as_text, complex_text
from svdlab.formats.tables.options import AUTOMATIC, TableOptions
from svdlab.formats.tables.roles import MEASURE, ROW_NUMBERS, TEXT, ColumnRole, assign_roles, notes_on
from svdlab.wording import listed, quoted, unique_names

MEASURED_COLUMNS = 200
COLUMN_BYTES = 300  # for a column's name and role


@dataclass(frozen=True, eq=False)
class NamedMatrix:
    """Real or complex numbers, dense or sparse. The names are None where the file has none."""

    values: Matrix
    row_names: Sequence[str] | None = None
    column_names: Sequence[str] | None = None
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Table:
    """A table as it was read from `source` with `options`. `how` holds those with the reader's own choices filled in.

    A column of numbers with a bad cell stays text in `cells` and has its error in `faults`, which is raised when
    its numbers are asked for. `file_rows` holds each row's number in the file.
    """

    name: str
    cells: Matrix
    how: TableOptions = AUTOMATIC
    notes: tuple[str, ...] = ()
    faults: Mapping[str, InputError] = field(default_factory=dict)
    file_rows: "pd.Index[int] | None" = None
    limits: Limits = COMMAND_LIMITS
    source: Source | None = None
    options: TableOptions = AUTOMATIC
    column_groups: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # rows of words, by column
    typed: Sequence[str] = ()  # the entries of a small typed matrix, as they were written

    @property
    def shape(self) -> tuple[int, int]:
        rows, columns = self.cells.shape
        return rows, columns

    @property
    def is_sparse(self) -> bool:
        return not isinstance(self.cells, pd.DataFrame)

    @cached_property
    def is_complex(self) -> bool:
        return any(kind.kind == "c" for kind in ([self.cells.dtype] if self.is_sparse else self.cells.dtypes))

    @cached_property
    def frame(self) -> pd.DataFrame:
        """Numbers with gaps as NaN, and text. The index holds the row names, if there are any."""
        if isinstance(self.cells, pd.DataFrame):
            return self.cells
        self.limits.check("cells", self.shape[0] * self.shape[1], self.name)
        return frame_of(self.cells.toarray())

    @cached_property
    def numeric_columns(self) -> list[str]:
        """The columns of numbers. One with a bad cell counts, so that it is not dropped without a message."""
        kinds = zip(self.frame.columns.tolist(), self.frame.dtypes.tolist(), strict=True)
        return [name for name, kind in kinds if kind.kind in "iufc" or name in self.faults]

    @property
    def text_columns(self) -> list[str]:
        return self.frame.columns.difference(self.numeric_columns, sort=False).tolist()

    @cached_property
    def roles(self) -> dict[str, ColumnRole]:
        if self.is_complex:
            return dict.fromkeys(self.frame.columns, MEASURE)
        return assign_roles(self.frame, self.numeric_columns, bool(self.how.header), dict(self.how.roles))

    @cached_property
    def matrix_roles(self) -> dict[str, ColumnRole]:
        """The roles in a matrix, where a column may count 1, 2, 3 and be data unless its heading says otherwise."""
        return {name: MEASURE if found == ROW_NUMBERS else found for name, found in self.roles.items()}

    @property
    def matrix_columns(self) -> list[str]:
        return [name for name, found in self.matrix_roles.items() if found.role == "measure"]

    def memory_usage(self) -> int:
        """Estimate the bytes held. A cache asks often, and pandas takes a second to tell for a wide table."""
        return self._bytes

    @cached_property
    def _bytes(self) -> int:
        if self.is_sparse:
            return int(2 * self.cells.data.nbytes)
        step = self.shape[1] // MEASURED_COLUMNS + 1
        return step * int(self.frame.iloc[:, ::step].memory_usage().sum()) + COLUMN_BYTES * self.shape[1]

    def with_role(self, *roles: Role) -> list[str]:
        return [name for name, found in self.roles.items() if found.role in roles]

    @property
    def row_names(self) -> list[str] | None:
        return self.frame.index.tolist() if self.how.row_names else None

    @property
    def row_numbers(self) -> Array:
        """Each row's number as a spreadsheet shows it, or in a transposed table its place from 1."""
        in_file = self.file_rows is not None and not self.how.transpose
        return np.asarray(self.file_rows) if in_file else np.arange(1, self.shape[0] + 1)

    def corner(self, rows: int, columns: int) -> pd.DataFrame:
        """The first cells, for a preview."""
        part = frame_of(self.cells[:rows, :columns].toarray()) if self.is_sparse else self.frame.iloc[:rows, :columns]
        return part.map(complex_text) if self.is_complex else part

    def place(self, row: int, column: str) -> str:
        """Say where a cell of `frame` is in the file, as a spreadsheet would show it."""
        if self.how.transpose and self.file_rows is not None and column in self.frame.columns[: len(self.file_rows)]:
            across = str(self.frame.index[row]) if self.how.row_names else unnamed(row)
            return place(self.file_rows[list(self.frame.columns).index(column)], across)
        return place(self.row_numbers[row], column)

    def numbers(self, columns: Sequence[str] | None = None, *, gaps: bool = True) -> Array:
        """These columns, or all numeric ones, in float64 with gaps as NaN. Names a bad or an infinite cell."""
        columns = self.numeric_columns if columns is None else list(columns)
        numeric = set(self.numeric_columns)
        for column in columns:
            if column in self.faults:
                raise copy.copy(self.faults[column])
            if column not in numeric and column not in self.frame.columns:
                raise InputError(f"{self.name} has no column “{column}”: choose from {listed(self.numeric_columns)}.")
            if column not in numeric:
                raise InputError(f"The column “{column}” of {self.name} holds text: choose columns of numbers.")
        if not columns:
            raise InputError(f"{self.name} has no column of numbers: check the separator and the rows to skip.")
        values = self.frame[columns].to_numpy(complex if self.is_complex else float)
        if (bad := np.isinf(values) if gaps else ~np.isfinite(values)).any():
            row, position = divmod(int(np.argmax(bad)), len(columns))
            raise self._not_finite(values[row, position], self.place(row, columns[position]))
        return values

    def matrix(self, *, gaps: bool = False) -> NamedMatrix:
        """All the numbers. Names a missing cell unless `gaps` are allowed, and notes what is left out."""
        if self.is_sparse and not (gaps and np.isnan(self.cells.data).any()):
            if not np.isfinite(self.cells.data).all():
                entries = self.cells.tocoo()
                first = np.argmin(np.isfinite(entries.data))
                raise self._not_finite(entries.data[first], self.place(entries.row[first], unnamed(entries.col[first])))
            return NamedMatrix(self.cells)
        naming, roles = self._naming_column(self.matrix_roles), self.matrix_roles
        names = [as_text(cell) for cell in self.frame[naming].tolist()] if naming else self.row_names
        columns = self.matrix_columns
        notes = notes_on({name: found for name, found in roles.items() if name != naming or found.reason != TEXT})
        return NamedMatrix(self.numbers(columns, gaps=gaps), names, columns if self.how.header else None, notes)

    def transposed(self) -> "Table":
        """Make a row of each measure. The rows' names head the columns, and rows of words become groups."""
        how = replace(self.how, transpose=True, header=bool(self.how.row_names), row_names=bool(self.how.header))
        if self.is_sparse:
            return replace(self, cells=self.cells.T.tocsr(), how=how)
        roles = self.roles if self.how.header else self.matrix_roles
        naming, measures = self._naming_column(roles), [name for name in roles if roles[name].role == "measure"]
        frame = frame_of(self.numbers(measures).T)
        headings = [as_text(cell) for cell in self.frame[naming].tolist()] if naming else self.row_names
        names = column_names([*(headings or frame.columns), *self.column_groups])
        frame = frame.set_axis(names[: frame.shape[1]], axis=1).set_axis(measures if self.how.header else frame.index)
        for title, words in zip(names[frame.shape[1] :], self.column_groups.values(), strict=True):
            frame[title] = pd.array([words.get(name) for name in measures], "str")
        # A row stays a measure whatever it is called: there is a gene named ID1, and there are firms named Total.
        kept: dict[str, Role] = {name: "measure" if at < self.shape[0] else "group" for at, name in enumerate(names)}
        how = replace(how, header=headings is not None, roles=tuple((kept | dict(self.how.roles)).items()))
        others = notes_on({name: found for name, found in roles.items() if name != naming})
        return replace(self, cells=frame, how=how, notes=self.notes + others, faults={}, column_groups={})

    def _naming_column(self, roles: Mapping[str, ColumnRole]) -> str | None:
        """Choose the column that names the rows, if the table has no row names and the user has not ruled them out."""
        if self.how.row_names is not None:
            return None
        first = str(self.frame.columns[0])
        named = (name for name, found in roles.items() if found.role == "name")
        return first if roles[first].role in ("name", "group", "time") else next(named, None)

    def _not_finite(self, value: float, where: str) -> InputError:
        fault = "is empty or missing" if np.isnan(value) else f"is {value}, which is not finite"
        return InputError(f"In {self.name}, {where} {fault}: put a number there, or remove the row.")


def frame_of(values: Array) -> pd.DataFrame:
    return pd.DataFrame(values, columns=list(map(unnamed, range(values.shape[1]))), copy=False)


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
