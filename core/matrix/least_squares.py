"""Least squares of the least norm, the pseudoinverse and the four subspaces, all from the SVD."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from svdlab.core.arrays import Array
from svdlab.core.engine import Svd
from svdlab.core.ranks import frobenius_norm

Subspace = Literal["column space", "null space", "row space", "left null space"]


@dataclass(frozen=True, eq=False)
class LeastSquares:
    """AX ≈ B. `coefficients` is Σ⁻¹UᴴB, and `residuals` and `norms` are ‖AXₖ − B‖ and ‖Xₖ‖ for k = 1, 2, …"""

    factors: Svd
    coefficients: Array
    residuals: Array
    norms: Array

    def solution(self, rank: int) -> Array:
        solution: Array = self.factors.vt[:rank].conj().T @ self.coefficients[:rank]
        return solution

    @property
    def gcv_rank(self) -> int:
        """The k < m with the least ‖AXₖ − B‖ / (m − k): generalised cross-validation (Golub, Heath and Wahba, 1979)."""
        freedom = len(self.factors.u) - np.arange(1, len(self.residuals) + 1)
        scores = self.residuals[freedom > 0] / freedom[freedom > 0]
        return int(np.argmin(scores)) + 1 if len(scores) else len(self.residuals)


def least_squares(factors: Svd, right: Array) -> LeastSquares:
    """Solve for each column of `right`. The factors' singular values must all be above zero."""
    projected = factors.u.conj().T @ right
    sizes, outside = np.hypot.reduce(np.abs(projected), axis=1), frobenius_norm(right - factors.u @ projected)
    residuals = np.hypot.accumulate(np.append(outside, sizes[:0:-1]))[::-1]
    return LeastSquares(factors, projected / factors.s[:, None], residuals, np.hypot.accumulate(sizes / factors.s))


def pseudoinverse(factors: Svd) -> Array:
    inverse: Array = (factors.vt.conj().T / factors.s) @ factors.u.conj().T
    return inverse


def basis(factors: Svd, subspace: Subspace) -> Array:
    """An orthonormal basis, as columns, of a subspace of the matrix that the factors make."""
    vectors = factors.u if subspace in ("column space", "left null space") else factors.vt.conj().T
    return complement(vectors) if "null" in subspace else vectors


def complement(columns: Array) -> Array:
    """The orthonormal columns that complete these to a basis."""
    return np.linalg.qr(columns, mode="complete").Q[:, columns.shape[1] :]
