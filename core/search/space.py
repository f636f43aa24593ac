"""The low-rank space in which documents and queries are compared."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from svdlab.core.arrays import Array, Matrix
from svdlab.core.engine import right_singular_vectors
from svdlab.core.ranks import Spectrum
from svdlab.core.search.vocabulary import Query
from svdlab.core.search.weights import Weighted
from svdlab.progress import Progress, silent

# Up to this many documents or terms, the SVD is exact. Above that it has this tolerance, and the hits are as good.
EXACT_SIDE, TOLERANCE = 400, 0.03


@dataclass(frozen=True, eq=False)
class TopicSpace:
    """An orthonormal basis Q of k topics, in which the documents are `coordinates` = QᵀA, k × N.

    Q has a row for each term and would dwarf the rest, so it is never formed: Qᵀq = M·(Aᵀq). For the SVD, M is the
    coordinates over `squares`, σ²; pivoted QR brings its own `mixing`.
    """

    coordinates: Array
    norms: Array  # of the documents before they were projected
    squares: Array
    mixing: Array | None = None
    _inverse_lengths: dict[int, Array] = field(default_factory=dict, init=False, repr=False)

    @property
    def rank(self) -> int:
        return len(self.coordinates)

    def fold_in(self, weighted: Weighted, query: Query, rank: int) -> Array:
        """Qₖᵀq at unit length, or zeros if nothing of the query lies in the space."""
        mixing = self._mixing(rank)
        folded = mixing @ weighted.overlaps(query).astype(mixing.dtype) / self.squares[:rank]
        length = np.linalg.norm(folded)
        unit: Array = folded / (length if length > self._noise * np.linalg.norm(weighted.vector(query)) else np.inf)
        return unit

    def unfold(self, folded: Array) -> Array:
        """The mixture w of documents for which A·w = Qₖ·folded."""
        mixing = self._mixing(len(folded))
        mixture: Array = (folded / self.squares[: len(folded)]).astype(mixing.dtype) @ mixing
        return mixture

    def cosines(self, folded: Array, ranks: Sequence[int]) -> Array:
        """Measure the cosines between a folded query and each document: a row for each of the ascending `ranks`."""
        folded = folded.astype(self.coordinates.dtype)
        cosines = np.zeros((len(ranks), len(self.norms)), folded.dtype)
        products, start = np.zeros_like(cosines[0]), 0
        for row, rank in zip(cosines, ranks, strict=True):
            products += folded[start:rank] @ self.coordinates[start:rank]
            if (length := np.linalg.norm(folded[:rank])) > self._noise:
                row[:] = products * self.inverse_lengths(rank) / length
            start = rank
        cosines[np.abs(cosines) < self._noise] = 0
        return cosines.clip(-1, 1)

    def directions(self, documents: Array, rank: int) -> Array:
        """These documents as columns of unit length."""
        directions: Array = self.coordinates[:rank, documents] * self.inverse_lengths(rank)[documents]
        return directions

    def inverse_lengths(self, rank: int) -> Array:
        """Return 1/length of each document, or 0 if it projects to zero and its cosine would be rounding error."""
        if (inverse := self._inverse_lengths.get(rank)) is None:
            lengths = np.sqrt(np.einsum("kn,kn->n", self.coordinates[:rank], self.coordinates[:rank]))
            inverse = 1 / np.where((lengths > self._noise * self.norms) & (self.norms > 0), lengths, np.inf)
            self._inverse_lengths[rank] = inverse
        return inverse

    @property
    def _noise(self) -> float:
        return 1e-3 if self.coordinates.dtype == np.float32 else 1e-7

    def _mixing(self, rank: int) -> Array:
        return (self.coordinates if self.mixing is None else self.mixing)[:rank]


def svd_space(weighted: Weighted, rank: int, *, progress: Progress = silent) -> tuple[TopicSpace, Spectrum]:
    """The space of Uₖ, or of fewer topics if A has a lower rank."""
    exact = min(weighted.postings.shape) <= EXACT_SIDE
    matrix = _condensed(weighted, np.float64 if exact else np.float32)
    if not exact and rank >= matrix.shape[1]:
        values, vectors = _all_right_singular_vectors(matrix)
    else:
        values, vectors = right_singular_vectors(matrix, rank, 0 if exact else TOLERANCE, progress=progress)
    values = np.where(values > values[0] * (1e-9 if exact else 1e-3), values, 0)
    kept = values[values > 0]
    coordinates = np.multiply(vectors[: len(kept)], kept[:, None], dtype=matrix.dtype, order="C")
    shape = weighted.postings.shape
    if len(values) >= min(matrix.shape) or not values[-1]:
        values = np.pad(values, (0, min(shape) - len(values)))
    spectrum = Spectrum(values, float(np.linalg.norm(weighted.norms)), shape)
    return TopicSpace(coordinates, weighted.norms, kept**2), spectrum


def qr_space(weighted: Weighted) -> tuple[TopicSpace, Array]:
    """The space of pivoted QR's Q, at full rank, and its relative error at each rank. Dense: see `condensed_cells`."""
    from scipy.linalg.lapack import dtrtri

    coordinates, pivots, errors = _pivoted_r(_condensed(weighted, np.float64))
    mixing = np.zeros_like(coordinates)
    mixing[:, pivots] = dtrtri(np.triu(coordinates[:, pivots]))[0].T  # Q = A[:, pivots] · R⁻¹
    return TopicSpace(coordinates, weighted.norms, np.ones(len(pivots)), mixing), errors


