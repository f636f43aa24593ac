"""A collection of documents, and its index."""

from dataclasses import dataclass

import numpy as np

from svdlab.core.arrays import Array
from svdlab.core.ranks import Spectrum
from svdlab.core.search.postings import Postings
from svdlab.core.search.scoring import Method
from svdlab.core.search.space import Space
from svdlab.core.search.strings import Strings
from svdlab.core.search.vocabulary import Vocabulary
from svdlab.core.search.weights import Weighted


@dataclass(frozen=True, eq=False)
class Collection:
    """The matrix has a column for each of `texts`, which are whole documents or their passages.

    Document i has the id `ids[i]` and the columns from `firsts[i]` up to `firsts[i + 1]`.
    """

    ids: Strings
    firsts: Array
    texts: Strings
    vocabulary: Vocabulary
    postings: Postings
    notes: tuple[str, ...] = ()

    @property
    def is_matrix(self) -> bool:
        return self.vocabulary.language is None

    def place(self, column: int) -> tuple[str, int | None]:
        """The document's id and, if it has several passages, this one's number."""
        document = int(np.searchsorted(self.firsts, column, "right")) - 1
        first, end = self.firsts[document : document + 2].tolist()
        return self.ids[document], column - first + 1 if end - first > 1 else None

    def label(self, column: int) -> str:
        name, passage = self.place(column)
        return f"{name}, passage {passage}" if passage else name

    def by_document(self, scores: Array) -> Array:
        """A document scores as its best passage does."""
        return scores if len(scores) == len(self.ids) else np.maximum.reduceat(scores, self.firsts[:-1])


@dataclass(frozen=True, eq=False)
class Index:
    """`method` and `rank` are what a query gets unless it asks for others. The space may have more topics."""

    collection: Collection
    weighted: Weighted
    space: Space
    spectrum: Spectrum
    method: Method
    rank: int
    notes: tuple[str, ...] = ()
