"""The methods side by side, on the visitor's queries and judgements."""

import pandas as pd
import streamlit as st

from svdlab.choices.search import RUN_DEPTH, SearchMethod
from svdlab.core.search.scoring import Scorer
from svdlab.figures.content import Listing
from svdlab.figures.search.runs import map_against_rank, precision_against_recall
from svdlab.figures.search.wording import METHODS
from svdlab.formats.search_index import Index
from svdlab.jobs.search import evaluation as job
from svdlab.jobs.search.asking import scorer_of
from svdlab.jobs.search.indexing import usual_rank
from svdlab.ui import layout
from svdlab.ui.runner import run, run_job
from svdlab.ui.sources import pick_extra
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
    tests = run("Reading the judgements", job.load_qrels, index.collection, queries, judgements)
    layout.notes(tests.notes)
    methods = [method for method in METHODS if method != "qr" or shows_qr(index, chosen)]
    scorers = tuple(run_job(scorer_of, index, method, _rank(index, chosen, method)) for method in methods)
    found = dict(zip(map(_title, scorers), run("Scoring the methods", job.compare, tests, scorers), strict=True))
    scores = {
        "MAP": [each.average_precision for each in found.values()],
        "nDCG@10": [each.ndcg for each in found.values()],
    }
    layout.draw([Listing(pd.DataFrame({"Method": list(found), **scores}), digits="%.4f", index=False)])
    st.caption(
        f"Means over {len(tests.cases):,} queries, from the first {RUN_DEPTH:,} hits of each. "
        "MAP is the mean precision at the relevant documents; nDCG@10 scores the first ten hits against the best order."
    )
    by_rank: dict[SearchMethod, dict[int, float]] = {
        scorer.method: run("Scoring each rank", job.map_by_rank, tests, index, scorer.space)
        for scorer in scorers
        if scorer.method in ("lsi", "qr")
    }
    of_terms = found[METHODS["terms"]].average_precision
    layout.draw([[precision_against_recall(found), map_against_rank(by_rank, of_terms)]])


def _rank(index: Index, chosen: Scorer, method: SearchMethod) -> int:
    """Choose a method's rank. LSI and QR share one, so that they can be compared."""
    is_alike = method == chosen.method or {method, chosen.method} == {"lsi", "qr"}
    return chosen.rank if is_alike else usual_rank(index.collection, method)


def _title(scorer: Scorer) -> str:
    return METHODS[scorer.method] + ("" if scorer.method in ("terms", "bm25") else f", k = {scorer.rank}")
