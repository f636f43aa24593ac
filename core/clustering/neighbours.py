"""Nearest neighbours and k-means, in pieces short enough to cancel between."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial import KDTree
from sklearn.cluster import KMeans
from sklearn.neighbors import NearestNeighbors

from svdlab.core.arrays import Array
from svdlab.core.parallel import WORKERS
from svdlab.progress import Progress, silent

TREE_COLUMNS = 6  # a tree beats matrix products only in few dimensions
# A piece takes about a tenth of a second: this many multiplications, or rows.
PIECE_WORK, PIECE_ROWS = 1_000_000_000, 20_000
THREADED_ROWS = 5000


def bands(count: int, work_a_row: int, progress: Progress) -> Iterator[slice]:
    step = int(np.clip(PIECE_WORK // work_a_row, 16, PIECE_ROWS))
    for top in range(0, count, step):
        progress(top, count)
        yield slice(top, top + step)


def nearest(nodes: Array, points: Array, count: int, progress: Progress = silent) -> tuple[Array, Array]:
    """Find each point's nearest nodes: their distances and their numbers, each points × count."""
    if nodes.shape[1] <= TREE_COLUMNS:
        tree, workers = KDTree(nodes), WORKERS if len(points) > THREADED_ROWS else 1
        found = [
            tree.query(points[band], range(1, count + 1), workers=workers) for band in bands(len(points), 1, progress)
        ]
    else:
        index = NearestNeighbors(n_neighbors=count, algorithm="brute").fit(nodes)
        found = [index.kneighbors(points[band]) for band in bands(len(points), nodes.size, progress)]
    distances, numbers = map(np.vstack, zip(*found, strict=True))
    # Distances from matrix products can round to zero.
    return np.maximum(distances, 1e-12 * distances.max() or 1e-150), numbers


def neighbours(nodes: Array, count: int, progress: Progress = silent) -> tuple[Array, Array]:
    """Find the nearest others among distinct nodes."""
    distances, numbers = nearest(nodes, nodes, min(count + 1, len(nodes)), progress)
    return distances[:, 1:], numbers[:, 1:]


def distinct_rows(points: Array) -> tuple[Array, Array]:
    """Return the distinct rows, and each point's number among them. Rows are told apart by a random projection."""
    keys = np.einsum("ij,j->i", points - points[0], np.random.default_rng(0).uniform(1, 2, points.shape[1]))
    _, firsts, numbers = np.unique(keys, return_index=True, return_inverse=True)
    return points[firsts], numbers


def kmeans(
    points: Array,
    clusters: int,
    start: Array | str = "k-means++",
    *,
    tries: int = 1,
    rounds: int = 300,
    weights: Array | None = None,
    progress: Progress = silent,
) -> KMeans:
    """Run scikit-learn's k-means a few rounds at a time, and return the best try."""
    step, random, fitted = (
        int(np.clip(4 * PIECE_WORK // (points.size * clusters), 1, rounds)),
        np.random.RandomState(0),
        [],
    )
    for done in range(tries):
        # Seeding by k-means++ costs several rounds, and cannot be interrupted.
        centres, inertia = "random" if step == 1 and isinstance(start, str) else start, np.inf
        for passed in range(0, rounds, step):
            progress(done + passed / rounds, tries)
            means = KMeans(clusters, init=centres, n_init=1, max_iter=step, random_state=random)
            centres = means.fit(points, sample_weight=weights).cluster_centers_
            has_settled = means.n_iter_ < step or means.inertia_ >= (1 - 1e-4) * inertia
            inertia = means.inertia_
            if has_settled:
                break
        fitted.append(means)
    return min(fitted, key=lambda means: means.inertia_)
