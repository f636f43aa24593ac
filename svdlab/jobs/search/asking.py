"""Queries, and their hits."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from svdlab.choices.search import SearchMethod
from svdlab.core.arrays import Array
from svdlab.core.search.queries import nearest_spellings
from svdlab.core.search.scoring import Scorer
from svdlab.core.search.space import TopicSpace, condensed_cells, qr_space
from svdlab.core.search.vocabulary import Query
from svdlab.core.search.weights import Weighted
from svdlab.core.writing_systems import UNSPACED
from svdlab.formats.documents.pdf import PAGE_BREAK
from svdlab.formats.limits import COMMAND_LIMITS, Limits
from svdlab.formats.search_index import Collection, Index
from svdlab.jobs.notes import tied_values
from svdlab.jobs.search.filters import NO_FILTER, Filter, continuation, ranked_columns
from svdlab.jobs.search.indexing import with_method
from svdlab.jobs.search.snippets import Snippet, snippet
from svdlab.jobs.steps import StepRunner, run_directly
from svdlab.progress import Progress, silent

if TYPE_CHECKING:
    import pandas as pd

RELATED_WORDS, LISTED_TERMS, CORRECTED_WORDS = 4, 20, 5
HIT_COLUMNS = ["rank", "id", "page", "passage", "score", "snippet", "related words"]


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
    page: int | None = None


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


def search(
    collection: Collection,
    scorer: Scorer,
    query: Query,
    most: int = 10,
    within: Filter = NO_FILTER,
    *,
    progress: Progress = silent,
) -> tuple[Hit, ...]:
    return _hits(collection, scorer, query, within.documents(collection), most, progress)


def more_like(
    collection: Collection, scorer: Scorer, column: int, most: int = 10, within: Filter = NO_FILTER
) -> tuple[Hit, ...]:
    """Find the hits for this column's whole document as the query, without itself."""
    document, passes = collection.owners[column], within.documents(collection)
    passes[document] = False
    query = Query(*collection.postings.summed(np.array(collection.columns_of(document))))
    return _hits(collection, scorer, query, passes, most, silent)


def suggestions(collection: Collection, query: Query) -> dict[str, list[str]]:
    """Give the nearest known spellings of the unknown words that have any."""
    found = {
        word: nearest_spellings(collection.vocabulary, collection.postings.frequencies, word)
        for word in query.unknown[:CORRECTED_WORDS]
    }
    return {word: spellings for word, spellings in found.items() if spellings}


def corrected(text: str, word: str, spelling: str) -> str:
    """Write the query with another spelling of one word."""
    return re.sub(rf"(?<![^\W{UNSPACED}]){re.escape(word)}(?![^\W{UNSPACED}])", lambda _: spelling, text)


def marked_words(collection: Collection, query: Query) -> set[str]:
    """List the words to mark wherever they stand. Those of a phrase are marked only within it."""
    return collection.vocabulary.words_of(np.setdiff1d(query.rows, query.phrase_rows))


def rank_notes(index: Index, scorer: Scorer, asked: int | None) -> list[str]:
    notes = [f"The index has {scorer.rank} topics, so that is the rank."] if scorer.rank < (asked or 0) else []
    return [*notes, *tied_values(index.spectrum, scorer.rank)] if scorer.method == "lsi" else notes


def query_notes(query: Query, spellings: Mapping[str, list[str]] | None = None) -> list[str]:
    offered = ", ".join(spelling for near in (spellings or {}).values() for spelling in near)
    offer = f" Did you mean: {offered}?" if offered else ""
    notes = [f"In no document: {', '.join(query.unknown)}.{offer}"] if query.unknown else []
    if query.excluded and not (len(query.rows) or query.phrases or query.unknown):
        notes.append("A minus only leaves documents out. Add a word to search for.")
    if query.ignored and not (len(query.rows) or query.phrases):
        notes.append(f"Too common to search for: {', '.join(query.ignored)}. Add a word that says more.")
    return notes


def hits_table(hits: Sequence[Hit]) -> "pd.DataFrame":
    import pandas as pd

    rows = [
        (rank, hit.id, hit.page, hit.passage or 1, hit.score, str(hit.snippet), ", ".join(hit.related_words))
        for rank, hit in enumerate(hits, 1)
    ]
    return pd.DataFrame(rows, columns=HIT_COLUMNS).astype({"page": "Int64"})


def hits_file(collection: Collection, scorer: Scorer, query: Query, most: int, within: Filter, suffix: str) -> bytes:
    from svdlab.formats.tables import write_table

    return write_table(hits_table(search(collection, scorer, query, most, within)), suffix)


def _hits(
    collection: Collection, scorer: Scorer, query: Query, passes: Array, most: int, progress: Progress
) -> tuple[Hit, ...]:
    vocabulary, scores, hits = collection.vocabulary, scorer.scores(query), []
    columns = np.fromiter(islice(ranked_columns(collection, query, scores, passes, progress), most), int)
    sharing = np.isin(columns, collection.postings.entries(query.rows)[1]) | bool(query.phrases)
    related = scorer.related_rows(query, columns[~sharing], 3 * RELATED_WORDS)
    asked = marked_words(collection, query)
    for column, shares in zip(columns.tolist(), sharing.tolist(), strict=True):
        rows, text = query.rows if shares else most_informative(collection, next(related)), collection.texts[column]
        if collection.is_matrix:
            shown = _listed_terms(collection, column, rows)
        else:
            wanted = asked if shares else vocabulary.words_of(rows)
            shown = snippet(text, wanted, query.phrases, continuation(collection, column))
        words = () if shares else tuple(vocabulary.spellings[row] for row in rows)
        first_page = int(collection.pages[column])
        page = first_page + text.count(PAGE_BREAK, 0, shown.position) if first_page else None
        hits.append(Hit(column, *collection.place(column), float(scores[column]), shown, shares, words, page))
    return tuple(hits)


def hit_label(collection: Collection, hit: Hit) -> str:
    """Name a hit with its page, or with its passage where hits are passages."""
    name = collection.label(hit.column) if collection.passage_words else hit.id
    return f"{name}, page {hit.page}" if hit.page else name


def most_informative(collection: Collection, rows: Array) -> Array:
    """The first few related terms. Numbers explain little, so they come last."""
    is_number = [collection.vocabulary.spellings[row][:1].isdigit() for row in rows]
    return rows[np.argsort(is_number, kind="stable")[:RELATED_WORDS]]


def _listed_terms(collection: Collection, column: int, marked: Array) -> Snippet:
    """List a column's terms in place of a snippet, since a matrix has no text."""
    rows, counts = collection.postings.summed(np.array([column]))
    is_marked, pieces = np.isin(rows, marked), []
    for at in np.lexsort((-counts, ~is_marked))[:LISTED_TERMS]:
        term = collection.vocabulary.spellings[rows[at]]
        pieces += [(", ", False), (term, bool(is_marked[at])), (f" ×{counts[at]:g}", False)]
    return Snippet(tuple(pieces[1:]))
