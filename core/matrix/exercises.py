"""Matrices of small whole numbers whose SVD can be worked out by hand."""

import numpy as np

from svdlab.core.arrays import Array

SHAPES = ((2, 2), (2, 2), (3, 2), (2, 3))
LARGEST_ENTRY, LARGEST_EIGENVALUE = 5, 51
ROUNDING = 1e-9


def exercise(seed: int) -> Array:
    """Draw matrices until AᵀA is not diagonal, and has whole eigenvalues and eigenvectors of small whole numbers."""
    rng = np.random.default_rng(seed)
    shape = SHAPES[rng.integers(len(SHAPES))]
    while True:
        for matrix in rng.integers(2 - LARGEST_ENTRY, LARGEST_ENTRY + 1, (100, *shape)):
            values, vectors = np.linalg.eigh(gram := matrix.T @ matrix)
            if 0.5 < values[-2] < values[-1] < LARGEST_EIGENVALUE and _are_whole(values) and np.triu(gram, 1).any():
                sizes = np.abs(vectors)
                scaled = sizes / sizes.min(axis=0, where=sizes > ROUNDING, initial=1)
                if _are_whole(scaled) and scaled.max() < LARGEST_ENTRY + 0.5:
                    return np.array(matrix)


def _are_whole(values: Array) -> bool:
    return bool(np.abs(values - values.round()).max() < ROUNDING)
