"""The settings of lists: their length, repeats, and what they leave out."""

import streamlit as st

from svdlab.choices.recommender import RelatedBy
from svdlab.core.recommender.lists import RECALLED
from svdlab.figures.recommender import ListSettings, sections
from svdlab.formats.ratings.models import RecommenderModel
from svdlab.formats.ratings.reading import NamedRatings
from svdlab.formats.source import Source
from svdlab.jobs.recommender import serving
from svdlab.jobs.recommender.rules import Rules, categories_of
from svdlab.ui import settings
from svdlab.ui.runner import run
from svdlab.ui.settings import between, url_bound
from svdlab.ui.sources import pick_extra
from svdlab.ui.views.recommender.menus import own_key, pick_items
from svdlab.wording import counted

RELATED_BY: dict[RelatedBy, str] = {"orders": "Same order", "users": "Same customers"}


def pick_settings(model: RecommenderModel, source: Source) -> ListSettings:
    ratings = model.data.ratings
    n = st.slider("List length N", 1, 50, **url_bound("n", 10, between(1, 50)))
    meaning = f"Take the best {RECALLED} items, then sort them by predicted rating. This favours little-known items."
    by_rating = serving.predicts(model) and st.toggle(
        "Order by predicted rating", help=meaning, **url_bound("sort", False)
    )
    meaning = "Let a list hold what its user has had before."
    repeats = ratings.are_counts and st.toggle("Repeats in lists", help=meaning, **url_bound("repeats", False))
    rules = _pick_rules(model.data, source)
    meaning = "For baskets and similar items."
    by = settings.choice("Items go together by", RELATED_BY, "by", help=meaning) if ratings.has_orders else None
    return ListSettings(None, n, by_rating, repeats, rules, by=by)


def notes(model: RecommenderModel, wanted: ListSettings) -> list[str]:
    allowed = sections.allowed_items(model, wanted, run)
    if allowed.items is None:
        return []
    return [f"The rules leave out {(~allowed.items).sum():,} of {counted(len(allowed.items), 'item')}.", *allowed.notes]


def _pick_rules(data: NamedRatings, source: Source) -> Rules:
    categories: list[str] = []
    if known := run("Listing the categories", _category_names, data):
        key = own_key("categories", data.items)
        categories = st.multiselect("Leave out categories", known, placeholder="none", select_all=False, **key)
    in_stock = data.stock is not None and st.toggle("Only what is in stock", **url_bound("in_stock", False))
    with st.expander("Leave out items, or keep to stock"):
        items = pick_items(data, "Leave out items", "excluded")
        formats = "A table or a list of ids, names or categories."
        exclude = pick_extra("A table of what to leave out", formats, f"exclude_{source.digest[:12]}")
        formats = "A table of ids, with a column of stock unless all are in stock. Items that it lacks are left out."
        stock = pick_extra("A table of what is in stock", formats, f"stock_{source.digest[:12]}")
    return Rules(items, tuple(categories), exclude, in_stock, stock)


def _category_names(data: NamedRatings) -> list[str]:
    return sorted(categories_of(data).unique(), key=str.casefold)
