"""`svdlab.SearchIndex`."""

import json
import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, get_args

import pandas as pd

from svdlab.api.inputs import FilePath, is_path, table_source, tell
from svdlab.api.results import Reportable
from svdlab.api.tables import table_options
from svdlab.choices.search import ENGLISH, SearchMethod, Weighting
from svdlab.core.ranks import one_rule
from svdlab.errors import InputError
from svdlab.formats.documents.loading import DocumentOptions
from svdlab.formats.documents.records import TextColumns
from svdlab.formats.outputs import save
from svdlab.formats.search_index import Index, read_index, write_index
from svdlab.formats.source import Source
from svdlab.formats.tables.numbers import as_text
from svdlab.jobs.search import asking, indexing, reading
from svdlab.jobs.search.adding import add_documents

if TYPE_CHECKING:
    from svdlab.figures.content import Description


class SearchIndex(Reportable):
    """Search by meaning as well as by word. Make one with `build` or `load`."""

    def __init__(self, index: Index, files: tuple[Any, ...] = ()) -> None:
        self._index, self._files = index, files

    @classmethod
    def build(
        cls,
        texts: Any,
        *,
        method: SearchMethod | None = None,
        weights: Weighting | None = None,
        rank: int | None = None,
        language: str = ENGLISH,
        passages: int | None = None,
        lines: bool = False,
        id_column: str | None = None,
        matrix: bool | None = None,
        **options: Any,
    ) -> Self:
        """Index documents.

        Parameters
        ----------
        texts : dict, Series, list, DataFrame or path
            Texts by id; a list of texts, whose ids are their positions from 0; a table; or files and folders, as one
            path or a list of `Path`s.
        method : {"blend", "lsi", "qr", "terms", "bm25"}, optional
        weights : {"log-entropy", "tf-idf", "counts", "binary"}, optional
        rank : int, optional
        language : str
            The stemmer's language, or "none".
        passages : int, optional
            Split documents into passages of about so many words.
        lines, id_column, matrix, **options
            How files are read, as for `svdlab search index` and `read_table`.
        """
        _check_choice(method, SearchMethod)
        _check_choice(weights, Weighting)
        sources, paths = _sources(texts)
        table = table_options(options)
        how = DocumentOptions(TextColumns(id_column, table.text_columns), lines, replace(table, text_columns=()))
        collection = reading.open_collection(sources, how, language=language, passage_words=passages, as_matrix=matrix)
        index = indexing.index_collection(collection, method, weights, one_rule({"fixed": rank}))
        tell([*collection.notes, *index.notes])
        return cls(index, (sources if paths else (), how, passages, paths))

    def search(
        self, query: str, n: int = 10, *, method: SearchMethod | None = None, rank: int | None = None
    ) -> pd.DataFrame:
        """Find the best n documents. Returns `rank`, `id`, `passage`, `score`, `snippet` and `related words`."""
        _check_choice(method, SearchMethod)
        collection, scorer = self._index.collection, asking.scorer_of(self._index, method, rank)
        asked = collection.vocabulary.query(query)
        tell([*asking.rank_notes(self._index, scorer, rank), *asking.query_notes(asked)])
        return asking.hits_table(asking.search(collection, scorer, asked, n))

    def add(self, texts: Any) -> Self:
        """Add documents, given as for `build`. One with an id that is in use replaces the old one."""
        known = len(self._index.collection.ids)
        self._index, self._files = add_documents(self._index, _sources(texts, known)[0]), ()
        return self

    def save(self, path: FilePath) -> None:
        """Write the index as a .npz file, which the page and the commands open too. It holds the texts."""
        save(path, write_index(self._index))

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """Open a saved index."""
        source = Source.of(path)
        return cls(read_index(source), ((source,),))

    def _describe(self) -> "Description":
        from svdlab.figures.search import DocumentFiles, describe_query

        return describe_query(self._index, DocumentFiles(*self._files))


def _sources(texts: Any, first_id: int = 0) -> tuple[tuple[Source, ...], tuple[str, ...]]:
    """Return the documents as files, and the paths if they were given as such."""
    if isinstance(texts, pd.DataFrame):
        return (replace(table_source(texts), name="texts.parquet"),), ()
    given = texts if hasattr(texts, "items") else [texts] if is_path(texts) else list(texts)
    if is_path(texts) or (isinstance(given, list) and given and isinstance(given[0], os.PathLike)):
        return reading.sources_of([Path(path) for path in given]), tuple(map(str, given))
    pairs = enumerate(given, first_id) if isinstance(given, list) else given.items()
    lines = (json.dumps({"id": as_text(name), "text": "" if pd.isna(text) else str(text)}) for name, text in pairs)
    return (Source("texts.jsonl", "\n".join(lines).encode()),), ()


def _check_choice(value: str | None, choices: Any) -> None:
    if value is not None and value not in get_args(choices):
        raise InputError(f"There is no choice “{value}”: choose from {', '.join(get_args(choices))}.")
