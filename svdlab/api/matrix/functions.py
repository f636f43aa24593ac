"""`svdlab.decompose`, `solve`, `complete` and `split`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, get_args

import pandas as pd

from svdlab.api.inputs import is_path, table_source, tell
from svdlab.api.results import Reportable
from svdlab.api.tables import table_options
from svdlab.core.arrays import Array
from svdlab.core.matrix.least_squares import Subspace
from svdlab.core.ranks import one_rule
from svdlab.errors import InputError
from svdlab.formats.tables import NamedMatrix, Table, read_table
from svdlab.formats.tables.factors import factor_frames
from svdlab.formats.tables.table import column_names
from svdlab.jobs import matrix as job
from svdlab.jobs.matrix import completion, gross_errors, solving

if TYPE_CHECKING:
    from svdlab.figures.content import Description


@dataclass(frozen=True, repr=False)
class Decomposition(Reportable):
    """A matrix's factors at the chosen rank, with its labels."""

    u: pd.DataFrame
    s: Array
    v: pd.DataFrame
    _result: job.MatrixResult

    def _describe(self) -> "Description":
        from svdlab.figures.matrix import describe

        return describe(self._result)


def decompose(matrix: Any, rank: int | None = None, *, energy: float | None = None, **options: Any) -> Decomposition:
    """Decompose a matrix as the Matrix page does.

    Parameters
    ----------
    matrix : path, DataFrame, array or sparse array
    rank : int, optional
    energy : float, optional
        In place of `rank`, the share of Σσ² to keep. Without either, all values are kept.
    **options
        As for `read_table`.

    Returns
    -------
    Decomposition
        With `u` of shape (m, k), `s` and `v` of shape (n, k), and the methods `figures` and `report`.
    """
    result = job.analyse(_table(matrix, options), one_rule({"fixed": rank, "energy": energy}))
    tell(result.notes)
    factors = result.decomposition.factors.truncated(result.rank)
    frames = factor_frames(factors, result.decomposition.matrix)
    return Decomposition(frames["U"], factors.s, frames["V"], result)


@dataclass(frozen=True, repr=False)
class Solution(Reportable):
    """A least-squares solution, with a column of `x` for each right-hand side."""

    x: pd.DataFrame
    residual: float
    rank: int
    suggested_rank: int | None
    _result: solving.SolveResult

    def pseudoinverse(self) -> pd.DataFrame:
        """Return the pseudoinverse at this rank."""
        return _frame(solving.pseudoinverse(self._result))

    def basis(self, subspace: Subspace) -> pd.DataFrame:
        """Return an orthonormal basis of the "column space", "null space", "row space" or "left null space"."""
        if subspace not in get_args(Subspace):
            raise InputError(f"There is no subspace “{subspace}”: choose from {', '.join(get_args(Subspace))}.")
        return _frame(solving.basis(self._result, subspace))

    def _describe(self) -> "Description":
        from svdlab.figures.matrix.solving import describe

        return describe(self._result)


def solve(
    matrix: Any,
    right: Any,
    rank: solving.Truncation = None,
    *,
    right_options: Mapping[str, Any] | None = None,
    **options: Any,
) -> Solution:
    """Find the least-squares solution of the least norm.

    Parameters
    ----------
    matrix : path, DataFrame, array or sparse array of shape (m, n)
    right : the same, of shape (m,) or (m, p)
    rank : int or "gcv", optional
        How many singular values to keep. "gcv" chooses by generalised cross-validation. By default, all but zeros.
    right_options, **options
        As for `read_table`: for the right-hand side, and for the matrix.

    Returns
    -------
    Solution
        With `x` of shape (n, p), and the methods `pseudoinverse`, `basis`, `figures` and `report`.
    """
    right = right.to_frame() if isinstance(right, pd.Series) else right
    if _are_numbered_in_another_order(matrix, right):
        raise InputError("The two sides number their rows in different orders: sort both by their index, or reset it.")
    result = solving.solve(_table(matrix, options), _table(right, right_options or {}), rank)
    tell(result.notes)
    return Solution(_frame(result.solution), result.residual, result.rank, result.suggested_rank, result)


