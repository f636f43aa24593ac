"""Hide a fifth of the ratings, and score a recommender on them."""

from dataclasses import dataclass

import numpy as np

from svdlab.core.arrays import Array
from svdlab.core.recommender.interface import Predictor
from svdlab.core.recommender.lists import TopLists, batches
from svdlab.core.recommender.ratings import Ratings, row_counts, rows_of
from svdlab.core.sampling import sample_rows
from svdlab.errors import InputError
from svdlab.progress import Progress, silent

HIDDEN_SHARE, LIST_LENGTH = 0.2, 10

# More would barely move the figures.
SCORED_USERS = 5000


@dataclass(frozen=True, eq=False)
class Split:
    """Ratings split for training and testing.

    The hidden ratings are `values` at `rows` of `users`, and `items`. Indexes are `train`'s; −1 is not in it.
    """

    train: Ratings
    users: Array
    rows: Array
    items: Array
    values: Array
    liked: float
    is_sampled: bool


@dataclass(frozen=True)
class Scores:
    """A recommender's scores, NaN where one does not apply. `coverage` is the share of items in anybody's list."""

    rmse: float
    mae: float
    ndcg: float
    recall: float
    coverage: float


def split(ratings: Ratings, *, by_time: bool = False) -> Split:
    """A random fifth of all ratings, or the latest fifth of each user's."""
    matrix, users = ratings.matrix, rows_of(ratings.matrix)
    shuffled = np.random.default_rng(0).permutation(matrix.nnz)
    hidden = shuffled < int(HIDDEN_SHARE * matrix.nnz)
    if by_time:
        if ratings.times is None:
            raise InputError("These ratings have no times: name their column, or split at random.")
        from_end = matrix.indptr[1:][users] - np.arange(matrix.nnz)
        hidden[np.lexsort([shuffled, ratings.times, users])] = from_end <= (HIDDEN_SHARE * row_counts(matrix))[users]
    if not hidden.any():
        raise InputError(f"Hiding a fifth takes at least five ratings{' from one user' * by_time}: add more.")
    user_codes, item_codes = _codes(users[~hidden], matrix.shape[0]), _codes(matrix.indices[~hidden], matrix.shape[1])
    known = user_codes[users[~hidden]], item_codes[matrix.indices[~hidden]], matrix.data[~hidden]
    train = Ratings.of(*known, are_counts=ratings.are_counts)
    tested = np.unique(users[hidden])
    scored = tested[sample_rows(len(tested), SCORED_USERS)]
    row_of_user = _codes(scored, matrix.shape[0])
    hidden &= row_of_user[users] >= 0
    test = row_of_user[users[hidden]], item_codes[matrix.indices[hidden]], matrix.data[hidden]
    return Split(train, user_codes[np.sort(scored)], *test, ratings.scale.liked, len(scored) < len(tested))


def score(recommender: Predictor, split: Split, progress: Progress = silent) -> Scores:
    """Score a recommender. Lists are drawn from all items, and judged on the users who liked a hidden one."""
    predicted, parts = np.empty(len(split.rows)), []
    for batch in batches(recommender, split.train, split.train.histories(split.users), progress):
        pairs = slice(*np.searchsorted(split.rows, [batch.start, batch.start + batch.histories.shape[0]]))
        predicted[pairs] = batch.predict(split.rows[pairs], split.items[pairs])
        parts.append(batch.top(LIST_LENGTH))
    errors, lists = predicted - split.values, TopLists.joined(parts)
    coverage = len(np.unique(lists.items)) / split.train.matrix.shape[1]
    return Scores(float(np.sqrt(np.mean(errors**2))), float(np.abs(errors).mean()), *_ranking(lists, split), coverage)


def _ranking(lists: TopLists, split: Split) -> tuple[float, float]:
    """Mean NDCG and recall."""
    liked, users, width = split.values >= split.liked, len(split.users), split.train.matrix.shape[1] + 1
    wanted = np.bincount(split.rows[liked], minlength=users)
    if not (judged := wanted > 0).any():
        return np.nan, np.nan
    hits = np.isin(lists.rows * width + lists.items, split.rows[liked] * width + split.items[liked])
    gains = 1 / np.log2(np.arange(LIST_LENGTH) + 2)
    gained = np.bincount(lists.rows[hits], gains[lists.ranks[hits] - 1], users)[judged]
    ideal = np.cumsum(gains)[wanted[judged].clip(max=LIST_LENGTH) - 1]
    found = np.bincount(lists.rows[hits], minlength=users)[judged]
    return float(np.mean(gained / ideal)), float(np.mean(found / wanted[judged]))


def _codes(present: Array, size: int) -> Array:
    """New indexes that count only those present, and −1 for the rest."""
    is_present = np.bincount(present, minlength=size) > 0
    return np.where(is_present, np.cumsum(is_present) - 1, -1)
