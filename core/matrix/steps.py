"""The steps of the SVD by hand. Their arrays hold floats, or SymPy's numbers where the step is exact."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from svdlab.core.arrays import Array
from svdlab.core.engine import Svd
from svdlab.core.matrix.least_squares import complement
from svdlab.core.ranks import Spectrum


@dataclass(frozen=True, eq=False)
class Elimination:
    """How Mx = 0 is solved: M's `reduced` rows, and as columns the `solutions` and those after Gram–Schmidt."""

    reduced: Array
    solutions: Array
    orthogonal: Array
    lengths: Array


@dataclass(frozen=True, eq=False)
class Eigenspace:
    """An eigenvalue of AᴴA, its root, and its columns of V and of U. `shifted` is AᴴA − λI.

    A `sigma` that is zero, or only rounding error, gives no columns of U.
    """

    value: Any
    sigma: Any
    shifted: Array
    v: Array
    u: Array
    elimination: Elimination | None = None


@dataclass(frozen=True, eq=False)
class Steps:
    """`polynomial` has the coefficients of det(λI − AᴴA), highest first. `rest` completes U."""

    matrix: Array
    gram: Array
    polynomial: Array
    spaces: list[Eigenspace]
    rest: Array
    rest_elimination: Elimination | None = None

    @property
    def u(self) -> Array:
        return np.hstack([*(space.u for space in self.spaces), self.rest])

    @property
    def v(self) -> Array:
        return np.hstack([space.v for space in self.spaces])

    @property
    def sigma(self) -> Array:
        sigma = np.zeros(self.matrix.shape, object)
        for at, value in enumerate([space.sigma for space in self.spaces for _ in space.v.T][: min(sigma.shape)]):
            sigma[at, at] = value
        return sigma


def in_decimals(matrix: Array, factors: Svd) -> Steps:
    """Work out the steps from all the `factors`, which keep their signs. Each column of V gets a space of its own."""
    gram, rank = matrix.conj().T @ matrix, Spectrum.of(matrix, factors.s).numerical_rank
    v, u = factors.vt.conj().T, factors.u[:, :rank]
    v, values = np.hstack([v, complement(v)]), np.append(factors.s, np.zeros(len(gram) - len(factors.s)))
    spaces = [
        Eigenspace(sigma**2, sigma, gram - sigma**2 * np.eye(len(gram)), v[:, at : at + 1], u[:, at : at + 1])
        for at, sigma in enumerate(values)
    ]
    return Steps(matrix, gram, np.poly(values**2), spaces, complement(u))
