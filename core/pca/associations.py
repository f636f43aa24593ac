"""How components relate to what else is known of the rows."""

import numpy as np
from scipy import special

from svdlab.core.arrays import Array


def correlations(scores: Array, values: Array) -> Array:
    """Correlate each component with a variable, over the rows in which that is known."""
    known = np.isfinite(values)
    if known.sum() < 2:
        return np.zeros(scores.shape[1])
    scores, values = scores[known] - scores[known].mean(axis=0), values[known] - values[known].mean()
    return np.asarray(values @ scores / np.maximum(np.linalg.norm(scores, axis=0) * np.linalg.norm(values), 1e-300))


def correlation_ratios(scores: Array, groups: Array) -> Array:
    """Return η², the share of each column's variance that lies between groups. They count from 0, and −1 is none."""
    scores, groups = scores[groups >= 0], groups[groups >= 0]
    centred, sizes = scores - scores.mean(axis=0), np.bincount(groups)
    sums = np.zeros((len(sizes), scores.shape[1]))
    np.add.at(sums, groups, centred)
    return np.asarray((1 / sizes.clip(1)) @ sums**2 / np.maximum(np.square(centred).sum(axis=0), 1e-300))


def p_values(shares: Array, count: int, freedom: int) -> Array:
    """Test shares of variance (R² or η²) by the F test, for `count` rows and a predictor with this many degrees."""
    return np.asarray(special.betainc((count - freedom - 1) / 2, freedom / 2, (1 - shares).clip(0, 1)))
