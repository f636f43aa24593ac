"""Robust PCA of grey frames: low rank plus sparse. Here a frame is a row, so M is rowsᵀ."""

from dataclasses import dataclass

import numpy as np

from svdlab.core.arrays import Array
from svdlab.core.background import morphology
from svdlab.core.background.textbook import THRESHOLD, TextbookModel
from svdlab.core.engine import svd
from svdlab.core.rpca import augmented_lagrangian, robust_pca
from svdlab.core.yuv import Grid
from svdlab.progress import Progress, silent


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
            augmented_lagrangian(self.grid.grey(frames), ridge, self.weight, self.values[0], silent)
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
