"""`svd` beside the fastest of LAPACK, ARPACK, PROPACK and tuned randomized SVD that is as accurate."""

import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack
from functools import partial
from itertools import product

import numpy as np
import scipy.linalg
from PIL import Image
from scipy import sparse
from scipy.sparse.linalg import svds
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.utils.extmath import randomized_svd

from benchmarks.harness import Row, timed
from svdlab.core import svd

# NumPy and SciPy each have a BLAS, whose threads spin for a moment after use and would slow the other.
REST_SECONDS = 0.15


def decaying(rows, columns, power=1.0):
    rng, side = np.random.default_rng(0), min(rows, columns)
    left, right = (np.linalg.qr(rng.standard_normal((size, side)))[0] for size in (rows, columns))
    return (left / np.arange(1, side + 1) ** power) @ right.T


def shapes():
    rng = np.random.default_rng(0)
    yield "tiny", rng.standard_normal((11, 11)), (3, None)
    yield "small", decaying(150, 100), (2, 20, None)
    yield "tall", decaying(100_000, 50), (1, 10, None)
    yield "wide", decaying(300, 20_000), (2, 30)
    yield "square", decaying(1500, 1500), (1, 5, 50)
    yield "k near n", decaying(600, 600), (250, 580)
    yield "steep", decaying(1000, 800, 4), (5, 50)
    yield "flat", rng.standard_normal((1500, 1000)), (1, 5, 50)
    yield "sparse, flat", sparse.random_array((20_000, 5000), density=0.002, format="csr", rng=rng), (1, 5, 50)


def real_matrices(data):
    tiles = [np.asarray(Image.open(path).convert("L"))[:512, :512] for path in sorted(data.glob("images/*.png"))]
    yield "photos", np.block([tiles[row : row + 6] for row in range(0, 24, 6)]).astype(np.float32), (100,)
    lines = [line for path in sorted(data.glob("search/*/corpus.jsonl")) for line in path.read_bytes().splitlines()]
    counter = TfidfVectorizer(
        token_pattern=r"[A-Za-z]{2,}|[\u4e00-\u9fff]", ngram_range=(1, 2), min_df=2, dtype=np.float32
    )
    yield "TF-IDF", counter.fit_transform(json.loads(line)["text"] for line in lines), (200,)


def peers(matrix, k, tol):
    """Families of solvers, each from its least work to its most."""
    if not sparse.issparse(matrix) and (min(matrix.shape) < 700 or k > 200):
        yield [("LAPACK", lambda: scipy.linalg.svd(matrix, full_matrices=False, check_finite=False)[1][:k])]
    if k < min(matrix.shape) / 2:
        for solver in "arpack", "propack":
            yield [(solver.upper(), lambda solver=solver: svds(matrix, k, solver=solver, tol=tol, rng=0)[1][::-1])]
        if tol:
            yield [
                (f"randomized, {passes} passes", partial(_randomized, matrix, k, passes, extra))
                for passes, extra in product((0, 1, 2, 4, 7), (10, 10 + k // 2))
            ]


def _randomized(matrix, k, passes, extra):
    return randomized_svd(matrix, k, n_iter=passes, n_oversamples=extra, random_state=0)[1]


def compare(name, matrix, k, tol, exact):
    def accurate(values):
        return np.all(np.abs(values - exact) <= tol * exact + (1e-5 if tol else 1e-10) * exact[0])

    best, winner = np.inf, None
    for family in peers(matrix, k, tol):
        for peer, call in family:
            try:
                seconds, values = timed(call, 1)
            except np.linalg.LinAlgError:  # PROPACK gives up on flat spectra
                break
            if accurate(values) and seconds < 2 * best:
                best, winner = min((best, winner), (min(seconds, timed(call, 2)[0]), peer))
            if accurate(values) or seconds > best:
                break
    time.sleep(REST_SECONDS)
    seconds, factors = timed(partial(svd, matrix, k, tol), 5)
    time.sleep(REST_SECONDS)
    task = f"{name} {matrix.shape[0]} × {matrix.shape[1]}, k = {k}, tol = {tol:g}"
    return Row(task, seconds, winner, best, "" if accurate(factors.s) else "INACCURATE")


def on_a_busy_host():
    """With one other process spinning for each core."""
    with ExitStack() as stack:
        for _ in range(os.cpu_count()):
            stack.callback(stack.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"])).kill)
        time.sleep(1)
        for rows, columns, k in (400, 600, 20), (1500, 1500, 5), (1500, 1500, 50):
            matrix = decaying(rows, columns)
            yield compare("busy host,", matrix, k, 0.01, scipy.linalg.svdvals(matrix)[:k])


def run(data):
    for name, matrix, ranks in [*(real_matrices(data) if data else ()), *shapes()]:
        ranks = [k or min(matrix.shape) for k in ranks]
        if sparse.issparse(matrix):
            exact = svds(matrix.astype(float), max(ranks), rng=0)[1][::-1]
        else:
            exact = scipy.linalg.svdvals(matrix.astype(float))
        for k, tol in product(ranks, (0.01,) if matrix.dtype == np.float32 else (0.01, 0)):
            yield compare(name, matrix, k, tol, exact[:k])
    yield from on_a_busy_host()
