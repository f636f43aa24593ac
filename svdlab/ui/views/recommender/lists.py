"""One user's list: a known user's, or the visitor's own."""

import numpy as np
import streamlit as st

from svdlab.errors import InputError
from svdlab.figures import recommender as figures
from svdlab.figures.recommender import ListSettings
from svdlab.formats.ratings.models import RecommenderModel
from svdlab.formats.ratings.reading import NamedRatings
from svdlab.formats.tables import write_csv
from svdlab.jobs.recommender import serving
from svdlab.ui import layout
from svdlab.ui.budget import APP_LIMITS
from svdlab.ui.runner import deferred, run
from svdlab.ui.text import literal
from svdlab.ui.views.recommender.inputs import MENU_LENGTH, own_key

# Scoring more pairs of a user and an item takes minutes, in which a download shows nothing and other visitors wait.
MOST_PAIRS, MOST_TEXTBOOK_PAIRS = 2e9, 1e8


def for_user(model: RecommenderModel, wanted: ListSettings) -> None:
    users = model.data.users
    more = len(users) > MENU_LENGTH
    meaning = f"The menu has the first {MENU_LENGTH:,}. Type any other id." if more else None
    menu = users[:MENU_LENGTH].tolist()
    user = st.selectbox("User", menu, accept_new_options=more, help=meaning, width=300, **own_key("user", users))
    layout.draw(figures.for_user(model, user or menu[0], wanted, run))


def similar_items(model: RecommenderModel, n: int) -> None:
    data, more = model.data, len(model.data.items) > MENU_LENGTH
    name = st.selectbox("Item", item_menu(data), accept_new_options=more, width=400, **own_key("item", data.labels))
    layout.draw(figures.similar_items(model, item_called(data, name or data.items[0]), n, run))


def for_new_user(model: RecommenderModel, wanted: ListSettings) -> None:
    data = model.data
    left, right = st.columns([2, 5])
    with left:
        label = "Items that you have" if data.ratings.are_counts else "Items to rate"
        chosen = st.multiselect(
            label,
            item_menu(data),
            max_selections=50,
            accept_new_options=len(data.items) > MENU_LENGTH,
            select_all=False,
            **own_key("own_items", data.labels),
        )
        rated = tuple((data.items[item_called(data, name)], _rating(data, name)) for name in chosen)
    answer = run("Making your list", serving.top_for_new_user, model, rated, wanted.n, by_rating=wanted.by_rating)
    with right:
        caption = "This list is made from your choices." if rated else "Until you choose, these are the most popular."
        layout.draw([figures.top_list(model, answer.table, wanted.n), caption])
        layout.download("Your list", "your-list.csv", lambda: write_csv(answer.table.drop(columns="user")))


def for_everyone(model: RecommenderModel, wanted: ListSettings, stem: str) -> None:
    """Offer everyone's lists, unless they would be refused: a download cannot show an error."""
    users, items = model.data.ratings.matrix.shape
    shape = users * min(wanted.n, items), 5
    if users * items > (MOST_TEXTBOOK_PAIRS if model.method.is_textbook else MOST_PAIRS):
        st.caption("Everyone's lists would take minutes here: download the model, and run `svdlab recommend top`.")
    elif shape[0] * shape[1] > APP_LIMITS.cells:
        st.caption("Everyone's lists are too long for this page: lower N, or run `svdlab recommend top` on the model.")
    else:
        suffix = layout.table_suffix(shape)
        file = deferred(serving.lists_file, model, wanted.n, wanted.by_rating, suffix)
        layout.download("Everyone's lists", f"{stem}-top-{wanted.n}{suffix}", file)


def item_menu(data: NamedRatings) -> list[str]:
    """List the items' labels, the most popular first."""
    return data.labels[np.argsort(-data.ratings.item_counts, kind="stable")[:MENU_LENGTH]].tolist()


def item_called(data: NamedRatings, name: str) -> int:
    """Find an item by its label or by its id."""
    for names in (data.labels, data.items):
        if len(found := np.flatnonzero(names == name)):
            return int(found[0])
    raise InputError(f"There is no item “{name}”: choose one from the menu, or type its id.")


def _rating(data: NamedRatings, name: str) -> float:
    scale = data.ratings.scale
    if scale.are_counts or scale.low == scale.high:
        return 1.0 if scale.are_counts else scale.high
    some = data.ratings.matrix.data[:1000] - scale.low
    step = next((step for step in (1.0, 0.5) if not (some % step).any()), (scale.high - scale.low) / 100)
    key = own_key(f"rating_{hash((name, scale))}", data.labels)
    return float(st.slider(literal(name), scale.low, scale.high, scale.high, step, "%g", **key))
