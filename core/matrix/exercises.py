"""Matrices of small whole numbers whose SVD can be worked out by hand."""

import numpy as np

from svdlab.core.arrays import Array

SHAPES = ((2, 2), (2, 2), (3, 2), (2, 3))
LARGEST_ENTRY = 5


def exercise(seed: int) -> Array:
    """Draw matrices until AᵀA has whole eigenvalues and is not diagonal. Its eigenvectors are then whole too."""
    rng = np.random.default_rng(seed)
    shape = SHAPES[rng.integers(len(SHAPES))]
    while True:
        matrix = rng.integers(-LARGEST_ENTRY + 2, LARGEST_ENTRY + 1, shape)
        gram = matrix.T @ matrix
        values = np.linalg.eigvalsh(gram)
        if (
            np.triu(gram, 1).any()
            and np.allclose(values, values.round(), 0, 1e-9)
            and 0.5 < values[-2] < values[-1] < 51
        ):
            return matrix
