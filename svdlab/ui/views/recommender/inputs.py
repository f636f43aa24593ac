"""From the visitor's file and settings to a model."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import pandas as pd
import streamlit as st

from svdlab.core.ranks import RankRule
from svdlab.core.recommender import neighbours, ranker
from svdlab.core.recommender.factors import FACTORS
from svdlab.core.recommender.lists import RECALLED
from svdlab.core.recommender.methods import FOR_COUNTS, TITLES, Method
from svdlab.core.recommender.ratings import Ratings
from svdlab.formats.ratings.arrangement import NONE, Arrangement
from svdlab.formats.ratings.headings import WIDEST_LIST, IdColumns
from svdlab.formats.ratings.models import Model
from svdlab.formats.ratings.reading import NamedRatings, read_ratings, unpack
from svdlab.formats.source import Source
from svdlab.formats.tables import Table
from svdlab.jobs.recommender import fitting, serving
from svdlab.ui import layout, settings
from svdlab.ui.runner import run
from svdlab.ui.settings import linked, page_key
from svdlab.ui.sources import pick_extra
from svdlab.ui.tables import open_table
from svdlab.ui.text import literal

SIMILARITIES: dict[str, neighbours.Similarity] = {"Cosine": "cosine", "Pearson": "pearson", "Euclidean": "euclidean"}

# A longer menu is slow to send and to search; the rest can be typed.
MENU_LENGTH = 10_000
MOST_FACTORS = 20


class Wanted(NamedTuple):
    """How lists are to be made."""

    n: int
    by_rating: bool


def pick_model(source: Source) -> tuple[Model, Wanted]:
    method_slot, lists_slot = st.sidebar.container(), st.sidebar.container()
    names = None if source.is_sample else _item_names(source)
    if source.suffix == ".zip":
        source, packed_names = run("Unpacking", unpack, source)
        names = names or packed_names
    if fitting.is_model(source):
        model = run("Opening the model", fitting.open_model, source, names)
        method_slot.caption(f"A saved model, used as it was fitted: {model.method.title}.")
    else:
        data = _ratings(source)
        data = run("Naming the items", fitting.name_items, data, names) if names else data
        with method_slot:
            method = _method(data.ratings)
        model = run("Fitting the model", fitting.fit, data, method)
    layout.notes(() if source.is_sample else model.data.notes)
    layout.notes(model.notes)
    with lists_slot:
        n = st.slider("List length N", 1, 50, 10, **linked("n"))
        meaning = f"The classic two stages: recall {RECALLED} items, then sort them. Lists get more obscure."
        by_rating = serving.predicts(model) and st.toggle("Order by predicted rating", help=meaning, **linked("sort"))
    return model, Wanted(n, by_rating)


def own_key(name: str, ids: "pd.Index[str]") -> dict[str, Any]:
    """For a widget that holds users' or items' ids: kept across tabs, out of the URL, and new for other data."""
    return {"key": page_key(f"{name}_{hash((len(ids), *ids[:: len(ids) // 50 + 1]))}"), "persist_state": "session"}


def _item_names(source: Source) -> Source | None:
    """Names stay with their ratings: another file's items may have the same ids."""
    with st.sidebar.expander("Item names"):
        formats = "A table of item ids and their names, such as movies.csv."
        return pick_extra("Ids and names", formats, f"names_{source.digest[:12]}")


def _ratings(source: Source) -> NamedRatings:
    key = page_key(f"columns_{source.digest[:12]}")
    table = _table(source, key)
    columns = [] if table.is_sparse else table.frame.columns[:WIDEST_LIST].tolist()

    def choose(label: str, part: str, options: Sequence[str]) -> Any:
        return st.selectbox(label, options, None, key=f"{key}_{part}", placeholder="automatic", persist_state="session")

    with st.sidebar.expander("Layout and columns"):
        wishes = Arrangement(
            choose("Layout", "layout", ["list", "grid"]),
            choose("User column", "user", [*columns, NONE]),
            choose("Item column", "item", columns),
            choose("Rating column", "rating", [*columns, NONE]),
            choose("Time column", "time", [*columns, NONE]),
            choose("The values are", "meaning", ["ratings", "counts"]),
        )
    data = run("Collecting the ratings", read_ratings, table, wishes)
    st.caption(literal(f"Read as {data.found}."))
    return data


def _table(source: Source, key: str) -> Table:
    """Ids stay as they are written, except in a transposed grid, which is read as plain numbers."""
    is_transposed = st.session_state.get(f"{key}_transposed", False)
    id_columns = IdColumns(st.session_state.get(f"{key}_user"), st.session_state.get(f"{key}_item"))
    table = open_table(source) if is_transposed else open_table(source, row_names=False, keep_text=id_columns)
    if table.how.transpose != is_transposed:
        st.session_state[f"{key}_transposed"] = table.how.transpose
        st.rerun()
    return table


def _method(ratings: Ratings) -> Method:
    names = {title: name for name, title in TITLES.items() if name in FOR_COUNTS or not ratings.are_counts}
    meaning = "Latent factors are the best. Item-based and SVD space are the textbook's, and the last two baselines."
    name = names[st.selectbox("Method", list(names), help=meaning, **linked("method"))]
    highest = ratings.affordable_rank(neighbours.HIGHEST_RANK)
    if name == "latent":
        with st.expander("Rank and factors"):
            rank = settings.rank_slider(highest, ranker.RANK, label="Rank k, for lists", name="ranker")
            label = "Factors, for ratings"
            factors = FACTORS if ratings.are_counts else st.slider(label, 1, MOST_FACTORS, FACTORS, **linked("factors"))
        return Method(name, rank=RankRule("fixed", rank), factors=factors)
    if not Method(name).is_textbook:
        return Method(name)
    similarity = SIMILARITIES[settings.choice("Similarity", list(SIMILARITIES), "similarity")]
    return Method(
        name, similarity, settings.rank_rule(highest, 5, ("energy", "fixed")) if name == "svd-space" else None
    )
