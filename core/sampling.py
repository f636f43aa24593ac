"""Samples of rows."""

import numpy as np

from svdlab.core.arrays import Array


def sample_rows(count: int, most: int) -> Array:
    """All row numbers, or a seeded choice of them, in order."""
    return np.arange(count) if count <= most else np.sort(np.random.default_rng(0).choice(count, most, replace=False))
