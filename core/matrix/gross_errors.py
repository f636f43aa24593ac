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
# Suspects are checked by regression where one side is this many times the other, against this many deviations.
NARROW, DEVIATIONS, MOST_CHECKS = 4, 5, 5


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
    rows, columns = np.nonzero(_confirmed(scaled, low_rank, excess > 1))
    order = np.argsort(-excess[rows, columns], kind="stable")
    return Split(low_rank * scale + centre, rows[order], columns[order])


def _confirmed(cells: Array, low_rank: Array, suspects: Array) -> Array:
    """Check the suspects of a narrow table by regression, since robust PCA takes its own misfit there for errors."""
    m, n = cells.shape
    if m < NARROW * n:
        return _confirmed(cells.T, low_rank.T, suspects.T).T if n >= NARROW * m else suspects
    suspects = suspects.copy()
    for _ in range(MOST_CHECKS):
        repaired, rows = np.where(suspects, low_rank, cells), np.flatnonzero(suspects.any(axis=1))
        precision = np.linalg.inv(np.cov(repaired.T) + (LEAST_ERROR / DEVIATIONS) ** 2 * np.eye(n))
        before = suspects[rows]
        suspects[rows] &= _unexplained(cells[rows] - repaired.mean(axis=0), precision, before)
        if np.array_equal(before, suspects[rows]):
            break
    return suspects


def _unexplained(centred: Array, precision: Array, suspects: Array) -> Array:
    """Mark the cells that may be wrong.

    None in a row whose cells all predict each other. Only the worst suspect, if they do so without it. Otherwise all.
    """
    lengths = np.sqrt(np.diag(precision))
    correlations = precision / np.outer(lengths, lengths)
    residuals = centred * lengths @ correlations  # of each cell from the rest of its row, in standard deviations
    worst = np.argmax(np.abs(residuals) * suspects, axis=1)
    without_worst = residuals - correlations[worst] * np.take_along_axis(residuals, worst[:, None], axis=1)
    variances = 1 + 1e-9 - correlations[worst] ** 2
    has_error = (np.abs(residuals) > DEVIATIONS).any(axis=1, keepdims=True)
    has_more = (without_worst**2 > DEVIATIONS**2 * variances).any(axis=1, keepdims=True)
    return np.asarray(has_error & (has_more | (np.arange(len(lengths)) == worst[:, None])))
