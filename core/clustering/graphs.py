"""Similarity graphs of points."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from svdlab.core.arrays import Array, Matrix
from svdlab.core.clustering.distant import distant_groups
from svdlab.core.clustering.neighbours import distinct_rows, kmeans, nearest, neighbours, squared_distances
from svdlab.core.sampling import sample_rows
from svdlab.progress import Progress, silent

# In up to this many columns, clusters may be thin shapes, so weights must fall fast with the squared distance.
# In more columns they are usually round and noisy, and a slow fall does better.
FEW_COLUMNS = 3
FAST_DECAY, SLOW_DECAY = 4.0, 0.5

# With more distinct points, near neighbours are too near to show the shapes, and landmarks do better and faster.
# With many columns that point comes sooner, as neighbours cost more to find.
MOST_NODES, MOST_NODES_OF_MANY_COLUMNS = 5000, 2000

LANDMARKS, LANDMARK_SAMPLE, NEAREST_LANDMARKS = 1000, 20_000, 5
# With many columns, a landmark must average out the noise of several rows, or it would take a cluster for itself.
ROWS_A_LANDMARK, LEAST_ROWS = 10, 3

# A point whose neighbourhood is this many times as wide as its neighbours' would take a cluster for itself.
OUTLYING = 5

QUANTILES = 100  # the nodes of a single column
NEIGHBOURS = 15
NEGLIGIBLE_EXPONENT = 40  # exp(−40) is lost in rounding beside a point's affinity of 1 with itself


@dataclass(frozen=True, eq=False)
class Graph:
    """A similarity graph. `affinity` joins the `nodes`, and each row of `membership` shares a point among them.

    `distant` numbers the points of small, distant groups from 1. Those did not shape the graph.
    """

    kind: Literal["neighbours", "landmarks", "textbook"]
    nodes: Array
    affinity: Matrix
    membership: Matrix
    distant: Array | None = None

    @property
    def distant_count(self) -> int:
        return 0 if self.distant is None else int(self.distant.max())

    @property
    def is_low_dimensional(self) -> bool:
        return bool(self.nodes.shape[1] <= FEW_COLUMNS)


def default_graph(points: Array, *, progress: Progress = silent) -> Graph:
    """Join nearest neighbours, with duplicates merged; or landmarks, if that graph would be too large."""
    graph, reach = _graph(points, np.arange(len(points)), progress)
    parts = connected_components(graph.affinity, directed=False)[1]
    distant = distant_groups(points, reach, graph.nodes, parts, progress)
    rest = np.flatnonzero(distant == 0)
    if not distant.any() or not np.ptp(points[rest], axis=0).any():
        return graph
    return replace(_graph(points, rest, progress)[0], distant=distant)


def textbook_graph(points: Array, sigma: float, *, progress: Progress = silent) -> Graph:
    """Join all points, by S = exp(−d²/2σ²)."""
    affinity = np.empty((len(points), len(points)))
    for band, squares in squared_distances(points, progress):
        exponents = squares / (2 * sigma) / sigma
        affinity[band] = np.exp(-exponents.clip(max=NEGLIGIBLE_EXPONENT)) * (exponents < NEGLIGIBLE_EXPONENT)
    return Graph("textbook", points, affinity, sparse.eye_array(len(points), format="csr"))


def typical_spacing(points: Array, *, progress: Progress = silent) -> float:
    """The median distance to the 7th neighbour, which is a fair first σ."""
    return float(np.median(neighbours(distinct_rows(points), 7, progress)[0][:, -1]))


def _graph(points: Array, used: Array, progress: Progress) -> tuple[Graph, Array]:
    """Build a graph of the `used` rows, and tie all points to it. Also return how far each reaches for neighbours."""
    sample = points[used[sample_rows(len(used), LANDMARK_SAMPLE)]]
    nodes = _quantiles(sample) if points.shape[1] == 1 else distinct_rows(sample)
    if len(nodes) > (MOST_NODES if points.shape[1] <= FEW_COLUMNS else MOST_NODES_OF_MANY_COLUMNS):
        return _landmark_graph(points, used, nodes, progress)
    distances, near = neighbours(nodes, NEIGHBOURS, progress)
    if len(nodes) >= 2 * NEIGHBOURS and points.shape[1] > 1:
        spacing = distances[:, 3]  # so that five points together count as a group
        if not (inliers := spacing <= OUTLYING * np.median(spacing[near], axis=1)).all():
            nodes = nodes[inliers]
            distances, near = neighbours(nodes, NEIGHBOURS, progress)
    count = min(NEIGHBOURS if points.shape[1] <= FEW_COLUMNS else 10, max(len(nodes) // 5, 2))
    distances, near = distances[:, :count], near[:, :count]
    offsets, closest = nearest(nodes, points, 1, progress)
    membership = _sparse_rows(np.ones(closest.shape), closest, len(nodes))
    graph = Graph("neighbours", nodes, _neighbour_affinity(distances, near, points.shape[1]), membership)
    return graph, np.maximum(offsets[:, 0], distances[closest[:, 0], -1])


def _neighbour_affinity(distances: Array, near: Array, columns: int) -> Matrix:
    """Weigh neighbours by exp(−c·d²/σᵢσⱼ), where σ follows the density (Zelnik-Manor and Perona, 2004)."""
    few_columns, spacing = columns <= FEW_COLUMNS, distances[:, min(6, distances.shape[1] - 1)]
    exponents = (
        (FAST_DECAY if few_columns else SLOW_DECAY) * (distances / spacing[:, None]) * (distances / spacing[near])
    )
    # Capped, so that no edge rounds to nothing and leaves a node alone.
    weights = _sparse_rows(np.exp(-exponents.clip(max=30)), near, len(near))
    return weights.maximum(weights.T) if few_columns else (weights + weights.T) / 2


def _quantiles(sample: Array) -> Array:
    """Reduce one variable to quantiles. They keep its density, and even out the gaps that arise by chance."""
    count = min(len(sample), QUANTILES)
    nodes = np.unique(np.quantile(sample, (np.arange(count) + 0.5) / count, method="inverted_cdf"))
    return (nodes if len(nodes) > 1 else np.unique(sample))[:, None]


def _landmark_graph(points: Array, used: Array, sample: Array, progress: Progress) -> tuple[Graph, Array]:
    """Join landmarks by ZᵀZ, where Z is the membership of the points (Chen and Cai, 2011)."""
    few_columns = points.shape[1] <= FEW_COLUMNS
    count = LANDMARKS if few_columns else min(LANDMARKS, len(sample) // ROWS_A_LANDMARK)
    means = kmeans(sample, count, "random", rounds=8, progress=progress)
    landmarks = means.cluster_centers_[
        np.bincount(means.labels_, minlength=count) >= (1 if few_columns else LEAST_ROWS)
    ]
    distances, near = nearest(landmarks, points, min(NEAREST_LANDMARKS, len(landmarks)), progress)
    weights = np.exp(-(FAST_DECAY if few_columns else SLOW_DECAY) * (distances / distances[:, -1:]) ** 2)
    membership = _sparse_rows(weights / weights.sum(axis=1, keepdims=True), near, len(landmarks))
    of_used = membership if len(used) == len(points) else membership[used]
    return Graph("landmarks", landmarks, (of_used.T @ of_used).tocsr(), membership), distances[:, -1]


def _sparse_rows(weights: Array, columns: Array, width: int) -> Matrix:
    starts = np.arange(0, weights.size + 1, weights.shape[1], dtype=np.int32)
    return sparse.csr_array((weights.ravel(), columns.ravel().astype(np.int32), starts), (len(weights), width))
