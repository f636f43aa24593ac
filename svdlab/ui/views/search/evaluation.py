"""The methods side by side, on the visitor's queries and judgements."""

import streamlit as st

from svdlab.core.search.index import Index
from svdlab.core.search.measures import RECALLS
from svdlab.core.search.scoring import Method, Scorer
from svdlab.jobs.search import evaluation as job
from svdlab.jobs.search.indexing import usual_rank
from svdlab.ui import charts, layout
from svdlab.ui.explorer import RANK
from svdlab.ui.runner import run
from svdlab.ui.sources import pick_extra
from svdlab.ui.views.search.choices import METHODS, scorer_for
from svdlab.ui.views.search.overview import shows_qr


def show(index: Index, chosen: Scorer) -> None:
    left, right = st.columns(2)
    with left:
        queries = pick_extra("Queries", "JSON Lines or a table with ids and texts, or a query on each line.", "queries")
    with right:
        judgements = pick_extra("Judgements", "TREC's or BEIR's qrels: a query, a document and a grade a row.", "qrels")
    if not (queries and judgements):
        st.caption("Upload queries and judgements of which documents are relevant, to score every method on them.")
        return
    exam = run("Reading the judgements", job.set_exam, index.collection, queries, judgements)
    layout.notes(exam.notes)
    methods = [method for method in METHODS if method != "qr" or shows_qr(index, chosen)]
    scorers = tuple(scorer_for(index, method, _rank(index, chosen, method)) for method in methods)
    found = dict(zip(map(_title, scorers), run("Scoring the methods", job.compare, exam, scorers), strict=True))
    scores = {
        "MAP": [each.average_precision for each in found.values()],
        "nDCG@10": [each.ndcg for each in found.values()],
    }
    digits = {name: st.column_config.NumberColumn(format="%.4f") for name in scores}
    st.dataframe({"Method": list(found), **scores}, hide_index=True, column_config=digits)
    st.caption(
        f"Means over {len(exam.cases):,} queries, from the first {job.DEPTH:,} hits of each, as trec_eval has them. "
        "MAP is the mean precision at the relevant documents; nDCG@10 scores the first ten hits against the best order."
    )
    colours = dict(zip(methods, charts.PALETTE, strict=False))
    curves = [charts.curve(each.precisions, title, RECALLS) for title, each in found.items()]
    by_rank = []
    for scorer in scorers:
        if scorer.method in ("lsi", "qr"):
            maps = run("Scoring each rank", job.map_by_rank, exam, index, scorer.space)
            line = {"color": colours[scorer.method]}
            by_rank.append(charts.curve(list(maps.values()), METHODS[scorer.method], list(maps), line=line))
    against_rank = charts.chart("MAP against rank", RANK, "MAP", by_rank, height=420, showlegend=True)
    charts.show(
        charts.chart("Precision against recall", "Recall", "Interpolated precision", curves, height=420),
        charts.mark(against_rank, METHODS["terms"], y=found[METHODS["terms"]].average_precision),
    )


def _rank(index: Index, chosen: Scorer, method: Method) -> int:
    """LSI and QR share a rank, so that they can be compared."""
    is_alike = method == chosen.method or {method, chosen.method} == {"lsi", "qr"}
    return chosen.rank if is_alike else usual_rank(index.collection, method)


def _title(scorer: Scorer) -> str:
    return METHODS[scorer.method] + ("" if scorer.method in ("terms", "bm25") else f", k = {scorer.rank}")
