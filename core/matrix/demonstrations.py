"""Two demonstrations: what a matrix does to the plane, and a signal under noise."""

from dataclasses import dataclass

import numpy as np

from svdlab.core.arrays import Array
from svdlab.core.engine import Svd, svd
from svdlab.core.ranks import Spectrum


@dataclass(frozen=True, eq=False)
class PlaneMotion:
    """A 2 × 2 matrix as a turn by `first` radians, a stretch along the axes, and a turn by `second`.

    The second stretch is negative if the matrix mirrors the plane, since no turn can do that.
    """

    first: float
    stretch: Array
    second: float

    @classmethod
    def of(cls, factors: Svd) -> "PlaneMotion":
        u, vt = factors.u, factors.vt
        mirror = np.sign(np.linalg.det(u) * np.linalg.det(vt))
        return cls(-np.arctan2(vt[0, 1], vt[0, 0]), factors.s * [1, mirror], np.arctan2(u[1, 0], u[0, 0]))

    def at(self, time: float) -> Array:
        """The identity at time 0, Vᵀ at 1, ΣVᵀ at 2 and the matrix itself at 3."""
        turned, stretched, turned_again = np.clip(time - np.arange(3), 0, 1)
        stretch = np.diag(1 + stretched * (self.stretch - 1))
        moved: Array = _turn(turned_again * self.second) @ stretch @ _turn(turned * self.first)
        return moved


def _turn(angle: float) -> Array:
    return np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])


@dataclass(frozen=True, eq=False)
class NoisyMatrix:
    """A known matrix under noise. `errors` is ‖A_k − truth‖_F / ‖truth‖_F for k = 1, 2, …"""

    truth: Array
    noisy: Array
    factors: Svd
    spectrum: Spectrum
    errors: Array

    @property
    def best_rank(self) -> int:
        return int(np.argmin(self.errors)) + 1


def noisy_matrix(rank: int, noise: float, shape: tuple[int, int] = (80, 60), seed: int = 0) -> NoisyMatrix:
    """Waves of falling strength with entries of size 1 on average, plus Gaussian noise of deviation `noise`."""
    order = np.arange(1, rank + 1)
    down, across = (np.cos(np.pi * np.outer(np.arange(side) + 0.5, order) / side) for side in shape)
    truth = (down / order) @ across.T
    truth /= np.sqrt(np.mean(truth**2))
    noisy = truth + noise * np.random.default_rng(seed).standard_normal(shape)
    factors = svd(noisy)
    # The layers are orthogonal, so each changes the squared error by σ² − 2σ·uᵀTv.
    changes = factors.s * (factors.s - 2 * np.einsum("ik,ij,kj->k", factors.u, truth, factors.vt, optimize=True))
    errors = np.sqrt(np.maximum(1 + np.cumsum(changes) / truth.size, 0))
    return NoisyMatrix(truth, noisy, factors, Spectrum.of(noisy, factors.s), errors)
