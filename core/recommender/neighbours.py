"""The textbook's methods (Harrington, Machine Learning in Action, chapter 14).

An estimate is the mean of the user's own ratings, weighted by each item's similarity to the one in question.
Similarities are made a block at a time and never kept.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from svdlab.choices.recommender import Similarity
from svdlab.core.arrays import Array, Matrix
from svdlab.core.engine import svd
from svdlab.core.parallel import WORKERS, in_parallel
from svdlab.core.ranks import RankRule, Spectrum
from svdlab.core.recommender.baselines import Biases
from svdlab.core.recommender.interface import Estimates
from svdlab.core.recommender.ratings import Ratings, pattern, with_values
from svdlab.progress import Progress, silent

# sums(p, q) is Σ aᵖbᵠ over the points that two vectors share, for many pairs of vectors at once.
Sums = Callable[[int, int], Array]

BLOCK_CELLS, HELD_CELLS = 300_000, 8_000_000
HIGHEST_RANK = 500
EXACT_CELLS = 10_000_000


def similarity(kind: Similarity, sums: Sums) -> Array:
    """Measure similarity from 0 to 1. A vector that is constant (Pearson) or zero (cosine) gives 0.5."""
    aa, bb, ab = sums(2, 0), sums(0, 2), sums(1, 1)
    if kind == "euclidean":
        return np.asarray(1 / (1 + np.sqrt((aa + bb - 2 * ab).clip(0))))
    if kind == "cosine":
        return np.asarray(0.5 + 0.5 * _ratio(ab, aa * bb))
    n, a, b = sums(0, 0), sums(1, 0), sums(0, 1)
    aa, bb = n * aa, n * bb
    a_spread, b_spread = aa - a * a, bb - b * b
    spreads = a_spread * b_spread * ((a_spread > 1e-12 * aa) & (b_spread > 1e-12 * bb))
    return np.where(n < 3, 1.0, 0.5 + 0.5 * _ratio(n * ab - a * b, spreads))


def _ratio(product: Array, squares: Array) -> Array:
    return np.asarray((product / np.sqrt(squares + 1e-300)).clip(-1, 1) * (squares > 0))


@dataclass(frozen=True, eq=False)
class _Neighbours:
    """A method that averages over similar items. `baseline` answers where no rated item has any similarity."""

    ratings: Ratings
    kind: Similarity
    baseline: Biases

    def _to_all(self, items: Array) -> Array:
        """Every item's similarity to each of these."""
        raise NotImplementedError

    @property
    def _block_size(self) -> int:
        return int(max(BLOCK_CELLS // max(self.ratings.matrix.shape), 4))

    def _blocks(self, items: Array) -> list[Array]:
        return [items[start : start + self._block_size] for start in range(0, len(items), self._block_size)]

    def item_affinity(self, items: Array, others: Array | slice) -> Array:
        parts = in_parallel(lambda block: self._to_all(block)[others].T, self._blocks(items))
        return np.vstack([np.empty((0, self.ratings.matrix.shape[1]))[:, others], *parts])

    def estimate(self, histories: Matrix, progress: Progress = silent) -> Estimates:
        means, baseline = self._weighted_means(histories, progress), self.baseline.estimate(histories).ratings
        assert baseline

        def ratings(rows: Array, items: Array) -> Array:
            found = means[rows, items]
            return np.where((items < 0) | np.isnan(found), baseline(rows, items), found)

        # Rounding must not order equal estimates, and items with no estimate come last.
        return Estimates(lambda: np.nan_to_num(means.round(10), nan=self.ratings.scale.low - 1), ratings)

    def _weighted_means(self, histories: Matrix, progress: Progress) -> Array:
        by_item, blocks = histories.tocsc(), self._blocks(np.unique(histories.indices))
        totals, weights = np.zeros(histories.shape), np.zeros(histories.shape)
        step = max(HELD_CELLS // (self._block_size * histories.shape[1]), WORKERS)
        for start in range(0, len(blocks), step):
            progress(start, len(blocks))
            group = blocks[start : start + step]
            similarities = np.vstack(in_parallel(lambda block: self._to_all(block).T, group))
            own = by_item[:, np.concatenate(group)].tocsr()
            totals += own @ similarities
            weights += pattern(own, np.float64) @ similarities
        return np.asarray(totals / np.where(weights > 1e-12, weights, np.nan))


@dataclass(frozen=True, eq=False)
class ItemBased(_Neighbours):
    """Two items are compared over the users who rated both, and have similarity 0 if nobody did."""

    @cached_property
    def _powers(self) -> list[Matrix]:
        by_item = self.ratings.matrix.T.tocsr()
        return [with_values(by_item, by_item.data**power) for power in range(3)]

    def _to_all(self, items: Array) -> Array:
        own = [power[items].T.toarray(order="C") for power in self._powers]
        shared = self._powers[0] @ own[0]
        some = np.flatnonzero(shared > 0)  # most pairs have no rater in common

        def sums(p: int, q: int) -> Array:
            return np.asarray((self._powers[p] @ own[q] if p or q else shared).ravel()[some])

        similarities = np.zeros(shared.shape)
        similarities.ravel()[some] = similarity(self.kind, sums)
        return similarities


@dataclass(frozen=True, eq=False)
class SvdSpace(_Neighbours):
    """Items are compared as rows of V_k, from the SVD of the ratings with 0 for “not rated”."""

    vectors: Array
    values: Array

    @classmethod
    def fit(cls, ratings: Ratings, kind: Similarity, rule: RankRule, progress: Progress = silent) -> "SvdSpace":
        matrix = ratings.matrix
        tol = 0 if matrix.shape[0] * matrix.shape[1] <= EXACT_CELLS else 0.01
        factors = svd(matrix, ratings.affordable_rank(max(HIGHEST_RANK, int(rule.value))), tol, progress=progress)
        spectrum = Spectrum.of(matrix, factors.s)
        rank = min(rule.rank(spectrum) or len(factors.s), spectrum.numerical_rank or 1)
        vectors = np.ascontiguousarray(factors.vt[:rank].T, float)
        vectors[np.abs(vectors) < 1e-12] = 0  # or rounding would give a direction to an item outside the space
        return cls(ratings, kind, Biases.fit(ratings), vectors, factors.s)

    @property
    def spectrum(self) -> Spectrum:
        return Spectrum.of(self.ratings.matrix, self.values)

    @cached_property
    def _sums(self) -> list[Array]:
        return [np.sum(self.vectors**power, axis=1) for power in range(3)]

    def _to_all(self, items: Array) -> Array:
        def sums(p: int, q: int) -> Array:
            if p and q:
                return np.asarray(self.vectors @ self.vectors[items].T)
            return self._sums[q][items] if q else self._sums[p][:, None]

        return similarity(self.kind, sums)
