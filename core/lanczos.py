"""Leading eigenpairs of AAᵀ by block Lanczos, with full re-orthogonalisation and thick restarts.

Nearly all the work is matrix–matrix products. Vectors are rows throughout. Only NumPy's LAPACK is used: SciPy
ships a second OpenBLAS, whose idle threads would spin on the same cores.
"""

from collections.abc import Callable

import numpy as np

from svdlab.core.arrays import Array, Matrix, is_sparse
from svdlab.core.gram import GramOperator
from svdlab.progress import Progress

# The error allowed in each of the given singular values.
Allowance = Callable[[Array], Array]

# Share of the allowance that the estimated error may use: the estimate is low where convergence is slow.
SAFETY = 0.4

# How many times its likely share a value must have grown by, to be sure that it would have shown.
DETECTION_FACTOR = 20

# The rank from which each block width is the fastest. To fit these again, time each width on the shapes of
# benchmarks/bench_engine.py.
DENSE_WIDTHS = {1: 1, 2: 2, 8: 8, 16: 16, 24: 64, 32: 160}
SPARSE_WIDTHS = {1: 1, 4: 2, 8: 24, 16: 48, 32: 160}
# From this length on, a block of four vectors no longer stays in the processor's cache.
LONG_VECTORS, LONG_SPARSE_WIDTHS = 250_000, {1: 1, 2: 2, 8: 24, 16: 48, 32: 160}

# The rest were set so that the accuracy tests in tests/core/test_engine.py pass in the fewest products. After a
# change, run those, and then the benchmark.
# The basis restarts when it holds this many vectors for each value, or this many blocks if that is more.
VECTORS_PER_VALUE, FEWEST_BLOCKS = 4, 24
# Convergence is first checked at this many vectors for each value.
FIRST_CHECK = 2.0
# The vectors that convergence usually takes: for each value, and blocks on top of those.
ROUGH_VECTORS, EXACT_VECTORS = (2.5, 6), (4, 16)
# Values are taken for copies if they lie this much closer than their neighbours; the block then widens by a factor.
CROWDED, WIDENING = 0.01, 3
# A narrow block converges unevenly, so its estimated error is raised by 1 + UNEVEN / width^1.5.
UNEVEN = 32
# Values within this share of the allowance count as repeated, and get up to so many further steps.
REPEATED, MOST_EXTRA_STEPS = 0.05, 4
# The bounds on a hidden value's ratio to the values that it must outgrow.
LEAST_RATIO, MOST_RATIO = 1.005, 1e3


def block_width(matrix: Matrix, k: int) -> int:
    """Choose how many vectors a block has.

    Narrow blocks need fewer products; wide ones make each cheaper, above all on dense matrices.
    """
    sparse_widths = SPARSE_WIDTHS if matrix.shape[0] < LONG_VECTORS else LONG_SPARSE_WIDTHS
    lowest_ranks = sparse_widths if is_sparse(matrix) else DENSE_WIDTHS
    return max(width for width, lowest in lowest_ranks.items() if k >= lowest)


def leading_eigenpairs(
    matrix: Matrix, k: int, allowance: Allowance, known: Array, progress: Progress
) -> tuple[Array, Array]:
    """Roots of the k largest eigenvalues of AAᵀ outside the span of the rows `known`, and their vectors."""
    width = block_width(matrix, k)
    gram = GramOperator(matrix, width)
    while True:
        values, vectors = _iterate(gram, k, width, allowance, known, progress)
        if width >= k or not _may_hide_copies(values, width, allowance(values)):
            return values, vectors
        width = min(WIDENING * width, k)


def _may_hide_copies(values: Array, width: int, allowed: Array) -> bool:
    """Tell whether a repeated value may have more copies, since a block finds at most as many as it is wide."""
    first, last, allowed = values[:-width], values[width - 1 : -1], allowed[width - 1 : -1]
    spread, height = first - last, last - values[-1]
    crowded = spread / (width - 1) < CROWDED * width * height / np.arange(len(height), 0, -1)
    return bool(np.any(crowded & (spread <= allowed) & (height > allowed / 2)))


