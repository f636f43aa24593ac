"""The SVD engine: one function that chooses among LAPACK, the Gram matrix and block Lanczos."""

from collections.abc import Callable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial

import numpy as np

from svdlab.core import lanczos
from svdlab.core.arrays import Array, Matrix, dense, is_operator, is_sparse, signs
from svdlab.core.parallel import single_threaded_blas
from svdlab.errors import InputError
from svdlab.progress import Progress, silent
from svdlab.stopping import stoppable

# Below this tolerance float32 has too little to spare.
SINGLE_PRECISION_TOL = 1e-4

# AAᵀ squares the condition number: in float64 it gives values this far below σ₁ to within 1e-10·σ₁.
GRAM_DEPTH = 1e-4
ROUNDING_MARGIN = 20
# How far from orthonormal the vectors may be, with and without a tolerance.
ROUGH_SKEW, EXACT_SKEW = 1e-4, 1e-11
NOT_FINITE = "The matrix holds NaN or infinity: replace those cells with numbers."
# Below this many operations, m²n, LAPACK is done before another route has started.
TINY_WORK = 100_000
# Below this many cells a second thread gains little on an idle host, and loses much on a busy one. The host's load
# does not decide here, since the number of threads changes the rounding.
THREADED_CELLS = 300_000
# From this rank on, Lanczos gains more from float32 than the conversion costs.
SINGLE_PRECISION_RANK = 8

# The cost of each route, in the time of one operation within a large dense product. To fit these again, time
# `_by_gram` and `_by_lanczos` on the shapes of benchmarks/bench_engine.py, and regress the times on the terms of
# `_lanczos_is_cheaper`.
SPARSE_PRODUCT, SPARSE_GRAM = 50, 300  # for each entry, and for each pair of entries in a column
DENSE_PRODUCT, NARROW_BLOCK = 4, 24  # for each entry; a narrow block also waits for memory
ORTHOGONALISING, RITZ_VALUES, STEP_OVERHEAD = 8, 12, 1e7
EIGH_CUBIC, EIGH_QUADRATIC = 14, 3e3
LAPACK_WORK = 30  # for each of m²n
# A call of this cost takes over a second.
LONG_CALL = 1.5e11


@dataclass(frozen=True, eq=False)
class Svd:
    """A ≈ u · diag(s) · vt, with `u` m × k, `s` descending and `vt` k × n."""

    u: Array
    s: Array
    vt: Array

    def truncated(self, rank: int) -> "Svd":
        return Svd(self.u[:, :rank], self.s[:rank], self.vt[:rank])

    def __iter__(self) -> Iterator[Array]:
        """Unpack as `u, s, vt`."""
        return iter((self.u, self.s, self.vt))

    def product(self) -> Array:
        """The m × n matrix that these factors make."""
        product: Array = (self.u * self.s) @ self.vt
        return product


def svd(matrix: Matrix, k: int | None = None, tol: float = 0.0, *, progress: Progress = silent) -> Svd:
    """Compute the k largest singular triplets; all of them if k is None or too high.

    The matrix is dense, sparse or a `LinearOperator`, and real or complex.

    With `tol=0` each value is within 1e-10·σ₁ of the truth. With `tol > 0` it is within tol·σᵢ + 1e-5·σ₁, and the
    vectors may be float32. In each pair of vectors the shorter one (v, for a square matrix) has its largest entry
    positive. The same input gives the same result, and is never changed.
    """
    return _svd(matrix, k, tol, progress, with_long=True)


def singular_values(matrix: Matrix, k: int | None = None, tol: float = 0.0, *, progress: Progress = silent) -> Array:
    """Return the values of `svd`, without forming the longer vectors where that saves work."""
    return _svd(matrix, k, tol, progress, with_long=False).s


def right_singular_vectors(
    matrix: Matrix, k: int | None = None, tol: float = 0.0, *, progress: Progress = silent
) -> tuple[Array, Array]:
    """Return `s` and `vt` of `svd`, without forming U where that saves work."""
    factors = _svd(matrix, k, tol, progress, with_long=matrix.shape[0] < matrix.shape[1])
    return factors.s, factors.vt


