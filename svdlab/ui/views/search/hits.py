"""Lists of hits."""

import streamlit as st

from svdlab.core.search.scoring import Scorer
from svdlab.core.search.vocabulary import Query
from svdlab.figures.search import METHODS, document_map, hit_list
from svdlab.formats.search_index import Index
from svdlab.jobs.search import asking, indexing
from svdlab.jobs.search.asking import Hit
from svdlab.ui import layout, settings
from svdlab.ui.runner import run, run_job
from svdlab.ui.settings import as_titled, between, url_bound

SHOWN, OFFERED_DOCUMENTS, SHOWN_CHARACTERS = 10, 1000, 20_000


def found(index: Index, scorer: Scorer, query: Query, most: int = SHOWN) -> tuple[Hit, ...]:
    return run("Searching", asking.search, index.collection, scorer, query, most)


def pick_count() -> int:
    return settings.choice("Hits to show", as_titled([SHOWN, 30, 100]), "hits")


def on_map(index: Index, scorer: Scorer, query: Query) -> None:
    if (highest := index.space.rank) < 2:
        st.caption("A map needs two topics, and this collection has one.")
        return
    shown, first = st.container(), 1 if index.collection.is_matrix or highest < 3 else 2  # topic 1 is in all texts
    with st.container(horizontal=True):
        x, y = (
            st.number_input(
                f"Topic on the {axis} axis", 1, highest, width=170, **url_bound(axis, usual, between(1, highest))
            )
            for usual, axis in enumerate("XY", first)
        )
    with shown:
        layout.draw(document_map(index, scorer, query, (x, y), found(index, scorer, query)))


def side_by_side(index: Index, scorer: Scorer, query: Query) -> None:
    rank = scorer.rank if scorer.method in ("lsi", "qr") else indexing.usual_rank(index.collection, "lsi")
    latent = run_job(asking.scorer_of, index, "qr" if scorer.method == "qr" else "lsi", rank)
    plain = asking.scorer_of(index, "terms")
    titles = f"{METHODS[latent.method]} at rank {latent.rank}", METHODS["terms"]
    for column, title, each in zip(st.columns(2, gap="medium"), titles, (latent, plain), strict=True):
        with column:
            st.markdown(f"**{title}**")
            layout.draw([hit_list(index, found(index, each, query))])


def more_like_this(index: Index, scorer: Scorer, query: Query) -> None:
    collection = index.collection
    first = range(min(len(collection.texts), OFFERED_DOCUMENTS))
    columns = list(dict.fromkeys([*(hit.column for hit in found(index, scorer, query, 30)), *first]))
    help = f"The hits come first, then the first {OFFERED_DOCUMENTS:,} documents."
    column = st.selectbox("Document", columns, format_func=collection.label, help=help)
    if text := collection.texts[column]:
        st.expander("Its text").text(text[:SHOWN_CHARACTERS] + " …" * (len(text) > SHOWN_CHARACTERS))
    layout.draw([hit_list(index, run("Searching", asking.more_like, collection, scorer, column, SHOWN), "it")])
