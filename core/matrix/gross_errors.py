"""A matrix as low rank plus sparse, and the cells in which the sparse part stands clear of the noise."""

from dataclasses import dataclass

import numpy as np

from svdlab.core.arrays import Array
from svdlab.core.rpca import robust_pca
from svdlab.progress import Progress, silent

# In typical deviations of a column. Robust PCA is blind to an error's size, but its float32 arithmetic is not.
LARGEST_CELL, LEAST_ERROR = 100, 0.05
# Under Gaussian noise this multiple of this quantile of the sparse part is about five standard deviations.
NOISE_QUANTILE, NOISE_MULTIPLE = 0.8, 6


@dataclass(frozen=True, eq=False)
class Split:
    """The suspect cells are at `rows` and `columns`, the furthest past their column's threshold first."""

    low_rank: Array
    rows: Array
    columns: Array


def split(matrix: Array, *, progress: Progress = silent) -> Split:
    """Split by robust PCA, with each column centred on its median and scaled by its typical deviation."""
    centre = np.median(matrix, axis=0)
    deviations = np.abs(matrix - centre)
    scale = np.quantile(deviations, 0.75, axis=0, method="lower")
    scale = np.where(scale > 0, scale, deviations.max(axis=0))
    scale[scale == 0] = 1
    scaled = (matrix - centre) / scale
    clipped = scaled.clip(-LARGEST_CELL, LARGEST_CELL)
    # In a narrow table, robust PCA would take a large but sound row for errors, so such rows are scaled down.
    row_sizes = np.quantile(np.abs(clipped), 0.75, axis=1, method="lower", keepdims=True)
    row_sizes = np.maximum(row_sizes, np.median(row_sizes) or 1)
    low_rank = robust_pca(clipped / row_sizes, progress=progress) * row_sizes
    sizes = np.abs(scaled - low_rank)
    noise = np.maximum(np.quantile(sizes, NOISE_QUANTILE, axis=0, method="lower"), np.quantile(sizes, NOISE_QUANTILE))
    excess = sizes / np.maximum(NOISE_MULTIPLE * noise, LEAST_ERROR)
    rows, columns = np.nonzero(excess > 1)
    order = np.argsort(-excess[rows, columns], kind="stable")
    return Split(low_rank * scale + centre, rows[order], columns[order])
