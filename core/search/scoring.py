"""Each document's score for a query, by each method."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from svdlab.choices.search import SearchMethod
from svdlab.core.arrays import Array
from svdlab.core.search.postings import Postings
from svdlab.core.search.space import TopicSpace
from svdlab.core.search.vocabulary import Query
from svdlab.core.search.weights import Weighted

# BM25's usual k₁ and b: how soon a repeated word stops counting, and how much a document's length is held against it.
SATURATION, LENGTH_PENALTY = 1.5, 0.75

# Feedback weights its hits by a power of their score, so that one which is clearly the best outweighs the rest.
FEEDBACK_HITS, FEEDBACK_POWER = 5, 4

# How much a common term adds to a score is estimated from this many of its documents. Scores themselves are exact.
SAMPLED_ENTRIES = 300


@dataclass(frozen=True)
class Scorer:
    """A method at a rank. `space` is pivoted QR's for "qr", and else the SVD's."""

    weighted: Weighted
    space: TopicSpace
    method: SearchMethod
    rank: int

    @property
    def ranks(self) -> list[int]:
        """The ranks in use. The blend averages four, since low ranks find the subject and high ones the detail."""
        return sorted({-(-self.rank // part) for part in (8, 4, 2, 1)}) if self.method == "blend" else [self.rank]

    def scores(self, query: Query) -> Array:
        match self.method:
            case "bm25":
                return bm25(self.weighted.postings, query)
            case "terms":
                overlaps, norm = self.weighted.overlaps(query), np.linalg.norm(self.weighted.vector(query))
                return overlaps / np.where(overlaps, self.weighted.norms * norm, 1)
            case "blend":
                by_words = _share_of_best(bm25(self.weighted.postings, query))
                return self._blend(self._after_feedback(query, by_words), by_words)
        return self._cosines(self.space.fold_in(self.weighted, query, self.rank))

    def related_rows(self, query: Query, documents: Array, most: int) -> Iterator[Array]:
        """Each document's terms that add most to its score: (QQᵀq)ᵢ·aᵢⱼ, summed over the ranks."""
        if self.method == "blend":
            folded = self._after_feedback(query, _share_of_best(bm25(self.weighted.postings, query)))
        else:
            folded = self.space.fold_in(self.weighted, query, self.rank)
        mixture = self.space.unfold(folded * sum(np.arange(self.rank) < rank for rank in self.ranks))
        columns = [Query(*column) for column in self.weighted.postings.columns(documents)]
        rows = np.unique(np.concatenate([own.rows for own in columns]))
        expanded = self.weighted.rows_times(rows, mixture, SAMPLED_ENTRIES)
        for own in columns:
            yield own.rows[best(expanded[np.searchsorted(rows, own.rows)] * self.weighted.vector(own), most)]

    def _cosines(self, folded: Array) -> Array:
        cosines: Array = self.space.cosines(folded, self.ranks).mean(axis=0)
        return cosines

    def _blend(self, folded: Array, by_words: Array) -> Array:
        blend: Array = (_share_of_best(self._cosines(folded)) + by_words) / 2
        return blend

    def _after_feedback(self, query: Query, by_words: Array) -> Array:
        """Rocchio's feedback: the query moves halfway to its first hits, which say more of the subject than it does."""
        folded = self.space.fold_in(self.weighted, query, self.rank)
        first = self._blend(folded, by_words)
        hits = best(first, FEEDBACK_HITS)
        weights = first[hits] ** FEEDBACK_POWER
        moved: Array = folded + self.space.directions(hits, self.rank) @ (weights / weights.sum())
        return moved


def bm25(postings: Postings, query: Query) -> Array:
    """Robertson's BM25, with Lucene's idf. A word that the query repeats counts each time."""
    total, frequencies = postings.shape[1], postings.frequencies[query.rows]
    weights = query.counts * np.log1p((total - frequencies + 0.5) / (frequencies + 0.5))
    which, documents, counts = postings.entries(query.rows)
    lengths = 1 - LENGTH_PENALTY + LENGTH_PENALTY * postings.lengths[documents] / postings.lengths.mean()
    return np.bincount(documents, weights[which] * counts / (counts + SATURATION * lengths), total).astype(float)


def best(scores: Array, most: int) -> Array:
    """The positions of the highest scores above 0. Of scores that are equal in float32, the earliest come first."""
    scores = scores.astype(np.float32)
    floor = np.partition(scores, -most)[-most] if most < len(scores) else 0
    found = np.flatnonzero(scores >= floor if floor > 0 else scores > 0)
    return found[np.argsort(-scores[found], kind="stable")[:most]]


def _share_of_best(scores: Array) -> Array:
    """Divide scores by the best. A negative one counts as 0, so that no document with a word of the query is lost."""
    shares: Array = np.maximum(scores, 0) / (max(scores.max(), 0) or 1)
    return shares
