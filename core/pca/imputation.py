"""Filling gaps by iterative SVD, regularised as by Josse and Husson (2012)."""

import numpy as np

from svdlab.core.arrays import Array
from svdlab.core.pca.components import pca
from svdlab.core.pca.diagnostics import chance_eigenvalues, rank_above_chance
from svdlab.progress import Progress, silent

MOST_ROUNDS = 100
MOST_COMPONENTS = 20
SETTLED = 1e-3  # deviations that a filled cell may still move by, on average


def imputed(values: Array, *, progress: Progress = silent) -> tuple[Array, int]:
    """A copy with each NaN filled from the other columns, and the rank that was used. No column may be empty."""
    gaps = np.isnan(values)
    filled, rows = np.where(gaps, np.nanmean(values, axis=0), values), gaps.any(axis=1)
    model = pca(filled, MOST_COMPONENTS)
    side = min(model.spectrum.shape)
    # Means in the gaps hide weak components from parallel analysis, and shrinking makes one too many harmless.
    rank = min(rank_above_chance(model, chance_eigenvalues(model)) + 1, side - 1)
    for done in range(MOST_ROUNDS if rank else 0):
        progress(done, MOST_ROUNDS)
        model, before = pca(filled, rank), filled[rows]
        noise = max(model.variances.sum() - model.eigenvalues.sum(), 0) / (side - rank)
        shrinking = 1 - noise / np.maximum(model.eigenvalues, noise or 1)
        filled[rows] = after = np.where(gaps[rows], model.reconstruction(model.scores(before) * shrinking), before)
        if np.linalg.norm((after - before) / model.scale) < SETTLED * np.sqrt(gaps.sum()):
            break
    return filled, rank
