"""What a model answers: predictions, lists with their reasons, similar items and a map. All in ids and titles."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from svdlab.core.arrays import Array, Matrix
from svdlab.core.engine import svd
from svdlab.core.recommender import lists
from svdlab.core.recommender.ratings import row_counts, unit_rows
from svdlab.errors import InputError
from svdlab.formats.limits import COMMAND_LIMITS, Limits
from svdlab.formats.ratings.cells import plain_ids
from svdlab.formats.ratings.models import RecommenderModel
from svdlab.formats.tables import write_table
from svdlab.progress import Progress, silent
from svdlab.wording import listed

MAPPED_ITEMS = 600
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
    explain: bool = False,
    limits: Limits = COMMAND_LIMITS,
    progress: Progress = silent,
) -> ResultTable:
    """These users' lists, or everybody's: `user`, `item`, `rank`, `rating`, and `title` if the items have titles."""
    data = model.data
    ids = data.users if users is None else pd.Index(list(users), dtype="str").unique()
    ids = ids.where(ids.isin(data.users), plain_ids(ids))
    limits.check("cells", 4 * len(ids) * min(n, len(data.items)), "The table of lists")
    histories = data.ratings.histories(places := data.users.get_indexer(ids))
    notes = [
        f"{said}: {listed(ids[which].tolist())}."
        for said, which in {
            "Unknown users get a baseline, the popular items": places < 0,
            "These users have rated every item, so nothing is left to list": row_counts(histories) == len(data.items),
        }.items()
        if which.any()
    ]
    return ResultTable(_lists(model, ids, histories, n, by_rating, explain, progress), tuple(notes))


def top_for_new_user(
    model: RecommenderModel, rated: Rated, n: int = 10, *, by_rating: bool = False, progress: Progress = silent
) -> ResultTable:
    """Make the list of a new user from their ratings, without fitting the model again."""
    given = dict(rated)
    items = model.data.items.get_indexer(ids := pd.Index(list(given), dtype="str"))
    if (items < 0).any():
        raise InputError(f"The model has no item {listed(ids[items < 0].tolist())}: rate items that it knows.")
    history = model.data.ratings.history(items, np.array(list(given.values()), float))
    return ResultTable(_lists(model, pd.Index(["new user"]), history, n, by_rating, True, progress))


def lists_file(
    model: RecommenderModel,
    n: int,
    by_rating: bool,
    suffix: str,
    *,
    limits: Limits = COMMAND_LIMITS,
    progress: Progress = silent,
) -> bytes:
    return write_table(top(model, None, n, by_rating=by_rating, limits=limits, progress=progress).table, suffix)


def rated_by(model: RecommenderModel, user: str) -> pd.DataFrame:
    """List a user's items by label, with their ratings, the best first."""
    history = model.data.ratings.histories(model.data.users.get_indexer(pd.Index([user])))
    table = pd.DataFrame({"item": model.data.labels[history.indices], "rating": history.data})
    return table.sort_values("rating", ascending=False, kind="stable")


def similar_items(model: RecommenderModel, item: int, n: int = 10) -> tuple[Array, Array]:
    """The items whose scores this one raises most, and its weight in each. Of equals, the more popular first."""
    others = np.delete(np.arange(len(model.data.items)), item)
    item_affinity = model.recommender.item_affinity(np.array([item]), others)[0]
    best = np.lexsort([-model.data.ratings.item_counts[others], -item_affinity.round(10)])[:n]
    best = best[item_affinity[best] > 1e-6]
    return others[best], item_affinity[best]


def item_map(model: RecommenderModel, vectors: Array, also: Array) -> tuple[Array, Array]:
    """The most popular items and `also`, with their directions in the two dimensions where those differ most."""
    popular = np.argsort(-model.data.ratings.item_counts, kind="stable")[:MAPPED_ITEMS]
    items, directions = np.union1d(popular, also), unit_rows(vectors[popular])
    centre = directions.mean(axis=0)
    points = (unit_rows(vectors[items]) - centre) @ svd(directions - centre, 2).vt.T
    return items, np.pad(points, [(0, 0), (0, 2 - points.shape[1])])


def _lists(
    model: RecommenderModel,
    users: "pd.Index[str]",
    histories: Matrix,
    n: int,
    by_rating: bool,
    explain: bool,
    progress: Progress,
) -> pd.DataFrame:
    if n < 1:
        raise InputError(f"A list has at least 1 item, not {n}.")
    if by_rating:
        _need_ratings(model)
    data = model.data
    found = lists.top(model.recommender, data.ratings, histories, n, by_rating=by_rating, progress=progress)
    columns = {"user": users[found.rows], "item": data.items[found.items], "rank": found.ranks}
    table = pd.DataFrame(columns).assign(rating=_rounded(found.ratings))
    if data.titles is not None:
        table["title"] = data.titles[found.items]
    if explain:
        reasons: list[str] = []
        for row, items in enumerate(np.split(found.items, np.searchsorted(found.rows, np.arange(1, len(users))))):
            progress(row, len(users))
            reasons += _reasons(model, histories[[row]], items)
        table["why"] = pd.array(reasons, dtype="str")
    return table


def _reasons(model: RecommenderModel, history: Matrix, items: Array) -> list[str]:
    ratings, labels = model.data.ratings, model.data.labels
    if not history.nnz or model.method.name in ("latent", "popularity"):
        plain = [f"Popular: {count:,} of the users have it" for count in ratings.item_counts[items]]
    else:
        plain = ["Rated well by others" if model.method.name == "biases" else "Nothing that you liked is near it"]
        plain *= len(items)
    return [
        f"Because you {'chose' if ratings.are_counts else 'liked'} {_in_words(labels[own])}" if len(own) else other
        for own, other in zip(lists.reasons(model.recommender, ratings, history, items), plain, strict=True)
    ]


def _in_words(labels: "pd.Index[str]") -> str:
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
