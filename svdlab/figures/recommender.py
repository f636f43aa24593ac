"""A recommender as headlines, lists and charts."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from svdlab.core.recommender.evaluation import LIST_LENGTH
from svdlab.core.recommender.methods import ItemSpace, Latent, RecommenderMethod, space_of
from svdlab.figures import charts, references
from svdlab.figures.content import EXPLORER, Block, Description, Headline, Listing, Section
from svdlab.figures.points import dots, scatter
from svdlab.figures.rank_explorer import RANK, rank_explorer
from svdlab.figures.recipe import Recipe, call, command, table_flags, table_keywords
from svdlab.formats.ratings.arrangement import DETECTED, RatingColumns
from svdlab.formats.ratings.models import RecommenderModel
from svdlab.formats.saved import is_saved_file
from svdlab.formats.source import Source
from svdlab.formats.tables.options import AUTOMATIC, TableOptions
from svdlab.jobs.recommender import evaluating, fitting, serving
from svdlab.jobs.recommender.titles import method_title
from svdlab.jobs.steps import StepRunner
from svdlab.wording import counted

SHOWN_RATINGS = 1000


@dataclass(frozen=True)
class RatingsFile:
    """Where a model's ratings came from, and how they were read."""

    source: Source
    options: TableOptions = AUTOMATIC
    overrides: RatingColumns = DETECTED
    names: Source | None = None


@dataclass(frozen=True)
class ListSettings:
    """Whose list to show, if not the first user's, and how lists are made."""

    user: str | None = None
    n: int = 10
    by_rating: bool = False


def describe(model: RecommenderModel, file: RatingsFile | None, lists: ListSettings) -> Description:
    matrix, scale = model.data.ratings.matrix, model.data.ratings.scale
    (users, items), user = matrix.shape, lists.user or model.data.users[0]
    what = "User–item pairs" if scale.are_counts else f"Ratings, {scale.low:g} to {scale.high:g}".replace("-", "−")
    headlines = [
        Headline("Users", f"{users:,}", "Those with at least one item."),
        Headline("Items", f"{items:,}", "Those with at least one user."),
        Headline(what, f"{matrix.nnz:,}", "Each pair of a user and an item counts once."),
        Headline("Density", f"{100 * matrix.nnz / (users * items):.3g}%", "The share of all pairs that is known."),
    ]
    sections: dict[str, Callable[[StepRunner], Section]] = {
        "For a user": lambda run: for_user(model, user, lists, run),
        "Similar items": lambda run: similar_items(model, int(model.data.ratings.item_counts.argmax()), lists.n, run),
        EXPLORER: lambda run: explorer(model, run),
    }
    how, cited = _method(model)
    known = counted(matrix.nnz, "interaction" if scale.are_counts else "rating")
    methods = f"The data were {known} of {counted(items, 'item')} by {counted(users, 'user')}. {how}"
    notes = *model.data.notes, *model.notes
    return Description("Recommendations", headlines, notes, sections, methods, cited, _recipe(model, file, user, lists))


def for_user(model: RecommenderModel, user: str, lists: ListSettings, run: StepRunner) -> Section:
    found = run("Making the list", serving.top, model, (user,), lists.n, by_rating=lists.by_rating, explain=True)
    rated, are_counts = serving.rated_by(model, user), model.data.ratings.are_counts
    first = f", the top {SHOWN_RATINGS:,} shown" if len(rated) > SHOWN_RATINGS else ""
    headings = {"item": "Item", "rating": "Count" if are_counts else "Rating"}
    title = f"What {user} {'chose' if are_counts else 'rated'} ({len(rated):,}{first})"
    history = Listing(rated[:SHOWN_RATINGS].rename(columns=headings), title, index=False)
    return [*found.notes, top_list(model, found.table, lists.n), history]


def top_list(model: RecommenderModel, table: pd.DataFrame, n: int) -> Block:
    if table.empty:
        return "Every item is rated, so there is nothing left to recommend."
    shown = {"Rank": table["rank"], "Item": table.get("title", table["item"])}
    shown |= {"Predicted rating": table["rating"]} if serving.predicts(model) else {}
    title = f"Top {len(table)}" + (" (no more items are left)" if len(table) < n else "")
    digits = "%.6f" if model.method.is_textbook else "%.2f"  # enough to check against the book
    return Listing(pd.DataFrame(shown | {"Why": table["why"]}), title, digits=digits, index=False)


