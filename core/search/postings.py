"""The term × document matrix of counts."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from svdlab.core.arrays import Array, Matrix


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

    def entries(self, rows: Array) -> tuple[Array, Array, Array]:
        """For each entry of these rows: its row's position in `rows`, its document and its count."""
        sizes = self.frequencies[rows]
        which = np.repeat(np.arange(len(rows)), sizes)
        places = np.arange(len(which)) + (self.starts[rows] - (np.cumsum(sizes) - sizes))[which]
        return which, self.documents[places], self.counts[places]

    def having(self, row: int) -> Array:
        """Tell for each document whether it has this row. None has a negative one."""
        found = np.zeros(self.shape[1], bool)
        if row >= 0:
            found[self.documents[self.starts[row] : self.starts[row + 1]]] = True
        return found

    def column(self, document: int) -> tuple[Array, Array]:
        """The rows that a document has, and its counts."""
        return self._at(np.flatnonzero(self.documents == document))

    def summed(self, documents: range) -> tuple[Array, Array]:
        """The rows that neighbouring documents have, and their total counts."""
        rows, counts = self._at(np.flatnonzero((self.documents >= documents.start) & (self.documents < documents.stop)))
        distinct, which = np.unique(rows, return_inverse=True)
        return distinct, np.bincount(which, counts)

    def _at(self, places: Array) -> tuple[Array, Array]:
        return np.searchsorted(self.starts, places.astype(self.starts.dtype), "right") - 1, self.counts[places]
