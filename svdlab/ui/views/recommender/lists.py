"""The lists: for a user, for a basket or a new user, and for an item; and all of them as files."""

from dataclasses import replace
from typing import Any

import streamlit as st

from svdlab.figures.recommender import ListSettings, sections
from svdlab.formats.ratings.models import RecommenderModel
from svdlab.formats.ratings.reading import NamedRatings
from svdlab.formats.tables import write_csv
from svdlab.jobs.recommender import related, serving
from svdlab.ui import layout
from svdlab.ui.budget import APP_LIMITS
from svdlab.ui.runner import deferred, run
from svdlab.ui.settings import url_bound
from svdlab.ui.text import literal
from svdlab.ui.views.recommender.menus import own_key, pick_item, pick_items

# A longer menu is slow to send and to search; the rest can be typed.
MENU_USERS = 10_000

# Scoring more pairs of a list and an item takes minutes, in which a download shows nothing and other visitors wait.
MOST_PAIRS, MOST_TEXTBOOK_PAIRS = 2e9, 1e8
COLUMNS = 7


def for_user(model: RecommenderModel, wanted: ListSettings) -> ListSettings:
    users = model.data.users
    more = len(users) > MENU_USERS
    meaning = f"The menu has the first {MENU_USERS:,}. Type any other id." if more else None
    menu = users[:MENU_USERS].tolist()
    user = st.selectbox("User", menu, accept_new_options=more, help=meaning, width=300, **own_key("user", users))
    layout.draw(sections.for_user(model, wanted := replace(wanted, user=user), run))
    return wanted


def similar_items(model: RecommenderModel, wanted: ListSettings) -> ListSettings:
    wanted = replace(wanted, kind="similar", items=pick_item(model.data))
    if wanted.items:
        layout.draw(sections.similar_items(model, wanted, run))
    return wanted


def for_chosen_items(model: RecommenderModel, wanted: ListSettings) -> ListSettings:
    """Show the list for a basket, or for a new user who rates some items."""
    data, (left, right) = model.data, st.columns([2, 5])
    with left:
        items = pick_items(data, "Items in the basket" if data.ratings.are_counts else "Items to rate", "own_items")
        if data.ratings.are_counts:
            basket = replace(wanted, kind="basket", items=items)
            table, wanted = sections.basket_list(model, basket, run), basket if items else wanted
        else:
            rated = tuple((item, _rating(data, item)) for item in items)
            allowed = sections.allowed_items(model, wanted, run)
            found = run(
                "Making your list",
                serving.top_for_new_user,
                model,
                rated,
                wanted.n,
                by_rating=wanted.by_rating,
                allowed=allowed,
            )
            table = found.table.drop(columns="user")
    with right:
        caption = "This list is made from your choices." if items else "Until you choose, these are the most popular."
        layout.draw([sections.top_list(model, table, wanted.n), caption])
        layout.download("Your list", "your-list.csv", lambda: write_csv(table))
    return wanted


def downloads(model: RecommenderModel, wanted: ListSettings, stem: str) -> None:
    """Offer all users' and all items' lists, unless they would be refused: a download cannot show an error."""
    users, items = model.data.ratings.matrix.shape
    length, most_pairs = min(wanted.n, items), MOST_TEXTBOOK_PAIRS if model.method.is_textbook else MOST_PAIRS
    suffix = layout.table_suffix((max(users, items) * length, COLUMNS))
    explain = st.toggle("With reasons", **url_bound("reasons", False))
    shared: dict[str, Any] = {"n": wanted.n, "allowed": sections.allowed_items(model, wanted, run), "explain": explain}
    offers: list[tuple[str, str, int, Any, dict[str, Any]]] = [
        ("Everyone's lists", "top", users, serving.top, {"by_rating": wanted.by_rating, "repeats": wanted.repeats}),
        ("Similar items", "similar", items, related.similar, {"by": wanted.by}),
    ]
    for label, command, count, job, options in offers:
        if count * items > most_pairs:
            st.caption(f"{label} would take minutes here: download the model, and run `svdlab recommend {command}`.")
        elif count * length * COLUMNS > APP_LIMITS.cells:
            st.caption(f"{label} are too long for this page: lower N, or run `svdlab recommend {command}`.")
        else:
            file = deferred(serving.as_file, job, model, suffix, **shared, **options)
            layout.download(label, f"{stem}-{command}-{wanted.n}{suffix}", file)


def _rating(data: NamedRatings, item: str) -> float:
    scale, name = data.ratings.scale, data.labels[data.items.get_loc(item)]
    if scale.low == scale.high:
        return scale.high
    some = data.ratings.matrix.data[:1000] - scale.low
    step = next((step for step in (1.0, 0.5) if not (some % step).any()), (scale.high - scale.low) / 100)
    key = own_key(f"rating_{hash((name, scale))}", data.labels)
    return float(st.slider(literal(str(name)), scale.low, scale.high, scale.high, step, "%g", **key))
