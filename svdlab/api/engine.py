"""`svdlab.svd`."""

from typing import Any, Literal, overload

from svdlab.api.inputs import is_path, tell
from svdlab.core import engine
from svdlab.core.arrays import Array
from svdlab.core.engine import Svd


@overload
def svd(matrix: Any, k: int | None = None, tol: float = 0, *, compute_uv: Literal[True] = True) -> Svd: ...
@overload
def svd(matrix: Any, k: int | None = None, tol: float = 0, *, compute_uv: Literal[False]) -> Array: ...
def svd(matrix: Any, k: int | None = None, tol: float = 0, *, compute_uv: bool = True) -> Svd | Array:
    """Compute the largest singular values of a matrix, and their vectors.

    Parameters
    ----------
    matrix : array, sparse array, LinearOperator, DataFrame or path, of shape (m, n)
        Real or complex. It is never changed.
    k : int, optional
        How many values. By default, or if it is too high, all of them.
    tol : float
        With 0, each value is within 1e-10·σ₁ of the truth. Otherwise it is within tol·σᵢ + 1e-5·σ₁.
    compute_uv : bool
        If false, return the values alone.

    Returns
    -------
    u, s, vt : arrays of shape (m, k), (k,) and (k, n)
        With ``matrix ≈ u * s @ vt``. They unpack, and are also attributes.
    """
    if is_path(matrix):
        from svdlab.formats.tables import read_table

        table = read_table(matrix, allow_complex=True)
        tell([*table.notes, *(named := table.matrix()).notes])
        matrix = named.values
    return engine.svd(matrix, k, tol) if compute_uv else engine.singular_values(matrix, k, tol)
