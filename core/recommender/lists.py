"""Predictions, top-N lists and their reasons, from any recommender, for a batch of users at a time."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from svdlab.core.arrays import Array, Matrix
from svdlab.core.recommender.interface import Estimates, Predictor
from svdlab.core.recommender.ratings import Ratings, row_counts, rows_of
from svdlab.progress import Progress, silent, stage

BATCH_CELLS, LEAST_BATCH, MOST_BATCH = 8_000_000, 16, 20_000

# A list that is ordered by predicted rating is drawn from this many of the best items.
RECALLED = 100

# To avoid sorting a whole row, a threshold is taken from the maxima of groups of columns: this many per listed item.
GROUPS_PER_ITEM = 16


@dataclass(frozen=True, eq=False)
class TopLists:
    """One entry for each place in each list. Ranks start at 1; ratings are NaN where the method predicts none."""

    rows: Array
    items: Array
    ranks: Array
    ratings: Array
    scores: Array


@dataclass(frozen=True, eq=False)
class Batch:
    """The estimates for the users from row `start` on."""

    ratings: Ratings
    start: int
    histories: Matrix
    estimates: Estimates

    def predict(self, rows: Array, items: Array) -> Array:
        if not self.estimates.ratings:
            return np.full(len(rows), np.nan)
        return self.estimates.ratings(rows - self.start, items).clip(self.ratings.scale.low, self.ratings.scale.high)

    def scores(self, *, repeats: bool = False, allowed: Array | None = None) -> Array:
        """Users × items, with −∞ for what their lists may not hold."""
        with_repeats = self.estimates.repeat_scores
        scores = with_repeats() if repeats and with_repeats else self.estimates.scores()
        scores[row_counts(self.histories) == 0] = self.ratings.item_counts
        if not repeats:
            scores[rows_of(self.histories), self.histories.indices] = -np.inf
        if allowed is not None:
            np.copyto(scores, -np.inf, where=~allowed)
        return scores

    def top(self, n: int, *, by_rating: bool = False, repeats: bool = False, allowed: Array | None = None) -> TopLists:
        scores = self.scores(repeats=repeats, allowed=allowed)
        rows, items = best(scores, max(n, RECALLED) if by_rating else n)
        predicted = self.predict(rows + self.start, items)
        ranks = places(rows) + 1
        kept = ranks <= n
        order = (np.lexsort([-predicted.round(10), rows]) if by_rating else np.arange(len(rows)))[kept]
        rows, items = rows[order], items[order]
        return TopLists(rows + self.start, items, ranks[kept], predicted[order], scores[rows, items])


def batch_size(ratings: Ratings) -> int:
    return int(np.clip(BATCH_CELLS // ratings.matrix.shape[1], LEAST_BATCH, MOST_BATCH))


def batches(recommender: Predictor, ratings: Ratings, histories: Matrix, progress: Progress) -> Iterator[Batch]:
    size, users = batch_size(ratings), histories.shape[0]
    for start in range(0, users, size):
        progress(start / users, 1)
        part = histories[start : start + size] if users > size else histories
        within = stage(progress, start / users, min((start + size) / users, 1))
        yield Batch(ratings, start, part, recommender.estimate(part, within))


def predict(recommender: Predictor, ratings: Ratings, users: Array, items: Array, progress: Progress = silent) -> Array:
    """The rating of each pair, within the scale. −1 is an unknown user or item."""
    distinct, rows = np.unique(users, return_inverse=True)
    order, predicted = np.argsort(rows), np.empty(len(users))
    starts = np.append(0, np.cumsum(np.bincount(rows)))
    for batch in batches(recommender, ratings, ratings.histories(distinct), progress):
        pairs = order[starts[batch.start] : starts[batch.start + batch.histories.shape[0]]]
        predicted[pairs] = batch.predict(rows[pairs], items[pairs])
    return predicted


def top(
    recommender: Predictor,
    ratings: Ratings,
    histories: Matrix,
    n: int,
    *,
    by_rating: bool = False,
    repeats: bool = False,
    allowed: Array | None = None,
    progress: Progress = silent,
) -> TopLists:
    """Each user's best n items that they have not rated; popular ones if they have rated none.

    `by_rating` recalls a longer list, and orders that by predicted rating. `repeats` admits their own items, and
    `allowed` marks the only items that may be listed.
    """
    parts = batches(recommender, ratings, histories, progress)
    found = (vars(batch.top(n, by_rating=by_rating, repeats=repeats, allowed=allowed)).values() for batch in parts)
    return TopLists(*map(np.concatenate, zip(*found, strict=True)))


def reasons(recommender: Predictor, ratings: Ratings, history: Matrix, items: Array, count: int = 2) -> list[Array]:
    """For each item, those that one user liked which add most to its score. Liked is the upper half of the scale."""
    scale = ratings.scale
    liked = scale.are_counts | (history.data >= (scale.low + scale.top) / 2)
    own = history.indices[liked]
    shares = (recommender.item_affinity(own, items) * scale.strength(history.data[liked])[:, None]).T
    strongest = np.argsort(-shares, axis=1, kind="stable")[:, :count]
    return [own[at[share[at] > 1e-6]] for share, at in zip(shares, strongest, strict=True)]


def best(scores: Array, n: int) -> tuple[Array, Array]:
    """Rows and columns of each row's n highest finite scores, best first. Of equal ones, the earlier column wins."""
    groups = min(GROUPS_PER_ITEM * n, scores.shape[1])
    depth, place = scores.shape[1] // groups, max(groups - n, 0)
    maxima = scores[:, : depth * groups].reshape(len(scores), depth, groups).max(axis=1)
    least = np.partition(maxima, place, axis=1)[:, place, None].clip(np.finfo(scores.dtype).min)
    rows, items = np.divmod(np.flatnonzero(scores >= least), scores.shape[1])
    order = np.lexsort([-scores[rows, items], rows])
    kept = order[places(rows) < n]
    return rows[kept], items[kept]


def places(rows: Array) -> Array:
    """Number the entries of each row from 0, given their rows in order."""
    counts = np.bincount(rows)
    return np.asarray(np.arange(len(rows)) - (np.cumsum(counts) - counts)[rows])
