"""Files, or a ready matrix, to a collection."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from pathlib import Path
from statistics import fmean

import numpy as np

from svdlab.choices.search import ENGLISH
from svdlab.core.arrays import is_sparse
from svdlab.core.search.counting import count_terms
from svdlab.core.search.postings import Postings
from svdlab.core.search.strings import Strings
from svdlab.core.search.vocabulary import Vocabulary
from svdlab.core.writing_systems import UNSPACED
from svdlab.errors import InputError
from svdlab.formats.bundles import sources_at
from svdlab.formats.documents import records
from svdlab.formats.documents.loading import DocumentOptions, read_documents
from svdlab.formats.limits import COMMAND_LIMITS, Limits
from svdlab.formats.search_index import Collection
from svdlab.formats.source import Source
from svdlab.formats.tables import Table, read_table
from svdlab.jobs.steps import StepRunner, run_directly
from svdlab.progress import Progress, silent, stage
from svdlab.wording import listed

ARRAY_SUFFIXES = (".npy", ".npz", ".mat", ".mtx")
LONGEST_TERM = 20  # characters, on average: a column of longer cells holds texts
_WORD = re.compile(f"[{UNSPACED}]{{1,2}}|[^\\s{UNSPACED}]+")
_SENTENCE_ENDS = tuple(".!?。！？")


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
    """Read the documents, split them into passages if asked, and count their terms."""
    found = read_documents(sources, reading, limits, stage(progress, 0, 0.5))
    parts = [passages(text, passage_words) if passage_words else [text] for text in found.texts]
    documents = dict(zip(found.ids, parts, strict=True))
    return collection_of(documents, language, found.notes, limits, stage(progress, 0.5, 1))


def collection_of(
    documents: Mapping[str, list[str]], language: str, notes: Sequence[str], limits: Limits, progress: Progress
) -> Collection:
    """Count the terms of documents, each of which is given as its passages."""
    ids, parts = list(documents), documents.values()
    texts, firsts = [part for own in parts for part in own], np.array([0, *accumulate(map(len, parts))])
    limits.check("documents", len(texts), "Split into passages, the collection")
    vocabulary, postings = count_terms(texts, language, progress=progress)
    empty = [ids[at] for at in np.flatnonzero(np.add.reduceat(postings.lengths, firsts[:-1]) == 0)]
    advice = " A scanned PDF needs OCR first." if any(name.lower().endswith(".pdf") for name in empty) else ""
    if len(empty) == len(ids):
        raise InputError(f"There are no words to index in {listed(empty)}: choose files that hold text.{advice}")
    notes = [*notes, f"No words to index, so never found: {listed(empty)}.{advice}"] if empty else notes
    return Collection(Strings.of(ids), firsts, Strings.of(texts), vocabulary, postings, tuple(notes))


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
        (note, *matrix.notes, *table.notes),
    )


def passages(text: str, length: int) -> list[str]:
    """Even parts of about `length` words, cut after a sentence if one ends nearby. A Chinese word is two characters."""
    ends = [word.end() for word in _WORD.finditer(text)]
    count, cuts = round(len(ends) / length), [0]
    for part in range(1, count):
        due = part * len(ends) // count - 1
        nearby = sorted(range(due - length // 4, due + length // 4 + 1), key=lambda at: abs(at - due))
        cuts.append(ends[next((at for at in nearby if text.endswith(_SENTENCE_ENDS, 0, ends[at])), due)])
    return [text[start:end].strip() for start, end in pairwise([*cuts, len(text)])]
