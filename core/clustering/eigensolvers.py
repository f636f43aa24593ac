"""A Laplacian's smallest eigenvalues, ascending, and their vectors, by the solver that suits the graph."""

import itertools
from collections.abc import Callable
from functools import partial

import numpy as np
import scipy.linalg
from scipy import sparse
from scipy.sparse.csgraph import shortest_path
from scipy.sparse.linalg import LinearOperator, eigsh, splu

from svdlab.core.arrays import Array, Matrix
from svdlab.core.clustering.threads import threads_for
from svdlab.progress import Progress

DENSE_NODES, DENSE_TEXTBOOK_NODES, CHOLESKY_BLOCK = 150, 1000, 256
# A graph that takes this many steps to cross is thin, so its factors stay sparse. A compact one's would fill up.
# That does no harm up to FACTORED_NODES.
THIN_STEPS, FACTORED_NODES = 14, 600
SPARSE_SHARE = 0.1  # a textbook graph with a smaller share of edges is factored as a sparse one
SHIFT = 1e-8  # makes the Laplacian invertible

Eigenpairs = tuple[Array, Array]


def normalised_eigenpairs(affinity: Matrix, count: int, is_low_dimensional: bool, progress: Progress) -> Eigenpairs:
    """Decompose I − D^−½ S D^−½ for a sparse, connected graph."""
    size, degrees = affinity.shape[0], np.maximum(affinity.sum(axis=1), 1e-300)
    if count == 1:
        return np.zeros(1), np.sqrt(degrees / degrees.sum())[:, None]
    scaling = degrees**-0.5
    with threads_for(size * count**2):
        if size <= max(DENSE_NODES, 4 * count):
            return _by_lapack(np.eye(size) - scaling[:, None] * affinity.toarray() * scaling, count)
        normalised = sparse.diags_array(scaling) @ affinity @ sparse.diags_array(scaling)
        if is_low_dimensional or size <= FACTORED_NODES or _steps_across(affinity) >= THIN_STEPS:
            return _by_sparse_factors(sparse.eye_array(size) - normalised, SHIFT, count, progress)
        values, vectors = _largest(normalised.dot, size, count, progress)
    return 1 - values, vectors


def unnormalised_eigenpairs(affinity: Array, count: int, is_low_dimensional: bool, progress: Progress) -> Eigenpairs:
    """Decompose D − S for a dense graph."""
    size, degrees, laplacian = len(affinity), affinity.sum(axis=1), -affinity
    laplacian[np.diag_indices(size)] += degrees
    shift = SHIFT * degrees.max()
    if size <= DENSE_TEXTBOOK_NODES:
        with threads_for(size**3):
            return _by_lapack(laplacian, count)
    if is_low_dimensional and np.count_nonzero(affinity) < SPARSE_SHARE * affinity.size:
        with threads_for(size * count**2):
            return _by_sparse_factors(sparse.csr_array(laplacian), shift, count, progress)
    return _by_cholesky(laplacian, shift, count, progress)


def _steps_across(affinity: Matrix) -> float:
    return float(shortest_path(affinity, unweighted=True, indices=0).max())


def _by_lapack(laplacian: Array, count: int) -> Eigenpairs:
    values, vectors = scipy.linalg.eigh(laplacian, subset_by_index=(0, min(count, len(laplacian)) - 1))
    return values, vectors


def _by_sparse_factors(laplacian: Matrix, shift: float, count: int, progress: Progress) -> Eigenpairs:
    """Run Lanczos on the inverse, since eigenvalues that lie too close for it lie far apart there."""
    size = laplacian.shape[0]
    shifted = (laplacian + shift * sparse.eye_array(size)).tocsc()
    factors = splu(shifted, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
    values, vectors = _largest(factors.solve, size, count, progress)
    return 1 / values - shift, vectors


def _by_cholesky(matrix: Array, shift: float, count: int, progress: Progress) -> Eigenpairs:
    """Do the same for a dense matrix, which is overwritten. It is factored in blocks, to be cancelled between them."""
    size = len(matrix)
    matrix[np.diag_indices(size)] += shift
    for top in range(0, size, CHOLESKY_BLOCK):
        progress(top, size)
        end = top + CHOLESKY_BLOCK
        panel = matrix[top:, top:end] - matrix[top:, :top] @ matrix[top:end, :top].T
        corner = np.linalg.cholesky(panel[:CHOLESKY_BLOCK])
        matrix[top:, top:end] = scipy.linalg.solve_triangular(corner, panel.T, lower=True).T
    solve = partial(scipy.linalg.cho_solve, (matrix.T, False), check_finite=False)
    values, vectors = _largest(solve, size, count, progress)
    return 1 / values - shift, vectors


def _largest(product: Callable[[Array], Array], size: int, count: int, progress: Progress) -> Eigenpairs:
    """Run Lanczos, with progress at every product. The eigenvalues descend."""
    steps = itertools.count()

    def reporting(vector: Array) -> Array:
        progress(done := next(steps), done + 3 * count)
        return product(vector)

    operator = LinearOperator((size, size), reporting, dtype=float)
    values, vectors = eigsh(operator, count, which="LA", tol=1e-8, rng=np.random.default_rng(0))
    return values[::-1], vectors[:, ::-1]
