"""Dense and sparse arrays under one name."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

# A dense array or any of SciPy's sparse ones, which share no type that declares their operators.
Matrix: TypeAlias = Any


def is_sparse(matrix: Matrix) -> bool:
    """Without importing SciPy, which takes longer than many a whole command."""
    return hasattr(matrix, "tocsr")


def dense(matrix: Matrix) -> Array:
    array: Array = matrix.toarray() if is_sparse(matrix) else matrix
    return array
