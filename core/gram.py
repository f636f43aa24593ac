"""The Gram operator AAᵀ of a wide matrix, applied to blocks of row vectors."""

from concurrent.futures import ThreadPoolExecutor
from functools import reduce
from itertools import pairwise
from operator import iadd

import numpy as np

from svdlab.core.arrays import Array, Matrix, is_sparse
from svdlab.core.parallel import WORKERS

# Multiplications below which a thread costs more than it saves.
WORTH_A_THREAD = 1_000_000

# SciPy's sparse products use one core but release the GIL. The number of parts does not follow the number of
# cores, so that the order of the sums, and with it the result, is the same on every machine.
PARTS = 4

# Up to this many vectors are faster one by one: BLAS copies a dense matrix for each product with a block, and
# SciPy's loop for a block is slower than its loop for a vector, which also stays in the cache longer.
MOST_ONE_BY_ONE, MOST_SPARSE_ONE_BY_ONE = 4, 2


class GramOperator:
    def __init__(self, wide: Matrix, width: int) -> None:
        self.side, self.dtype, self.is_sparse = wide.shape[0], wide.dtype, is_sparse(wide)
        # By rows of the tall form, the long vectors are read and written in order and the short ones stay in cache.
        tall = wide.T.tocsr() if self.is_sparse else wide.T
        self._one_by_one = width <= (MOST_SPARSE_ONE_BY_ONE if self.is_sparse else MOST_ONE_BY_ONE)
        parts = [tall]
        if self.is_sparse and wide.nnz * (1 if self._one_by_one else width) > PARTS * WORTH_A_THREAD:
            cuts = np.searchsorted(tall.indptr, np.arange(1, PARTS) * (wide.nnz / PARTS))
            parts = [tall[start:stop] for start, stop in pairwise([0, *cuts, wide.shape[1]])]
        self._parts = [(part, part.T) for part in parts]
        # A pool of its own, since the threads of a shared one would be missing in a forked child.
        self._pool = ThreadPoolExecutor(WORKERS)

    def __call__(self, rows: Array) -> Array:
        """Return rows · AAᵀ."""
        if self._one_by_one and len(rows) > 1:
            return np.concatenate([self(row[None]) for row in rows])
        columns = np.ascontiguousarray(rows.T) if self.is_sparse else rows.T
        each = self._pool.map if len(self._parts) > 1 else map
        products = each(lambda part: part[1] @ (part[0] @ columns), self._parts)
        return np.ascontiguousarray(reduce(iadd, products).T)
