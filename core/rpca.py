"""Robust PCA: a matrix as the sum of a low-rank one and a sparse one."""

from collections.abc import Callable

import numpy as np

from svdlab.core.arrays import Array
from svdlab.core.engine import svd
from svdlab.core.ranks import frobenius_norm
from svdlab.progress import Progress, silent

# Lin, Chen and Ma's growth of the penalty. On video the tolerance is a fortieth of a grey level, at most.
GROWTH, TOLERANCE, MOST_STEPS = 1.5, 1e-4, 60
# Updated together, so that they stay in the cache.
ROWS = 4


def robust_pca(matrix: Array, *, progress: Progress = silent) -> Array:
    """The L that minimises ‖L‖∗ + λ‖M − L‖₁, with λ = 1/√max(m, n) (Candès, Li, Ma and Wright, 2011).

    Singular values are shrunk through the Gram matrix of the shorter side, so a step is two matrix products.
    """
    if matrix.shape[0] > matrix.shape[1]:
        return robust_pca(matrix.T, progress=progress).T
    rows = np.ascontiguousarray(matrix, np.float32)
    if not rows.any():
        return rows

    def shrink(target: Array, penalty: float) -> Array:
        squares, vectors = np.linalg.eigh((target @ target.T).astype(float))
        values = np.sqrt(np.maximum(squares, 0))
        kept = values > 1 / penalty
        scaled, vectors = vectors[:, kept] * (1 - 1 / (penalty * values[kept])), vectors[:, kept]
        left, right = scaled.astype(np.float32), vectors.T.astype(np.float32)
        low_rank: Array = np.linalg.multi_dot([left, right, target])
        return low_rank

    return augmented_lagrangian(rows, shrink, rows.shape[1] ** -0.5, svd(rows, 1, tol=1e-3).s[0], progress)


def augmented_lagrangian(
    rows: Array, low_rank_step: Callable[[Array, float], Array], weight: float, largest: float, progress: Progress
) -> Array:
    """The inexact augmented Lagrangian method. `dual` is the multiplier over the penalty, so S is never formed."""
    penalty, allowed = 1.25 / float(largest), TOLERANCE * frobenius_norm(rows)
    dual, target = np.zeros_like(rows), rows.copy()
    for step in range(MOST_STEPS):
        progress(step, step + 10)
        low_rank = low_rank_step(target, penalty)
        violation = 0.0
        for part in (slice(start, start + ROWS) for start in range(0, len(rows), ROWS)):
            # M − L + dual, less its soft threshold S, is just that sum clipped.
            clipped = rows[part] - low_rank[part]
            clipped += dual[part]
            clipped.clip(-weight / penalty, weight / penalty, out=clipped)
            gap = np.subtract(clipped, dual[part], out=target[part])
            violation += np.einsum("ij,ij->", gap, gap)
            gap += np.multiply(clipped, 1 / GROWTH, out=dual[part])
            gap += low_rank[part]
        if violation <= allowed**2:
            break
        penalty *= GROWTH
    return low_rank
