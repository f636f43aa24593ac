"""Lists of hits."""

from collections.abc import Sequence
from html import escape

import streamlit as st

from svdlab.core.search.index import Index
from svdlab.core.search.scoring import Scorer
from svdlab.core.search.vocabulary import Query
from svdlab.jobs.search import asking, indexing
from svdlab.jobs.search.asking import Hit
from svdlab.ui import settings
from svdlab.ui.runner import run, run_now
from svdlab.ui.views.search.choices import METHODS, scorer_for

SHOWN, OFFERED_DOCUMENTS, SHOWN_CHARACTERS = 10, 1000, 20_000
MARK = '<mark style="background: #E69F0055; color: inherit; padding: 0">'
NO_QUERY = "Type a word that the documents have in the box above."


def found(index: Index, scorer: Scorer, query: Query, most: int = SHOWN) -> tuple[Hit, ...]:
    return run_now("Searching", asking.search, index.collection, scorer, query, most)


def results(index: Index, scorer: Scorer, query: Query) -> None:
    shown = st.container()
    most = int(settings.choice("Hits to show", ["10", "30", "100"], "hits"))
    with shown:
        _list(index, found(index, scorer, query, most))


def side_by_side(index: Index, scorer: Scorer, query: Query) -> None:
    rank = scorer.rank if scorer.method in ("lsi", "qr") else indexing.usual_rank(index.collection, "lsi")
    latent, plain = scorer_for(index, "qr" if scorer.method == "qr" else "lsi", rank), scorer_for(index, "terms", rank)
    titles = f"{METHODS[latent.method]} at rank {latent.rank}", METHODS["terms"]
    for column, title, each in zip(st.columns(2, gap="medium"), titles, (latent, plain), strict=True):
        with column:
            st.markdown(f"**{title}**")
            _list(index, found(index, each, query))


def more_like_this(index: Index, scorer: Scorer, query: Query) -> None:
    collection = index.collection
    first = range(min(len(collection.texts), OFFERED_DOCUMENTS))
    columns = list(dict.fromkeys([*(hit.column for hit in found(index, scorer, query, 30)), *first]))
    help = f"The hits come first, then the first {OFFERED_DOCUMENTS:,} documents."
    column = st.selectbox("Document", columns, format_func=collection.label, help=help)
    if text := collection.texts[column]:
        st.expander("Its text").text(text[:SHOWN_CHARACTERS] + " …" * (len(text) > SHOWN_CHARACTERS))
    _list(index, run("Searching", asking.more_like, collection, scorer, column, SHOWN), "it")


def _list(index: Index, hits: Sequence[Hit], asked: str = "the query") -> None:
    """As escaped HTML, in which nothing is read as Markdown."""
    if not hits:
        st.caption(f"No hits. {NO_QUERY}" if asked == "the query" else "No other document is like it.")
        return
    items = []
    for hit in hits:
        text = "".join(
            f"{MARK}{escape(text)}</mark>" if marked else escape(text) for text, marked in hit.snippet.pieces
        )
        words = escape(", ".join(hit.related_words))
        why = "" if hit.shares_words else f"<br><em>Shares no word with {asked}; found through {words}.</em>"
        items.append(
            f'<li class="hit" style="margin-bottom: 0.7rem"><strong>{escape(index.collection.label(hit.column))}'
            f'</strong> <span style="opacity: 0.75">score {hit.score:.3f}</span><br>{text}{why}</li>'
        )
    st.html(f'<ol style="overflow-wrap: anywhere">{"".join(items)}</ol>')
