"""Decompose a matrix, measure it, and compare its SVD with pivoted QR."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from svdlab.core.arrays import Array, dense, is_sparse
from svdlab.core.engine import Svd, svd
from svdlab.core.ranks import RankRule, Spectrum, extend_to_rank
from svdlab.errors import InputError, LimitError
from svdlab.formats.limits import COMMAND_LIMITS, Limits
from svdlab.formats.tables import NamedMatrix, Table
from svdlab.formats.tables.factors import write_factors, write_matrix
from svdlab.jobs.notes import lowered_rank, tied_values
from svdlab.jobs.steps import StepRunner, first_rank, run_directly
from svdlab.progress import Progress, silent
from svdlab.wording import counted

# m · n · min(m, n) at which a whole decomposition takes a second or two.
QUICK_WORK = 2e9
QUICK_SPARSE_CELLS = 5_000_000  # a whole decomposition makes a sparse matrix dense
FIRST_VALUES, FIRST_NUMBERS = 30, 10_000_000  # the most values, and numbers in their vectors, to compute unasked
SMALL_SIDE = 200  # up to here all values come at once, and with them the rank and the condition number
COMPARED_RANKS = 30


class HasGaps(InputError):
    """Empty cells, which completion can fill. `finding` says where they are."""

    def __init__(self, finding: str) -> None:
        super().__init__(finding)
        self.finding = finding

    def __str__(self) -> str:
        return f"{self.finding} Put numbers there, or fill them with `svdlab complete`."


@dataclass(frozen=True, eq=False)
class MatrixDecomposition:
    matrix: NamedMatrix
    factors: Svd
    spectrum: Spectrum

    @cached_property
    def norms(self) -> dict[str, float]:
        sizes, values = abs(self.matrix.values), self.spectrum.values
        return {
            "spectral": float(values[0]),
            "frobenius": self.spectrum.norm,
            **({} if self.spectrum.matrix_rank is None else {"nuclear": float(values.sum())}),
            "one": float(sizes.sum(axis=0).max()),
            "infinity": float(sizes.sum(axis=1).max()),
        }

    @cached_property
    def is_bitmap(self) -> bool:
        values = self.matrix.values
        is_small = not is_sparse(values) and values.size <= 1_000_000
        return is_small and np.isrealobj(values) and bool(np.isin(values, (0, 1)).all())

    def part(self, rank: int, rows: Array, columns: Array) -> tuple[Array, Array]:
        """These rows and columns of the matrix and of its approximation."""
        u, s, vt = self.factors.u[rows, :rank], self.factors.s[:rank], self.factors.vt[:rank, columns]
        return dense(self.matrix.values[np.ix_(rows, columns)]), Svd(u, s, vt).product()


@dataclass(frozen=True, eq=False)
class Comparison:
    """Relative errors at `ranks`, by norm and then by method."""

    ranks: Array
    errors: dict[str, dict[str, Array]]


@dataclass(frozen=True, eq=False)
class MatrixResult:
    """A table's decomposition, and the rank that was chosen."""

    table: Table
    decomposition: MatrixDecomposition
    rank: int
    notes: tuple[str, ...]


def analyse(
    table: Table,
    rule: RankRule | None = None,
    *,
    limits: Limits = COMMAND_LIMITS,
    progress: Progress = silent,
    run: StepRunner = run_directly,
) -> MatrixResult:
    """Decompose a table's numbers as far as it takes to settle the rule; without a rule, completely."""
    matrix = run("Checking the numbers", open_matrix, table)
    shape = matrix.values.shape
    rule = rule or RankRule("fixed", min(shape))

    def up_to(ceiling: int) -> MatrixDecomposition:
        return run("Decomposing the matrix", decompose, matrix, ceiling, limits=limits, progress=progress)

    first = up_to(min(shape) if max(shape) <= SMALL_SIDE else min(first_rank(rule, first_ceiling(matrix), run), *shape))
    found, rank = extend_to_rank(rule, up_to, first, highest_rank(shape, limits))
    notes = *table.notes, *matrix.notes, *lowered_rank(rule, rank), *tied_values(found.spectrum, rank)
    return MatrixResult(table, found, rank, notes)


