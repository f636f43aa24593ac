"""What a recommender has to beat."""

from dataclasses import dataclass

import numpy as np

from svdlab.core.arrays import Array, Matrix
from svdlab.core.recommender.interface import Estimates
from svdlab.core.recommender.ratings import Ratings, pattern, row_counts, rows_of, with_values
from svdlab.progress import Progress, silent

# A bias is the mean of its ratings and of this many imagined ones at zero.
DAMPING = 5
SWEEPS = 5


@dataclass(frozen=True, eq=False)
class Popularity:
    """The items that most users have, for everybody."""

    ratings: Ratings

    def estimate(self, histories: Matrix, progress: Progress = silent) -> Estimates:
        return Estimates(lambda: np.tile(self.ratings.item_counts.astype(np.float32), (histories.shape[0], 1)), None)

    def item_affinity(self, items: Array, others: Array | slice) -> Array:
        return np.zeros((len(items), len(self.ratings.item_counts[others])))


@dataclass(frozen=True, eq=False)
class Habits(Popularity):
    """Each user's own most frequent items, and then the popular ones."""

    def estimate(self, histories: Matrix, progress: Progress = silent) -> Estimates:
        def scores() -> Array:
            scores = np.tile(self.ratings.item_shares, (histories.shape[0], 1))
            scores[rows_of(histories), histories.indices] += histories.data
            return scores

        return Estimates(scores, None)


@dataclass(frozen=True, eq=False)
class Biases:
    """A model of each rating as the mean, plus the user's bias, plus the item's bias."""

    mean: float
    items: Array

    @classmethod
    def fit(cls, ratings: Ratings) -> "Biases":
        matrix, rated = ratings.matrix, pattern(ratings.matrix, np.float64)
        mean = float(matrix.data.mean())
        user_sums = matrix.sum(axis=1) - mean * row_counts(matrix)
        item_sums = matrix.sum(axis=0) - mean * ratings.item_counts
        users = np.zeros(matrix.shape[0])
        for _ in range(SWEEPS):
            items = (item_sums - rated.T @ users) / (ratings.item_counts + DAMPING)
            users = (user_sums - rated @ items) / (row_counts(matrix) + DAMPING)
        return cls(mean, items)

    def estimate(self, histories: Matrix, progress: Progress = silent) -> Estimates:
        residuals = with_values(histories, histories.data - self.mean - self.items[histories.indices])
        levels = self.mean + residuals.sum(axis=1) / (row_counts(histories) + DAMPING)
        return Estimates(
            lambda: levels[:, None] + self.items,
            lambda rows, items: levels[rows] + np.where(items < 0, 0, self.items[items]),
        )

    def item_affinity(self, items: Array, others: Array | slice) -> Array:
        return np.zeros((len(items), len(self.items[others])))
