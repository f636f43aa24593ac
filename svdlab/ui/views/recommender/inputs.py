"""From the visitor's file and settings to a model."""

from dataclasses import replace
from typing import Any, get_args

import streamlit as st

from svdlab.choices.recommender import FACTORS, RANKER_RANK, Meaning, RatingsLayout, Similarity
from svdlab.core.ranks import RankRule
from svdlab.core.recommender import neighbours
from svdlab.core.recommender.methods import FOR_COUNTS, RecommenderMethod
from svdlab.core.recommender.ratings import Ratings
from svdlab.figures.recommender import RatingsFile
from svdlab.formats.ratings.arrangement import DETECTED, NONE, RatingColumns
from svdlab.formats.ratings.headings import MOST_COLUMNS
from svdlab.formats.ratings.models import RecommenderModel
from svdlab.formats.ratings.unpacking import unpack
from svdlab.formats.saved import is_saved_file
from svdlab.formats.source import Source
from svdlab.jobs.recommender import fitting
from svdlab.jobs.recommender.titles import TITLES, method_title
from svdlab.ui import layout, settings
from svdlab.ui.runner import run, run_job
from svdlab.ui.settings import as_titled, between, current, url_bound
from svdlab.ui.sources import pick_extra
from svdlab.ui.tables import open_table
from svdlab.ui.text import literal

MOST_FACTORS = 20
SIMILARITIES: dict[Similarity, str] = {"cosine": "Cosine", "pearson": "Pearson", "euclidean": "Euclidean"}


def pick_model(source: Source) -> tuple[RecommenderModel, RatingsFile]:
    method_slot = st.sidebar.container()
    file = RatingsFile(source, names=None if source.is_sample else _item_names(source))
    if is_saved_file(source):
        model = run("Opening the model", fitting.open_model, source, file.names)
        method_slot.caption(f"A saved model, used as it was fitted: {method_title(model.method)}.")
    else:
        file = _with_layout(file)
        data = run_job(fitting.open_ratings, source, file.options, file.overrides, file.names)
        if not source.is_sample:
            st.caption(literal(f"Read as {data.found}."))
        with method_slot:
            method = _method(data.ratings)
        model = run("Fitting the model", fitting.fit, data, method)
    return model, file


def _item_names(source: Source) -> Source | None:
    """Ask for a table of names. It stays with its ratings, since another file's items may have the same ids."""
    with st.sidebar.expander("Item names and categories"):
        formats = "A table of item ids with their names, categories or stock, such as movies.csv."
        return pick_extra("Ids and names", formats, f"names_{source.digest[:12]}")


def _with_layout(file: RatingsFile) -> RatingsFile:
    """Ask how the table is to be read, and which column is which. The link holds columns by their places."""
    names = [f"table_{option}" for option in DETECTED.as_options()]
    settings.reset_on_change(names[:-1], file.source)
    chosen: list[Any] = [current(name, None, lambda value: isinstance(value, str)) for name in names]
    overrides = RatingColumns(*chosen)
    unpacked = run("Unpacking", unpack, file.source)[0]
    table = open_table(unpacked, read=lambda options: run_job(fitting.ratings_table, file.source, options, overrides))
    headings = [] if table.is_sparse else table.frame.columns[:MOST_COLUMNS].tolist()
    columns = {str(place): str(heading) for place, heading in enumerate(headings, 1)}
    choices = {
        "Layout": as_titled(get_args(RatingsLayout)),
        "User column": columns | {NONE: "(none)"},
        "Item column": columns,
        "Rating column": columns | {NONE: "(none)"},
        "Time column": columns | {NONE: "(none)"},
        "Order column": columns | {NONE: "(none)"},
        "The values are": as_titled(get_args(Meaning)),
    }
    with st.sidebar:
        box = layout.folded("Layout and columns")
    if box:
        with box:
            for name, (label, titles) in zip(names, choices.items(), strict=True):
                settings.optional(label, titles, name)
    return replace(file, options=replace(table.options, row_names=table.options.row_names or None), overrides=overrides)


def _method(ratings: Ratings) -> RecommenderMethod:
    titles = {name: title for name, title in TITLES.items() if name in FOR_COUNTS or not ratings.are_counts}
    meaning = (
        "Latent factors do best. Item-based and SVD space are the textbook's methods, and the last two are baselines."
    )
    name = settings.menu("Method", titles, "method", help=meaning)
    highest = ratings.affordable_rank(neighbours.HIGHEST_RANK)
    if name == "latent":
        with st.expander("Rank and factors"):
            rank = settings.rank_slider(
                ratings.affordable_item_rank(neighbours.HIGHEST_RANK),
                RANKER_RANK,
                label="Rank k, for lists",
                name="ranker",
            )
            label = "Factors, for ratings"
            bound = url_bound("factors", FACTORS, between(1, MOST_FACTORS))
            factors = FACTORS if ratings.are_counts else st.slider(label, 1, MOST_FACTORS, **bound)
        return RecommenderMethod(name, rank=RankRule("fixed", rank), factors=factors)
    if not RecommenderMethod(name).is_textbook:
        return RecommenderMethod(name)
    similarity = settings.choice("Similarity", SIMILARITIES, "similarity")
    return RecommenderMethod(
        name, similarity, settings.rank_rule(highest, 5, ("energy", "fixed")) if name == "svd-space" else None
    )
