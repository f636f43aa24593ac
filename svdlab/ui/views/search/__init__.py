"""The LSI Search page."""

import streamlit as st

from svdlab.figures import search as figures
from svdlab.formats.source import Source
from svdlab.jobs.search.asking import scorer_of
from svdlab.ui import layout
from svdlab.ui.runner import run_job
from svdlab.ui.settings import between, current
from svdlab.ui.views.search import choices, evaluation, hits, overview, reader
from svdlab.ui.views.search.hits import Asked


def show(sources: tuple[Source, ...]) -> None:
    method_slot = st.sidebar.container()
    collection, saved, files = choices.open_documents(sources)
    with method_slot:
        index = choices.pick_index(collection, saved)
        within = choices.pick_filter(collection)
    scorer, (text, query) = run_job(scorer_of, index), choices.ask(collection, sources)
    most = current("hits", hits.SHOWN, between(1, 100))
    described = figures.describe(index, scorer, files, text, query, most, within)
    asked = Asked(index, scorer, query, within)

    layout.notes(described.notes)
    choices.offer_spellings(collection, sources, text, query)
    layout.tabs(
        {
            "Hits": lambda: hits.best(asked),
            "LSI and term matching": lambda: hits.side_by_side(asked),
            reader.SIMILAR_TAB: lambda: hits.more_like_this(asked),
            "Related terms": layout.view(described, "Related terms"),
            "Topics": layout.view(described, "Topics"),
            "Map": lambda: hits.on_map(asked),
            "Evaluation": lambda: evaluation.show(index, scorer),
        }
    )
    reader.show(collection, scorer, query, files.sources)
    layout.headlines(*described.headlines)
    overview.explorer(index, scorer)
    with layout.downloads(described):
        overview.downloads(index, scorer, query, within, sources[0].stem if len(sources) == 1 else "documents")
    layout.how_it_works(lambda: overview.explain(index, scorer))
