"""Leading eigenpairs of AAᵀ by block Lanczos, with full re-orthogonalisation and thick restarts.

Nearly all the work is matrix–matrix products. Vectors are rows throughout. Only NumPy's LAPACK is used: SciPy
ships a second OpenBLAS, whose idle threads would spin on the same cores.
"""

from collections.abc import Callable

import numpy as np

from svdlab.core.arrays import Array, Matrix, is_sparse
from svdlab.progress import Progress

# The error allowed in each of the given singular values.
Allowance = Callable[[Array], Array]

# Share of the allowance that the estimated error may use: the estimate is low where convergence is slow.
SAFETY = 0.4


def block_width(matrix: Matrix, k: int) -> int:
    """Narrow blocks need fewer products; wide ones make each cheaper, above all on dense matrices."""
    if is_sparse(matrix):
        return int(np.clip(k // 4, min(k, 2), 16))
    return 1 if k == 1 else 8 if k < 32 else 16 if k < 160 else 32


def leading_eigenpairs(
    matrix: Matrix, k: int, allowance: Allowance, known: Array, progress: Progress
) -> tuple[Array, Array]:
    """Roots of the k largest eigenvalues of AAᵀ outside the span of the rows `known`, and their vectors."""
    width = block_width(matrix, k)
    while True:
        values, vectors = _iterate(matrix, k, width, allowance, known, progress)
        if width >= k or not _may_hide_copies(values, width, allowance(values)):
            return values, vectors
        width = min(3 * width, k)


def _may_hide_copies(values: Array, width: int, allowed: Array) -> bool:
    """A block finds at most as many copies of a repeated value as it is wide."""
    first, last = values[: len(values) - width + 1], values[width - 1 :]
    spread, height, allowed = first - last, last - values[-1], allowed[width - 1 :]
    return bool(np.any((spread <= allowed) & (spread < 0.02 * height) & (height > allowed)))


def _iterate(
    matrix: Matrix, k: int, width: int, allowance: Allowance, known: Array, progress: Progress
) -> tuple[Array, Array]:
    rng, transposed = np.random.default_rng(0), matrix.T
    side, start = matrix.shape[0], len(known)
    capacity = min(side - start, max(4 * k + 4 * width, 24 * width))
    rows = np.empty((start + capacity, side), matrix.dtype)
    rows[:start] = known
    basis, projected = rows[start:], np.zeros((capacity, capacity))
    block = _orthonormal(rng.standard_normal((min(width, capacity), side), matrix.dtype), known, rng)
    watch, size, steps = _Convergence(allowance, np.finfo(matrix.dtype).eps), 0, 0
    due, expected = 1.7 * k, (2.5 * k + 6 * width) / width

    def ritz_pairs(count: int) -> tuple[Array, Array]:
        values, vectors = np.linalg.eigh(projected[:size, :size])
        return values[: -count - 1 : -1], vectors.T[: -count - 1 : -1].astype(basis.dtype) @ basis[:size]

    while True:
        progress(steps, max(expected, steps + 2))
        new = slice(size, size + len(block))
        basis[new], size, steps = block, new.stop, steps + 1
        block = np.ascontiguousarray((matrix @ (transposed @ block.T)).T)
        projected[new, :size] = overlap = block @ basis[:size].T
        if start + size == side:
            break
        if steps * width >= due:
            if watch.settled(_roots(np.linalg.eigvalsh(projected[:size, :size])[: -k - 1 : -1]), steps):
                break
            due = (steps + watch.steps_to_skip()) * width
        block -= overlap @ basis[:size]
        block = _orthonormal(block[: side - start - size], rows[: start + size], rng)
        if size + len(block) > capacity:
            kept = (capacity + k) // 2 - width
            values, basis[:kept] = ritz_pairs(kept)
            projected[:kept, :kept], size = np.diag(values), kept
    values, vectors = ritz_pairs(k)
    return _roots(values), vectors


def _roots(eigenvalues: Array) -> Array:
    return np.sqrt(np.maximum(eigenvalues, 0))


class _Convergence:
    """Estimates the error that is left from how fast the Ritz values still rise."""

    def __init__(self, allowance: Allowance, eps: float) -> None:
        self.allowance, self.eps = allowance, eps
        self.values: Array | None = None
        self.step, self.pace, self.left, self.decay = 0, np.inf, np.inf, 0.0

    def settled(self, values: Array, step: int) -> bool:
        if self.values is not None:
            rounding = 4 * self.eps * values[0] ** 2 / np.maximum(values, np.sqrt(self.eps) * values[0] or 1.0)
            allowed = np.maximum(self.allowance(values), rounding) + np.finfo(float).tiny
            steps = step - self.step
            pace = float(np.max(np.abs(values - self.values) / allowed)) / steps
            self.decay = min((pace / self.pace) ** (1 / steps), 1 - 2 / (step + 2))
            # The rises to come form a geometric series, which the one just seen bounds when they shrink fast.
            self.pace, self.left = pace, pace * max(1.0, self.decay / (1 - self.decay))
        self.values, self.step = values, step
        return self.left <= SAFETY

    def steps_to_skip(self) -> int:
        """Looking costs an eigendecomposition, so look again a third of the way to the expected end."""
        if not 0 < self.decay < 1:
            return 1
        return int(np.clip(np.log(SAFETY / self.left) / np.log(self.decay) / 3, 1, 1 + self.step / 4))


def _orthonormal(block: Array, basis: Array, rng: np.random.Generator) -> Array:
    """Orthonormal rows that span `block` outside `basis`, filled up at random where it is deficient."""
    eps = np.finfo(block.dtype).eps
    block = _whitened(block / (np.abs(block).max() or 1), eps)[0]
    while True:
        block, strengths = _whitened(block - (block @ basis.T) @ basis, eps)
        if strengths[0] > 0.1 * max(strengths[-1], 1):
            return block
        lost = strengths < eps
        block[lost] = rng.standard_normal((lost.sum(), block.shape[1])) / np.sqrt(block.shape[1])


def _whitened(block: Array, eps: float) -> tuple[Array, Array]:
    strengths, directions = np.linalg.eigh(block @ block.T)
    return (directions / np.sqrt(np.maximum(strengths, eps * strengths[-1] or 1))).T @ block, strengths
