"""The order of lists: a soft low-rank filter on who liked what.

With X ≈ UΣVᵀ and gains g = σ²/(σ² + λ), a user's row x scores (x V diag(g) Vᵀ)ⱼ / (1 − Σₖ gₖVⱼₖ²). At full rank that
is Steck's EASE (2019), which needs an items × items matrix; this needs items × k.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from svdlab.choices.recommender import RANKER_RANK
from svdlab.core.arrays import Array, Matrix
from svdlab.core.engine import svd
from svdlab.core.ranks import Spectrum, frobenius_norm
from svdlab.core.recommender.interface import Estimates
from svdlab.core.recommender.ratings import Ratings, row_counts, with_values
from svdlab.progress import Progress, silent

# λ is the square of the singular value at this place, so it follows the size of the data.
HALF_GAIN_PLACE = 10

# The gains are smooth, so mixing neighbouring vectors changes little.
TOLERANCE = 0.03


@dataclass(frozen=True, eq=False)
class SvdRanker:
    """A fitted ranker. `vectors` is V·√g, `values` and `norm` are of X, and `popularity` is each item's share."""

    ratings: Ratings
    vectors: Array
    values: Array
    norm: float
    popularity: Array

    @classmethod
    def fit(cls, ratings: Ratings, rank: int = RANKER_RANK, progress: Progress = silent) -> "SvdRanker":
        liked = with_values(ratings.matrix, ratings.scale.strength(ratings.matrix.data))
        totals = liked.sum(axis=0)
        # Those who rate everything would otherwise decide all the directions.
        liked.data *= np.repeat(liked.sum(axis=1).clip(1e-12) ** -0.25, row_counts(liked))
        factors = svd(liked, ratings.affordable_rank(max(rank, 3 * HALF_GAIN_PLACE)), TOLERANCE, progress=progress)
        values = factors.s
        half = values[min(HALF_GAIN_PLACE - 1, np.sum(values > 1e-2 * values[0]) // 3)]
        vectors = factors.vt[:rank].T * (values / np.hypot(values, half))[:rank].astype(np.float32)
        vectors = np.ascontiguousarray(vectors, np.float32)
        return cls(ratings, vectors, values, frobenius_norm(liked), totals / totals.sum())

    @property
    def spectrum(self) -> Spectrum:
        return Spectrum(self.values, self.norm, self.ratings.matrix.shape)

    @cached_property
    def _targets(self) -> Array:
        own_share = np.einsum("ij,ij->i", self.vectors, self.vectors)
        targets: Array = self.vectors / (1 - own_share).clip(1e-4)[:, None]
        return targets

    def estimate(self, histories: Matrix, progress: Progress = silent) -> Estimates:
        def scores() -> Array:
            liked = with_values(histories, self.ratings.scale.strength(histories.data))
            scores: Array = (liked @ self.vectors) @ self._targets.T
            scores += self.popularity  # as much as one rating, so it decides only for users who have said little
            return scores

        return Estimates(scores, None)

    def item_affinity(self, items: Array, others: Array) -> Array:
        item_affinity: Array = self.vectors[items] @ self._targets[others].T
        return item_affinity
