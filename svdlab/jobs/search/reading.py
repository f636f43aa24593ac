"""Files, or a ready matrix, to a collection."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from pathlib import Path
from statistics import fmean

import numpy as np

from svdlab.choices.search import ENGLISH
from svdlab.core.arrays import is_sparse
from svdlab.core.search.counting import count_terms
from svdlab.core.search.passages import passages
from svdlab.core.search.postings import Postings
from svdlab.core.search.strings import Categories, Strings
from svdlab.core.search.vocabulary import Vocabulary
from svdlab.errors import InputError
from svdlab.formats.bundles import sources_at
from svdlab.formats.documents import records
from svdlab.formats.documents.loading import DocumentOptions, read_documents
from svdlab.formats.documents.pdf import PAGE_BREAK
from svdlab.formats.documents.records import Origin, Records
from svdlab.formats.limits import COMMAND_LIMITS, Limits
from svdlab.formats.search_index import Collection
from svdlab.formats.source import Source
from svdlab.formats.tables import Table, read_table
from svdlab.jobs.steps import StepRunner, run_directly
from svdlab.progress import Progress, silent, stage
from svdlab.wording import listed

ARRAY_SUFFIXES = (".npy", ".npz", ".mat", ".mtx")
SHORTEST_PASSAGE = 10  # words
LONGEST_TERM = 20  # characters, on average: a column of longer cells holds texts


@dataclass(frozen=True, eq=False, slots=True)
class Document:
    """A text as its passages, with the page on which each starts, and its cells to filter by."""

    passages: list[str]
    pages: list[int]
    origin: Origin
    fields: Mapping[str, str]


def sources_of(paths: Sequence[Path]) -> tuple[Source, ...]:
    """Files and the files in folders. Where two would have the same name, each keeps the path that was given."""
    found = {source.content: source for path in paths for source in sources_at(path)}
    names = Counter(source.name for source in found.values())
    return tuple(
        replace(source, name=path.as_posix()) if names[source.name] > 1 and isinstance(path, Path) else source
        for path, source in found.items()
    )


def open_collection(
    sources: Sequence[Source],
    reading: DocumentOptions = DocumentOptions(),  # noqa: B008
    *,
    language: str = ENGLISH,
    passage_words: int | None = None,
    as_matrix: bool | None = None,
    limits: Limits = COMMAND_LIMITS,
    progress: Progress = silent,
    run: StepRunner = run_directly,
) -> Collection:
    """Open documents, or one table of labels and numbers as a term × document matrix unless `as_matrix` says no."""
    if passage_words and passage_words < SHORTEST_PASSAGE:
        raise InputError(f"A passage has at least {SHORTEST_PASSAGE} words: ask for more, or for 0 to split nothing.")
    if as_matrix and len(sources) != 1:
        raise InputError("A term × document matrix is one file: give it by itself.")
    if as_matrix or (as_matrix is None and may_be_matrix(sources) and not reading.columns.text):
        table = run("Reading the table", read_table, sources[0], reading.table, limits=limits)
        looks_like_one = run("Looking at the table", is_matrix, table)
        if as_matrix or looks_like_one:
            return run("Reading the matrix", matrix_collection, table, limits=limits)
    how = tuple(sources), reading, language, passage_words
    return run("Reading the documents", text_collection, *how, limits=limits, progress=progress)


def text_collection(
    sources: Sequence[Source],
    reading: DocumentOptions,
    language: str,
    passage_words: int | None,
    *,
    limits: Limits = COMMAND_LIMITS,
    progress: Progress = silent,
) -> Collection:
    """Read the documents, split them into passages, and count their terms."""
    found = read_documents(sources, reading, limits, stage(progress, 0, 0.5))
    documents = documents_of(found, passage_words, stage(progress, 0.5, 0.55))
    return collection_of(documents, language, passage_words, found.notes, limits, stage(progress, 0.55, 1))


def documents_of(found: Records, passage_words: int | None, progress: Progress) -> dict[str, Document]:
    documents = {}
    for at, (name, text, origin) in enumerate(zip(found.ids, found.texts, found.origins, strict=True)):
        if not at % 64:
            progress(at, len(found.ids))
        cells = {heading: column[at] for heading, column in found.fields.items()}
        documents[name] = split_document(text, passage_words, origin, cells)
    return documents


def split_document(text: str, passage_words: int | None, origin: Origin, fields: Mapping[str, str]) -> Document:
    parts = passages(text, passage_words)
    if not origin.has_pages:
        return Document(parts, [0] * len(parts), origin, fields)
    return Document(parts, list(accumulate((part.count(PAGE_BREAK) for part in parts[:-1]), initial=1)), origin, fields)


def collection_of(
    documents: Mapping[str, Document],
    language: str,
    passage_words: int | None,
    notes: Sequence[str],
    limits: Limits,
    progress: Progress,
) -> Collection:
    """Count the terms of documents, which are given by their ids."""
    ids, each = list(documents), documents.values()
    texts = [part for document in each for part in document.passages]
    firsts = np.array([0, *accumulate(len(document.passages) for document in each)])
    limits.check("documents", len(ids), "The collection")
    if passage_words:  # the number of automatic passages is bounded by the limit on text
        limits.check("documents", len(texts), "Split into passages, the collection")
    vocabulary, postings = count_terms(texts, language, progress=progress)
    empty = [ids[at] for at in np.flatnonzero(np.add.reduceat(postings.lengths, firsts[:-1]) == 0)]
    advice = " A scanned PDF needs OCR first." if any(name.lower().endswith(".pdf") for name in empty) else ""
    if len(empty) == len(ids):
        raise InputError(f"There are no words to index in {listed(empty)}: choose files that hold text.{advice}")
    notes = [*notes, f"No words to index, so never found: {listed(empty)}.{advice}"] if empty else notes
    headings = dict.fromkeys(heading for document in each for heading in document.fields)
    return Collection(
        Strings.of(ids),
        firsts,
        Strings.of(texts),
        vocabulary,
        postings,
        np.array([page for document in each for page in document.pages], np.int32),
        Categories.of(document.origin.file for document in each),
        Categories.of(document.origin.folder for document in each),
        {heading: Categories.of(document.fields.get(heading, "") for document in each) for heading in headings},
        passage_words,
        tuple(notes),
    )


def may_be_matrix(sources: Sequence[Source]) -> bool:
    return len(sources) == 1 and sources[0].suffix in (*records.TABLE_SUFFIXES, *ARRAY_SUFFIXES)


def is_matrix(table: Table) -> bool:
    """Tell a matrix from texts: it has two or more columns of numbers, after at most one of short labels."""
    if table.is_sparse:
        return True
    first, labels = str(table.frame.columns[0]), table.row_names
    if labels is not None:
        first = str(table.frame.index.name)
    if labels is None and table.text_columns == [first]:
        labels = table.frame[first].fillna("").tolist()
    elif table.text_columns:
        return False
    if labels and first.lower() in records.TEXT_NAMES + records.TITLE_NAMES:
        return False
    return len(table.numeric_columns) > 1 and fmean(len(str(label)) for label in labels or [""]) <= LONGEST_TERM


def matrix_collection(table: Table, *, limits: Limits = COMMAND_LIMITS) -> Collection:
    """Take a table as a term × document matrix. Rows without labels are called 1, 2, 3…, and so are columns."""
    matrix = table.matrix()
    values, (terms, documents) = matrix.values.astype(float), matrix.values.shape
    limits.check("documents", documents, table.name)
    if is_sparse(values):
        values = values.tocsr()
        values.sum_duplicates()
        values.eliminate_zeros()
    if values.min() < 0 or not values.max():
        raise InputError(f"{table.name} has negative numbers or only zeros: give the counts of terms in documents.")
    labels, ids = (
        [str(name) for name in (names or range(1, count + 1))]
        for names, count in ((matrix.row_names, terms), (matrix.column_names, documents))
    )
    how = "by their labels" if matrix.row_names else "by their numbers, from 1"
    note = f"{table.name} is read as a matrix of {terms:,} terms × {documents:,} documents. Ask for rows {how}."
    return Collection(
        Strings.of(ids),
        np.arange(documents + 1),
        Strings.of([""] * documents),
        Vocabulary.of_labels(labels),
        Postings.of(values),
        np.zeros(documents, np.int32),
        Categories.of([table.name] * documents),
        Categories.of([""] * documents),
        notes=(note, *matrix.notes, *table.notes),
    )
