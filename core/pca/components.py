"""The components, and how they describe columns and rows. Variances have the divisor n − 1, as in R's prcomp."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from svdlab.choices.observations import Scaling
from svdlab.core.arrays import Array
from svdlab.core.engine import svd
from svdlab.core.pca.summary import Summary, summarise
from svdlab.core.ranks import Spectrum
from svdlab.errors import InputError
from svdlab.progress import Progress, silent


@dataclass(frozen=True, eq=False)
class PcaModel:
    """A fitted PCA.

    `loadings` is columns × components, each of unit length. `variances` are the columns', after scaling.
    Rotated components get their scores by a `projection` of their own. CA, MCA and FAMD give the rows `weights`, and
    the columns `coordinates`.
    """

    count: int
    mean: Array
    scale: Array
    variances: Array
    spectrum: Spectrum
    loadings: Array
    columns: tuple[Any, ...] = ()
    projection: Array | None = None
    weights: Array | None = None
    coordinates: Array | None = None

    @property
    def is_rotated(self) -> bool:
        return self.projection is not None

    @property
    def eigenvalues(self) -> Array:
        eigenvalues: Array = self.spectrum.values**2 / (self.count - 1)
        return eigenvalues

    @property
    def explained(self) -> Array:
        """Shares of the total variance, however few components were computed."""
        shares: Array = self.eigenvalues / self.variances.sum()
        return shares

    @property
    def correlations(self) -> Array:
        """The correlation of each column with each component. Their squares are the columns' cos²."""
        correlations: Array = self.loadings * np.sqrt(self.eigenvalues / self.variances.clip(1e-300)[:, None])
        return correlations

    @property
    def contributions(self) -> Array:
        """Each column's share of each component."""
        return self.loadings**2

    def standardised(self, values: Array) -> Array:
        """Centre and scale rows as the fitted ones. A DataFrame's columns are taken by name, if the model has names."""
        if self.columns and hasattr(values, "columns"):
            if missing := [name for name in self.columns if name not in values.columns]:
                raise InputError(f"These rows lack columns that the PCA was fitted on: {', '.join(map(str, missing))}.")
            values = values[list(self.columns)]
        centred: Array = np.asarray(values) - self.mean
        centred /= self.scale
        return centred

    def scores(self, values: Array, rank: int | None = None) -> Array:
        return self.projected(self.standardised(values), rank)

    def projected(self, standardised: Array, rank: int | None) -> Array:
        scores: Array = standardised @ (self.loadings if self.projection is None else self.projection)[:, :rank]
        return scores

    def reconstruction(self, scores: Array) -> Array:
        """Rows in the table's own units, from their first scores."""
        rebuilt: Array = scores @ (self.loadings[:, : scores.shape[1]].T * self.scale)
        rebuilt += self.mean
        return rebuilt


def pca(values: Array, rank: int | None = None, *, scale: Scaling = True, progress: Progress = silent) -> PcaModel:
    """The first `rank` components of finite rows × columns, or all of the at most n − 1."""
    model = pca_of(summarise(np.asarray(values), progress=progress), rank, scale=scale, progress=progress)
    return replace(model, columns=tuple(getattr(values, "columns", ())))


def pca_of(
    summary: Summary, rank: int | None = None, *, scale: Scaling = True, progress: Progress = silent
) -> PcaModel:
    shape = summary.count - 1, len(summary.mean)
    divisors = np.where(summary.constant | (not scale), 1, summary.variances ** (0.25 if scale == "pareto" else 0.5))
    factors = svd(
        summary.factor / divisors if scale else summary.factor, min(rank or min(shape), *shape), progress=progress
    )
    variances = summary.variances / divisors**2
    spectrum = Spectrum(factors.s, float(np.sqrt(variances.sum() * shape[0])), shape)
    return PcaModel(summary.count, summary.mean, divisors, variances, spectrum, factors.vt.T)
