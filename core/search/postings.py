"""The term × document matrix of counts."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from svdlab.core.arrays import Array, Matrix

SCAN_BLOCK = 1 << 15  # entries: so many stay in the processor's cache


@dataclass(frozen=True, eq=False)
class Postings:
    """Compressed sparse rows, which make an inverted index: a term's row lists its documents and its counts."""

    starts: Array
    documents: Array
    counts: Array
    lengths: Array  # of each document, in terms

    @classmethod
    def of(cls, matrix: Matrix) -> "Postings":
        from scipy import sparse

        rows = sparse.csr_array(matrix)
        return cls(rows.indptr, rows.indices, rows.data, np.asarray(rows.sum(axis=0), float))

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.starts) - 1, len(self.lengths)

    @cached_property
    def frequencies(self) -> Array:
        """How many documents have each term."""
        return np.diff(self.starts)

    def sparse(self, values: Array) -> Matrix:
        """SciPy's matrix, with these values in place of the counts."""
        from scipy import sparse

        return sparse.csr_array((values, self.documents, self.starts), self.shape)

    def entries(self, rows: Array, strides: Array | None = None) -> tuple[Array, Array, Array]:
        """For each entry of these rows: its row's position in `rows`, its document and its count.

        With `strides`, each row gives only every so many of its entries.
        """
        sizes = self.frequencies[rows] if strides is None else -(-self.frequencies[rows] // strides)
        which = np.repeat(np.arange(len(rows)), sizes)
        places = np.arange(len(which)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
        if strides is not None:
            places *= np.repeat(strides, sizes)
        places += np.repeat(self.starts[rows], sizes)
        return which, self.documents[places], self.counts[places]

    def having(self, row: int) -> Array:
        """Tell for each document whether it has this row. A negative row is in no document."""
        found = np.zeros(self.shape[1], bool)
        if row >= 0:
            found[self.documents[self.starts[row] : self.starts[row + 1]]] = True
        return found

    def columns(self, documents: Array) -> list[tuple[Array, Array]]:
        """Find the rows that each document has, and its counts, in one pass over the matrix."""
        places = self._places(documents)
        places = places[np.argsort(self.documents[places], kind="stable")]
        firsts, ends = np.searchsorted(self.documents[places], [documents, documents + 1])
        return [self._at(places[first:end]) for first, end in zip(firsts, ends, strict=True)]

    def summed(self, documents: Array) -> tuple[Array, Array]:
        """The rows that these documents have, and their total counts."""
        rows, counts = self._at(self._places(documents))
        distinct, which = np.unique(rows, return_inverse=True)
        return distinct, np.bincount(which, counts)

    def _places(self, documents: Array) -> Array:
        if len(documents) == 1:
            return np.flatnonzero(self.documents == int(documents[0]))
        wanted = np.zeros(self.shape[1], bool)
        wanted[documents] = True
        starts = range(0, len(self.documents), SCAN_BLOCK)
        return np.concatenate([np.flatnonzero(wanted.take(self.documents[at : at + SCAN_BLOCK])) + at for at in starts])

    def _at(self, places: Array) -> tuple[Array, Array]:
        return np.searchsorted(self.starts, places.astype(self.starts.dtype), "right") - 1, self.counts[places]
