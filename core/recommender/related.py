"""What goes with an item, or with a basket of them."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from svdlab.core.arrays import Array, Matrix
from svdlab.core.recommender.interface import ALL_ITEMS, Estimates, Predictor
from svdlab.core.recommender.ratings import Ratings, row_counts, rows_of, with_values
from svdlab.progress import Progress, silent

# One shared order is chance. The shrinkage keeps a pair of rare items from beating one that is in many orders.
FEWEST_ORDERS, SHRINKAGE = 2, 10

# These weights are so small that the method's affinity, and then popularity, only order the items that are still tied.
METHOD_WEIGHT, POPULARITY_WEIGHT = 1e-3, 1e-9

COUNTED_PAIRS = 5000


@dataclass(frozen=True, eq=False)
class Related:
    """Scores items against a basket: by the orders that they share if `by_orders`, then by the method's affinity."""

    ratings: Ratings
    recommender: Predictor
    by_orders: bool

    def estimate(self, histories: Matrix, progress: Progress = silent) -> Estimates:
        def scores() -> Array:
            affinity = self.item_affinity(histories.indices, ALL_ITEMS)
            is_one_each = (row_counts(histories) == 1).all()
            sums: Array = affinity if is_one_each else _summing(histories) @ affinity
            sums += POPULARITY_WEIGHT * self.ratings.item_shares
            return sums

        return Estimates(scores, None)

    def item_affinity(self, items: Array, others: Array | slice) -> Array:
        affinity = self.recommender.item_affinity(items, others)
        affinity.clip(0, 1 if self.by_orders else None, out=affinity)
        if self.by_orders:
            affinity *= METHOD_WEIGHT
            together = self._bought_together(items)
            together = together if others is ALL_ITEMS else together[:, others]
            affinity[rows_of(together), together.indices] += together.data
        return affinity

    def orders_with_both(self, items: Array, others: Array) -> Array:
        """Count the orders that hold each pair, where they are more than chance."""
        counts = np.zeros(len(items), int)
        for start in range(0, len(items), COUNTED_PAIRS):
            pairs = slice(start, start + COUNTED_PAIRS)
            distinct, rows = np.unique(items[pairs], return_inverse=True)
            counts[pairs] = self._shared_orders(distinct)[rows, others[pairs]]
        return counts * (counts >= FEWEST_ORDERS)

    def _shared_orders(self, items: Array) -> Matrix:
        by_order, by_item = self.ratings.baskets
        return by_item[items] @ by_order

    def _bought_together(self, items: Array) -> Matrix:
        """Return the shrunk cosine nᵢⱼ / (√(nᵢnⱼ) + shrinkage), where n counts orders."""
        shared, roots = self._shared_orders(items), np.sqrt(row_counts(self.ratings.baskets[1]))
        cosines = shared.data / (roots[items][rows_of(shared)] * roots[shared.indices] + SHRINKAGE)
        return with_values(shared, cosines * (shared.data >= FEWEST_ORDERS))


def _summing(histories: Matrix) -> Matrix:
    """Return the rows × entries matrix that adds up the entries of each row."""
    ones = np.ones(histories.nnz, np.float32)
    return sparse.csr_array((ones, np.arange(histories.nnz), histories.indptr), (histories.shape[0], histories.nnz))
