"""What goes with each item, or with a basket: bought together where there are orders, and else similar."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from svdlab.choices.recommender import RelatedBy
from svdlab.core.arrays import Array
from svdlab.core.engine import svd
from svdlab.core.recommender import lists
from svdlab.core.recommender.ratings import unit_rows
from svdlab.core.recommender.related import Related
from svdlab.errors import InputError
from svdlab.formats.limits import COMMAND_LIMITS, Limits
from svdlab.formats.ratings.models import RecommenderModel
from svdlab.jobs.recommender.finding import items_called
from svdlab.jobs.recommender.rules import EVERYTHING, Allowed
from svdlab.jobs.recommender.serving import DECIMALS, ResultTable, check_length, in_words, top
from svdlab.progress import Progress, silent

MAPPED_ITEMS = 600


def similar(
    model: RecommenderModel,
    items: Sequence[str] | None = None,
    n: int = 10,
    *,
    by: RelatedBy | None = None,
    allowed: Allowed = EVERYTHING,
    explain: bool = False,
    limits: Limits = COMMAND_LIMITS,
    progress: Progress = silent,
) -> ResultTable:
    """List what goes with each of these items, or of all: `item`, `similar`, `rank`, `score`, and their titles."""
    data, related = model.data, scorer(model, by)
    own = np.arange(len(data.items)) if items is None else items_called(data, items)
    check_length(n, len(own), len(data.items), limits)
    each_alone = sparse.csr_array((np.ones(len(own)), own, np.arange(len(own) + 1)), (len(own), len(data.items)))
    found = lists.top(related, data.ratings, each_alone, n, allowed=allowed.items, progress=progress)
    own, scores = own[found.rows], found.scores.astype(float).round(DECIMALS)
    columns = {"item": data.items[own], "similar": data.items[found.items], "rank": found.ranks, "score": scores}
    if data.titles is not None:
        columns |= {"title": data.titles[own], "similar_title": data.titles[found.items]}
    if explain:
        columns["why"] = pd.Index(_evidence(related, own, found.items, scores), dtype="str")
    return ResultTable(pd.DataFrame(columns, copy=False), allowed.notes)


def for_basket(
    model: RecommenderModel,
    items: Sequence[str],
    n: int = 10,
    *,
    by: RelatedBy | None = None,
    allowed: Allowed = EVERYTHING,
    explain: bool = False,
) -> ResultTable:
    """List what goes with a basket: `item`, `rank`, `score`, and `title`. An empty basket gets the popular items."""
    data, related = model.data, scorer(model, by)
    check_length(n)
    own = items_called(data, items)
    basket = data.ratings.history(own, np.full(len(own), 1.0 if data.ratings.are_counts else data.ratings.scale.top))
    found = lists.top(related, data.ratings, basket, n, allowed=allowed.items)
    scores = found.scores.astype(float).round(DECIMALS) * bool(len(own))
    columns = {"item": data.items[found.items], "rank": found.ranks, "score": scores}
    if data.titles is not None:
        columns["title"] = data.titles[found.items]
    if explain:
        reasons = lists.reasons(related, data.ratings, basket, found.items)
        why = [f"Goes with {in_words(data.labels[each])}" if len(each) else "Popular" for each in reasons]
        columns["why"] = pd.Index(why, dtype="str")
    return ResultTable(pd.DataFrame(columns, copy=False), allowed.notes)


def for_users_or_basket(
    model: RecommenderModel,
    users: Sequence[str] | None,
    items: Sequence[str] | None,
    n: int,
    *,
    by_rating: bool,
    repeats: bool,
    by: RelatedBy | None,
    allowed: Allowed,
    explain: bool,
    progress: Progress = silent,
) -> ResultTable:
    """Make the list of a basket if there is one, and else those of users. Refuse settings that are for the other."""
    if items is None:
        if by:
            raise InputError("Only a basket's list goes by orders or by users: give its items, or leave that out.")
        return top(
            model, users, n, by_rating=by_rating, repeats=repeats, allowed=allowed, explain=explain, progress=progress
        )
    if users or by_rating or repeats:
        raise InputError("A basket's list has no user, repeats or order by rating: leave those out.")
    return for_basket(model, items, n, by=by, allowed=allowed, explain=explain)


def scorer(model: RecommenderModel, by: RelatedBy | None) -> Related:
    ratings = model.data.ratings
    if by not in (None, "orders", "users"):
        raise InputError(f"Items are related by orders or by users, not by “{by}”.")
    if by == "orders" and not ratings.has_orders:
        raise InputError("This model has no order numbers: name their column when you fit it.")
    return Related(ratings, model.recommender, ratings.has_orders and by != "users")


def item_map(model: RecommenderModel, vectors: Array, also: Array) -> tuple[Array, Array]:
    """The most popular items and `also`, with their directions in the two dimensions where those differ most."""
    popular = np.argsort(-model.data.ratings.item_counts, kind="stable")[:MAPPED_ITEMS]
    items, directions = np.union1d(popular, also), unit_rows(vectors[popular])
    centre = directions.mean(axis=0)
    points = (unit_rows(vectors[items]) - centre) @ svd(directions - centre, 2).vt.T
    return items, np.pad(points, [(0, 0), (0, 2 - points.shape[1])])


def _evidence(related: Related, items: Array, others: Array, scores: Array) -> list[str]:
    shared = related.orders_with_both(items, others) if related.by_orders else np.zeros(len(items), int)
    by_users = "Chosen by the same people" if related.ratings.are_counts else "Liked by the same people"
    return [
        f"Bought together in {count:,} orders" if count else by_users if score else "Popular"
        for count, score in zip(shared.tolist(), scores.tolist(), strict=True)
    ]
