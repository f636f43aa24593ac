"""Hide a fifth of the ratings, and score a recommender on them."""

from dataclasses import dataclass

import numpy as np

from svdlab.core.arrays import Array
from svdlab.core.recommender.interface import Predictor
from svdlab.core.recommender.lists import batches, best, places, predict
from svdlab.core.recommender.ratings import Ratings, rows_of
from svdlab.core.sampling import sample_rows
from svdlab.errors import InputError
from svdlab.progress import Progress, silent

HIDDEN_SHARE, LIST_LENGTH = 0.2, 10

# Scoring more users would barely change the figures.
SCORED_USERS = 5000


@dataclass(frozen=True, eq=False)
class Split:
    """Ratings split for training and testing.

    The hidden ratings are `values` at `rows` of `users`, and `items`. Indexes are `train`'s; −1 is not in it.
    `again` marks the items that the user has in `train` too.
    """

    train: Ratings
    users: Array
    rows: Array
    items: Array
    values: Array
    again: Array
    liked: float
    is_sampled: bool


@dataclass(frozen=True)
class Scores:
    """A recommender's scores, NaN where one does not apply.

    `hit_rate` is the share of users whose list has a hidden item, and `coverage` that of items in anybody's list.
    """

    rmse: float
    mae: float
    ndcg: float
    recall: float
    hit_rate: float
    coverage: float


def split(ratings: Ratings, *, by_time: bool = False) -> Split:
    """Hide a random fifth of all ratings, or the latest fifth of each user's. Counts are hidden line by line."""
    if by_time and ratings.times is None:
        raise InputError("These ratings have no times: name their column, or split at random.")
    entries, times = _lines(ratings)
    if by_time:
        hidden = _latest(ratings, rows_of(ratings.matrix)[entries], times, least=0)
    else:
        hidden = np.random.default_rng(0).permutation(len(entries)) < int(HIDDEN_SHARE * len(entries))
    if not hidden.any():
        raise InputError(f"Hiding a fifth takes at least five ratings{' from one user' * by_time}: add more.")
    return _split_at(ratings, hidden)


def split_some(ratings: Ratings, most_users: int) -> Split | None:
    """Hide the latest fifth of some users' ratings, at least one each; a random fifth if there are no times."""
    entries, times = _lines(ratings)
    users = rows_of(ratings.matrix)[entries]
    able = np.flatnonzero(np.bincount(users) > 1)
    if not len(able):
        return None
    hidden = np.isin(users, able[sample_rows(len(able), most_users)], kind="table")
    hidden[hidden] = _latest(ratings, users[hidden], None if times is None else times[hidden], least=1)
    return _split_at(ratings, hidden)


def score(recommender: Predictor, split: Split, progress: Progress = silent, *, repeats: bool = False) -> Scores:
    """Score a recommender. Lists are drawn from all items, and judged on the users who liked a hidden one."""
    predicted, parts = np.empty(len(split.rows)), []
    for batch in batches(recommender, split.train, split.train.histories(split.users), progress):
        pairs = slice(*np.searchsorted(split.rows, [batch.start, batch.start + batch.histories.shape[0]]))
        predicted[pairs] = batch.predict(split.rows[pairs], split.items[pairs])
        rows, items = best(batch.scores(repeats=repeats), LIST_LENGTH)
        parts.append((rows + batch.start, items))
    rows, items = map(np.concatenate, zip(*parts, strict=True))
    ndcg, recall = judge(rows, is_wanted(rows, items, split), split, repeats)
    mean_ndcg, mean_recall, hit_rate = (float(x.mean()) if len(x) else np.nan for x in (ndcg, recall, recall > 0))
    coverage = len(np.unique(items)) / split.train.matrix.shape[1]
    return Scores(*_errors(predicted, split), mean_ndcg, mean_recall, hit_rate, coverage)


def rmse(recommender: Predictor, split: Split, progress: Progress = silent) -> float:
    """Return the RMSE of `score`, without making any lists."""
    return _errors(predict(recommender, split.train, split.users[split.rows], split.items, progress), split)[0]


