"""What the visitor chooses: the documents, the method and the query."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from svdlab.choices.search import Weighting
from svdlab.core.search.vocabulary import Query
from svdlab.core.search.words import LANGUAGES
from svdlab.figures.search import METHODS, DocumentFiles
from svdlab.formats.documents.loading import DocumentOptions
from svdlab.formats.documents.records import TextColumns
from svdlab.formats.saved import is_saved_file
from svdlab.formats.search_index import Collection, Index, read_index
from svdlab.formats.source import Source
from svdlab.formats.tables import Table
from svdlab.formats.tables.options import TableOptions
from svdlab.jobs.search import indexing, reading
from svdlab.samples.documents import FIRST_QUERIES
from svdlab.ui import settings
from svdlab.ui.budget import APP_LIMITS
from svdlab.ui.runner import run, run_job
from svdlab.ui.settings import between, page_key, url_bound
from svdlab.ui.sources import TYPED_NAME
from svdlab.ui.tables import ENCODINGS, open_table

WEIGHTINGS: dict[Weighting, str] = {
    "log-entropy": "Log-entropy",
    "tf-idf": "TF-IDF",
    "counts": "Raw counts",
    "binary": "0 or 1",
}
LISTED_ROWS = 2000


def open_documents(sources: tuple[Source, ...]) -> tuple[Collection, Index | None, DocumentFiles]:
    """Open the collection, with its index if that is what was uploaded."""
    only = sources[0] if len(sources) == 1 else None
    if only and only.suffix == ".npz" and is_saved_file(only):
        saved = run("Opening the index", read_index, only)
        return saved.collection, saved, DocumentFiles(sources)
    box = st.sidebar.expander("Reading the documents")
    with box:
        meaning = "Its stemmer makes “engines” find “engine”. Chinese needs no choice."
        language = settings.menu("Language", {name: name.capitalize() for name in LANGUAGES}, "language", help=meaning)
        split = st.toggle(
            "Split into passages", help="Find the place within a long document.", **url_bound("split", False)
        )
        bound = url_bound("passage", 150, between(10, 5000))
        length = st.number_input("Words in a passage", 10, 5000, step=50, **bound) if split else None
    is_table = reading.may_be_matrix(sources)
    how, as_matrix = _table_options(sources[0], box) if is_table else (_file_options(only, box), False)
    collection = run_job(
        reading.open_collection, sources, how, language=language, passage_words=length, as_matrix=as_matrix
    )
    return collection, None, DocumentFiles(sources, how, length)


def _table_options(source: Source, box: DeltaGenerator) -> tuple[DocumentOptions, bool]:
    table = open_table(source)
    settings.reset_on_change(["matrix"], source)
    if box.toggle(
        "A term × document matrix", **url_bound("matrix", run("Looking at the table", reading.is_matrix, table))
    ):
        return DocumentOptions(table=table.options), True
    with box:
        return DocumentOptions(_columns(table, source), table=replace(table.options, text_columns=())), False


def _file_options(only: Source | None, box: DeltaGenerator) -> DocumentOptions:
    if only and only.name == TYPED_NAME:
        return DocumentOptions(lines=True)
    with box:
        lines = st.toggle("A document on each line", **url_bound("lines", False))
        encoding = settings.menu("Encoding", {"": "automatic"} | ENCODINGS, "encoding")
    return DocumentOptions(lines=lines, table=TableOptions(encoding=encoding or None))


def pick_index(collection: Collection, saved: Index | None) -> Index:
    """Ask for the method, the weights and the rank."""
    usual = saved.method if saved else indexing.usual_method(collection)
    method = settings.menu("Method", METHODS, "method", usual, help="LSI matches meaning, and BM25 exact words.")
    weights = saved.weighted.weighting if saved else indexing.usual_weighting(collection)
    weights = settings.menu("Weights", WEIGHTINGS, "weights", weights, help="What the matrix holds for a word's count.")
    rank, rule = saved.rank if saved and saved.method == method else indexing.usual_rank(collection, method), None
    if method in ("blend", "lsi", "qr"):
        highest = max(indexing.highest_rank(collection, limits=APP_LIMITS), rank)
        rule = settings.rank_rule(highest, rank, ("fixed", "energy"))
    return run_job(indexing.index_collection, collection, method, weights, rule, saved)


def ask(collection: Collection, sources: Sequence[Source]) -> tuple[str, Query]:
    """Ask for the query. It stays out of the URL, and as a `Source` it stays out of the results that visitors share."""
    first = next((text for sample, text in FIRST_QUERIES.items() if sample.file_name == sources[0].name), "")
    key = page_key(f"query_{sources[0].name if sources[0].is_sample else ''}")
    labels = collection.vocabulary.spellings
    if collection.is_matrix and len(labels) <= LISTED_ROWS and all(map(str.isdigit, labels)):
        rows = list(labels)
        usual = [row for row in first.split() if row in rows]
        text = " ".join(st.multiselect("Rows to search for", rows, usual, key=f"{key}_rows", persist_state="session"))
    else:
        text = st.text_input("Search for", first, 5000, key, icon=":material/search:", persist_state="session")
    return text, run("Reading the query", _parse, collection, Source("query", text.encode(errors="replace")))


def _parse(collection: Collection, typed: Source) -> Query:
    return collection.vocabulary.query(typed.read().decode())


def _columns(table: Table, source: Source) -> TextColumns:
    """Ask for the columns of text and of ids. The link holds them by their places."""
    names = dict(enumerate(str(name) for name in (table.frame.index.name, *table.frame.columns) if name))
    settings.reset_on_change(["text_columns", "id_column"], source)
    bound = url_bound("text_columns", list[int](), lambda places: set(places) <= names.keys())
    text = st.multiselect(
        "Columns to search", list(names), format_func=names.__getitem__, placeholder="automatic", **bound
    )
    ids = settings.optional("Column of ids", names, "id_column")
    return TextColumns(None if ids is None else names[ids], tuple(names[place] for place in text))
