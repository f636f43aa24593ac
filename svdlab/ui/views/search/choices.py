"""What the visitor chooses: the documents, the method and the query."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from svdlab.core.ranks import RankRule
from svdlab.core.search.index import Collection, Index
from svdlab.core.search.scoring import Method, Scorer
from svdlab.core.search.vocabulary import Query
from svdlab.core.search.weights import Weighting
from svdlab.core.search.words import LANGUAGES
from svdlab.formats.documents.gathering import FORMATS, Reading
from svdlab.formats.documents.records import Columns, has_text_for_header
from svdlab.formats.limits import APP_LIMITS
from svdlab.formats.saved import is_saved_file
from svdlab.formats.search_index import read_index
from svdlab.formats.source import Source
from svdlab.formats.tables import AUTOMATIC, Table
from svdlab.jobs.search import asking, indexing, reading
from svdlab.samples.documents import DOCSTRINGS
from svdlab.samples.textbook import TERMS_5X4, TERMS_18X9
from svdlab.ui import layout, settings
from svdlab.ui.runner import run, run_now
from svdlab.ui.settings import linked, page_key
from svdlab.ui.sources import TYPED_NAME, pick_sources
from svdlab.ui.tables import ENCODINGS, open_table

T = TypeVar("T")

METHODS: dict[Method, str] = {
    "blend": "Blend",
    "lsi": "LSI",
    "qr": "Pivoted QR",
    "terms": "Term matching",
    "bm25": "BM25",
}
WEIGHTINGS: dict[Weighting, str] = {
    "log-entropy": "Log-entropy",
    "tf-idf": "TF-IDF",
    "counts": "Raw counts",
    "binary": "0 or 1",
}
FIRST_QUERIES = {DOCSTRINGS: "average", TERMS_18X9: "发热 高烧", TERMS_5X4: "1 3"}
MOST_NOTES, LISTED_ROWS = 8, 2000


def pick_documents() -> tuple[Source, ...]:
    return pick_sources("Your documents", FORMATS, tuple(FIRST_QUERIES), paste="A document on each line")


def open_documents(sources: tuple[Source, ...]) -> tuple[Collection, Index | None]:
    """The collection, and its index if that is what was uploaded."""
    only = sources[0] if len(sources) == 1 else None
    if only and only.suffix == ".npz" and is_saved_file(only):
        saved = run("Opening the index", read_index, only)
        return saved.collection, saved
    box, how = st.sidebar.expander("Reading the documents"), Reading()
    if only and reading.may_be_matrix(only):
        table = open_table(only)
        usual = run_now("Looking at the table", reading.is_matrix, table)
        if box.toggle("A term × document matrix", usual, key=page_key(f"matrix_{only.digest}_{usual}")):
            return _noted(run("Reading the matrix", reading.matrix_collection, table)), None
        with box:
            header = None if has_text_for_header(table) else table.how.header
            how = Reading(_columns(table, only), table=replace(table.how, header=header, text_columns=()))
    with box:
        help = "Its stemmer makes “engines” find “engine”. Chinese needs no choice."
        language = st.selectbox("Language", LANGUAGES, format_func=str.capitalize, help=help, **linked("language"))
        split = st.toggle("Split into passages", help="Find the place within a long document.", **linked("split"))
        length = st.number_input("Words in a passage", 10, 5000, 150, 50, **linked("passage")) if split else None
        if not (only and reading.may_be_matrix(only)):
            pasted = bool(only and only.name == TYPED_NAME)
            lines = pasted or st.toggle("A document on each line", **linked("lines"))
            encoding = st.selectbox("Encoding", list(ENCODINGS), None, placeholder="automatic", **linked("encoding"))
            how = Reading(
                lines=lines, table=replace(AUTOMATIC, encoding=None if pasted else ENCODINGS.get(encoding or ""))
            )
    label, job = "Reading the documents", reading.open_collection
    return _noted(run(label, job, sources, how, language=language, passage_words=length, as_matrix=False)), None


def pick_method(collection: Collection, saved: Index | None, slot: DeltaGenerator) -> tuple[Index, Scorer]:
    with slot:
        usual = saved.method if saved else indexing.usual_method(collection)
        method = _one_of("Method", METHODS, usual, "method", "The blend adds BM25's exact words to LSI's meaning.")
        weights = saved.weighted.weighting if saved else indexing.usual_weighting(collection)
        weights = _one_of("Weights", WEIGHTINGS, weights, "weights", "What the matrix holds for a word's count.")
        rank = saved.rank if saved and saved.method == method else indexing.usual_rank(collection, method)
        rule = RankRule("fixed", rank)
        if method in ("blend", "lsi", "qr"):
            highest = max(indexing.highest_rank(collection, limits=APP_LIMITS), rank)
            rule = settings.rank_rule(highest, rank, ("fixed", "energy"))
    if saved and saved.weighted.weighting == weights:
        index = saved
    else:
        index = run("Finding the topics", indexing.build_index, collection, weights)
    known = rule.rank(index.spectrum)
    if not known:
        index = run("Finding more topics", indexing.build_index, collection, weights, rule)
    chosen = known or index.rank
    scorer = scorer_for(index, method, chosen)
    layout.notes(asking.rank_notes(index, scorer, chosen))
    return index, scorer


def scorer_for(index: Index, method: Method, rank: int) -> Scorer:
    qr = run("Factoring by pivoted QR", asking.factor_by_qr, index)[0] if method == "qr" else None
    return asking.scorer_of(index, method, rank, qr)


def ask(collection: Collection, sources: Sequence[Source]) -> Query:
    """The query stays out of the URL, and as a `Source` it stays out of the results that visitors share."""
    first = next((text for sample, text in FIRST_QUERIES.items() if sample.file_name == sources[0].name), "")
    key = page_key(f"query_{sources[0].name if sources[0].is_sample else ''}")
    labels = collection.vocabulary.spellings
    if collection.is_matrix and len(labels) <= LISTED_ROWS and all(map(str.isdigit, labels)):
        rows = list(labels)
        usual = [row for row in first.split() if row in rows]
        text = " ".join(st.multiselect("Rows to search for", rows, usual, key=f"{key}_rows", persist_state="session"))
    else:
        text = st.text_input("Search for", first, 5000, key, icon=":material/search:", persist_state="session")
    query = run_now("Reading the query", _parse, collection, Source("query", text.encode(errors="replace")))
    layout.notes(asking.query_notes(query))
    return query


def _parse(collection: Collection, typed: Source) -> Query:
    return collection.vocabulary.query(typed.read().decode())


def _one_of(label: str, names: Mapping[T, str], usual: T, name: str, help: str) -> T:
    settings.follow(name, names[usual], usual)
    chosen = st.selectbox(label, list(names.values()), list(names).index(usual), help=help, **linked(name))
    return next(value for value in names if names[value] == chosen)


def _columns(table: Table, source: Source) -> Columns:
    names = [str(name) for name in (table.frame.index.name, *table.frame.columns) if name]
    key = page_key(f"columns_{source.digest}")
    text = st.multiselect("Columns to search", names, placeholder="automatic", key=f"{key}_text")
    return Columns(st.selectbox("Column of ids", names, None, placeholder="automatic", key=f"{key}_id"), tuple(text))


def _noted(collection: Collection) -> Collection:
    layout.notes(collection.notes[:MOST_NOTES])
    if rest := collection.notes[MOST_NOTES:]:
        st.expander(f"{len(rest):,} more notes").text("\n".join(rest))
    return collection
