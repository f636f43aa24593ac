"""Similarity graphs of points."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.metrics import pairwise_distances
from sklearn.neighbors import NearestNeighbors

from svdlab.core.arrays import Array, Matrix
from svdlab.core.sampling import sample_rows
from svdlab.progress import Progress, silent

# Up to this many columns, points draw shapes, which want a tight graph; above, clouds, which want a loose one.
FEW_COLUMNS = 3
TIGHT, LOOSE = 4.0, 0.5  # how fast a weight falls with the squared distance

# With more distinct points, near neighbours are too near to show the shapes, and landmarks do better and faster.
MOST_NODES = 5000

LANDMARKS, LANDMARK_SAMPLE, NEAREST_LANDMARKS = 1000, 20_000, 5

# A point whose neighbourhood is this many times as wide as its neighbours' would take a cluster for itself.
OUTLYING = 5

LINE_NODES = 100
BAND = 50_000


@dataclass(frozen=True, eq=False)
class Graph:
    """A similarity graph. `affinity` joins the `nodes`, and each row of `membership` shares a point among them."""

    kind: Literal["neighbours", "landmarks", "textbook"]
    nodes: Array
    affinity: Matrix
    membership: Matrix

    @property
    def is_low_dimensional(self) -> bool:
        return bool(self.nodes.shape[1] <= FEW_COLUMNS)


def default_graph(points: Array, *, progress: Progress = silent) -> Graph:
    """Join nearest neighbours, with duplicates merged; or landmarks, if that graph would be too large."""
    sample = points[sample_rows(len(points), LANDMARK_SAMPLE)]
    if points.shape[1] == 1:
        return _line_graph(points, sample, progress)
    distinct = np.unique(sample, axis=0)
    if len(distinct) > MOST_NODES:
        return _landmark_graph(points, distinct, progress)
    nodes = _without_outliers(distinct)
    return Graph("neighbours", nodes, _neighbour_affinity(nodes), _nearest_membership(nodes, points, progress))


def textbook_graph(points: Array, sigma: float) -> Graph:
    """Join all points, by S = exp(−d²/2σ²)."""
    affinity = np.exp(-((pairwise_distances(points) / sigma) ** 2) / 2)
    return Graph("textbook", points, affinity, sparse.eye_array(len(points), format="csr"))


def typical_spacing(points: Array) -> float:
    """The median distance to the 7th neighbour, which is a fair first σ."""
    distinct = np.unique(points, axis=0)
    return float(np.median(_neighbours(distinct, 7)[0][:, -1]))


def _neighbour_affinity(nodes: Array) -> Matrix:
    """Weigh neighbours by exp(−c·d²/σᵢσⱼ), where σ follows the density (Zelnik-Manor and Perona, 2004)."""
    shapes = nodes.shape[1] <= FEW_COLUMNS
    count, sharpness = (15, TIGHT) if shapes else (10, LOOSE)
    distances, neighbours = _neighbours(nodes, min(count, max(len(nodes) // 5, 2)))
    spacing = distances[:, min(6, distances.shape[1] - 1)]
    exponents = sharpness * (distances / spacing[:, None]) * (distances / spacing[neighbours])
    # Capped, so that no edge rounds to nothing and leaves a node alone.
    weights = _rows(np.exp(-exponents.clip(max=30)), neighbours, len(nodes))
    return weights.maximum(weights.T) if shapes else (weights + weights.T) / 2


def _without_outliers(nodes: Array) -> Array:
    if len(nodes) < 30:
        return nodes
    distances, neighbours = _neighbours(nodes, 15)
    spacing = distances[:, 3]  # so that five points together count as a group
    inliers: Array = nodes[spacing <= OUTLYING * np.median(spacing[neighbours], axis=1)]
    return inliers


def _line_graph(points: Array, sample: Array, progress: Progress) -> Graph:
    """Join the quantiles of one variable. They keep its density, and even out the gaps that arise by chance."""
    count = min(len(sample), LINE_NODES)
    nodes = np.unique(np.quantile(sample, (np.arange(count) + 0.5) / count, method="inverted_cdf"))[:, None]
    nodes = nodes if len(nodes) > 1 else np.unique(sample)[:, None]
    return Graph("neighbours", nodes, _neighbour_affinity(nodes), _nearest_membership(nodes, points, progress))


def _nearest_membership(nodes: Array, points: Array, progress: Progress) -> Matrix:
    nearest = _nearest(nodes, points, 1, progress)[1]
    return _rows(np.ones(nearest.shape), nearest, len(nodes))


def _landmark_graph(points: Array, sample: Array, progress: Progress) -> Graph:
    """Join landmarks by ZᵀZ, where Z is the membership of the points (Chen and Cai, 2011)."""
    landmarks = KMeans(LANDMARKS, init="random", n_init=1, max_iter=8, random_state=0).fit(sample).cluster_centers_
    distances, nearest = _nearest(landmarks, points, NEAREST_LANDMARKS, progress)
    weights = np.exp(-(TIGHT if points.shape[1] <= FEW_COLUMNS else LOOSE) * (distances / distances[:, -1:]) ** 2)
    membership = _rows(weights / weights.sum(axis=1, keepdims=True), nearest, LANDMARKS)
    return Graph("landmarks", landmarks, (membership.T @ membership).tocsr(), membership)


def _neighbours(nodes: Array, count: int) -> tuple[Array, Array]:
    distances, neighbours = NearestNeighbors(n_neighbors=min(count, len(nodes) - 1)).fit(nodes).kneighbors()
    return _positive(distances), neighbours


def _nearest(nodes: Array, points: Array, count: int, progress: Progress) -> tuple[Array, Array]:
    # A tree beats matrix products only in few dimensions.
    method = "kd_tree" if nodes.shape[1] <= 6 else "brute"
    index, found = NearestNeighbors(n_neighbors=count, algorithm=method, n_jobs=-1).fit(nodes), []
    for top in range(0, len(points), BAND):
        progress(top, len(points))
        found.append(index.kneighbors(points[top : top + BAND]))
    distances, nearest = map(np.vstack, zip(*found, strict=True))
    return _positive(distances), nearest


def _positive(distances: Array) -> Array:
    """Keep distances above zero, to which those from matrix products can round."""
    positive: Array = np.maximum(distances, 1e-12 * distances.max() or 1)
    return positive


def _rows(weights: Array, columns: Array, width: int) -> Matrix:
    starts = np.arange(0, weights.size + 1, weights.shape[1], dtype=np.int32)
    return sparse.csr_array((weights.ravel(), columns.ravel().astype(np.int32), starts), (len(weights), width))
