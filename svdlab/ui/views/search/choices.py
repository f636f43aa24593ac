"""What the visitor chooses: the documents, the method and the query."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from svdlab.choices.search import Weighting
from svdlab.core.search.queries import parse_query
from svdlab.core.search.vocabulary import Query
from svdlab.core.search.words import LANGUAGES
from svdlab.figures.search.recipe import DocumentFiles
from svdlab.figures.search.wording import METHODS
from svdlab.formats.documents.loading import DocumentOptions
from svdlab.formats.documents.records import TextColumns
from svdlab.formats.search_index import Collection, Index, read_index
from svdlab.formats.source import Source
from svdlab.formats.tables import Table
from svdlab.formats.tables.options import TableOptions
from svdlab.jobs.search import adding, asking, indexing, reading
from svdlab.jobs.search.filters import Filter, folders_of
from svdlab.samples.documents import FIRST_QUERIES
from svdlab.ui import settings
from svdlab.ui.budget import APP_LIMITS
from svdlab.ui.runner import run, run_job
from svdlab.ui.settings import PRIVATE, as_titled, between, page_key, url_bound
from svdlab.ui.sources import TYPED_NAME
from svdlab.ui.tables import ENCODINGS, open_table
from svdlab.ui.text import literal

WEIGHTINGS: dict[Weighting, str] = {
    "log-entropy": "Log-entropy",
    "tf-idf": "TF-IDF",
    "counts": "Raw counts",
    "binary": "0 or 1",
}
LISTED_ROWS = 2000
SPLITTING = {"long": "Split long documents", "true": "List passages as hits", "whole": "Keep documents whole"}
FOLDER, COLUMN, VALUES = (f"{PRIVATE}{name}" for name in ("folder", "column", "values"))


def open_documents(sources: tuple[Source, ...]) -> tuple[Collection, Index | None, DocumentFiles]:
    """Open the collection, with its index if one was uploaded. Documents beside an index are added to it."""
    settings.reset_on_change(["lines", "encoding"], sources[0])
    saved_file, sources = adding.separate_index(sources)
    only = sources[0] if len(sources) == 1 else None
    if saved_file:
        saved, how = run("Opening the index", read_index, saved_file), DocumentOptions()
        if sources:
            how = _file_options(only, st.sidebar.expander("Reading the documents"))
            saved = run("Adding the documents", adding.add_documents, saved, sources, how)
        return saved.collection, saved, DocumentFiles(sources, how, saved=saved_file)
    box = st.sidebar.expander("Reading the documents")
    with box:
        meaning = "Its stemmer makes “engines” find “engine”. Chinese needs no choice."
        language = settings.menu("Language", {name: name.capitalize() for name in LANGUAGES}, "language", help=meaning)
        meaning = "A long document is searched passage by passage, and listed once, at its best passage."
        split = settings.menu("Passages", SPLITTING, "split", help=meaning)
        length = 0 if split == "whole" else None
        if split == "true":
            bound = url_bound("passage", 150, between(10, 5000))
            length = st.number_input("Words in a passage", 10, 5000, step=50, **bound)
    is_table = reading.may_be_matrix(sources)
    how, as_matrix = _table_options(sources[0], box) if is_table else (_file_options(only, box), False)
    collection = run_job(
        reading.open_collection, sources, how, language=language, passage_words=length, as_matrix=as_matrix
    )
    return collection, None, DocumentFiles(sources, how)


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
    key = _query_key(sources)
    labels = collection.vocabulary.spellings
    if collection.is_matrix and len(labels) <= LISTED_ROWS and all(map(str.isdigit, labels)):
        rows = list(labels)
        usual = [row for row in first.split() if row in rows]
        text = " ".join(st.multiselect("Rows to search for", rows, usual, key=f"{key}_rows", persist_state="session"))
    else:
        st.session_state.setdefault(key, first)
        hint = 'Words, "an exact phrase", or -word to leave documents out'
        text = st.text_input(
            "Search for",
            max_chars=5000,
            key=key,
            help=hint,
            placeholder=hint,
            icon=":material/search:",
            persist_state="session",
        )
    return text, run("Reading the query", _parse, collection, Source("query", text.encode(errors="replace")))


def offer_spellings(collection: Collection, sources: Sequence[Source], text: str, query: Query) -> None:
    """Offer the nearest spellings of unknown words, as buttons that mend the query."""
    if not (found := asking.suggestions(collection, query)):
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("Did you mean", width="content")
        for word, spellings in found.items():
            for spelling in spellings:
                mended = {_query_key(sources): asking.corrected(text, word, spelling)}
                key = page_key(f"spelling {word} {spelling}")
                st.button(literal(spelling), key, on_click=st.session_state.update, args=(mended,))


def pick_filter(collection: Collection) -> Filter:
    """Ask for a folder, and for a column's values. They come from the visitor's files, so stay out of the link."""
    folders = folders_of(collection) if len(collection.folders.values) > 1 else []
    headings = [heading for heading, cells in collection.fields.items() if len(cells.values) > 1]
    folder = settings.optional("Only in the folder", as_titled(folders), FOLDER, "all folders") if folders else None
    heading = settings.optional("Filter by a column", as_titled(headings), COLUMN, "no filter") if headings else None
    if heading is None:
        return Filter(folder)
    known = collection.fields[heading].distinct
    bound = url_bound(VALUES, list[str](), lambda values: set(values) <= set(known))
    values = st.multiselect(
        "Values to keep", sorted(known), format_func=lambda value: value or "(empty)", placeholder="all", **bound
    )
    return Filter(folder, tuple((heading, value) for value in values))


def _query_key(sources: Sequence[Source]) -> str:
    return page_key(f"query_{sources[0].name if sources[0].is_sample else ''}")


def _parse(collection: Collection, typed: Source) -> Query:
    return parse_query(collection.vocabulary, typed.read().decode())


def _columns(table: Table, source: Source) -> TextColumns:
    """Ask for the columns of text and of ids. The link holds them by their places."""
    names = dict(enumerate(str(name) for name in (table.frame.index.name, *table.frame.columns) if name))
    settings.reset_on_change(["text_columns", "id_column"], source)
    text = settings.several("Columns to search", names, "text_columns", placeholder="automatic")
    ids = settings.optional("Column of ids", names, "id_column")
    return TextColumns(None if ids is None else names[ids], tuple(names[place] for place in text))
