"""All that PCA needs of a table, in one pass and exact under any offset."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from svdlab.core.arrays import Array
from svdlab.errors import InputError
from svdlab.progress import Progress, silent

BAND_CELLS = 100_000  # stays in the processor's cache between centring and multiplying

# A correlation matrix whose least eigenvalue is below this has lost half its digits; QR has not.
COLLINEAR = 1e-8


@dataclass(frozen=True, eq=False)
class Summary:
    """A table's count, its mean, and a factor of the centred table X.

    Since factorᵀ·factor = XᵀX, both have the same singular values and right vectors.
    """

    # A column that varies by less than this share of its size is constant but for rounding.
    ROUNDING: ClassVar[float] = 1e-15

    count: int
    mean: Array
    factor: Array

    @cached_property
    def variances(self) -> Array:
        variances: Array = np.einsum("ij,ij->j", self.factor, self.factor) / max(self.count - 1, 1)
        return variances

    @property
    def constant(self) -> Array:
        constant: Array = np.sqrt(self.variances) <= self.ROUNDING * np.abs(self.mean)
        return constant

    def of_columns(self, kept: Array) -> "Summary":
        return Summary(self.count, self.mean[kept], self.factor[:, kept])

    def bordered(self, origin: Array) -> Array:
        """A factor of [1, table − origin]. These stack, so that one QR joins the summaries of a table's parts."""
        top = np.sqrt(self.count) * np.append(1, self.mean - origin)
        return np.vstack([top, np.pad(self.factor, ((0, 0), (1, 0)))])

    @classmethod
    def from_bordered(cls, triangle: Array, origin: Array) -> "Summary":
        return cls(round(triangle[0, 0] ** 2), origin + triangle[0, 1:] / triangle[0, 0], triangle[1:, 1:])


def typical_row(values: Array) -> Array:
    """Find a row that is near the mean, and has exactly the value of a constant column."""
    rows = values[:: len(values) // 15 + 1]
    return np.asarray(np.sort(rows, axis=0)[len(rows) // 2], float)


def summarise(values: Array, *, progress: Progress = silent) -> Summary:
    """Summarise a table: a tall one shrinks to a square factor, and any other is only centred."""
    count, width = values.shape
    if not np.isfinite(origin := typical_row(values)).all():
        raise _not_finite(values)
    if count < 4 * width or width > 1000:
        centred = values - origin
        if not np.isfinite(offset := centred.mean(axis=0)).all():
            raise _not_finite(values)
        centred -= offset
        return Summary(count, origin + offset, centred)
    total, gram = np.zeros(width), np.zeros((width, width))
    for band in _bands(values, origin, progress):
        total += np.ones(len(band)) @ band
        gram += band.T @ band
    if not np.isfinite(total).all():
        raise _not_finite(values)
    gram -= np.outer(total, total) / count
    lengths = np.sqrt(np.diag(gram).clip(0))
    divisors = np.where(lengths > 0, lengths, 1)
    correlations = gram / np.outer(divisors, divisors) + np.diag(lengths == 0)
    if np.linalg.eigvalsh(correlations)[0] > COLLINEAR:
        return Summary(count, origin + total / count, np.linalg.cholesky(correlations).T * lengths)
    triangle = np.empty((0, width + 1))
    for band in _bands(values, origin, progress):
        triangle = triangular(np.vstack([triangle, np.column_stack([np.ones(len(band)), band])]))
    return Summary.from_bordered(triangle, origin)


def triangular(rows: Array) -> Array:
    """R of the QR decomposition."""
    return np.asarray(np.linalg.qr(rows, mode="r"))


def _not_finite(values: Array) -> InputError:
    row, column = divmod(int(np.argmin(np.isfinite(values))), values.shape[1])
    return InputError(f"The value at [{row}, {column}] is NaN or infinite: drop its row, or impute it.")


def _bands(values: Array, origin: Array, progress: Progress) -> Iterator[Array]:
    rows = max(BAND_CELLS // values.shape[1], 4 * values.shape[1])
    for top in range(0, len(values), rows):
        progress(top, len(values))
        yield values[top : top + rows] - origin
