"""Distances, nearest neighbours and k-means, in pieces short enough to cancel between."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial import KDTree
from sklearn.cluster import KMeans
from sklearn.neighbors import NearestNeighbors

from svdlab.core.arrays import Array
from svdlab.core.clustering.threads import threads_for
from svdlab.core.parallel import WORKERS
from svdlab.progress import Progress, silent

TREE_COLUMNS = 6  # a tree beats matrix products only in few dimensions
# A piece takes about a tenth of a second: this many multiplications, or rows.
PIECE_WORK, PIECE_ROWS = 1_000_000_000, 20_000
THREADED_ROWS = 5000
USUAL_ROUNDS = 25  # of k-means
CACHED_DISTANCES = 200_000  # a band of this many stays in the processor's cache


def bands(count: int, work_a_row: int, progress: Progress, most_rows: int = PIECE_ROWS) -> Iterator[slice]:
    step = max(min(PIECE_WORK // work_a_row, most_rows), 16)
    for top in range(0, count, step):
        progress(top, count)
        yield slice(top, top + step)


def squared_distances(points: Array, progress: Progress = silent) -> Iterator[tuple[slice, Array]]:
    """Yield the squared distances between all points, a band of rows at a time."""
    centred = points - points.mean(axis=0)
    lengths = np.einsum("ij,ij->i", centred, centred)
    with threads_for(len(points) * points.size):
        for band in bands(len(points), points.size, progress, CACHED_DISTANCES // len(points)):
            squares = -2 * centred[band] @ centred.T
            squares += lengths
            squares += lengths[band, None]
            np.fill_diagonal(squares[:, band], 0)
            yield band, squares.clip(0, None, out=squares)


def nearest(nodes: Array, points: Array, count: int, progress: Progress = silent) -> tuple[Array, Array]:
    """Find each point's nearest nodes: their distances and their numbers, each points × count."""
    if nodes.shape[1] <= TREE_COLUMNS:
        tree, workers = KDTree(nodes), WORKERS if len(points) > THREADED_ROWS else 1
        found = [
            tree.query(points[band], range(1, count + 1), workers=workers) for band in bands(len(points), 1, progress)
        ]
    else:
        index = NearestNeighbors(n_neighbors=count, algorithm="brute").fit(nodes)
        with threads_for(len(points) * nodes.size):
            found = [index.kneighbors(points[band]) for band in bands(len(points), nodes.size, progress)]
    distances, numbers = map(np.vstack, zip(*found, strict=True))
    # Distances from matrix products can round to zero.
    return np.maximum(distances, 1e-12 * distances.max() or 1e-150), numbers


def neighbours(nodes: Array, count: int, progress: Progress = silent) -> tuple[Array, Array]:
    """Find the nearest others among distinct nodes."""
    distances, numbers = nearest(nodes, nodes, min(count + 1, len(nodes)), progress)
    return distances[:, 1:], numbers[:, 1:]


def distinct_rows(points: Array) -> Array:
    """Drop repeated rows. They are told apart by a random projection, which is faster than sorting whole rows."""
    keys = np.einsum("ij,j->i", points - points[0], np.random.default_rng(0).uniform(1, 2, points.shape[1]))
    return np.asarray(points[np.unique(keys, return_index=True)[1]])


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
    work_a_round, random = points.size * clusters, np.random.RandomState(0)
    step = int(np.clip(4 * PIECE_WORK // work_a_round, 1, rounds))

    def fitted(done: int) -> KMeans:
        # Seeding by k-means++ costs several rounds, and cannot be interrupted.
        centres, inertia = "random" if step == 1 and isinstance(start, str) else start, np.inf
        for passed in range(0, rounds, step):
            progress(done + passed / rounds, tries)
            means = KMeans(clusters, init=centres, n_init=1, max_iter=step, random_state=random)
            means.fit(points, sample_weight=weights)
            if means.n_iter_ < step or means.inertia_ >= (1 - 1e-4) * inertia:
                break
            centres, inertia = means.cluster_centers_, means.inertia_
        return means

    with threads_for(USUAL_ROUNDS * work_a_round):
        return min(map(fitted, range(tries)), key=lambda means: means.inertia_)