def _iterate(
    gram: GramOperator, k: int, width: int, allowance: Allowance, known: Array, progress: Progress
) -> tuple[Array, Array]:
    rng, side, dtype, start = np.random.default_rng(0), gram.side, gram.dtype, len(known)
    capacity = min(side - start, max(VECTORS_PER_VALUE * (k + width), FEWEST_BLOCKS * width))
    rows = np.empty((start + capacity, side), dtype)
    rows[:start] = known
    basis, projected = rows[start:], np.zeros((capacity, capacity))
    block = _orthonormal(rng.standard_normal((min(width, capacity), side), dtype), known, rng)
    convergence, size, steps, coupled = _Convergence(k, width, gram, allowance), 0, 0, 0
    due, expected = FIRST_CHECK * k, ROUGH_VECTORS[0] * k / width + ROUGH_VECTORS[1]

    def ritz_pairs(count: int) -> tuple[Array, Array]:
        values, vectors = np.linalg.eigh(projected[:size, :size])
        return values[: -count - 1 : -1], vectors.T[: -count - 1 : -1].astype(basis.dtype) @ basis[:size]

    while True:
        progress(steps, max(expected, steps + 2))
        new = slice(size, size + len(block))
        basis[new], size, steps = block, new.stop, steps + 1
        block = gram(block)
        # But for rounding, the product lies along this block and the one before, or along all that a restart kept.
        recent, coupled = slice(coupled, size), new.start
        projected[new, :size] = 0
        projected[new, recent] = overlap = block @ basis[recent].T
        if start + size == side:
            break
        if steps * width >= due:
            if convergence.settled(_roots(np.linalg.eigvalsh(projected[:size, :size])[::-1]), steps):
                break
            due = (steps + convergence.steps_to_skip()) * width
        block -= overlap @ basis[recent]
        block = _orthonormal(block[: side - start - size], rows[: start + size], rng)
        if size + len(block) > capacity:
            kept = (capacity + k) // 2 - width
            values, basis[:kept] = ritz_pairs(kept)
            projected[:kept, :kept], size, coupled = np.diag(values), kept, 0
    values, vectors = ritz_pairs(k)
    return _roots(values), vectors


def _roots(eigenvalues: Array) -> Array:
    return np.sqrt(np.maximum(eigenvalues, 0))


class _Convergence:
    """Estimates the error that is left, in allowances, from how fast the Ritz values still rise."""

    def __init__(self, k: int, width: int, gram: GramOperator, allowance: Allowance) -> None:
        self.k, self.width, self.side, self.eps = k, width, gram.side, np.finfo(gram.dtype).eps
        self.allowance = allowance
        self.values: Array | None = None
        self.step, self.pace, self.left, self.decay = 0, np.inf, np.inf, 0.0

    def settled(self, ritz_values: Array, step: int) -> bool:
        values = ritz_values[: self.k]
        rounding = 4 * self.eps * values[0] ** 2 / np.maximum(values, np.sqrt(self.eps) * values[0] or 1.0)
        allowed = np.maximum(self.allowance(values), rounding) + np.finfo(float).tiny
        if self.values is not None:
            steps = step - self.step
            pace = float(np.max(np.abs(values - self.values) / allowed)) / steps
            self.decay = min((pace / self.pace) ** (1 / steps) if self.pace else 1, 1 - 2 / (step + 2))
            # The rises to come form a geometric series, which for a narrow block is ragged.
            patience = 1 + UNEVEN / self.width**1.5
            self.pace, self.left = pace, pace * max(1.0, patience * self.decay / (1 - self.decay))
        self.values, self.step = values, step
        return self.left <= SAFETY and step >= self._steps_to_detect(ritz_values, allowed[-1])

    def _steps_to_detect(self, ritz_values: Array, allowed: float) -> float:
        """Estimate the steps after which a value that hides just above a cluster of Ritz values would have shown.

        It starts with a share of about √(width/side), and outgrows those that the block has no room for as a Chebyshev
        polynomial does. Above a repeated value it shows only once those others are all but gone.
        """
        hidden, near = ritz_values[self.k - 1] + allowed, ritz_values[max(self.k - 2, 0) : self.k + 1]
        repeated = near[-1] > allowed and np.any(-np.diff(near) < REPEATED * allowed)
        crowd = ritz_values[min(self.k + self.width, len(ritz_values)) - 1]
        growth = np.arccosh(2 * np.clip(hidden / (crowd or hidden / MOST_RATIO), LEAST_RATIO, MOST_RATIO) ** 2 - 1)
        steps = self.k / self.width + 1 + np.log(DETECTION_FACTOR * np.sqrt(self.side / self.width)) / growth
        return float(steps + repeated * min(np.log(DETECTION_FACTOR**2) / growth, MOST_EXTRA_STEPS))

    def steps_to_skip(self) -> int:
        """Choose the steps until the next check, which costs an eigendecomposition: a third of those expected to
        remain.
        """
        if not 0 < self.decay < 1 or self.left <= SAFETY:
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
