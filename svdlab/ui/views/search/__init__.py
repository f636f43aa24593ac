"""The LSI Search page."""

import streamlit as st

from svdlab.figures import search as figures
from svdlab.formats.source import Source
from svdlab.jobs.search.asking import scorer_of
from svdlab.ui import layout
from svdlab.ui.runner import run_job
from svdlab.ui.settings import between, current
from svdlab.ui.views.search import choices, evaluation, hits, overview


def show(sources: tuple[Source, ...]) -> None:
    method_slot = st.sidebar.container()
    collection, saved, files = choices.open_documents(sources)
    with method_slot:
        index = choices.pick_index(collection, saved)
    scorer, (text, query) = run_job(scorer_of, index), choices.ask(collection, sources)
    described = figures.describe(index, scorer, files, text, query, current("hits", hits.SHOWN, between(1, 100)))

    layout.notes(described.notes)
    layout.tabs(
        {
            "Hits": layout.view(described, "Hits", hits.pick_count),
            "LSI and term matching": lambda: hits.side_by_side(index, scorer, query),
            "More like this": lambda: hits.more_like_this(index, scorer, query),
            "Related terms": layout.view(described, "Related terms"),
            "Topics": layout.view(described, "Topics"),
            "Map": lambda: hits.on_map(index, scorer, query),
            "Evaluation": lambda: evaluation.show(index, scorer),
        }
    )
    layout.headlines(*described.headlines)
    overview.explorer(index, scorer)
    with layout.downloads(described):
        overview.downloads(index, scorer, query, sources[0].stem if len(sources) == 1 else "documents")
    with layout.how_it_works():
        overview.explain(index, scorer)
