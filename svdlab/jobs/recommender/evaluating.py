"""The methods side by side, and the hold-out error against rank."""

import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from typing import get_args

import numpy as np
import pandas as pd

from svdlab.choices.recommender import SplitKind
from svdlab.core.arrays import Array
from svdlab.core.ranks import RankRule
from svdlab.core.recommender.baselines import Habits
from svdlab.core.recommender.evaluation import HIDDEN_SHARE, LIST_LENGTH, SCORED_USERS, Split, rmse, score, split
from svdlab.core.recommender.factors import LatentFactors, find_profiles
from svdlab.core.recommender.interface import Predictor
from svdlab.core.recommender.lists import batch_size
from svdlab.core.recommender.methods import FOR_COUNTS, ItemSpace, Latent, RecommenderMethod
from svdlab.core.recommender.neighbours import SvdSpace
from svdlab.core.recommender.ranker import SvdRanker
from svdlab.core.recommender.ratings import Ratings, row_counts
from svdlab.errors import InputError
from svdlab.formats.ratings.reading import NamedRatings
from svdlab.jobs.recommender.serving import ResultTable
from svdlab.jobs.recommender.titles import TITLES, method_title
from svdlab.progress import Progress, silent, stage

METHODS = (
    RecommenderMethod(),
    RecommenderMethod("item-based", "cosine"),
    RecommenderMethod("item-based", "pearson"),
    RecommenderMethod("item-based", "euclidean"),
    RecommenderMethod("svd-space"),
    RecommenderMethod("biases"),
    RecommenderMethod("popularity"),
)
HEADINGS = {
    "method": "Method",
    "rmse": "RMSE",
    "mae": "MAE",
    "ndcg": f"NDCG@{LIST_LENGTH}",
    "recall": f"Recall@{LIST_LENGTH}",
    "hit_rate": "Hit rate",
    "coverage": "Coverage",
    "seconds": "Seconds",
}

# The textbook's methods compare every pair of items. Past this many steps they take minutes.
TEXTBOOK_STEPS = 2e10
# Up to this many they take seconds, and are scored unasked.
QUICK_STEPS = 4e9

FACTOR_COUNTS, RANKS = (1, 2, 3, 5, 10, 20), (1, 2, 3, 5, 10, 20, 50, 128, 256)


@dataclass(frozen=True, eq=False)
class Curve:
    ranks: Array
    values: Array


def evaluate(
    data: NamedRatings,
    names: tuple[str, ...] = (),
    *,
    by_time: bool = False,
    repeats: bool = False,
    progress: Progress = silent,
) -> ResultTable:
    """A row for each method, or each of those named, with the columns of `HEADINGS`. Seconds are to fit and score."""
    if unknown := [name for name in names if name not in TITLES]:
        raise InputError(f"There is no method “{unknown[0]}”: choose from {', '.join(TITLES)}.")
    held_out, ratings = split(data.ratings, by_time=by_time), data.ratings
    if repeats and not held_out.again.any():
        raise InputError("No hidden item is one that its user had before, so there are no repeats to score.")
    methods = [method for method in METHODS if method.name in names]
    notes = [f"The figures are of a random {SCORED_USERS:,} users."] if held_out.is_sampled else []
    if not names:
        methods = [method for method in METHODS if method.name in FOR_COUNTS or not ratings.are_counts]
        if textbook_steps(ratings) > QUICK_STEPS:
            methods = [method for method in methods if not method.is_textbook]
            notes.append("The textbook's methods are slow on so much data, and are left out: --method adds them.")
    fits: dict[str, Callable[[Ratings, Progress], Predictor]] = {method_title(each): each.fit for each in methods}
    if repeats:
        fits["Own most frequent"] = lambda train, _: Habits(train)
    rows = []
    for at, (title, fit) in enumerate(fits.items()):
        start, share = time.perf_counter(), stage(progress, at / len(fits), (at + 1) / len(fits))
        scores = score(fit(held_out.train, stage(share, 0, 0.5)), held_out, stage(share, 0.5, 1), repeats=repeats)
        rows.append({"method": title, **asdict(scores), "seconds": time.perf_counter() - start})
    return ResultTable(pd.DataFrame(rows), tuple(notes))


def splits_by_time(data: NamedRatings, wanted: SplitKind | None = None) -> bool:
    """Settle the split. On orders a random one flatters every method, since it hides halves of baskets."""
    if wanted:
        if wanted not in get_args(SplitKind):
            raise InputError(f"The split is random or time, not “{wanted}”.")
        return wanted == "time"
    ratings = data.ratings
    return (
        ratings.are_counts and ratings.times is not None and bool(row_counts(ratings.matrix).max() >= 1 / HIDDEN_SHARE)
    )


def against_rank(
    data: NamedRatings, method: RecommenderMethod, *, progress: Progress = silent
) -> tuple[Curve | None, Curve]:
    """Hold-out RMSE and NDCG: of SVD space against its rank, or of the default against its factors and its rank."""
    in_svd_space, held_out = method.name == "svd-space", split(data.ratings, by_time=splits_by_time(data))
    if in_svd_space and textbook_steps(data.ratings) > TEXTBOOK_STEPS:
        raise InputError("SVD space would take many minutes to score at each rank on so much data: use a part of it.")
    train, fitting = held_out.train, stage(progress, 0, 0.1)
    if in_svd_space:
        space = SvdSpace.fit(train, method.similarity, RankRule("fixed", RANKS[-1]), fitting)
        return _at_each_rank(space, held_out, stage(progress, 0.1, 1))
    ranker = SvdRanker.fit(train, RANKS[-1], fitting)
    ndcg = _at_each_rank(ranker, held_out, stage(progress, 0.1, 0.5))[1]
    return None if train.are_counts else _with_each_factor_count(ranker, held_out, stage(progress, 0.5, 1)), ndcg


def _at_each_rank(space: ItemSpace, held_out: Split, progress: Progress) -> tuple[Curve, Curve]:
    """Return RMSE and NDCG with the space cut to each of `RANKS`."""
    ranks, scores = np.unique(np.minimum(RANKS, space.vectors.shape[1])), []
    for at, rank in enumerate(ranks):
        cut = replace(space, vectors=np.ascontiguousarray(space.vectors[:, :rank]))
        scores.append(score(cut, held_out, stage(progress, at / len(ranks), (at + 1) / len(ranks))))
    errors, ndcg = np.array([(each.rmse, each.ndcg) for each in scores]).T
    return Curve(ranks, errors), Curve(ranks, ndcg)


def _with_each_factor_count(ranker: SvdRanker, held_out: Split, progress: Progress) -> Curve:
    profiles, errors = find_profiles(held_out.train, stage(progress, 0, 0)), []
    for at, count in enumerate(FACTOR_COUNTS):
        share = stage(progress, at / len(FACTOR_COUNTS), (at + 1) / len(FACTOR_COUNTS))
        errors.append(rmse(Latent(ranker, LatentFactors.fit(held_out.train, count, share, profiles)), held_out))
    return Curve(np.array(FACTOR_COUNTS), np.array(errors))


def textbook_steps(ratings: Ratings) -> float:
    """Roughly the work of scoring one of the textbook's methods. They do not apply to counts."""
    users, items = ratings.matrix.shape
    passes = np.ceil(min(users, SCORED_USERS) / batch_size(ratings))
    return 0 if ratings.are_counts else float(passes * items * (ratings.matrix.nnz + 20 * items))
