import streamlit as st

from svdlab.ui import layout, shell
from svdlab.ui.views.search import choices, evaluation, hits, overview, topics

shell.enter()

sources = choices.pick_documents()
method_slot = st.sidebar.container()
index, scorer = choices.pick_method(*choices.open_documents(sources), method_slot)
query = choices.ask(index.collection, sources)

overview.headlines(index, scorer)
layout.tabs(
    {
        "Hits": lambda: hits.results(index, scorer, query),
        "LSI and term matching": lambda: hits.side_by_side(index, scorer, query),
        "More like this": lambda: hits.more_like_this(index, scorer, query),
        "Related terms": lambda: topics.related_terms(index, scorer, query),
        "Topics": lambda: topics.top_terms(index),
        "Map": lambda: topics.document_map(index, scorer, query),
        "Evaluation": lambda: evaluation.show(index, scorer),
    }
)
overview.explorer(index, scorer)
with layout.downloads():
    overview.downloads(index, scorer, query, sources[0].stem if len(sources) == 1 else "documents")
with layout.how_it_works():
    overview.explain(index, scorer)