def is_wanted(rows: Array, items: Array, split: Split) -> Array:
    """Mark the listed items that their users liked among the hidden ones."""
    liked, width = split.values >= split.liked, split.train.matrix.shape[1] + 1
    return np.isin(rows * width + items, split.rows[liked] * width + split.items[liked])


def judge(rows: Array, hits: Array, split: Split, repeats: bool) -> tuple[Array, Array]:
    """Return NDCG and recall of each user who liked a hidden item, from the hits in their lists, best first."""
    users = len(split.users)
    wanted = np.bincount(split.rows[(split.values >= split.liked) & (repeats | ~split.again)], minlength=users)
    judged, gains = wanted > 0, 1 / np.log2(np.arange(LIST_LENGTH) + 2)
    gained = np.bincount(rows[hits], gains[places(rows)[hits]], users)[judged]
    ideal = np.cumsum(gains)[wanted[judged].clip(max=LIST_LENGTH) - 1]
    return gained / ideal, np.bincount(rows[hits], minlength=users)[judged] / wanted[judged]


def _errors(predicted: Array, split: Split) -> tuple[float, float]:
    """Return RMSE and MAE."""
    errors = predicted - split.values
    return float(np.sqrt(np.mean(errors**2))), float(np.abs(errors).mean())


def _lines(ratings: Ratings) -> tuple[Array, Array | None]:
    """Return the entry and the time of everything that can be hidden, in the order of the entries."""
    lines = ratings.lines
    return (lines.entries, lines.times) if lines else (np.arange(ratings.matrix.nnz), ratings.times)


def _latest(ratings: Ratings, users: Array, times: Array | None, least: int) -> Array:
    """Mark each user's latest fifth, given the users in order."""
    shuffled, counts = np.random.default_rng(0).permutation(len(users)), np.bincount(users)
    order = np.lexsort([shuffled, users] if times is None else [shuffled, times, users])
    ends = np.cumsum(counts)[users]
    cuts = ends - (HIDDEN_SHARE * counts).astype(int).clip(least)[users]
    is_late = np.arange(len(users)) >= cuts
    if ratings.are_counts and times is not None:  # half of an order would give the other half away
        times = times[order]
        since = times[cuts.clip(max=len(users) - 1)]
        is_late |= (cuts < ends) & (times == since) & (since > times[ends - counts[users]])
    hidden = np.empty(len(users), bool)
    hidden[order] = is_late
    return hidden


def _split_at(ratings: Ratings, hidden: Array) -> Split:
    """Train on the lines that are not `hidden`, renumbering the users and items that those still hold."""
    matrix, users, (entries, times) = ratings.training_matrix, rows_of(ratings.matrix), _lines(ratings)
    kept, lines = (np.bincount(each, minlength=matrix.nnz) for each in (entries[~hidden], entries))
    is_known, is_tested = kept > 0, kept < lines
    user_codes, item_codes = _codes(users[is_known], matrix.shape[0]), _codes(matrix.indices[is_known], matrix.shape[1])
    known = entries[~hidden]
    lines_known = user_codes[users[known]], item_codes[matrix.indices[known]], (matrix.data / lines)[known]
    train = Ratings.of(*lines_known, None if times is None else times[~hidden], are_counts=ratings.are_counts)
    tested = np.unique(users[is_tested])
    scored = tested[sample_rows(len(tested), SCORED_USERS)]
    row_of_user = _codes(scored, matrix.shape[0])
    is_tested &= row_of_user[users] >= 0
    test = row_of_user[users[is_tested]], item_codes[matrix.indices[is_tested]], matrix.data[is_tested]
    liked = 0 if ratings.are_counts else ratings.scale.liked
    return Split(train, user_codes[scored], *test, is_known[is_tested], liked, len(scored) < len(tested))


def _codes(present: Array, size: int) -> Array:
    """New indexes that count only those present, and −1 for the rest."""
    is_present = np.bincount(present, minlength=size) > 0
    return np.where(is_present, np.cumsum(is_present) - 1, -1)
