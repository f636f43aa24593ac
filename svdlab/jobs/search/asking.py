"""Queries, and their hits."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from svdlab.choices.search import SearchMethod
from svdlab.core.arrays import Array
from svdlab.core.search.scoring import Scorer, best
from svdlab.core.search.space import TopicSpace, condensed_cells, qr_space
from svdlab.core.search.vocabulary import Query
from svdlab.core.search.weights import Weighted
from svdlab.formats.limits import COMMAND_LIMITS, Limits
from svdlab.formats.search_index import Collection, Index
from svdlab.jobs.notes import tied_values
from svdlab.jobs.search.indexing import with_method
from svdlab.jobs.search.snippets import Snippet, snippet
from svdlab.jobs.steps import StepRunner, run_directly

if TYPE_CHECKING:
    import pandas as pd

RELATED_WORDS, LISTED_TERMS = 4, 20
HIT_COLUMNS = ["rank", "id", "passage", "score", "snippet", "related words"]


@dataclass(frozen=True)
class Hit:
    """A document that a query found.

    If the document shares no word with the query, `related_words` are those that found it.
    """

    column: int
    id: str
    passage: int | None
    score: float
    snippet: Snippet
    shares_words: bool
    related_words: tuple[str, ...]


def factor_by_qr(weighted: Weighted, *, limits: Limits = COMMAND_LIMITS) -> tuple[TopicSpace, Array]:
    limits.check("cells", condensed_cells(weighted), "Pivoted QR needs a dense matrix, and this collection's")
    return qr_space(weighted)


def scorer_of(
    index: Index, method: SearchMethod | None = None, rank: int | None = None, *, run: StepRunner = run_directly
) -> Scorer:
    """Make a scorer with the index's own method and rank, unless others are given."""
    chosen = with_method(index, method or index.method, rank)
    if chosen.method != "qr":
        return Scorer(index.weighted, index.space, chosen.method, chosen.rank)
    space = run("Factoring by pivoted QR", factor_by_qr, index.weighted)[0]
    return Scorer(index.weighted, space, "qr", min(rank or chosen.rank, space.rank))


def search(collection: Collection, scorer: Scorer, query: Query, most: int = 10) -> tuple[Hit, ...]:
    return _hits(collection, scorer, query, scorer.scores(query), most)


def more_like(collection: Collection, scorer: Scorer, column: int, most: int = 10) -> tuple[Hit, ...]:
    """The hits for a document as the query, without itself."""
    query = Query(*collection.postings.column(column))
    scores = scorer.scores(query)
    scores[column] = 0
    return _hits(collection, scorer, query, scores, most)


def rank_notes(index: Index, scorer: Scorer, asked: int | None) -> list[str]:
    notes = [f"The index has {scorer.rank} topics, so that is the rank."] if scorer.rank < (asked or 0) else []
    return [*notes, *tied_values(index.spectrum, scorer.rank)] if scorer.method == "lsi" else notes


def query_notes(query: Query) -> list[str]:
    notes = [f"In no document: {', '.join(query.unknown)}."] if query.unknown else []
    if query.ignored and not len(query.rows):
        notes.append(f"Too common to search for: {', '.join(query.ignored)}. Add a word that says more.")
    return notes


def hits_table(hits: Sequence[Hit]) -> "pd.DataFrame":
    import pandas as pd

    rows = [
        (rank, hit.id, hit.passage or 1, hit.score, str(hit.snippet), ", ".join(hit.related_words))
        for rank, hit in enumerate(hits, 1)
    ]
    return pd.DataFrame(rows, columns=HIT_COLUMNS)


def hits_file(collection: Collection, scorer: Scorer, query: Query, most: int, suffix: str) -> bytes:
    from svdlab.formats.tables import write_table

    return write_table(hits_table(search(collection, scorer, query, most)), suffix)


def _hits(collection: Collection, scorer: Scorer, query: Query, scores: Array, most: int) -> tuple[Hit, ...]:
    vocabulary, hits = collection.vocabulary, []
    columns = best(scores, most)
    sharing = np.isin(columns, collection.postings.entries(query.rows)[1])
    related = scorer.related_rows(query, columns[~sharing], 3 * RELATED_WORDS)
    asked = vocabulary.words_of(query.rows)
    for column, shares in zip(columns.tolist(), sharing.tolist(), strict=True):
        rows = query.rows if shares else _most_informative(collection, next(related))
        if collection.is_matrix:
            shown = _listed_terms(collection, column, rows)
        else:
            shown = snippet(collection.texts[column], asked if shares else vocabulary.words_of(rows))
        words = () if shares else tuple(vocabulary.spellings[row] for row in rows)
        hits.append(Hit(column, *collection.place(column), float(scores[column]), shown, shares, words))
    return tuple(hits)


def _most_informative(collection: Collection, rows: Array) -> Array:
    """The first few related terms. Numbers explain little, so they come last."""
    is_number = [collection.vocabulary.spellings[row][:1].isdigit() for row in rows]
    return rows[np.argsort(is_number, kind="stable")[:RELATED_WORDS]]


def _listed_terms(collection: Collection, column: int, marked: Array) -> Snippet:
    """List a column's terms in place of a snippet, since a matrix has no text."""
    rows, counts = collection.postings.column(column)
    is_marked, pieces = np.isin(rows, marked), []
    for at in np.lexsort((-counts, ~is_marked))[:LISTED_TERMS]:
        term = collection.vocabulary.spellings[rows[at]]
        pieces += [(", ", False), (term, bool(is_marked[at])), (f" ×{counts[at]:g}", False)]
    return Snippet(tuple(pieces[1:]))
