"""Lists of hits."""

from dataclasses import dataclass, replace

import streamlit as st

from svdlab.core.search.scoring import Scorer
from svdlab.core.search.vocabulary import Query
from svdlab.figures.search import document_map, hit_list
from svdlab.figures.search.wording import METHODS
from svdlab.formats.search_index import Index
from svdlab.jobs.search import asking, indexing
from svdlab.jobs.search.asking import Hit
from svdlab.jobs.search.filters import Filter
from svdlab.ui import layout, settings
from svdlab.ui.runner import run, run_job
from svdlab.ui.settings import as_titled, between, current, url_bound
from svdlab.ui.views.search import reader

SHOWN, OFFERED_DOCUMENTS = 10, 1000


@dataclass(frozen=True)
class Asked:
    """A query, and all else that decides its hits."""

    index: Index
    scorer: Scorer
    query: Query
    within: Filter

    def hits(self, most: int = SHOWN) -> tuple[Hit, ...]:
        return run("Searching", asking.search, self.index.collection, self.scorer, self.query, most, self.within)


def best(asked: Asked) -> None:
    _draw(asked.index, asked.hits(current("hits", SHOWN, between(1, 100))))
    settings.choice("Hits to show", as_titled([SHOWN, 30, 100]), "hits")


def on_map(asked: Asked) -> None:
    index = asked.index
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
        layout.draw(document_map(index, asked.scorer, asked.query, (x, y), asked.hits()))


def side_by_side(asked: Asked) -> None:
    index, scorer = asked.index, asked.scorer
    rank = scorer.rank if scorer.method in ("lsi", "qr") else indexing.usual_rank(index.collection, "lsi")
    latent = run_job(asking.scorer_of, index, "qr" if scorer.method == "qr" else "lsi", rank)
    plain = asking.scorer_of(index, "terms")
    titles = f"{METHODS[latent.method]} at rank {latent.rank}", METHODS["terms"]
    for column, title, each in zip(st.columns(2, gap="medium"), titles, (latent, plain), strict=True):
        with column:
            st.markdown(f"**{title}**")
            _draw(index, replace(asked, scorer=each).hits())


def more_like_this(asked: Asked) -> None:
    collection = asked.index.collection
    settings.reset_on_change([reader.SIMILAR], hash(collection))
    first = range(min(len(collection.ids), OFFERED_DOCUMENTS))
    offered = [*(int(collection.owners[hit.column]) for hit in asked.hits(30)), *first]
    chosen = current(reader.SIMILAR, offered[0], between(0, len(collection.ids) - 1))
    names = {document: collection.ids[document] for document in (chosen, *offered)}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        help = f"The hits come first, then the first {OFFERED_DOCUMENTS:,} documents."
        column = int(collection.firsts[settings.menu("Document", names, reader.SIMILAR, chosen, help=help)])
        if not collection.is_matrix:
            st.button("Read it", on_click=reader.open_at, args=(collection, column))
    _draw(asked.index, run("Searching", asking.more_like, collection, asked.scorer, column, SHOWN, asked.within), "it")


def _draw(index: Index, hits: tuple[Hit, ...], asked: str = "the query") -> None:
    layout.draw([hit_list(index, hits, asked, opens=not index.collection.is_matrix)])
