"""Files, or a ready matrix, to a collection."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from pathlib import Path
from statistics import fmean

import numpy as np

from svdlab.core.arrays import is_sparse
from svdlab.core.search.counting import count_terms
from svdlab.core.search.index import Collection
from svdlab.core.search.postings import Postings
from svdlab.core.search.strings import Strings
from svdlab.core.search.vocabulary import Vocabulary
from svdlab.core.search.words import ENGLISH, UNSPACED
from svdlab.errors import InputError
from svdlab.formats.bundles import sources_at
from svdlab.formats.documents import records
from svdlab.formats.documents.gathering import Reading, read_documents, some
from svdlab.formats.limits import COMMAND_LIMITS, Limits
from svdlab.formats.source import Source
from svdlab.formats.tables import Table, read_table
from svdlab.progress import Progress, silent, stage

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
    reading: Reading = Reading(),  # noqa: B008
    *,
    language: str = ENGLISH,
    passage_words: int | None = None,
    as_matrix: bool | None = None,
    limits: Limits = COMMAND_LIMITS,
    progress: Progress = silent,
) -> Collection:
    """One table of labels and numbers is taken for a term × document matrix, unless `as_matrix` says otherwise."""
    if as_matrix and len(sources) != 1:
        raise InputError("A term × document matrix is one file: give it by itself.")
    if as_matrix or (
        as_matrix is None and len(sources) == 1 and may_be_matrix(sources[0]) and not reading.columns.text
    ):
        table = read_table(sources[0], reading.table, limits=limits)
        if as_matrix or is_matrix(table):
            collection = matrix_collection(table, limits=limits)
            return replace(collection, notes=collection.notes + table.notes)
    found = read_documents(sources, reading, limits, stage(progress, 0, 0.5))
    parts = [passages(text, passage_words) if passage_words else [text] for text in found.texts]
    texts, firsts = [part for own in parts for part in own], np.array([0, *accumulate(map(len, parts))])
    limits.check("documents", len(texts), "Split into passages, the collection")
    vocabulary, postings = count_terms(texts, language, progress=stage(progress, 0.5, 1))
    empty = [found.ids[at] for at in np.flatnonzero(np.add.reduceat(postings.lengths, firsts[:-1]) == 0)]
    advice = " A scanned PDF needs OCR first." if any(name.lower().endswith(".pdf") for name in empty) else ""
    if len(empty) == len(found.ids):
        raise InputError(f"There are no words to index in {some(empty)}: choose files that hold text.{advice}")
    notes = [*found.notes, f"No words to index, so never found: {some(empty)}.{advice}"] if empty else found.notes
    return Collection(Strings.of(found.ids), firsts, Strings.of(texts), vocabulary, postings, tuple(notes))


def may_be_matrix(source: Source) -> bool:
    return source.suffix in (*records.TABLE_SUFFIXES, *ARRAY_SUFFIXES)


def is_matrix(table: Table) -> bool:
    """Two or more columns of numbers, after at most one of short labels that is not called “text” or the like."""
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
    """Rows without labels are called 1, 2, 3…, and so are columns."""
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
        (note, *matrix.notes),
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
