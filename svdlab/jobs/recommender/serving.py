"""What a model answers: predictions, and lists with their reasons. All in ids and titles."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from svdlab.core.arrays import Array, Matrix
from svdlab.core.recommender import lists
from svdlab.core.recommender.methods import blend_of
from svdlab.errors import InputError
from svdlab.formats.limits import COMMAND_LIMITS, Limits
from svdlab.formats.ratings.cells import is_among, plain_ids
from svdlab.formats.ratings.models import RecommenderModel
from svdlab.formats.tables import write_table
from svdlab.jobs.recommender.rules import EVERYTHING, Allowed
from svdlab.progress import Progress, silent
from svdlab.wording import listed

DECIMALS = 6

# A new user's ratings, as pairs of an item's id and its rating.
Rated = tuple[tuple[str, float], ...]


@dataclass(frozen=True, eq=False)
class ResultTable:
    table: pd.DataFrame
    notes: tuple[str, ...] = ()


def predicts(model: RecommenderModel) -> bool:
    return not model.data.ratings.are_counts and model.method.name != "popularity"


def predict(
    model: RecommenderModel, pairs: pd.DataFrame, *, explain: bool = False, progress: Progress = silent
) -> ResultTable:
    """Predict ratings.

    `pairs` has the columns `user` and `item`. `explain` adds `basis`, which says which rows are baselines.
    """
    _need_ratings(model)
    data = model.data
    users, items = _places(data.users, pairs["user"]), _places(data.items, pairs["item"])
    predicted = lists.predict(model.recommender, data.ratings, users, items, progress)
    table = pairs[["user", "item"]].assign(rating=_rounded(predicted))
    if explain:
        bases = ["model", *(f"baseline: unknown {what}" for what in ("user", "item", "user and item"))]
        table["basis"] = pd.Categorical.from_codes((users < 0) + 2 * (items < 0), pd.Index(bases))
    notes = [
        f"The rating is a baseline in {unknown.sum():,} of {len(pairs):,} rows, whose {side} is unknown: "
        f"{listed(pairs[side][unknown].astype('str').fillna('').unique().tolist())}."
        for side, unknown in (("user", users < 0), ("item", items < 0))
        if unknown.any()
    ]
    return ResultTable(table, tuple(notes))


def top(
    model: RecommenderModel,
    users: Sequence[str] | None = None,
    n: int = 10,
    *,
    by_rating: bool = False,
    repeats: bool = False,
    allowed: Allowed = EVERYTHING,
    explain: bool = False,
    limits: Limits = COMMAND_LIMITS,
    progress: Progress = silent,
) -> ResultTable:
    """These users' lists, or everybody's: `user`, `item`, `rank`, and `rating` and `title` where there are any."""
    data = model.data
    ids = data.users if users is None else pd.Index(list(users), dtype="str")
    ids = ids.where(is_among(ids, data.users), plain_ids(ids)).unique()
    check_length(n, len(ids), len(data.items), limits)
    histories = data.ratings.histories(places := data.users.get_indexer(ids))
    table = _lists(model, ids, histories, n, by_rating, repeats, allowed, explain, progress)
    notes = list(allowed.notes)
    if unknown := ids[places < 0].tolist():
        notes.append(f"Unknown users get a baseline, the popular items: {listed(unknown)}.")
    if unserved := ids[~is_among(ids, pd.Index(table["user"].unique()))].tolist():
        every = "every item" if allowed.items is None else "every item that the rules allow"
        notes.append(f"These users have had {every}, so nothing is left to list: {listed(unserved)}.")
    return ResultTable(table, tuple(notes))


def top_for_new_user(
    model: RecommenderModel,
    rated: Rated,
    n: int = 10,
    *,
    by_rating: bool = False,
    allowed: Allowed = EVERYTHING,
    progress: Progress = silent,
) -> ResultTable:
    """Make the list of a new user from their ratings, without fitting the model again."""
    check_length(n)
    given = dict(rated)
    items = model.data.items.get_indexer(ids := pd.Index(list(given), dtype="str"))
    if (items < 0).any():
        raise InputError(f"The model has no item {listed(ids[items < 0].tolist())}: rate items that it knows.")
    history = model.data.ratings.history(items, np.array(list(given.values()), float))
    return ResultTable(_lists(model, pd.Index(["new user"]), history, n, by_rating, False, allowed, True, progress))


def as_file(
    answer: Callable[..., ResultTable],
    model: RecommenderModel,
    suffix: str,
    *,
    limits: Limits = COMMAND_LIMITS,
    progress: Progress = silent,
    **options: Any,
) -> bytes:
    """Write what a job such as `top` answers for all users or items."""
    return write_table(answer(model, **options, limits=limits, progress=progress).table, suffix)


def check_length(n: int, count: int = 1, items: int = 1, limits: Limits = COMMAND_LIMITS) -> None:
    """Refuse `count` lists of n out of so many items, if there would be none or they would be too long."""
    if n < 1:
        raise InputError(f"A list has at least 1 item, not {n}.")
    if not count:
        raise InputError("There is nothing to make a list for: name at least one user or item.")
    limits.check("cells", 4 * count * min(n, items), "The table of lists")


def rated_by(model: RecommenderModel, user: str) -> pd.DataFrame:
    """List a user's items by label, with their ratings, the best first."""
    history = model.data.ratings.matrix[[at for at in model.data.users.get_indexer(pd.Index([user])) if at >= 0]]
    table = pd.DataFrame({"item": model.data.labels[history.indices], "rating": history.data})
    return table.sort_values("rating", ascending=False, kind="stable")