def similar_items(model: RecommenderModel, item: int, n: int, run: StepRunner) -> Section:
    data, is_textbook, space = model.data, model.method.is_textbook, item_space(model, run)
    similar, weights = run("Comparing items", serving.similar_items, model, item, n)
    items, points = serving.item_map(model, space.vectors, np.append(similar, item))
    groups = {
        "Other items": (~np.isin(items, [item, *similar]), {"color": charts.GREY, "opacity": 0.5}),
        "Similar": (np.isin(items, similar), {"color": charts.BLUE, "size": 9}),
        "Chosen": (items == item, {"color": charts.CHOSEN, "size": 14, "symbol": "star"}),
    }
    traces = [dots(points[at], data.labels[items[at]].tolist(), label, **look) for label, (at, look) in groups.items()]
    table = pd.DataFrame({"Item": data.labels[similar], "Similarity" if is_textbook else "Weight": weights})
    listing = Listing(table, f"Similar to {data.labels[item]}", digits="%.6f" if is_textbook else "%.3f", index=False)
    meaning = (
        "Similarity runs from 0 to 1."
        if is_textbook
        else "The weight is what liking the one adds to the other's score."
    )
    which = f"the {serving.MAPPED_ITEMS} most popular items" if len(items) < len(data.items) else "the items"
    return [
        [
            listing if len(similar) else f"The method “{method_title(model.method)}” links this item to no other.",
            scatter("Map of the items", ["First direction", "Second direction"], traces, height=460),
        ],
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
    figures, error_axis = [], (RANK, rank) if in_svd_space else ("Latent factors k", _factors(model) or method.factors)
    for title, measure, curve, (axis, chosen) in [
        ("Hold-out error of ratings", "RMSE (lower is better)", errors, error_axis),
        ("Hold-out quality of lists", f"NDCG@{LIST_LENGTH} (higher is better)", lists, (RANK, rank)),
    ]:
        if curve and np.isfinite(curve.values).any():
            figure = charts.chart(title, axis, measure, [charts.curve(curve.values, measure, curve.ranks)])
            figures.append(charts.mark(figure, f" k = {chosen}", x=chosen))
    return [figures] if figures else []


def _factors(model: RecommenderModel) -> int | None:
    return len(model.recommender.factors.items) - 1 if isinstance(model.recommender, Latent) else None


def _method(model: RecommenderModel) -> tuple[str, list[str]]:
    space, factors, method = space_of(model.recommender), _factors(model), model.method
    rank = space.vectors.shape[1] if space else 0
    if method.name == "latent":
        lists = f"Items were ranked by a filter of rank {rank} on the SVD of who liked what, after Steck (2019)."
        ratings = (
            f" Ratings were predicted by {factors} latent factors, fitted by variational Bayes (Lim and Teh, 2007)."
        )
        return (lists + ratings, [references.STECK, references.LIM_TEH]) if factors else (lists, [references.STECK])
    if method.is_textbook:
        where = f" in an SVD space of rank {rank}" if space else ""
        how = f"Each user's ratings were averaged, weighted by the items' {method.similarity} similarity{where}"
        return f"{how} (Harrington, 2012).", [references.HARRINGTON]
    baseline = (
        "the mean rating plus a bias for the user and one for the item" if method.name == "biases" else "popularity"
    )
    return f"Items were ranked by {baseline}.", []


def _recipe(model: RecommenderModel, file: RatingsFile | None, user: str, lists: ListSettings) -> Recipe:
    method, space = model.method, space_of(model.recommender)
    fit = {
        "method": method.name,
        "similarity": method.similarity if method.is_textbook else None,
        "rank": space.vectors.shape[1] if space else None,
        "factors": _factors(model),
    }
    top = {"user": user, "n": lists.n, "by_rating": lists.by_rating or None}
    asking = f"result = {call('model.recommend', **top)}"
    if not file:
        return Recipe([], fit | top, [], [f"model = {call('svdlab.Recommender', **fit)}.fit(ratings)", asking])
    source, names = file.source.name, file.names.name if file.names else None
    inputs, is_saved = list(filter(None, [file.source, file.names])), is_saved_file(file.source)
    listing = command("recommend top", [source if is_saved else "model.npz"], top | {"o": "list.csv"})
    if is_saved:
        return Recipe(inputs, top, [listing], [f"model = {call('svdlab.Recommender.load', source)}", asking])
    reading = {"names": names, **file.overrides.as_options()}
    flags = table_flags(file.options) | reading | fit
    fitted = f"{call('svdlab.Recommender', **fit)}.{call('fit', source, **reading, **table_keywords(file.options))}"
    commands = [command("recommend fit", [source], flags | {"o": "model.npz"}), listing]
    return Recipe(inputs, flags | top, commands, [f"model = {fitted}", asking])
