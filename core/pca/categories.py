"""CA, MCA and FAMD: each is a PCA of a recoded table, with weights of its own and the divisor n."""

from dataclasses import replace

import numpy as np

from svdlab.core.arrays import Array
from svdlab.core.engine import svd
from svdlab.core.pca.components import PcaModel
from svdlab.core.ranks import Spectrum
from svdlab.progress import Progress, silent


def correspondence(profiles: Array, totals: Array, rank: int | None, *, progress: Progress = silent) -> PcaModel:
    """CA of a table of counts, given as its rows' totals and their shares of those."""
    weights = totals / totals.sum()
    roots = np.sqrt(weights @ profiles)
    model = _weighted(profiles, weights, roots, rank, profiles.shape[1] - 1, progress)
    return replace(model, coordinates=model.loadings * np.sqrt(model.eigenvalues) / roots[:, None])


def multiple_correspondence(indicators: Array, rank: int | None, *, progress: Progress = silent) -> PcaModel:
    """MCA, which is the CA of a table with a column of 0 and 1 for each category."""
    variables, weights = round(indicators[0].sum()), np.full(len(indicators), 1 / len(indicators))
    masses = indicators.mean(axis=0) / variables
    model = _weighted(indicators, weights, variables * np.sqrt(masses), rank, len(masses) - variables, progress)
    return replace(model, coordinates=model.loadings * np.sqrt(model.eigenvalues / masses[:, None]))


def mixed(values: Array, numeric: int, rank: int | None, *, progress: Progress = silent) -> PcaModel:
    """FAMD of `numeric` columns of numbers, followed by indicators.

    A number's coordinates are its correlations, and a category's the mean of its rows.
    """
    indicators, weights = values[:, numeric:], np.full(len(values), 1 / len(values))
    divisors = np.concatenate([values[:, :numeric].std(axis=0), np.sqrt(indicators.mean(axis=0))])
    model = _weighted(values, weights, divisors, rank, values.shape[1] - round(indicators[0].sum()), progress)
    centres = model.loadings[numeric:] * model.eigenvalues / divisors[numeric:, None]
    return replace(model, coordinates=np.vstack([model.correlations[:numeric], centres]))


def _weighted(
    values: Array, weights: Array, divisors: Array, rank: int | None, freedom: int, progress: Progress
) -> PcaModel:
    count, mean = len(values), weights @ values
    factor = values - mean
    factor /= divisors
    factor *= np.sqrt(weights * (count - 1))[:, None]  # the model divides by n − 1 again
    shape = count - 1, freedom
    factors = svd(factor, min(rank or freedom, *shape), progress=progress)
    variances = np.einsum("ij,ij->j", factor, factor) / (count - 1)
    spectrum = Spectrum(factors.s, float(np.sqrt(variances.sum() * (count - 1))), shape)
    return PcaModel(count, mean, divisors, variances, spectrum, factors.vt.T, weights=weights)
