"""The matrix estimators beside scikit-learn's, and `svdlab decompose` on a very large sparse matrix."""

import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn import decomposition, impute
from sklearn.experimental import enable_iterative_imputer  # noqa: F401

import svdlab
from benchmarks.harness import Row, command, timed

ARPACK = "import sys, scipy.sparse as s; s.linalg.svds(s.load_npz(sys.argv[1]), 10)"


def run(data):
    yield from truncated_svd()
    yield from completion()
    yield large_sparse()


def large_sparse():
    """Random entries give a flat spectrum, which is the slowest case."""
    matrix = sparse.random_array((10**6, 10**6), density=5e-6, rng=np.random.default_rng(0))
    with tempfile.TemporaryDirectory() as scratch:
        sparse.save_npz(path := Path(scratch, "matrix.npz"), matrix.tocsr(), compressed=False)
        seconds, peak = command("decompose", path, "--rank", 10)
        peer, peer_peak = command("-c", ARPACK, path, program=sys.executable)
    remark = f"{peak:.0f} MB, its {peer_peak:.0f} MB"
    return Row("`svdlab decompose`, 10 of sparse 1,000,000², 5 million entries", seconds, "ARPACK", peer, remark)


def completion():
    rng = np.random.default_rng(0)
    for rows, columns, rank, missing in (300, 80, 6, 0.5), (5000, 30, 4, 0.2):
        truth = rng.standard_normal((rows, rank)) @ rng.standard_normal((rank, columns))
        gaps = rng.random(truth.shape) < missing
        seen = np.where(gaps, np.nan, truth + rng.normal(0, 0.3, truth.shape))
        seconds, ours = timed(partial(svdlab.LowRankImputer().fit_transform, seen))
        peer, theirs = timed(partial(impute.IterativeImputer().fit_transform, seen))
        error, peer_error = (np.sqrt(np.mean((filled - truth)[gaps] ** 2)) for filled in (ours, theirs))
        name = f"LowRankImputer, {rows} × {columns} with {missing:.0%} missing"
        yield Row(name, seconds, "IterativeImputer", peer, f"RMSE {error:.3f} against {peer_error:.3f}")


def truncated_svd():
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
