"""QR with column pivoting: a cheaper alternative to the SVD, whose basis comes from the matrix's own columns."""

from dataclasses import dataclass, replace

import numpy as np
import scipy.linalg

from svdlab.core.arrays import Array, Matrix, dense
from svdlab.core.engine import svd


@dataclass(frozen=True, eq=False)
class PivotedQr:
    """A ≈ q · r, with `q` m × k and `r` k × n, its columns in the order of A's.

    `pivots` lists A's columns in the order in which they were taken. `errors` is ‖A − Q_k R_k‖_F / ‖A‖_F for every
    k = 1 … min(m, n), however many are kept.
    """

    q: Array
    r: Array
    pivots: Array
    errors: Array

    def truncated(self, rank: int) -> "PivotedQr":
        return replace(self, q=self.q[:, :rank], r=self.r[:rank])

    def spectral_error(self, rank: int) -> float:
        """‖A − Q_k R_k‖₂, which is the norm of the rows of R that are left out. Needs all of R."""
        rest = self.r[rank:, self.pivots[rank:]]
        return float(svd(rest, 1).s[0]) if rest.size else 0.0


def pivoted_qr(matrix: Matrix, k: int | None = None) -> PivotedQr:
    """Businger and Golub's method, by LAPACK. A sparse matrix is made dense."""
    q, r, pivots = scipy.linalg.qr(dense(matrix) * np.float64(1), mode="economic", pivoting=True)
    squares = np.square(np.abs(r) / (abs(r[0, 0]) or 1)).sum(axis=1)
    errors = np.sqrt(np.append(np.cumsum(squares[:0:-1])[::-1], 0) / (squares.sum() or 1))
    return PivotedQr(q, r[:, np.argsort(pivots)], pivots, errors).truncated(k or len(r))