def _svd(matrix: Matrix, k: int | None, tol: float, progress: Progress, with_long: bool) -> Svd:
    matrix = _validated(matrix, k, tol)
    is_wide = matrix.shape[0] < matrix.shape[1]
    wide = matrix if is_wide else matrix.T
    k = min(k or wide.shape[0], wide.shape[0])
    with single_threaded_blas() if _threads_would_wait(*wide.shape) else nullcontext():
        if wide.dtype.kind == "c":
            short, values, long = _decompose_complex(wide, k, tol, progress)
        elif is_operator(wide):
            short, values, long = _decompose_operator(wide, k, tol, progress)
        else:
            short, values, long = _decompose(wide, k, tol, progress, with_long)
    return Svd(short.T, values, long) if is_wide else Svd(long.T, values, short)


def _threads_would_wait(m: int, n: int) -> bool:
    """Tell whether BLAS's threads would cost more than they save. For a tiny matrix it starts none by itself."""
    return m * m * n >= TINY_WORK and m * n < THREADED_CELLS


def _validated(matrix: Matrix, k: int | None, tol: float) -> Matrix:
    if not (is_sparse(matrix) or is_operator(matrix)):
        if hasattr(matrix, "filled") and np.ma.is_masked(matrix):
            raise InputError("The matrix has masked cells: replace them with numbers.")
        matrix = np.asarray(matrix)
    if matrix.ndim != 2 or 0 in matrix.shape:
        raise InputError(f"The SVD needs a matrix with rows and columns, not an array of shape {matrix.shape}.")
    if matrix.dtype.kind not in "biufc":
        raise InputError(f"The SVD needs numbers, not {matrix.dtype}.")
    if is_operator(matrix):
        try:
            matrix.rmatvec(np.zeros(matrix.shape[0]))
        except NotImplementedError as error:
            raise InputError("The SVD needs an operator's products both ways: give it an rmatvec.") from error
    if k is not None and k < 1:
        raise InputError(f"The rank must be at least 1, not {k}.")
    if not 0 <= tol < 1:
        raise InputError(f"The tolerance must be at least 0 and below 1, not {tol}.")
    return matrix.tocsr() if is_sparse(matrix) and matrix.format != "csc" else matrix


def _decompose(
    wide: Matrix, k: int, tol: float, progress: Progress, with_long: bool = True
) -> tuple[Array, Array, Array]:
    """Return the short vectors, the values and the long vectors, the vectors as rows.

    Each route falls back on a more exact one. Without `with_long`, the long vectors may come back empty.
    """
    m, n = wide.shape
    if m * m * n < TINY_WORK or (not tol and 2 * k > m and n < 3 * m):
        return _by_lapack(wide, k)
    iterate = _lanczos_is_cheaper(wide, k, tol)
    single = (
        tol >= SINGLE_PRECISION_TOL
        and 2 * k <= m
        and ((iterate and k >= SINGLE_PRECISION_RANK) or wide.dtype != np.float64)
    )
    for dtype in (np.float32, np.float64) if single else (np.float64,):
        scaled, scale = _scaled(wide, dtype)
        estimates, basis = _by_lanczos(scaled, k, tol, progress) if iterate else _by_gram(scaled, k)
        if not (tol or iterate) and estimates[-1] < GRAM_DEPTH * estimates[0]:
            if is_sparse(wide) and 2 * k <= m:
                estimates, basis = _by_lanczos(scaled, k, tol, progress)
            else:
                break
        # Rounding moves an estimate by some eps·σ₁²/σ, so these need no projection to confirm them.
        if not with_long and ROUNDING_MARGIN * np.finfo(dtype).eps * estimates[0] ** 2 < tol * estimates[-1] ** 2:
            return basis * signs(basis), estimates.astype(float) * scale, np.empty((k, 0))
        short, values, long = _project(scaled, basis, estimates, tol)
        # Rounding moves the estimates far more than the projected values, so agreement vouches for both.
        if dtype is np.float64 or np.all(np.abs(values - estimates) <= _allowance(values, tol, values[0]) / 2):
            return short, values.astype(float) * scale, long
    return _by_lapack(wide, k)


