"""`svdlab.SearchIndex`."""

import json
import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, get_args

import pandas as pd

from svdlab.api.inputs import FilePath, is_path, table_source, tell
from svdlab.api.results import Reportable
from svdlab.api.tables import table_options
from svdlab.choices.search import ENGLISH, RUN_DEPTH, SearchMethod, Weighting
from svdlab.core.ranks import one_rule
from svdlab.core.search.queries import parse_query
from svdlab.core.search.scoring import Scorer
from svdlab.errors import InputError
from svdlab.formats.documents.loading import DocumentOptions
from svdlab.formats.outputs import Output, save, writing
from svdlab.formats.search_index import Index, read_index, write_index
from svdlab.formats.source import Source
from svdlab.formats.tables.numbers import as_text
from svdlab.jobs.search import asking, indexing, reading
from svdlab.jobs.search.adding import REPLACED, add_documents, next_number
from svdlab.jobs.search.evaluation import write_run
from svdlab.jobs.search.filters import Filter

if TYPE_CHECKING:
    from svdlab.figures.content import Description


class SearchIndex(Reportable):
    """Search by meaning as well as by word. Make one with `build` or `load`."""

    def __init__(self, index: Index, files: Mapping[str, Any] | None = None) -> None:
        self._index, self._files = index, files or {}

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
            Split all documents into passages of about so many words, and list those as hits; 0 splits none. By
            default long documents are split, and each is listed once.
        lines, id_column, matrix, **options
            How files are read, as for `svdlab search index` and `read_table`.
        """
        _check_choice(method, SearchMethod)
        _check_choice(weights, Weighting)
        sources, paths = _sources(texts)
        how = DocumentOptions.of(table_options(options), id_column, lines)
        collection = reading.open_collection(sources, how, language=language, passage_words=passages, as_matrix=matrix)
        index = indexing.index_collection(collection, method, weights, one_rule({"fixed": rank}))
        tell([*collection.notes, *index.notes])
        return cls(index, {"sources": sources if paths else (), "options": how, "paths": paths})

    def search(
        self,
        query: str,
        n: int = 10,
        *,
        method: SearchMethod | None = None,
        rank: int | None = None,
        folder: str | None = None,
        where: Mapping[str, Any] | None = None,
    ) -> pd.DataFrame:
        """Find the best n documents. In the query, "a phrase" must occur and a -word must not.

        `folder` keeps the documents in a folder, and `where` the rows with a value, or one of a list, in each column.
        Returns `rank`, `id`, `page`, `passage`, `score`, `snippet` and `related words`.
        """
        collection, scorer = self._index.collection, self._scorer(method, rank, n)
        asked = parse_query(collection.vocabulary, query)
        conditions = tuple(
            (name, as_text(value))
            for name, values in (where or {}).items()
            for value in (values if pd.api.types.is_list_like(values) else [values])
        )
        notes = asking.rank_notes(self._index, scorer, rank)
        tell([*notes, *asking.query_notes(asked, asking.suggestions(collection, asked))])
        return asking.hits_table(asking.search(collection, scorer, asked, n, Filter(folder, conditions)))

    def run(
        self,
        queries: FilePath,
        path: FilePath,
        n: int = RUN_DEPTH,
        *,
        judgements: FilePath | None = None,
        method: SearchMethod | None = None,
        rank: int | None = None,
    ) -> dict[str, float]:
        """Write a file of queries' hits as a TREC run. Returns the counts, and with judgements `map` and `ndcg@10`."""
        scorer, judged = self._scorer(method, rank, n), Source.of(judgements) if judgements else None
        with writing([Output(Path(path))], [Path(file) for file in (queries, judgements) if file]) as (draft,):
            assert draft
            result = write_run(self._index.collection, scorer, Source.of(queries), judged, n, draft)
        tell(result.notes)
        return result.facts

    def add(self, texts: Any, *, lines: bool = False, id_column: str | None = None, **options: Any) -> Self:
        """Add documents, given as for `build`. One with a known id, or a file with a known name, replaces the old."""
        sources, paths = _sources(texts, next_number(self._index.collection))
        how = DocumentOptions.of(table_options(options), id_column, lines)
        self._index, self._files = add_documents(self._index, sources, how, are_files=bool(paths)), {}
        counts, *notes = self._index.collection.notes
        tell([counts, *notes] if REPLACED in counts else notes)
        return self

    def save(self, path: FilePath) -> None:
        """Write the index as a .npz file, which the page and the commands open too. It holds the texts."""
        save(path, write_index(self._index))

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """Open a saved index."""
        source = Source.of(path)
        return cls(read_index(source), {"saved": source})

    def _scorer(self, method: SearchMethod | None, rank: int | None, n: int) -> Scorer:
        _check_choice(method, SearchMethod)
        for name, value in ("rank", rank), ("n", n):
            if value is not None and value < 1:
                raise InputError(f"{name} must be at least 1, not {value}.")
        return asking.scorer_of(self._index, method, rank)

    def _describe(self) -> "Description":
        from svdlab.figures.search import describe_query
        from svdlab.figures.search.recipe import DocumentFiles

        return describe_query(self._index, DocumentFiles(**self._files))


def _sources(texts: Any, first_id: int = 0) -> tuple[tuple[Source, ...], tuple[str, ...]]:
    """Return the documents as files, and the paths if they were given as such."""
    if isinstance(texts, pd.DataFrame):
        return (replace(table_source(texts), name="(texts).parquet"),), ()
    if isinstance(texts, pd.Series) and isinstance(texts.index, pd.RangeIndex) and not texts.index.name and first_id:
        texts = texts.tolist()  # its index only counts rows, and would replace the documents that have those ids
    given = texts if hasattr(texts, "items") else [texts] if is_path(texts) else list(texts)
    if is_path(texts) or (isinstance(given, list) and given and isinstance(given[0], os.PathLike)):
        return reading.sources_of([Path(path) for path in given]), tuple(map(str, given))
    pairs = enumerate(given, first_id) if isinstance(given, list) else given.items()
    lines = (json.dumps({"id": as_text(name), "text": _text(text)}) for name, text in pairs)
    return (Source("(texts).jsonl", "\n".join(lines).encode()),), ()


def _text(value: Any) -> str:
    if isinstance(value, bytes) or pd.api.types.is_list_like(value):
        raise InputError(f"A document is a str, not of type {type(value).__name__}: give texts, or a DataFrame.")
    return "" if pd.isna(value) else str(value)


def _check_choice(value: str | None, choices: Any) -> None:
    if value is not None and value not in get_args(choices):
        raise InputError(f"There is no choice “{value}”: choose from {', '.join(get_args(choices))}.")
