"""The order in which coefficients are coded, and how large each is expected to be from those before it.

All of it is integer arithmetic: the entropy decoder must see exactly the encoder's contexts on any machine.
"""

from collections.abc import Callable

import numpy as np

from svdlab.core.arrays import Array

LARGEST = 2**23 - 1
CAP = 255  # of a magnitude, where it serves as a context

# An expectation counts 1/256 of a step. Its context is the number of these bounds that it reaches.
BOUNDS = np.array([1, 2, *(base << shift for shift in range(14) for base in (3, 4))])
CONTEXTS = len(BOUNDS) + 1
_CONTEXT_OF = np.searchsorted(BOUNDS, np.arange(BOUNDS[-1] + 1), "right").astype(np.uint8)


# Writes the coefficients that it is given, or reads them, by their contexts; and returns them.
CodeCoefficients = Callable[[Array, Array], Array]


def diagonals(high: int, wide: int) -> list[tuple[Array, Array]]:
    """The u and v of the components with u + v = 1, 2, …"""
    rows = (np.arange(max(total - wide + 1, 0), min(total + 1, high)) for total in range(1, high + wide - 1))
    return [(u, total - u) for total, u in enumerate(rows, 1)]


def around(values: Array) -> Array:
    """The sum of the four neighbours in the last two axes, with zeros outside."""
    total = np.zeros_like(values)
    total[..., 1:, :] = values[..., :-1, :]
    total[..., :-1, :] += values[..., 1:, :]
    total[..., 1:] += values[..., :-1]
    total[..., :-1] += values[..., 1:]
    return total


class CoefficientScan:
    """A scan of one level of one plane, a diagonal of components at a time, each in two checkerboard halves.

    A decoder starts with a level of zeros, which the walk fills.
    """

    def __init__(self, level: Array) -> None:
        self.level = level
        rows, columns = level.shape[2:]
        parity = np.add.outer(np.arange(rows), np.arange(columns)).ravel() & 1
        self.halves = np.flatnonzero(parity == 0), np.flatnonzero(parity)
        self.memory, self.first_u = np.zeros((1, rows, columns), np.int32), 0

    def diagonal(self, u: Array, v: Array, code: CodeCoefficients) -> None:
        parents = self.memory.take(np.arange(u[0] - 1, u[-1] + 1) - self.first_u, axis=0, mode="clip")
        inherited = (parents[:-1] + parents[1:]) >> 1
        expected = (8 * inherited + around(inherited)) >> 4
        values = self.level[u, v].reshape(len(u), -1)
        known = np.zeros_like(values)
        for half, places in enumerate(self.halves):
            if half:
                expected = (5 * expected >> 3) + 32 * around(known.reshape(expected.shape))
            contexts = _CONTEXT_OF.take(expected.reshape(len(u), -1).take(places, axis=1), mode="clip")
            coded = code(values.take(places, axis=1).ravel(), contexts.ravel()).reshape(len(u), -1)
            values[:, places], known[:, places] = coded, np.minimum(np.abs(coded), CAP)
        self.level[u, v] = values.reshape(expected.shape)
        self.memory = 192 * known.reshape(expected.shape) + (inherited >> 2)
        self.first_u = u[0]
