"""Solve AX ≈ B by the truncated SVD, and give A's pseudoinverse and subspaces."""

from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np

from svdlab.choices import Role
from svdlab.core.arrays import Array, dense
from svdlab.core.engine import Svd
from svdlab.core.matrix import least_squares as core
from svdlab.core.matrix.least_squares import LeastSquares, Subspace
from svdlab.core.ranks import RankRule, frobenius_norm
from svdlab.errors import InputError
from svdlab.formats.limits import COMMAND_LIMITS, Limits
from svdlab.formats.tables import NamedMatrix, Table
from svdlab.jobs.matrix import MatrixDecomposition, decompose, is_quick, open_matrix
from svdlab.jobs.steps import StepRunner, run_directly
from svdlab.progress import Progress, silent
from svdlab.wording import counted, listed

# A count of singular values to keep, "gcv" for the cross-validated one, or None for all that are not zero.
Truncation: TypeAlias = int | Literal["gcv"] | None


@dataclass(frozen=True, eq=False)
class SolveResult:
    table: Table
    right_table: Table
    decomposition: MatrixDecomposition
    right: NamedMatrix
    fit: LeastSquares
    asked: Truncation
    rank: int
    notes: tuple[str, ...]

    @property
    def solution(self) -> NamedMatrix:
        return NamedMatrix(
            self.fit.solution(self.rank), self.decomposition.matrix.column_names, self.right.column_names
        )

    @property
    def residual(self) -> float:
        return float(self.fit.residuals[self.rank - 1])

    @property
    def relative_residual(self) -> float:
        return self.residual / (frobenius_norm(self.right.values) or 1)

    @property
    def suggested_rank(self) -> int | None:
        """The cross-validated rank, which needs the whole spectrum."""
        return self.fit.gcv_rank if self.decomposition.spectrum.complete else None


def solve(
    table: Table,
    right_table: Table,
    rank: Truncation = None,
    *,
    limits: Limits = COMMAND_LIMITS,
    progress: Progress = silent,
    run: StepRunner = run_directly,
) -> SolveResult:
    """Find the least-squares solution of the least norm for each column of the right-hand side."""
    matrix = run("Checking the numbers", _design_matrix, table, right_table)
    right = run("Checking the right-hand side", _right_side, right_table, matrix, limits=limits)
    wanted = most = min(matrix.values.shape)
    if rank is not None and rank != "gcv":
        wanted = min(int(RankRule("fixed", rank).value), most)
    ceiling = most if is_quick(matrix) else wanted
    found = run("Decomposing the matrix", decompose, matrix, ceiling, limits=limits, progress=progress)
    if not found.spectrum.numerical_rank:
        raise InputError(f"{table.name} holds only zeros, so there is nothing to solve for: check the file.")
    fit = run("Solving", _fit, found, right)
    kept = fit.gcv_rank if rank == "gcv" else min(wanted, len(fit.norms))
    notes = [*table.notes, *matrix.notes, *(f"{right_table.name}: {note}" for note in right_table.notes + right.notes)]
    if isinstance(rank, int) and kept < rank:
        notes.append(f"The matrix has rank {kept}, so k was lowered from {rank} to that.")
    if found.spectrum.matrix_rank and (free := matrix.values.shape[1] - found.spectrum.matrix_rank):
        notes.append(
            f"The solution is not unique: the null space has {counted(free, 'dimension')}, and adding any vector of "
            "it fits equally well. This solution is the shortest."
        )
    return SolveResult(table, right_table, found, right, fit, rank, kept, tuple(notes))


def pseudoinverse(result: SolveResult, *, limits: Limits = COMMAND_LIMITS) -> NamedMatrix:
    """The pseudoinverse of the matrix as it was truncated for the solution."""
    matrix = result.decomposition.matrix
    limits.check("cells", int(np.prod(matrix.values.shape)), "The pseudoinverse")
    values = core.pseudoinverse(result.fit.factors.truncated(result.rank))
    return NamedMatrix(values, matrix.column_names, matrix.row_names)


def basis(result: SolveResult, subspace: Subspace, *, limits: Limits = COMMAND_LIMITS) -> NamedMatrix:
    """An orthonormal basis, as columns, for the matrix as it was truncated for the solution."""
    matrix = result.decomposition.matrix
    limits.check("cells", basis_cells(result, subspace), f"The basis of the {subspace}")
    names = matrix.column_names if subspace in ("row space", "null space") else matrix.row_names
    return NamedMatrix(core.basis(result.fit.factors.truncated(result.rank), subspace), names)


def basis_cells(result: SolveResult, subspace: Subspace) -> int:
    side = result.decomposition.spectrum.shape[subspace in ("row space", "null space")]
    return side * (side if "null" in subspace else result.rank)


def _fit(decomposition: MatrixDecomposition, right: NamedMatrix) -> LeastSquares:
    nonzero: Svd = decomposition.factors.truncated(decomposition.spectrum.numerical_rank)
    return core.least_squares(nonzero, right.values)


def _design_matrix(table: Table, right: Table) -> NamedMatrix:
    """Keep years and times as columns, as in a trend, unless they also label the right-hand side's rows."""
    if table.is_sparse:
        return open_matrix(table)
    labels = set() if right.is_sparse else {right.frame.index.name, *right.frame.columns}
    times = set(table.with_role("time")) & set(table.numeric_columns) - labels - dict(table.how.roles).keys()
    roles: tuple[tuple[str, Role], ...] = (*table.how.roles, *((name, "measure") for name in times))
    return open_matrix(replace(table, how=replace(table.how, roles=roles)) if times else table)


def _right_side(table: Table, matrix: NamedMatrix, *, limits: Limits = COMMAND_LIMITS) -> NamedMatrix:
    """Take one row as a column, and match rows by name where both sides have the same names."""
    right, (m, n) = table.matrix(), matrix.values.shape
    limits.check("cells", int(np.prod(right.values.shape)), table.name)
    values: Array = dense(right.values)
    rows, columns = right.row_names, right.column_names
    if len(values) == 1 and m > 1:
        values, rows, columns = values.T, columns, rows
    if len(values) != m:
        raise InputError(
            f"The right-hand side in {table.name} has {counted(len(values), 'value')} in each column, but the matrix "
            f"has {counted(m, 'row')}: give one value for each row."
        )
    limits.check("cells", n * values.shape[1], "The solution")
    notes, places = right.notes, {name: at for at, name in enumerate(rows or ())}
    if rows and matrix.row_names and len(places) == m and places.keys() == set(matrix.row_names):
        if list(rows) != list(matrix.row_names):
            notes += ("Its rows were matched to the matrix's by name.",)
        values = values[[places[name] for name in matrix.row_names]]
    elif len(places) == m and any(places.get(name, at) != at for at, name in enumerate(matrix.row_names or ())):
        unmatched = sorted(places.keys() ^ set(matrix.row_names or ()))
        raise InputError(f"The rows of {table.name} are in another order, and {listed(unmatched)} have no match.")
    return NamedMatrix(values, matrix.row_names, columns, notes)
