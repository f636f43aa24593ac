"""The textbook's model: the rank-k SVD of grey frames. Here a frame is a row, so M is rowsᵀ."""

from dataclasses import dataclass

import numpy as np

from svdlab.core.arrays import Array
from svdlab.core.background import morphology
from svdlab.core.engine import svd
from svdlab.core.yuv import Grid

# In grey levels of 255: a residual above this is foreground.
THRESHOLD = 25


@dataclass(frozen=True, eq=False)
class TextbookModel:
    """A model that projects each frame on `pictures`, the k leading left singular vectors of M."""

    grid: Grid
    pictures: Array
    values: Array

    @property
    def rank(self) -> int:
        return len(self.pictures)

    def fit(self, frames: Array) -> Array:
        return self.grid.project(self.grid.grey(frames), self.pictures)

    def backgrounds(self, coordinates: Array) -> Array:
        return self.grid.from_grey(self.grid.combine(coordinates, self.pictures))

    def masks(self, frames: Array, coordinates: Array, sensitivity: float) -> Array:
        residuals = self.grid.luma(self.grid.grey(frames) - self.grid.combine(coordinates, self.pictures))
        return morphology.majority(np.abs(residuals) > THRESHOLD / sensitivity, 5)

    def shares(self, samples: Array) -> Array:
        """The mean column of Mₖ = M V Vᵀ, as a sum of the columns of M."""
        times = self.fit(samples) / np.maximum(self.values, 1e-4 * self.values[0] + 1e-9)
        shares: Array = (times @ times.mean(axis=0)).astype(np.float32)[:, None, None]
        return shares


def fit_textbook(samples: Array, grid: Grid, rank: int = 1) -> TextbookModel:
    factors = svd(grid.grey(samples), rank)
    return TextbookModel(grid, factors.vt.astype(np.float32), factors.s)