def _lists(
    model: RecommenderModel,
    users: "pd.Index[str]",
    histories: Matrix,
    n: int,
    by_rating: bool,
    repeats: bool,
    allowed: Allowed,
    explain: bool,
    progress: Progress,
) -> pd.DataFrame:
    if by_rating:
        _need_ratings(model)
    data = model.data
    found = lists.top(
        model.recommender,
        data.ratings,
        histories,
        n,
        by_rating=by_rating,
        repeats=repeats,
        allowed=allowed.items,
        progress=progress,
    )
    table = pd.DataFrame({"user": users[found.rows], "item": data.items[found.items], "rank": found.ranks})
    if predicts(model):
        table["rating"] = _rounded(found.ratings)
    if data.titles is not None:
        table["title"] = data.titles[found.items]
    if explain:
        reasons: list[str] = []
        for row, items in enumerate(np.split(found.items, np.searchsorted(found.rows, np.arange(1, len(users))))):
            progress(row, len(users))
            reasons += _reasons(model, histories[[row]], items, repeats)
        table["why"] = pd.array(reasons, dtype="str")
    return table


def _reasons(model: RecommenderModel, history: Matrix, items: Array, repeats: bool) -> list[str]:
    ratings, labels = model.data.ratings, model.data.labels
    if not history.nnz or model.method.name in ("latent", "popularity"):
        plain = [f"Popular: {count:,} of the users have it" for count in ratings.item_counts[items]]
    else:
        plain = ["Rated well by others" if model.method.name == "biases" else "Nothing that you liked is near it"]
        plain *= len(items)
    reasons, blend = plain, blend_of(model.recommender, repeats)
    if not blend or blend.popularity < 1:
        reasons = [
            f"Because you {'chose' if ratings.are_counts else 'liked'} {in_words(labels[own])}" if len(own) else other
            for own, other in zip(lists.reasons(model.recommender, ratings, history, items), plain, strict=True)
        ]
    had = dict(zip(history.indices.tolist(), history.data.tolist(), strict=True)) if repeats else {}
    again = "You chose it before ({:g}×)" if ratings.are_counts else "You rated it {:g}"
    return [again.format(had[item]) if item in had else why for item, why in zip(items.tolist(), reasons, strict=True)]


def in_words(labels: "pd.Index[str]") -> str:
    return " and ".join(f"item {label}" if label.isdecimal() else label for label in labels)


def _places(known: "pd.Index[str]", ids: "pd.Series[str]") -> Array:
    codes, distinct = pd.factorize(ids)
    return np.asarray(np.append(known.get_indexer(distinct.astype("str")), -1)[codes])


def _rounded(ratings: Array) -> Array:
    """Round ratings to drop the digits that are only noise, on a scale of any size."""
    size = np.abs(np.nan_to_num(ratings)).max(initial=0) or 1
    return ratings.round(DECIMALS - min(int(np.log10(size)), 0))


def _need_ratings(model: RecommenderModel) -> None:
    if model.data.ratings.are_counts:
        raise InputError("This model was fitted to counts or clicks, so it predicts no ratings: ask for top-N lists.")
    if not predicts(model):
        raise InputError("Popularity predicts no ratings: choose another method, or ask for top-N lists.")