def _decompose_operator(wide: Matrix, k: int, tol: float, progress: Progress) -> tuple[Array, Array, Array]:
    """Run Lanczos on a real operator, or form its matrix if most of the values are wanted."""
    m = wide.shape[0]
    if 2 * k > m:
        return _decompose(_rows_times(np.eye(m), wide), k, tol, progress)
    scale = float(np.abs(_rows_times(np.random.default_rng(0).standard_normal((1, m)), wide)).max()) or 1.0
    if not np.isfinite(scale):
        raise InputError(NOT_FINITE)
    scaled = wide * np.float64(1 / scale)
    estimates, basis = _by_lanczos(scaled, k, tol, progress)
    short, values, long = _project(scaled, basis, estimates, tol)
    return short, values * scale, long


def _decompose_complex(wide: Matrix, k: int, tol: float, progress: Progress) -> tuple[Array, Array, Array]:
    """Find the subspace from the real form [[X, −Y], [Y, X]] of X + iY, which has each singular value twice."""
    m, n = wide.shape
    if 4 * k > m:
        return _by_lapack(_rows_times(np.eye(m), wide) if is_operator(wide) else wide, k)

    from scipy.sparse.linalg import LinearOperator

    def real_form(product: Callable[[Array], Array], columns: Array) -> Array:
        real, imaginary = np.split(columns, 2)
        result = product(real + 1j * imaginary)
        return np.concatenate([result.real, result.imag])

    forward = partial(real_form, lambda columns: wide @ columns)
    back = partial(real_form, lambda columns: (wide.T @ columns.conj()).conj())
    operator = LinearOperator((2 * m, 2 * n), forward, back, forward, np.float64, back)
    pairs = _decompose_operator(operator, 2 * k, tol, progress)[0]
    basis = np.linalg.qr((pairs[:, :m] + 1j * pairs[:, m:]).T).Q.T
    left, values, long = _by_lapack(_rows_times(basis.conj(), wide), k)
    short = left @ basis
    flips = signs(short)
    return short * flips, values, long / flips


def _rows_times(rows: Array, wide: Matrix) -> Array:
    """Return rows · A, in the order that is fastest for A's kind."""
    if is_sparse(wide):
        return np.asarray((wide.T.tocsr() @ rows.T).T)
    return np.asarray((wide.T @ rows.T).T if is_operator(wide) else rows @ wide)


def _allowance(values: Array, tol: float, largest: float) -> Array:
    # Tighter than promised at tol=0, because vectors converge only as the root of the values' error.
    return tol * values + (1e-5 if tol else 2e-11) * largest


def _lanczos_is_cheaper(wide: Matrix, k: int, tol: float) -> bool:
    """Compare the routes' floating-point operations, weighted by the speed that each kind reaches."""
    m, n = wide.shape
    width = lanczos.block_width(wide, k)
    per_value, blocks = lanczos.ROUGH_VECTORS if tol else lanczos.EXACT_VECTORS
    vectors = per_value * k + blocks * width
    product = SPARSE_PRODUCT * wide.nnz if is_sparse(wide) else (DENSE_PRODUCT + NARROW_BLOCK / width) * m * n
    per_vector = product + ORTHOGONALISING * m * vectors + RITZ_VALUES * vectors**2 + STEP_OVERHEAD / width
    return bool(vectors * per_vector < _gram_cost(wide))


def _gram_cost(wide: Matrix) -> float:
    m, n = wide.shape
    product = SPARSE_GRAM * wide.nnz**2 / n if is_sparse(wide) else m * m * n
    return float(product + EIGH_CUBIC * m**3 + EIGH_QUADRATIC * m * m)


