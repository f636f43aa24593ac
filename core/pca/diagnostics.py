"""How many components to keep, where each row lies, and where a group lies."""

from dataclasses import dataclass

import numpy as np

from svdlab.core.arrays import Array
from svdlab.core.engine import svd
from svdlab.core.pca.components import PcaModel
from svdlab.progress import Progress, silent

# Parallel analysis tries up to 100 random tables, and fewer of large ones, whose eigenvalues scatter less.
TRIAL_CELLS = 2_000_000


@dataclass(frozen=True, eq=False)
class Distances:
    """Each row's scores, and Q, its squared distance from their space."""

    scores: Array
    q: Array

    def contributions(self, weights: Array | None = None) -> Array:
        """Each row's share of each component."""
        squares = self.scores**2 if weights is None else self.scores**2 * weights[:, None]
        shares: Array = squares / np.maximum(squares.sum(axis=0), np.finfo(float).tiny)
        return shares

    @property
    def cos2(self) -> Array:
        """The share of each row's squared distance from the centre that each component holds."""
        squares = self.scores**2
        shares: Array = squares / np.maximum(squares.sum(axis=1) + self.q, np.finfo(float).tiny)[:, None]
        return shares


def distances(model: PcaModel, values: Array, rank: int) -> Distances:
    rest = model.standardised(values)
    scores = model.projected(rest, rank)
    rest -= scores @ model.loadings[:, :rank].T
    q = np.einsum("ij,ij->i", rest, rest)
    return Distances(scores, np.where(q > 1e-20 * model.variances.sum(), q, 0))


def parallel_analysis(model: PcaModel, *, progress: Progress = silent) -> Array:
    """Horn's parallel analysis: each eigenvalue's 95th percentile over tables of independent normal columns.

    Bartlett's decomposition draws a table's triangular factor directly, so the number of rows costs nothing.
    """
    rng, (freedom, width) = np.random.default_rng(0), model.spectrum.shape
    side, trials = min(freedom, width), []
    count = int(np.clip(TRIAL_CELLS // (side * width), 2, 100))
    for trial in range(count):
        progress(trial, count)
        factor = np.triu(rng.standard_normal((side, width), np.float32))
        np.fill_diagonal(factor, np.sqrt(rng.chisquare(freedom - np.arange(side))))
        factor *= np.sqrt(model.variances / model.variances.max()) / np.linalg.norm(factor, axis=0)
        trials.append(svd(factor, len(model.eigenvalues), tol=0.005).s ** 2 * model.variances.max())
    return np.asarray(np.percentile(trials, 95, axis=0))


def suggested_components(model: PcaModel, chance: Array) -> int:
    """The components before the first that chance could explain; at least 1."""
    return max(int(np.cumprod(model.eigenvalues > chance).sum()), 1)


def ellipse(points: Array, share: float = 0.95) -> Array:
    """The outline that holds this share of a normal group with the mean and covariance of n × 2 points."""
    variances, axes = np.linalg.eigh(np.cov(points.T))
    angles = np.linspace(0, 2 * np.pi, 81)
    radii = np.sqrt(-2 * np.log(1 - share) * variances.clip(0))
    outline: Array = points.mean(axis=0) + (np.column_stack([np.cos(angles), np.sin(angles)]) * radii) @ axes.T
    return outline
