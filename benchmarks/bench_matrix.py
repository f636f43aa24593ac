"""The library's matrix estimators beside scikit-learn's."""

from functools import partial

import numpy as np
from scipy import sparse
from sklearn import decomposition

import svdlab
from benchmarks.harness import Row, timed


def run(data):
    rng = np.random.default_rng(0)
    matrices = {
        "dense": rng.random((5000, 1000)),
        "sparse": sparse.random_array((20_000, 5000), density=0.005, rng=rng).tocsr(),
    }
    for kind, matrix in matrices.items():
        seconds, ours = timed(partial(svdlab.TruncatedSVD(50).fit, matrix))
        peer, theirs = timed(partial(decomposition.TruncatedSVD(50, algorithm="arpack").fit, matrix))
        remark = f"differ by {np.abs(ours.singular_values_ / theirs.singular_values_ - 1).max():.0e}"
        yield Row(f"TruncatedSVD, 50 of {kind} {matrix.shape[0]} × {matrix.shape[1]}", seconds, "ARPACK", peer, remark)