def _pivoted_r(matrix: Matrix) -> tuple[Array, Array, Array]:
    """Return pivoted QR's R up to the matrix's rank, in the matrix's order of columns; the pivots; and the errors.

    R is also the pivoted Cholesky factor of AᵀA, which for a large sparse A is many times quicker to find.
    """
    from scipy.linalg.lapack import dpstrf

    from svdlab.core.qr import pivoted_qr

    if not EXACT_SIDE < matrix.shape[1] <= matrix.shape[0]:
        factors = pivoted_qr(matrix)
        diagonal = np.abs(np.diag(factors.r[:, factors.pivots]))
        rank = int(np.sum(diagonal > 1e-7 * diagonal[0]))
        return np.ascontiguousarray(factors.r[:rank]), factors.pivots[:rank], factors.errors
    gram = (matrix.T @ matrix).toarray()
    lower, pivots, rank, _ = dpstrf(gram, tol=1e-10 * gram.diagonal().max(), lower=True)
    r = np.triu(lower.T[:rank])
    squares = np.pad(np.einsum("kn,kn->k", r, r), (0, len(gram) - rank))
    errors = np.sqrt(np.append(np.cumsum(squares[:0:-1])[::-1], 0) / squares.sum())
    return r.take(np.argsort(pivots), axis=1), pivots[:rank] - 1, errors


def _all_right_singular_vectors(matrix: Matrix) -> tuple[Array, Array]:
    """Find all of σ and Vᵀ from the eigenvectors of AᵀA. Iterating pays only when few are wanted."""
    from scipy.linalg import eigh

    squares, vectors = eigh((matrix.T @ matrix).toarray(), driver="evd", overwrite_a=True, check_finite=False)
    return np.sqrt(np.maximum(squares[::-1], 0), dtype=float), vectors.T[::-1]


def condensed_cells(weighted: Weighted) -> int:
    """The size of the matrix that `qr_space` makes dense, or a little more."""
    terms, documents = weighted.postings.shape
    return min(int(np.sum(weighted.postings.frequencies > 1)) + documents, terms) * documents


def _condensed(weighted: Weighted, dtype: type[np.floating]) -> Matrix:
    """A matrix with the same AᵀA and about half the rows: each document's unique terms are merged into one."""
    from scipy import sparse

    matrix, shared = weighted.matrix(dtype), weighted.postings.frequencies > 1
    lone = matrix[~shared]
    own = np.sqrt(np.bincount(lone.indices, lone.data**2, matrix.shape[1])).astype(dtype)
    return sparse.vstack([matrix[shared], sparse.diags_array(own, format="csr")[own > 0]], "csr")
