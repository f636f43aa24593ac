"""A basis of singular vectors, stored as the rotations by which Jacobi's SVD reaches it from a fixed one.

Any list of rotations gives an orthonormal basis, and the list can stop where a rotation no longer pays for its bytes.
"""

import math
from typing import NamedTuple

import numpy as np

from svdlab.core.arrays import Array

ANGLES = 128  # from −45° up to 45°
MOST_ROTATIONS = 1023


class Rotation(NamedTuple):
    first: int
    second: int
    angle: int

    def turn(self, rows: Array) -> None:
        radians = (self.angle / ANGLES - 0.5) * math.pi / 2
        cos, sin, first, second = math.cos(radians), math.sin(radians), rows[self.first], rows[self.second]
        rows[self.first], rows[self.second] = cos * first + sin * second, cos * second - sin * first


def rotated(rotations: tuple[Rotation, ...], size: int) -> Array:
    """The basis, a vector a row."""
    basis = np.eye(size)
    for rotation in rotations:
        rotation.turn(basis)
    return basis.astype(np.float32)


def jacobi(vectors: Array, floor: float, price: float) -> tuple[Rotation, ...]:
    """Rotations towards the left singular vectors of a matrix, the most useful first, while each saves `price` bits.

    Taking the correlation ρ out of two rows of n numbers saves −n/2 · log₂(1 − ρ²) bits. `floor` is added to each
    row's variance, for what is too faint to be coded at all.
    """
    size, count = vectors.shape
    gram = (vectors @ vectors.T).astype(float) / count + floor * np.eye(size)
    least, above = 1 - 2 ** (-2 * price / count), np.triu(np.ones((size, size)), 1)
    rotations: list[Rotation] = []
    while len(rotations) < MOST_ROTATIONS:
        variances = gram.diagonal()
        squared_correlations = gram * gram * above / np.outer(variances, variances)
        first, second = divmod(int(squared_correlations.argmax()), size)
        if squared_correlations[first, second] <= least:
            break
        radians = math.atan(2 * gram[first, second] / (variances[first] - variances[second] or 1e-30)) / 2
        angle = min(round((radians / (math.pi / 2) + 0.5) * ANGLES), ANGLES - 1)
        if angle == ANGLES // 2:
            above[first, second] = 0  # finer than an angle can be stored
            continue
        rotations.append(Rotation(first, second, angle))
        rotations[-1].turn(gram)
        rotations[-1].turn(gram.T)
    return tuple(rotations)
