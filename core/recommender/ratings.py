"""Who rated what, as a sparse matrix in which a stored 0 is a rating."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from svdlab.core.arrays import Array, Matrix

# Factors may hold this many numbers on any data, and beyond that this many for each rating.
FREE_NUMBERS, NUMBERS_A_RATING = 30_000_000, 10


@dataclass(frozen=True)
class RatingScale:
    """The range of the ratings. `top` is their 99th percentile, which a few wild values cannot move."""

    low: float
    high: float
    top: float
    are_counts: bool

    @property
    def liked(self) -> float:
        """The top quarter of the scale, as 4 and 5 are of five stars. Any count is a liking."""
        return self.low if self.are_counts else self.low + 0.75 * (self.top - self.low)

    def strength(self, values: Array) -> Array:
        """How much each value says that the item was wanted: above 0, and 1 for the top rating or a single count."""
        if self.are_counts:
            return np.asarray(np.log2(1 + values), np.float32)
        shift = 0 if self.low > 0 else ((self.top - self.low) / 4 or 1) - self.low
        return np.asarray(((values.clip(self.low, self.top) + shift) / (self.top + shift)) ** 2, np.float32)


@dataclass(frozen=True, eq=False)
class Ratings:
    """A users × items CSR array, and a time for each of its entries. Counts, as of purchases, are not predicted."""

    matrix: Matrix
    are_counts: bool = False
    times: Array | None = None

    @classmethod
    def of(
        cls, users: Array, items: Array, values: Array, times: Array | None = None, *, are_counts: bool = False
    ) -> "Ratings":
        """Collect ratings from indexes that start at 0.

        Of a repeated pair, counts add up, and the latest rating stands.
        """
        shape = int(users.max()) + 1, int(items.max()) + 1
        pairs = users.astype(np.int64) * shape[1] + items
        order = np.argsort(pairs)
        is_last = np.append(np.diff(pairs[order]) > 0, True)
        if not is_last.all():
            order = np.lexsort([pairs] if times is None else [times, pairs])
        kept = order[is_last]
        data = np.add.reduceat(values[order], np.flatnonzero(np.roll(is_last, 1))) if are_counts else values[kept]
        starts = np.append(0, np.cumsum(np.bincount(users[kept]))).astype(np.int32)
        matrix = sparse.csr_array((data.astype(float, copy=False), items[kept].astype(np.int32), starts), shape)
        return cls(matrix, are_counts, None if times is None else times[kept])

    @cached_property
    def scale(self) -> RatingScale:
        values = self.matrix.data
        low, high, top = float(values.min()), float(values.max()), float(np.quantile(values, 0.99, method="higher"))
        return RatingScale(low, high, top if top > low else high, self.are_counts)

    @cached_property
    def item_counts(self) -> Array:
        return np.bincount(self.matrix.indices, minlength=self.matrix.shape[1])

    def histories(self, users: Array) -> Matrix:
        """These users' rows. User −1 is unknown, and has an empty one."""
        known = self.matrix[users[users >= 0]]
        lengths = np.zeros(len(users) + 1, known.indptr.dtype)
        lengths[1:][users >= 0] = np.diff(known.indptr)
        starts = np.cumsum(lengths, dtype=lengths.dtype)
        return sparse.csr_array((known.data, known.indices, starts), (len(users), known.shape[1]))

    def history(self, items: Array, values: Array) -> Matrix:
        """The row of a new user."""
        order = np.argsort(items)
        return sparse.csr_array((values[order], items[order], [0, len(items)]), (1, self.matrix.shape[1]))

    def affordable_rank(self, wanted: int) -> int:
        """Lower a rank where users and items are so many, and ratings so few, that the factors would dwarf the data."""
        numbers = max(FREE_NUMBERS, NUMBERS_A_RATING * self.matrix.nnz)
        return int(min(wanted, *self.matrix.shape, numbers // sum(self.matrix.shape)))


def with_values(matrix: Matrix, values: Array) -> Matrix:
    """The same cells with other values."""
    return type(matrix)((values, matrix.indices, matrix.indptr), matrix.shape)


def pattern(matrix: Matrix, dtype: type[np.floating] = np.float32) -> Matrix:
    """Return a matrix with a 1 for each rating."""
    return with_values(matrix, np.ones(matrix.nnz, dtype))


def row_counts(matrix: Matrix) -> Array:
    return np.asarray(np.diff(matrix.indptr))


def rows_of(matrix: Matrix) -> Array:
    """The row of each entry."""
    return np.repeat(np.arange(matrix.shape[0], dtype=np.int32), row_counts(matrix))


def unit_rows(vectors: Array) -> Array:
    """Scale rows to unit length. Those that are zero but for rounding become zero."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    units: Array = vectors / np.where(lengths > 1e-6, lengths, np.inf)[:, None]
    return units
