"""The SVD engine: one function that chooses among LAPACK, the Gram matrix and block Lanczos."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from svdlab.core import lanczos
from svdlab.core.arrays import Array, Matrix, dense, is_sparse
from svdlab.errors import InputError
from svdlab.progress import Progress, silent

# Below this tolerance float32 has too little to spare.
SINGLE_PRECISION_TOL = 1e-4

# AAᵀ squares the condition number: in float64 it gives values this far below σ₁ to within 1e-10·σ₁.
GRAM_DEPTH = 1e-4


@dataclass(frozen=True, eq=False)
class Svd:
    """A ≈ u · diag(s) · vt, with `u` m × k, `s` descending and `vt` k × n."""

    u: Array
    s: Array
    vt: Array

    def truncated(self, rank: int) -> "Svd":
        return Svd(self.u[:, :rank], self.s[:rank], self.vt[:rank])

    def product(self) -> Array:
        """The m × n matrix that these factors make."""
        product: Array = (self.u * self.s) @ self.vt
        return product


def svd(matrix: Matrix, k: int | None = None, tol: float = 0.0, *, progress: Progress = silent) -> Svd:
    """The k largest singular triplets of a real dense or sparse matrix; all of them if k is None or too high.

    With `tol=0` each value is within 1e-10·σ₁ of the truth. With `tol > 0` it is within tol·σᵢ + 1e-5·σ₁, and the
    vectors may be float32. In each pair of vectors the shorter one (v, for a square matrix) has its largest entry
    positive. The same input gives the same result, and is never changed.
    """
    matrix = _validated(matrix, k, tol)
    is_wide = matrix.shape[0] < matrix.shape[1]
    wide = matrix if is_wide else matrix.T
    k = min(k or wide.shape[0], wide.shape[0])
    short, values, long = _decompose(wide, k, tol, progress)
    return Svd(short.T, values, long) if is_wide else Svd(long.T, values, short)


def _validated(matrix: Matrix, k: int | None, tol: float) -> Matrix:
    if not is_sparse(matrix):
        matrix = np.asarray(matrix)
    if matrix.ndim != 2 or 0 in matrix.shape:
        raise InputError(f"The SVD needs a matrix with rows and columns, not an array of shape {matrix.shape}.")
    if matrix.dtype.kind not in "biuf":
        raise InputError(f"The SVD needs real numbers, not {matrix.dtype}.")
    if k is not None and k < 1:
        raise InputError(f"The rank must be at least 1, not {k}.")
    if not 0 <= tol < 1:
        raise InputError(f"The tolerance must be at least 0 and below 1, not {tol}.")
    return matrix.tocsr() if is_sparse(matrix) and matrix.format != "csc" else matrix


def _decompose(wide: Matrix, k: int, tol: float, progress: Progress) -> tuple[Array, Array, Array]:
    """Short vectors, values and long vectors, the vectors as rows. Each route falls back on a more exact one."""
    m, n = wide.shape
    if m * m * n < 100_000 or (not tol and 2 * k > m and n < 3 * m):
        return _by_lapack(wide, k)
    iterate = _lanczos_is_cheaper(wide, k, tol)
    single = tol >= SINGLE_PRECISION_TOL and 2 * k <= m and ((iterate and k >= 8) or wide.dtype != np.float64)
    for dtype in (np.float32, np.float64) if single else (np.float64,):
        scaled, scale = _scaled(wide, dtype)
        estimates, basis = _by_lanczos(scaled, k, tol, progress) if iterate else _by_gram(scaled, k)
        if not (tol or iterate) and estimates[-1] < GRAM_DEPTH * estimates[0]:
            if is_sparse(wide) and 2 * k <= m:
                estimates, basis = _by_lanczos(scaled, k, tol, progress)
            else:
                break
        short, values, long = _project(scaled, basis, estimates, skew=1e-4 if tol else 1e-11)
        # Rounding moves the estimates far more than the projected values, so agreement vouches for both.
        if dtype is np.float64 or np.all(np.abs(values - estimates) <= _allowance(values, tol, values[0]) / 2):
            return short, values.astype(float) * scale, long
    return _by_lapack(wide, k)


def _allowance(values: Array, tol: float, largest: float) -> Array:
    # Tighter than promised at tol=0, because vectors converge only as the root of the values' error.
    return tol * values + (1e-5 if tol else 2e-11) * largest


def _lanczos_is_cheaper(wide: Matrix, k: int, tol: float) -> bool:
    """Compare the routes' floating-point operations, weighted by the speed that each kind reaches."""
    m, n = wide.shape
    width = lanczos.block_width(wide, k)
    vectors = 2.5 * k + 6 * width if tol else 4 * k + 16 * width
    if is_sparse(wide):
        product, gram = 50 * wide.nnz, 300 * wide.nnz**2 / n
    else:
        product, gram = (4 + 24 / width) * m * n, m * m * n
    return bool(vectors * (product + 8 * m * vectors + 12 * vectors**2 + 1e7 / width) < gram + 14 * m**3 + 3e3 * m * m)


