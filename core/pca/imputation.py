"""Filling gaps by iterative SVD, regularised as by Josse and Husson (2012)."""

from dataclasses import dataclass

import numpy as np

from svdlab.core.arrays import Array
from svdlab.core.pca.components import PcaModel, pca
from svdlab.core.pca.diagnostics import parallel_analysis, suggested_components
from svdlab.progress import Progress, silent

MOST_ROUNDS = 100
MOST_COMPONENTS = 20
SETTLED = 1e-3  # deviations that a filled cell may still move by, on average


@dataclass(frozen=True, eq=False)
class Imputer:
    """A low-rank model of a table. `shrinkage` holds each component's factor, and may be empty."""

    model: PcaModel
    shrinkage: Array

    def step(self, filled: Array, missing: Array) -> Array:
        """Estimate the missing cells again from the rows as they are filled so far."""
        scores = self.model.scores(filled, len(self.shrinkage)) * self.shrinkage
        return np.where(missing, self.model.reconstruction(scores), filled)

    def fill(self, values: Array) -> Array:
        """Return a copy with each NaN filled. Each row is filled by itself, and known cells stay exactly."""
        missing = np.isnan(values)
        filled, moving = np.where(missing, self.model.mean, values), np.flatnonzero(missing.any(axis=1))
        for _ in range(MOST_ROUNDS):
            before = filled[moving]
            filled[moving] = after = self.step(before, missing[moving])
            moving = moving[np.abs((after - before) / self.model.scale).max(axis=1, initial=0) > SETTLED]
        return filled


def fit_imputer(values: Array, rank: int | None = None, *, progress: Progress = silent) -> Imputer:
    """Fit to a table with NaN for its missing cells. No column may be empty."""
    missing = np.isnan(values)
    filled, rows = np.where(missing, np.nanmean(values, axis=0), values), missing.any(axis=1)
    model = pca(filled, MOST_COMPONENTS)
    side, imputer = min(model.spectrum.shape), Imputer(model, np.empty(0))
    # Means in the gaps hide weak components from parallel analysis, and shrinking makes one too many harmless.
    rank = min(rank or suggested_components(model, parallel_analysis(model)) + 1, side - 1)
    for done in range(MOST_ROUNDS if rank else 0):
        progress(done, MOST_ROUNDS)
        model, before = pca(filled, rank), filled[rows]
        noise = max(model.variances.sum() - model.eigenvalues.sum(), 0) / (side - rank)
        imputer = Imputer(model, 1 - noise / np.maximum(model.eigenvalues, noise or 1))
        filled[rows] = after = imputer.step(before, missing[rows])
        if np.linalg.norm((after - before) / model.scale) <= SETTLED * np.sqrt(missing.sum()):
            break
    return imputer


def impute_missing(values: Array, *, progress: Progress = silent) -> tuple[Array, int]:
    """Return a copy with each NaN filled from the other columns, and the rank that was used."""
    imputer = fit_imputer(values, progress=progress)
    return imputer.fill(values), len(imputer.shrinkage)
