"""A recommender's lists and charts."""

from typing import Any

import numpy as np
import pandas as pd

from svdlab.core.recommender.evaluation import LIST_LENGTH
from svdlab.core.recommender.methods import ItemSpace, RecommenderMethod, factor_count, space_of
from svdlab.figures import charts
from svdlab.figures.content import Block, Listing, Section
from svdlab.figures.points import dots, scatter
from svdlab.figures.rank_explorer import RANK, rank_explorer
from svdlab.figures.recommender.request import ListSettings
from svdlab.formats.ratings.models import RecommenderModel
from svdlab.formats.ratings.reading import NamedRatings
from svdlab.jobs.recommender import evaluating, fitting, related, serving
from svdlab.jobs.recommender.finding import items_called
from svdlab.jobs.recommender.rules import Allowed, apply_rules
from svdlab.jobs.steps import StepRunner

SHOWN_RATINGS = 1000


def allowed_items(model: RecommenderModel, lists: ListSettings, run: StepRunner) -> Allowed:
    return run("Applying the rules", apply_rules, model.data, lists.rules)


def for_user(model: RecommenderModel, lists: ListSettings, run: StepRunner) -> Section:
    user, allowed = lists.shown_user(model.data), allowed_items(model, lists, run)
    found = run(
        "Making the list",
        serving.top,
        model,
        (user,),
        lists.n,
        by_rating=lists.by_rating,
        repeats=lists.repeats,
        allowed=allowed,
        explain=True,
    )
    rated, are_counts = serving.rated_by(model, user), model.data.ratings.are_counts
    first = f", the top {SHOWN_RATINGS:,} shown" if len(rated) > SHOWN_RATINGS else ""
    headings = {"item": "Item", "rating": "Count" if are_counts else "Rating"}
    title = f"What {user} {'chose' if are_counts else 'rated'} ({len(rated):,}{first})"
    history = Listing(rated[:SHOWN_RATINGS].rename(columns=headings), title, index=False)
    return [
        *(note for note in found.notes if note not in allowed.notes),
        top_list(model, found.table, lists.n),
        history,
    ]


def top_list(model: RecommenderModel, table: pd.DataFrame, n: int) -> Block:
    if table.empty:
        return "There is nothing left to recommend."
    shown = {"Rank": table["rank"], "Item": table.get("title", table["item"])} | _categories(model.data, table["item"])
    shown |= {"Predicted rating": table["rating"]} if "rating" in table else {}
    title = f"Top {len(table)}" + (" (no more items are left)" if len(table) < n else "")
    digits = "%.6f" if model.method.is_textbook else "%.2f"  # enough to check against the book
    return Listing(pd.DataFrame(shown | {"Why": table["why"]}), title, digits=digits, index=False)


def basket_list(model: RecommenderModel, lists: ListSettings, run: StepRunner) -> pd.DataFrame:
    allowed = allowed_items(model, lists, run)
    return run(
        "Making the list", related.for_basket, model, lists.items, lists.n, by=lists.by, allowed=allowed, explain=True
    ).table


def similar_items(model: RecommenderModel, lists: ListSettings, run: StepRunner) -> Section:
    """Show what goes with the first item asked for, or else with the most popular one."""
    data, is_textbook, space = model.data, model.method.is_textbook, item_space(model, run)
    item = int(items_called(data, lists.items)[0] if lists.items else data.ratings.item_counts.argmax())
    allowed, by_orders = allowed_items(model, lists, run), related.scorer(model, lists.by).by_orders
    found = run(
        "Comparing items",
        related.similar,
        model,
        (data.items[item],),
        lists.n,
        by=lists.by,
        allowed=allowed,
        explain=True,
    ).table
    similar = data.items.get_indexer(pd.Index(found["similar"]))
    items, points = related.item_map(model, space.vectors, np.append(similar, item))
    groups = {
        "Other items": (~np.isin(items, [item, *similar]), {"color": charts.GREY, "opacity": 0.5}),
        "Similar": (np.isin(items, similar), {"color": charts.BLUE, "size": 9}),
        "Chosen": (items == item, {"color": charts.CHOSEN, "size": 14, "symbol": "star"}),
    }
    traces = [dots(points[at], data.labels[items[at]].tolist(), label, **look) for label, (at, look) in groups.items()]
    shown = {"Item": data.labels[similar], **_categories(data, found["similar"])}
    shown |= {"Similarity": found["score"]} if is_textbook else {"Score": found["score"], "Why": found["why"]}
    title = f"{'Bought with' if by_orders else 'Similar to'} {data.labels[item]}"
    listing = Listing(pd.DataFrame(shown), title, digits="%.6f" if is_textbook else "%.3f", index=False)
    meaning = "The score is what liking the one adds to the other's place in a list."
    if is_textbook or by_orders:
        meaning = "Similarity runs from 0 to 1." if is_textbook else "The score runs from 0 to 1, for always together."
    which = f"the {related.MAPPED_ITEMS} most popular items" if len(items) < len(data.items) else "the items"
    return [
        listing,
        scatter("Map of the items", ["First direction", "Second direction"], traces, height=460),
        f"{meaning} The map shows {which} in the two directions in which they differ most.",
    ]