@dataclass(frozen=True, repr=False)
class Completed(Reportable):
    """A matrix with its gaps filled, and the root mean square error on known cells that were hidden."""

    matrix: pd.DataFrame
    rank: int
    holdout_error: float | None
    _result: completion.Completion

    def _describe(self) -> "Description":
        from svdlab.figures.matrix.completion import describe

        return describe(self._result)


def complete(matrix: Any, rank: int | None = None, **options: Any) -> Completed:
    """Fill a matrix's empty cells from a low-rank model (Ilin and Raiko, 2010). Known cells stay exactly.

    Parameters
    ----------
    matrix : path, DataFrame or array, with NaN for what is missing
    rank : int, optional
        By default, the one that predicts hidden known cells best.
    **options
        As for `read_table`.
    """
    result = completion.complete(_table(matrix, options), rank)
    tell(result.notes)
    return Completed(_like(matrix, result.table, result.matrix), result.rank, result.error, result)


@dataclass(frozen=True, repr=False)
class Split(Reportable):
    """A matrix as `low_rank` plus `sparse`. In `repaired`, only the `suspects` are replaced."""

    suspects: pd.DataFrame
    low_rank: pd.DataFrame
    sparse: pd.DataFrame
    repaired: pd.DataFrame
    _result: gross_errors.GrossErrors

    def _describe(self) -> "Description":
        from svdlab.figures.matrix.gross_errors import describe

        return describe(self._result)


def split(matrix: Any, **options: Any) -> Split:
    """Find gross errors by robust PCA (Candès, Li, Ma and Wright, 2011).

    Parameters
    ----------
    matrix : path, DataFrame or array
    **options
        As for `read_table`.
    """
    result = gross_errors.find_gross_errors(_table(matrix, options))
    tell(result.notes)
    like = partial(_like, matrix, result.table)
    return Split(result.suspects, like(result.low_rank), like(result.sparse), like(result.repaired), result)


def _table(data: Any, options: Mapping[str, Any]) -> Table:
    plain = _plain(data) if isinstance(data, pd.DataFrame) else data
    table = read_table(table_source(plain), table_options(options), allow_complex=True)
    return table if is_path(data) else replace(table, source=None)


def _plain(frame: pd.DataFrame) -> pd.DataFrame | Array:
    """Keep to what a file can hold: text for labels, and dense numbers, with True as 1."""
    if any(kind.kind == "c" for kind in frame.dtypes):
        return frame.to_numpy()
    frame = frame.set_axis(_headings(frame), axis=1)
    if frame.index.dtype.kind not in "iu":
        frame = frame.set_axis(frame.index.to_flat_index().astype("str"))
    kinds = frame.dtypes.items()
    return frame.astype({name: float for name, kind in kinds if kind.kind == "b" or isinstance(kind, pd.SparseDtype)})


def _headings(frame: pd.DataFrame) -> list[str]:
    return column_names(list(map(str, frame.columns)))


def _are_numbered_in_another_order(matrix: Any, right: Any) -> bool:
    """Tell whether pandas would pair two frames' rows otherwise than NumPy. Rows with names are matched later."""
    if not (isinstance(matrix, pd.DataFrame) and isinstance(right, pd.DataFrame)):
        return False
    first, second = matrix.index, right.index
    is_numbered = any(index.dtype.kind in "iu" and not index.name for index in (first, second))
    return is_numbered and not first.equals(second) and set(first) == set(second)


def _like(data: Any, table: Table, matrix: NamedMatrix) -> pd.DataFrame:
    """Give new cells the labels of the DataFrame that they came from, so that pandas lines the two up."""
    if not isinstance(data, pd.DataFrame) or table.how.transpose:
        return _frame(matrix)
    columns = pd.Index(_headings(data)).get_indexer(pd.Index(table.matrix_columns))
    is_named_by_column = matrix.row_names and data.index.equals(pd.RangeIndex(len(data)))
    rows = pd.Index(matrix.row_names or ()) if is_named_by_column else data.index[table.row_numbers - 1]
    return pd.DataFrame(matrix.values, rows, data.columns[columns])


def _frame(matrix: NamedMatrix) -> pd.DataFrame:
    rows, columns = (list(names) if names else None for names in (matrix.row_names, matrix.column_names))
    return pd.DataFrame(matrix.values, rows, columns)
