"""Robust PCA of grey frames: low rank plus sparse. Here a frame is a row, so M is rowsᵀ."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from svdlab.core.arrays import Array
from svdlab.core.background import morphology
from svdlab.core.background.textbook import THRESHOLD, TextbookModel
from svdlab.core.engine import svd
from svdlab.core.ranks import frobenius_norm
from svdlab.core.yuv import Grid
from svdlab.progress import Progress, silent

# Lin, Chen and Ma's growth of the penalty. The tolerance is a fortieth of a grey level, at most.
GROWTH, TOLERANCE, MOST_STEPS = 1.5, 1e-4, 60
# Updated together, so that they stay in the cache.
ROWS = 4


@dataclass(frozen=True, eq=False)
class RpcaModel(TextbookModel):
    """A model whose `pictures` and `values` are the SVD of L in M = L + S. `weight` is λ."""

    weight: float

    def fit(self, frames: Array) -> Array:
        """Minimise ½ cᵀΣ⁻¹c + λ‖frame − Uc‖₁: robust PCA with U and Σ held, which gives a sample its column of L."""
        coordinates = np.zeros((len(frames), self.rank), np.float32)

        def ridge(target: Array, penalty: float) -> Array:
            coordinates[:] = self.grid.project(target, self.pictures) * (1 - 1 / (1 + penalty * self.values))
            return self.grid.combine(coordinates, self.pictures)

        if self.rank:
            _alternate(self.grid.grey(frames), ridge, self.weight, self.values[0], silent)
        return coordinates

    def shares(self, samples: Array) -> Array:
        """The mean of the samples in which S is small."""
        residuals = self.grid.luma(self.grid.grey(samples) - self.fit(samples) @ self.pictures)
        weights = 1 / (1 + np.square(np.square(morphology.box(np.abs(residuals), 3, np.maximum) / (THRESHOLD / 4))))
        shares: Array = weights / weights.sum(axis=0)
        return shares


def fit_rpca(samples: Array, grid: Grid, *, progress: Progress = silent) -> RpcaModel:
    rows = grid.grey(samples)
    factors = svd(robust_pca(rows, progress=progress))
    # A layer that is under a tenth of a grey level throughout shows nothing.
    kept = factors.s > 0.1 * rows.size**0.5
    return RpcaModel(grid, factors.vt[kept].astype(np.float32), factors.s[kept], max(rows.shape) ** -0.5)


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

    return _alternate(rows, shrink, rows.shape[1] ** -0.5, svd(rows, 1, tol=1e-3).s[0], progress)


def _alternate(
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
