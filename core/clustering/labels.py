"""From a graph's eigenvectors to each point's cluster, and how good the clusters are."""

import numpy as np
from scipy import sparse

from svdlab.core.arrays import Array, Matrix
from svdlab.core.clustering.modes import LaplacianEigenpairs
from svdlab.core.clustering.neighbours import kmeans, nearest, squared_distances
from svdlab.core.clustering.threads import threads_for
from svdlab.core.engine import svd
from svdlab.core.qr import pivoted_qr
from svdlab.core.sampling import sample_rows
from svdlab.progress import Progress, silent

SILHOUETTE_POINTS = 3000  # it compares all pairs
KMEANS_POINTS = 50_000


def spectral_labels(modes: LaplacianEigenpairs, clusters: int, *, progress: Progress = silent) -> Array:
    """Each point's cluster, from 1 up in order of first appearance."""
    graph, own = modes.graph, modes.own_clusters(clusters)
    has_enough_components = modes.components.max() + 1 >= own
    of_nodes = _merged_components(modes, own, progress) if has_enough_components else _grouped(modes, own, progress)
    found = _strongest_clusters(graph.membership, of_nodes)
    if graph.distant is not None:
        found = np.where((graph.distant > 0) & (graph.distant <= clusters - own), -graph.distant, found)
    return _renumbered(found)


def kmeans_labels(points: Array, clusters: int, *, progress: Progress = silent) -> Array:
    """Plain k-means on the points themselves."""
    means = kmeans(points[sample_rows(len(points), KMEANS_POINTS)], clusters, tries=3, progress=progress)
    return _renumbered(nearest(means.cluster_centers_, points, 1, progress)[1][:, 0])


def silhouette(points: Array, labels: Array, *, progress: Progress = silent) -> float | None:
    """Measure the silhouette, on a sample of a large table. It is None for one cluster, or a cluster a point."""
    rows = sample_rows(len(points), SILHOUETTE_POINTS)
    points, (_, own, sizes) = points[rows], np.unique(labels[rows], return_inverse=True, return_counts=True)
    if not 1 < len(sizes) < len(rows):
        return None
    members, each = np.eye(len(sizes))[own], np.arange(len(rows))
    sums = np.vstack([np.sqrt(squares, out=squares) @ members for _, squares in squared_distances(points, progress)])
    within, sums[each, own] = sums[each, own] / np.maximum(sizes[own] - 1, 1), np.inf
    between = (sums / sizes).min(axis=1)
    return float(np.mean((sizes[own] > 1) * (between - within) / np.maximum(within, between).clip(1e-300)))


def _strongest_clusters(membership: Matrix, of_nodes: Array) -> Array:
    """Give each point the cluster in which most of its membership lies. SciPy's own argmax loops over the rows."""
    votes = membership @ sparse.csr_array((np.ones(len(of_nodes)), (np.arange(len(of_nodes)), of_nodes)))
    starts = votes.indptr[:-1]
    strongest = np.repeat(np.maximum.reduceat(votes.data, starts), np.diff(votes.indptr))
    return np.asarray(np.maximum.reduceat(np.where(votes.data == strongest, votes.indices, 0), starts))


def _grouped(modes: LaplacianEigenpairs, clusters: int, progress: Progress) -> Array:
    embedding, graph = modes.embedding(clusters), modes.graph
    weights = graph.membership.sum(axis=0) if graph.kind == "landmarks" else None
    if graph.kind == "textbook" or not graph.is_low_dimensional:
        return np.asarray(kmeans(embedding, clusters, tries=10, weights=weights, progress=progress).labels_)
    # Pivoted QR picks one node of each cluster, with no luck involved (Damle, Minden and Ying, 2019).
    vectors = modes.vectors[:, :clusters]
    with threads_for(vectors.size * clusters):
        factors = svd(vectors[pivoted_qr(vectors.T).pivots[:clusters]].T)
    centres = (factors.u @ factors.vt).T
    return np.asarray(kmeans(embedding, clusters, centres, weights=weights, progress=progress).labels_)


def _merged_components(modes: LaplacianEigenpairs, clusters: int, progress: Progress) -> Array:
    """Merge the small and near connected components, if there are more of them than clusters."""
    nodes, components = modes.graph.nodes, modes.components.copy()
    sizes = np.bincount(components, modes.graph.membership.sum(axis=0))
    if len(sizes) == clusters:
        return components
    gaps = np.full((len(sizes), len(sizes)), np.inf)
    for component, row in enumerate(gaps):
        distances = nearest(nodes[components == component], nodes, 1, progress)[0][:, 0]
        np.minimum.at(row, components[components != component], distances[components != component])
    for _ in range(len(sizes) - clusters):
        kept, gone = divmod(int(np.argmin(gaps * np.sqrt(np.minimum.outer(sizes, sizes) + 1))), len(sizes))
        components[components == gone], sizes[kept] = kept, sizes[kept] + sizes[gone]
        gaps[kept] = gaps[:, kept] = np.minimum(gaps[kept], gaps[gone])
        gaps[gone] = gaps[:, gone] = gaps[kept, kept] = np.inf
    return components


def _renumbered(labels: Array) -> Array:
    _, firsts, inverse = np.unique(labels, return_index=True, return_inverse=True)
    numbers: Array = np.argsort(np.argsort(firsts))[inverse] + 1
    return numbers