def _scaled(matrix: Matrix, dtype: type[np.floating]) -> tuple[Matrix, float]:
    """The matrix in floating point, divided by a scale if its squares would overflow or vanish."""
    with np.errstate(over="ignore", invalid="ignore"):
        converted = matrix.astype(dtype, copy=False)
        if not is_sparse(converted) and not converted.flags.forc:
            converted = converted.copy(order="K")
        entries = converted.data if is_sparse(converted) else converted.ravel(order="K")
        if 1e-15 < entries @ entries < 1e25:
            return converted, 1.0
    matrix = matrix.astype(float)
    scale = float(abs(matrix).max()) or 1.0
    if not np.isfinite(scale):
        raise InputError("The matrix holds NaN or infinity: replace those cells with numbers.")
    return (matrix / scale).astype(dtype, copy=False), scale


def _by_lapack(wide: Matrix, k: int) -> tuple[Array, Array, Array]:
    scaled, scale = _scaled(dense(wide), np.float64)
    try:
        long, values, short = np.linalg.svd(scaled.T, full_matrices=False)
    except np.linalg.LinAlgError:  # gesdd now and then fails to converge where the slower gesvd does
        from scipy import linalg

        long, values, short = linalg.svd(scaled.T, full_matrices=False, lapack_driver="gesvd")
    signs = _signs(short[:k])
    return short[:k] * signs, values[:k] * scale, long.T[:k] * signs


def _by_gram(wide: Matrix, k: int) -> tuple[Array, Array]:
    values, vectors = np.linalg.eigh(dense(wide @ wide.T))
    return np.sqrt(np.maximum(values[: -k - 1 : -1], 0)), vectors.T[: -k - 1 : -1].copy()


def _by_lanczos(wide: Matrix, k: int, tol: float, progress: Progress) -> tuple[Array, Array]:
    """At tol=0, values too far below the largest are found again, with the ones above them projected out."""
    values, basis = np.empty(0), np.empty((0, wide.shape[0]), wide.dtype)

    def allowance(found: Array) -> Array:
        return _allowance(found, tol, values[0] if len(values) else found[0])

    search = partial(lanczos.leading_eigenpairs, wide, allowance=allowance, progress=progress)
    while len(values) < k:
        found, vectors = search(k - len(values), known=basis)
        trusted = (found >= GRAM_DEPTH * found[0]) | bool(tol or found[0] <= allowance(found)[0])
        values, basis = np.concatenate([values, found[trusted]]), np.concatenate([basis, vectors[trusted]])
    return values, basis


def _project(wide: Matrix, basis: Array, estimates: Array, skew: float) -> tuple[Array, Array, Array]:
    """The SVD of the matrix within the span of `basis`, with vectors orthonormal to about `skew`."""
    basis = basis * _signs(basis)
    long = (wide.T.tocsr() @ basis.T).T if is_sparse(wide) else basis @ wide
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
        signs = _signs(short)
        return short * signs, values, (signs * right @ np.linalg.inv(factor) / lengths).astype(basis.dtype) @ long
    left, values, long = _by_lapack(long, len(long))
    short = left @ basis
    signs = _signs(short)
    return short * signs, values, long * signs


def _signs(rows: Array) -> Array:
    """A column of ±1 that makes each row's largest entry positive; of entries equal but for rounding, the first."""
    sizes = np.abs(rows)
    largest = np.argmax(sizes >= (1 - 1e-6) * sizes.max(axis=1, keepdims=True), axis=1)
    signs: Array = np.sign(rows[np.arange(len(rows)), largest])[:, None]
    return signs
