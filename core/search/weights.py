"""The weighted matrix A: aᵢⱼ = local(countᵢⱼ) · term weightᵢ · document scaleⱼ."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from svdlab.choices.search import Weighting
from svdlab.core.arrays import Array, Matrix
from svdlab.core.search.postings import Postings
from svdlab.core.search.vocabulary import Query

LOCAL: dict[Weighting, Callable[[Array], Array]] = {
    "log-entropy": np.log1p,
    "tf-idf": np.asarray,
    "counts": np.asarray,
    "binary": np.sign,
}


@dataclass(frozen=True, eq=False)
class Weighted:
    """The weighted term × document matrix A. `norms` are those of its columns."""

    postings: Postings
    weighting: Weighting
    term_weights: Array
    scales: Array
    norms: Array

    def matrix(self, dtype: type[np.floating] = np.float64) -> Matrix:
        values = LOCAL[self.weighting](self.postings.counts).astype(dtype)
        values *= np.repeat(self.term_weights.astype(dtype), self.postings.frequencies)
        values *= self.scales.astype(dtype)[self.postings.documents]
        return self.postings.sparse(values)

    def vector(self, query: Query) -> Array:
        """The entries of q at the query's rows."""
        vector: Array = LOCAL[self.weighting](query.counts) * self.term_weights[query.rows]
        return vector

    def overlaps(self, query: Query) -> Array:
        """Aᵀq."""
        which, documents, counts = self.postings.entries(query.rows)
        values = LOCAL[self.weighting](counts) * self.term_weights[query.rows][which] * self.scales[documents]
        return np.bincount(documents, values * self.vector(query)[which], len(self.norms)).astype(float)

    def rows_times(self, rows: Array, vector: Array, most_entries: int) -> Array:
        """A[rows] · vector. For a row of more than `most_entries` it is estimated from an even sample of them."""
        strides = np.maximum(-(-self.postings.frequencies[rows] // most_entries), 1)
        which, documents, counts = self.postings.entries(rows, strides)
        sums = np.bincount(which, LOCAL[self.weighting](counts) * (vector * self.scales)[documents], len(rows))
        products: Array = sums * self.term_weights[rows] * strides
        return products


def weigh(postings: Postings, weighting: Weighting = "log-entropy") -> Weighted:
    """Weigh the counts. Log-entropy and TF-IDF also divide each document by the root of its norm.

    Unscaled, long documents would set the topics; at unit length, the shortest would count as much as any.
    """
    ones = np.ones(postings.shape[1])
    unscaled = Weighted(postings, weighting, _term_weights(postings, weighting), ones, ones)
    norms = np.sqrt(np.bincount(postings.documents, unscaled.matrix().data ** 2, len(ones)))
    scales = 1 / np.sqrt(np.where(norms, norms, 1)) if weighting in ("log-entropy", "tf-idf") else ones
    return replace(unscaled, scales=scales, norms=norms * scales)


def _term_weights(postings: Postings, weighting: Weighting) -> Array:
    """Weigh each term, with N + 1 for N so that a word that is in every document can still be found."""
    terms, documents = postings.shape
    weights: Array = np.ones(terms)
    if weighting == "tf-idf":
        weights = np.log((documents + 1) / np.maximum(postings.frequencies, 1))
    elif weighting == "log-entropy":
        counts = postings.counts
        totals, sums = (postings.sparse(part) @ np.ones(documents) for part in (counts, counts * np.log(counts)))
        totals[totals == 0] = 1
        weights += (sums / totals - np.log(totals)) / np.log(documents + 1)  # Σ p ln p, for p = count / total
    return weights
