"""What the denoiser assumes of the noise: how strong it is, how it is correlated, and how it varies with brightness."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from svdlab.core.arrays import Array

PATCH_SIDES = {1: 6, 3: 4}  # by the number of channels


@dataclass(frozen=True, eq=False)
class Noise:
    """Noise with a standard `deviation`, in levels, at a typical pixel of a picture with so many `channels`.

    `correlation` is a patch's covariance over the variance, and None for white noise. At each `brightness`, the
    deviation is multiplied by one of the `gains`.
    """

    deviation: float
    channels: int
    correlation: Array | None = None
    brightness: tuple[float, ...] = (0.0,)
    gains: tuple[float, ...] = (1.0,)

    @property
    def side(self) -> int:
        return PATCH_SIDES[self.channels]

    @property
    def is_white(self) -> bool:
        return self.correlation is None

    @cached_property
    def whitening(self) -> Array:
        """The symmetric matrix that turns a patch's noise into white noise of deviation 1."""
        return self._covariance_to(-0.5)

    @cached_property
    def colouring(self) -> Array:
        """The inverse of `whitening`."""
        return self._covariance_to(0.5)

    def gain_at(self, brightness: Array) -> Array:
        return np.asarray(np.interp(brightness, self.brightness, self.gains), np.float32)

    def _covariance_to(self, power: float) -> Array:
        correlation = np.eye(self.channels * self.side**2) if self.correlation is None else self.correlation
        energies, vectors = np.linalg.eigh(correlation * self.deviation**2)
        matrix: Array = ((vectors * energies**power) @ vectors.T).astype(np.float32)
        return matrix
