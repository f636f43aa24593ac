"""Dense and sparse arrays under one name."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

# A dense array or any of SciPy's sparse ones, which share no type that declares their operators.
Matrix: TypeAlias = Any


def is_sparse(matrix: Matrix) -> bool:
    """Tell whether a matrix is sparse without importing SciPy, which takes longer than many a whole command."""
    return hasattr(matrix, "tocsr")


def dense(matrix: Matrix) -> Array:
    array: Array = matrix.toarray() if is_sparse(matrix) else matrix
    return array


def is_operator(matrix: Matrix) -> bool:
    """Tell whether a matrix is a SciPy `LinearOperator`, known only by its products."""
    return hasattr(matrix, "rmatmat")


def eight_bit(values: Array) -> Array:
    pixels: Array = (values + 0.5).clip(0, 255).astype(np.uint8)
    return pixels


def signs(rows: Array) -> Array:
    """Return the column of unit factors that make each row's largest entry positive.

    Of entries that are equal but for rounding, the first counts as the largest.
    """
    sizes = np.abs(rows)
    largest = np.argmax(sizes >= (1 - 1e-6) * sizes.max(axis=1, keepdims=True), axis=1)
    factors: Array = np.sign(rows[np.arange(len(rows)), largest]).conj()[:, None]
    return factors
