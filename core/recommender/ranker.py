"""The order of lists: a soft low-rank filter on who liked what.

With X ≈ UΣVᵀ and gains g = σ²/(σ² + λ), a user's row x scores (x V diag(g) Vᵀ)ⱼ / (1 − Σₖ gₖVⱼₖ²). At full rank that
is Steck's EASE (2019), which needs an items × items matrix; this needs items × k.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from svdlab.choices.recommender import RANKER_RANK
from svdlab.core.arrays import Array, Matrix
from svdlab.core.engine import right_singular_vectors
from svdlab.core.ranks import Spectrum, frobenius_norm
from svdlab.core.recommender.interface import Estimates
from svdlab.core.recommender.ratings import Ratings, row_counts, rows_of, with_values
from svdlab.progress import Progress, silent

# λ is the square of the singular value at this rank, so that it grows with the data.
HALF_GAIN_RANK = 10

# The gains are smooth, so mixing neighbouring vectors changes little.
TOLERANCE = 0.03

# With this weight, one more purchase counts for more than any difference in popularity.
HABITS_FIRST = 4.0


@dataclass(frozen=True)
class Blend:
    """The share of a score that goes to popularity and not to the SVD, and the weight of the user's own counts.

    The rest is what a hold-out of `users` found: NDCG and hit rate of this blend, and of the plain baseline.
    """

    popularity: float = 0.0
    habit: float = 0.0
    users: int = 0
    ndcg: float = 0.0
    hit_rate: float = 0.0
    baseline_ndcg: float = 0.0
    baseline_hit_rate: float = 0.0

    def weights(self, ratings: Ratings, histories: Matrix) -> tuple[float, Array, Array]:
        """Return the weight of the SVD's score, and for each user those of an item's share and of their own count.

        The SVD's score is a sum over a user's items, so the other two grow with those as well.
        """
        totals = with_values(histories, ratings.scale.strength(histories.data)).sum(axis=1)
        return 1 - self.popularity, self.popularity * totals, self.habit * ratings.item_shares.max() * totals


@dataclass(frozen=True, eq=False)
class SvdRanker:
    """A fitted ranker. `vectors` is V·√g, `values` and `norm` are of X, and `popularity` is each item's share.

    `new` blends the lists of new items, and `repeats` those that may hold what the user has had.
    """

    ratings: Ratings
    vectors: Array
    values: Array
    norm: float
    popularity: Array
    new: Blend = Blend()
    repeats: Blend = Blend(habit=HABITS_FIRST)

    @classmethod
    def fit(cls, ratings: Ratings, rank: int = RANKER_RANK, progress: Progress = silent) -> "SvdRanker":
        liked = with_values(ratings.matrix, ratings.scale.strength(ratings.training_matrix.data))
        totals = liked.sum(axis=0)
        # Those who rate everything would otherwise decide all the directions.
        liked.data *= np.repeat(liked.sum(axis=1).clip(1e-12) ** -0.25, row_counts(liked))
        computed = ratings.affordable_item_rank(max(rank, 3 * HALF_GAIN_RANK))
        values, vt = right_singular_vectors(liked, computed, TOLERANCE, progress=progress)
        half = values[min(HALF_GAIN_RANK - 1, np.sum(values > 1e-2 * values[0]) // 3)]
        vectors = vt[:rank].T * (values / np.hypot(values, half))[:rank].astype(np.float32)
        vectors = np.ascontiguousarray(vectors, np.float32)
        return cls(ratings, vectors, values, frobenius_norm(liked), totals / totals.sum())

    @property
    def spectrum(self) -> Spectrum:
        return Spectrum(self.values, self.norm, self.ratings.matrix.shape)

    @cached_property
    def _targets(self) -> Array:
        """The vectors, each divided by the denominator of its item's score."""
        own_share = np.einsum("ij,ij->i", self.vectors, self.vectors)
        targets: Array = self.vectors / (1 - own_share).clip(1e-4)[:, None]
        return targets

    def blend(self, repeats: bool) -> Blend:
        return self.repeats if repeats and self.ratings.are_counts else self.new

    def estimate(self, histories: Matrix, progress: Progress = silent) -> Estimates:
        def scores(repeats: bool = False) -> Array:
            blend, liked = self.blend(repeats), with_values(histories, self.ratings.scale.strength(histories.data))
            svd, popular, habit = blend.weights(self.ratings, histories)
            scores: Array = (svd * (liked @ self.vectors)) @ self._targets.T
            scores += svd * self.popularity  # as much as one rating, so it decides only for users who have said little
            if blend.popularity:
                scores += np.outer(popular, self.ratings.item_shares)
            if blend.habit:
                scores[rows_of(histories), histories.indices] += habit[rows_of(histories)] * histories.data
            return scores

        return Estimates(scores, None, lambda: scores(repeats=True))

    def item_affinity(self, items: Array, others: Array | slice) -> Array:
        return np.asarray(self.vectors[items] @ self._targets[others].T)
