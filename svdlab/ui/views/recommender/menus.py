"""Menus of items, with a search of all their names."""

from typing import Any

import pandas as pd
import streamlit as st

from svdlab.formats.ratings.reading import NamedRatings
from svdlab.jobs.recommender import finding
from svdlab.ui.runner import run
from svdlab.ui.settings import page_key

# A longer menu is slow to send; the search finds the rest.
MENU_LENGTH = 1000
MOST_CHOSEN = 50


def own_key(name: str, ids: "pd.Index[str]") -> dict[str, Any]:
    """Return the keywords of a widget that holds ids: kept across tabs, out of the URL, and new for other data."""
    return {"key": page_key(f"{name}_{hash((len(ids), *ids[:: len(ids) // 50 + 1]))}"), "persist_state": "session"}


def pick_item(data: NamedRatings) -> tuple[str, ...]:
    """Ask for one item, and return its id. A search chooses its best match, and nothing if it has none."""
    with st.container(horizontal=True):
        query, menu = _search(data, "Find an item", "item")
        chosen = st.selectbox("Item", menu, **own_key(f"item_{hash(query)}", data.labels))
    return _ids(data, [chosen] if chosen else [])


def pick_items(data: NamedRatings, label: str, name: str) -> tuple[str, ...]:
    """Ask for several items, and return their ids. Those chosen stay through further searches."""
    menu, kept = _search(data, "Search all items", name)[1], own_key(f"{name} chosen", data.labels)["key"]
    chosen: list[str] = st.session_state.get(kept, [])
    key = own_key(name, data.labels)["key"]
    st.session_state[key] = chosen
    st.multiselect(
        label,
        list(dict.fromkeys([*menu, *chosen])),
        key=key,
        on_change=lambda: st.session_state.update({kept: st.session_state[key]}),
        max_selections=MOST_CHOSEN,
        select_all=False,
    )
    return _ids(data, chosen)


def _search(data: NamedRatings, label: str, name: str) -> tuple[str, list[str]]:
    meaning = f"Finds words in any order, with or without accents. The menu holds the first {MENU_LENGTH:,} matches."
    query = st.text_input(
        label, placeholder="Words of its name, or its id", help=meaning, **own_key(f"{name} search", data.labels)
    )
    found = run("Searching the items", finding.search, data, query)
    if not len(found):
        st.caption("No item has all of these words.")
    return query, data.labels[found[:MENU_LENGTH]].tolist()


def _ids(data: NamedRatings, labels: list[str]) -> tuple[str, ...]:
    return tuple(data.items[data.labels.get_indexer_for(pd.Index(labels, dtype="str"))])