def item_space(model: RecommenderModel, run: StepRunner) -> ItemSpace:
    """Return the method's own item vectors, or else the default ranker's."""
    return space_of(model.recommender) or run("Decomposing the ratings", fitting.default_space, model.data)


def explorer(model: RecommenderModel, run: StepRunner) -> Section:
    space = item_space(model, run)
    matrix = "the ratings, with 0 for “not rated”" if model.method.name == "svd-space" else "who liked what"
    caption = f"The matrix is {matrix}. A higher rank always rebuilds it better, but may not predict better."
    return [rank_explorer(space.spectrum, space.vectors.shape[1]), caption]


def hold_out(model: RecommenderModel, run: StepRunner) -> Section:
    """Chart the quality on hidden ratings against the rank, for SVD space or else for the default method."""
    in_svd_space, rank = model.method.name == "svd-space", item_space(model, run).vectors.shape[1]
    method = RecommenderMethod("svd-space", model.method.similarity) if in_svd_space else RecommenderMethod()
    errors, lists = run("Scoring each rank", evaluating.against_rank, model.data, method)
    factors, figures = factor_count(model.recommender) or method.factors, []
    error_axis = (RANK, rank) if in_svd_space else ("Latent factors k", factors)
    for title, measure, curve, (axis, chosen) in [
        ("Hold-out error of ratings", "RMSE (lower is better)", errors, error_axis),
        ("Hold-out quality of lists", f"NDCG@{LIST_LENGTH} (higher is better)", lists, (RANK, rank)),
    ]:
        if curve and np.isfinite(curve.values).any():
            figure = charts.chart(title, axis, measure, [charts.curve(curve.values, measure, curve.ranks)])
            figures.append(charts.mark(figure, f" k = {chosen}", x=chosen))
    return [figures] if figures else []


def scores(data: NamedRatings, table: pd.DataFrame, by_time: bool) -> Section:
    """Show the methods side by side, and say what the measures mean."""
    shown = table.dropna(axis="columns", how="all").rename(columns=evaluating.HEADINGS)
    scale, values = data.ratings.scale, data.ratings.matrix.data
    what = "lines" if scale.are_counts else "ratings"
    hidden = f"The latest fifth of each user's {what}" if by_time else f"A random fifth of the {what}"
    liked = "items" if scale.are_counts else f"items rated {values[values >= scale.liked].min():g} or more"
    errors = "" if scale.are_counts else "RMSE and MAE are errors of predicted ratings: lower is better. "
    return [
        Listing(shown, formats={"Seconds": "%.2f"}, digits="%.3f", index=False),
        f"{hidden} is hidden. {errors}NDCG and recall, from 0 to 1, tell how well lists of {LIST_LENGTH} find the "
        f"hidden {liked}: higher is better. The hit rate is the share of users whose list has one, and coverage that "
        "of the items that get into any list. Seconds are to fit and to score.",
    ]


def _categories(data: NamedRatings, ids: "pd.Series[str]") -> dict[str, Any]:
    return {} if data.categories is None else {"Category": data.categories[data.items.get_indexer(pd.Index(ids))]}
