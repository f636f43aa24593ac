"""What the space has learnt: related terms, topics, and the map."""

import numpy as np
import streamlit as st

from svdlab.core.search.index import Index
from svdlab.core.search.scoring import Scorer
from svdlab.core.search.vocabulary import Query
from svdlab.jobs.search import topics as job
from svdlab.ui import charts
from svdlab.ui.runner import run
from svdlab.ui.settings import follow, linked
from svdlab.ui.text import chart_text
from svdlab.ui.views.observations import dots, drawn_rows, sample_caption, scatter
from svdlab.ui.views.search import hits

LISTED_TOPICS = 50


def related_terms(index: Index, scorer: Scorer, query: Query) -> None:
    if not (related := run("Comparing terms", job.related_terms, index, query, scorer.rank)):
        st.caption(f"No related terms. {hits.NO_QUERY}")
        return
    bars = {"type": "bar", "orientation": "h", "x": list(related.values()), "y": list(map(chart_text, related))}
    axis = {"autorange": "reversed", "type": "category", "dtick": 1}
    title = "Terms nearest to the query"
    charts.show(charts.chart(title, f"Cosine at rank {scorer.rank}", "Term", [bars], yaxis=axis, height=450))


def top_terms(index: Index) -> None:
    found = run("Listing the topics", job.topics, index, LISTED_TOPICS)
    st.dataframe(
        {
            "Topic": range(1, len(found) + 1),
            "σ": [round(topic.value, 3) for topic in found],
            "Top terms": [", ".join(f"{term} {weight:.2f}" for term, weight in topic.terms) for topic in found],
        },
        hide_index=True,
    )
    st.caption(
        f"The first {len(found)} columns of U, with each term's weight. A topic is a contrast: "
        "terms of opposite sign tend to be in different documents."
    )


def document_map(index: Index, scorer: Scorer, query: Query) -> None:
    if index.space.rank < 2:
        st.caption("A map needs two topics, and this collection has one.")
        return
    collection, shown = index.collection, st.container()
    usual = (1, 2) if collection.is_matrix or index.space.rank < 3 else (2, 3)  # the first is what all texts share
    with st.container(horizontal=True):
        across, up = (_topic(name, at, index.space.rank) for name, at in zip(("across", "up"), usual, strict=True))
    points, asked = job.map_points(index, query, scorer.rank, (across - 1, up - 1))
    first = np.array([hit.column for hit in hits.found(index, scorer, query)], int)
    traces = [
        dots(points[rows], [collection.label(row) for row in rows], name, **style)
        for name, rows, style in (
            ("Documents", drawn_rows(len(points)), {"color": charts.SKY}),
            ("First hits", first, {"color": charts.ORANGE, "size": 10, "symbol": "diamond"}),
        )
    ]
    if asked is not None:
        traces.append(dots(asked[None], ["Query"], "Query", color=charts.CHOSEN, size=16, symbol="star"))
    with shown:
        same_layer = [{**trace, "type": traces[0]["type"]} for trace in traces]
        charts.show(scatter("Documents and query, at unit length", [f"Topic {across}", f"Topic {up}"], same_layer))
        sample_caption(len(points))


def _topic(name: str, usual: int, highest: int) -> int:
    follow(name, usual, (usual, highest))
    return st.number_input(f"Topic {name}", 1, highest, usual, width=150, **linked(name))
