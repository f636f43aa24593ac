"""Who rated what, as a sparse matrix in which a stored 0 is a rating."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from svdlab.core.arrays import Array, Matrix

# Factors may hold this many numbers on any data, and beyond that this many for each rating.
ALWAYS_AFFORDABLE, NUMBERS_PER_RATING = 30_000_000, 10
# The same for item vectors alone, where a rank beyond what the ratings can support would only cost time.
ALWAYS_AFFORDABLE_FOR_ITEMS = 2_000_000

# From this share of repeated lines on, a list of counts is a log of events and not a table of totals.
LOG_REPEATS = 0.02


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
class Lines:
    """The lines that counts were added up from: each one's entry in the matrix, its time, and its order or −1."""

    entries: Array
    times: Array | None = None
    orders: Array | None = None


@dataclass(frozen=True, eq=False)
class Ratings:
    """A users × items CSR array, and a time for each of its entries. Counts, as of purchases, are not predicted."""

    matrix: Matrix
    are_counts: bool = False
    times: Array | None = None
    lines: Lines | None = None

    @classmethod
    def of(
        cls,
        users: Array,
        items: Array,
        values: Array,
        times: Array | None = None,
        orders: Array | None = None,
        *,
        are_counts: bool = False,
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
        kept, is_first = order[is_last], np.roll(is_last, 1)
        data = np.add.reduceat(values[order], np.flatnonzero(is_first)) if are_counts else values[kept]
        starts = np.append(0, np.cumsum(np.bincount(users[kept]))).astype(np.int32)
        matrix = sparse.csr_array((data.astype(float, copy=False), items[kept].astype(np.int32), starts), shape)
        lines = None
        if are_counts:
            bought = values[order] > 0  # a return is no purchase
            entries, rows = np.cumsum(is_first, dtype=np.int32)[bought] - 1, order[bought]
            lines = Lines(entries, None if times is None else times[rows], _renumbered(orders, rows))
        return cls(matrix, are_counts, None if times is None else times[kept], lines)

    @property
    def repeat_share(self) -> float:
        """The share of lines in which a user takes an item again."""
        return 1 - self.matrix.nnz / len(self.lines.entries) if self.lines else 0.0

    @cached_property
    def training_matrix(self) -> Matrix:
        """What the methods learn from. In a log it holds how often an item was bought, and not how much of it."""
        if not self.lines or self.repeat_share < LOG_REPEATS:
            return self.matrix
        return with_values(self.matrix, np.bincount(self.lines.entries).astype(float))

    @property
    def has_orders(self) -> bool:
        return self.lines is not None and self.lines.orders is not None

    @cached_property
    def baskets(self) -> tuple[Matrix, Matrix]:
        """Orders × items with a 1 for each item in an order, and its transpose."""
        assert self.lines and self.lines.orders is not None
        known = self.lines.orders >= 0
        cells = self.lines.orders[known], self.matrix.indices[self.lines.entries[known]]
        shape = int(self.lines.orders.max()) + 1, self.matrix.shape[1]
        baskets = pattern(sparse.csr_array((np.ones(known.sum()), cells), shape))
        return baskets, baskets.T.tocsr()

    @cached_property
    def scale(self) -> RatingScale:
        values = self.matrix.data
        low, high, top = float(values.min()), float(values.max()), float(np.quantile(values, 0.99, method="higher"))
        return RatingScale(low, high, top if top > low else high, self.are_counts)

    @cached_property
    def item_counts(self) -> Array:
        return np.bincount(self.matrix.indices, minlength=self.matrix.shape[1])

    @cached_property
    def item_shares(self) -> Array:
        return np.asarray(self.item_counts / self.matrix.nnz, np.float32)

    def histories(self, users: Array) -> Matrix:
        """These users' rows. User −1 is unknown, and has an empty one."""
        known = self.training_matrix[users[users >= 0]]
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
        numbers = max(ALWAYS_AFFORDABLE, NUMBERS_PER_RATING * self.matrix.nnz)
        return int(min(wanted, *self.matrix.shape, numbers // sum(self.matrix.shape)))

    def affordable_item_rank(self, wanted: int, share: float = 1) -> int:
        """Lower the rank of item vectors likewise. They may take only this `share` of the affordable numbers."""
        numbers = max(ALWAYS_AFFORDABLE_FOR_ITEMS, NUMBERS_PER_RATING * self.matrix.nnz)
        return int(min(wanted, *self.matrix.shape, max(share * numbers // self.matrix.shape[1], 1)))


def _renumbered(orders: Array | None, rows: Array) -> Array | None:
    """Number the orders of these rows without gaps. None if they have none."""
    if orders is None or (orders := orders[rows]).max(initial=-1) < 0:
        return None
    distinct, codes = np.unique(orders, return_inverse=True)
    return np.asarray(codes - (distinct[0] < 0), np.int32)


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