def _scaled(matrix: Matrix, dtype: type[np.inexact]) -> tuple[Matrix, float]:
    """The matrix in floating point, divided by a scale if its squares would overflow or vanish."""
    with np.errstate(over="ignore", invalid="ignore"):
        converted = matrix.astype(dtype, copy=False)
        if not is_sparse(converted) and not converted.flags.forc:
            converted = converted.copy(order="K")
        entries = converted.data if is_sparse(converted) else converted.ravel(order="K")
        if 1e-15 < np.vdot(entries, entries).real < 1e25:
            return converted, 1.0
    matrix = matrix.astype(np.result_type(dtype, float))
    scale = float(abs(matrix).max()) or 1.0
    if not np.isfinite(scale):
        raise InputError(NOT_FINITE)
    return (matrix / scale).astype(dtype, copy=False), scale


@stoppable(lambda wide, k: LAPACK_WORK * wide.shape[0] ** 2 * wide.shape[1] > LONG_CALL)
def _by_lapack(wide: Matrix, k: int) -> tuple[Array, Array, Array]:
    scaled, scale = _scaled(dense(wide), np.complex128 if wide.dtype.kind == "c" else np.float64)
    try:
        long, values, short = np.linalg.svd(scaled.T, full_matrices=False)
    except np.linalg.LinAlgError:  # gesdd now and then fails to converge where the slower gesvd does
        from scipy import linalg

        long, values, short = linalg.svd(scaled.T, full_matrices=False, lapack_driver="gesvd")
    flips = signs(short[:k])
    return short[:k] * flips, values[:k] * scale, long.T[:k] / flips


@stoppable(lambda wide, k: _gram_cost(wide) > LONG_CALL)
def _by_gram(wide: Matrix, k: int) -> tuple[Array, Array]:
    values, vectors = np.linalg.eigh(dense(wide @ wide.T))
    return np.sqrt(np.maximum(values[: -k - 1 : -1], 0)), vectors.T[: -k - 1 : -1].copy()


def _by_lanczos(wide: Matrix, k: int, tol: float, progress: Progress) -> tuple[Array, Array]:
    """Find the leading values and short vectors by block Lanczos.

    At tol=0, values too far below the largest are found again, with the ones above them projected out.
    """
    values, basis = np.empty(0), np.empty((0, wide.shape[0]), wide.dtype)

    def allowance(found: Array) -> Array:
        return _allowance(found, tol, values[0] if len(values) else found[0])

    search = partial(lanczos.leading_eigenpairs, wide, allowance=allowance, progress=progress)
    while len(values) < k:
        found, vectors = search(k - len(values), known=basis)
        trusted = (found >= GRAM_DEPTH * found[0]) | bool(tol or found[0] <= allowance(found)[0])
        values, basis = np.concatenate([values, found[trusted]]), np.concatenate([basis, vectors[trusted]])
    return values, basis


def _project(wide: Matrix, basis: Array, estimates: Array, tol: float) -> tuple[Array, Array, Array]:
    """Compute the SVD of the matrix within the span of `basis`."""
    basis, skew = basis * signs(basis), ROUGH_SKEW if tol else EXACT_SKEW
    long = _rows_times(basis, wide)
    if np.finfo(basis.dtype).eps * estimates[0] ** 2 < skew * estimates[-1] ** 2:
        values = np.sqrt(np.einsum("ij,ij->i", long, long))
        long /= values[:, None]
        return basis, np.minimum.accumulate(values), long
    # The rows are graded but nearly orthogonal, so Cholesky QR is safe once they are scaled to unit length.
    gram = (long @ long.T).astype(float)
    lengths = np.sqrt(np.diag(gram))
    if lengths.all() and np.linalg.norm(gram / np.outer(lengths, lengths) - np.eye(len(gram))) < 0.9:
        factor = np.linalg.cholesky(gram / np.outer(lengths, lengths))
        left, values, right = np.linalg.svd(factor * lengths[:, None])
        short = left.T.astype(basis.dtype) @ basis
        flips = signs(short)
        return short * flips, values, (flips * right @ np.linalg.inv(factor) / lengths).astype(basis.dtype) @ long
    left, values, long = _by_lapack(long, len(long))
    short = left @ basis
    flips = signs(short)
    return short * flips, values, long * flips
