"""What the space has learnt: its topics, related terms, and a map."""

from dataclasses import dataclass

import numpy as np

from svdlab.core.arrays import Array
from svdlab.core.search.scoring import best
from svdlab.core.search.vocabulary import Query
from svdlab.formats.search_index import Index
from svdlab.progress import Progress, silent

CANDIDATES = 1000


@dataclass(frozen=True)
class Topic:
    """The terms with the largest weights in a column of U, whose sign is chosen to make the largest positive."""

    value: float
    terms: tuple[tuple[str, float], ...]


def topics(index: Index, count: int, terms: int = 8, *, progress: Progress = silent) -> list[Topic]:
    space, spellings, found = index.space, index.collection.vocabulary.spellings, list[Topic]()
    matrix = index.weighted.matrix(space.coordinates.dtype.type)
    for coordinates, square in zip(space.coordinates[:count], space.squares, strict=False):
        progress(len(found), count)
        vector = matrix @ coordinates / square
        rows = best(np.abs(vector) * (np.abs(vector) > 1e-6), terms)
        weights = vector[rows] * np.sign(vector[rows[0]])
        found.append(Topic(square**0.5, tuple(zip((spellings[row] for row in rows), weights.tolist(), strict=True))))
    return found


def related_terms(index: Index, query: Query, rank: int, most: int = 15) -> dict[str, float]:
    """Cosines between the query and the terms as rows of UₖΣₖ = AVₖ, among the terms that overlap it most."""
    space, postings = index.space, index.collection.postings
    rank = min(rank, space.rank)
    matrix, values = index.weighted.matrix(space.coordinates.dtype.type), np.sqrt(space.squares[:rank])
    folded = space.fold_in(index.weighted, query, rank)
    products = matrix @ space.unfold(folded * values**2)
    products[query.rows] = 0
    if not index.collection.is_matrix:
        products[postings.frequencies < min(3, postings.shape[1] // 20)] = 0  # too rare for their position to mean much
    rows = best(products * (products > 1e-6 * products.max()), CANDIDATES)
    lengths = np.linalg.norm(matrix[rows] @ space.coordinates[:rank].T / values, axis=1)
    cosines = products[rows] / (lengths * np.linalg.norm(folded * values))
    return {index.collection.vocabulary.spellings[rows[at]]: float(cosines[at]) for at in best(cosines, most)}


def map_points(index: Index, query: Query, rank: int, axes: tuple[int, int]) -> tuple[Array, Array | None]:
    """The documents and the query on two topics, counted from 0. All have unit length at this rank."""
    space, rank = index.space, min(max(rank, max(axes) + 1), index.space.rank)
    folded = space.fold_in(index.weighted, query, rank)
    documents = (space.coordinates[list(axes)] * space.inverse_lengths(rank)).T
    return documents, folded[list(axes)] if folded.any() else None