def open_matrix(table: Table) -> NamedMatrix:
    if table.is_sparse or table.is_complex:
        return table.matrix()
    matrix = table.matrix(gaps=True)
    if (gaps := np.isnan(matrix.values)).any():
        row, column = divmod(int(np.argmax(gaps)), gaps.shape[1])
        rest = gaps.sum() - 1
        more = f", and so {'is' if rest == 1 else 'are'} {counted(rest, 'more cell')}" if rest else ""
        raise HasGaps(f"In {table.name}, {table.place(row, table.matrix_columns[column])} is empty or missing{more}.")
    return matrix


def real_cells(table: Table, method: str, *, gaps: bool = False) -> NamedMatrix:
    """The matrix as a dense array, for a method that takes no complex numbers."""
    if table.is_complex:
        raise InputError(f"{method} needs real numbers, and {table.name} holds complex ones: take each part by itself.")
    table.limits.check("cells", table.shape[0] * table.shape[1], table.name)
    matrix = table.matrix(gaps=True) if gaps else open_matrix(table)
    return replace(matrix, values=dense(matrix.values))


def is_quick(matrix: NamedMatrix) -> bool:
    """Whether all the singular values, or a pivoted QR, come soon enough to compute unasked."""
    m, n = matrix.values.shape
    return bool(m * n * min(m, n) <= QUICK_WORK and (not is_sparse(matrix.values) or m * n <= QUICK_SPARSE_CELLS))


def first_ceiling(matrix: NamedMatrix) -> int:
    """How many singular values to compute before a rank is chosen."""
    most: int = min(matrix.values.shape)
    return most if is_quick(matrix) else min(FIRST_VALUES, most, max(FIRST_NUMBERS // sum(matrix.values.shape), 1))


def decompose(
    matrix: NamedMatrix, ceiling: int, *, limits: Limits = COMMAND_LIMITS, progress: Progress = silent
) -> MatrixDecomposition:
    """The `ceiling` largest singular values with their vectors, and the next, which shows whether the last is tied."""
    m, n = matrix.values.shape
    if ceiling > (most := highest_rank((m, n), limits)):
        raise LimitError(
            f"{ceiling:,} singular values of a {m:,} × {n:,} matrix take too much memory: "
            f"ask for a rank of {most:,} or less, or raise SVDLAB_MAX_CELLS."
        )
    factors = svd(matrix.values, ceiling + 1, progress=progress)
    return MatrixDecomposition(matrix, factors, Spectrum.of(matrix.values, factors.s))


def highest_rank(shape: tuple[int, int], limits: Limits) -> int:
    """The highest rank whose factors fit the limit on cells."""
    return min(max(limits.cells // sum(shape), 1), *shape)


def compare_with_qr(decomposition: MatrixDecomposition, *, progress: Progress = silent) -> Comparison:
    """Measure both methods' errors at every rank of a small matrix, or at ranks spread over a larger one's."""
    from svdlab.core.qr import pivoted_qr

    spectrum = decomposition.spectrum
    qr, most, largest = pivoted_qr(decomposition.matrix.values), len(spectrum.values), spectrum.values[0] or 1
    spread = np.geomspace(1, most, COMPARED_RANKS).round().astype(int)
    ranks = np.arange(1, most + 1) if most <= 2 * COMPARED_RANKS else np.unique(spread)
    spectral: list[float] = []
    for rank in ranks.tolist():
        progress(len(spectral), len(ranks))
        spectral.append(qr.spectral_error(rank) / largest)
    return Comparison(
        ranks,
        {
            "Frobenius": {"SVD": spectrum.errors[ranks - 1], "Pivoted QR": qr.errors[ranks - 1]},
            "spectral": {"SVD": np.append(spectrum.values, 0)[ranks] / largest, "Pivoted QR": np.array(spectral)},
        },
    )


def factors_file(decomposition: MatrixDecomposition, rank: int, suffix: str) -> bytes:
    return write_factors(decomposition.factors.truncated(rank), decomposition.matrix, suffix)


def approximation_file(
    decomposition: MatrixDecomposition, rank: int, suffix: str, *, limits: Limits = COMMAND_LIMITS
) -> bytes:
    m, n = decomposition.spectrum.shape
    limits.check("cells", m * n, "The approximation")
    return write_matrix(replace(decomposition.matrix, values=decomposition.factors.truncated(rank).product()), suffix)
