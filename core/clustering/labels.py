"""From a graph's eigenvectors to each point's cluster, and how good the clusters are."""

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score
from sklearn.neighbors import NearestNeighbors

from svdlab.core.arrays import Array
from svdlab.core.clustering.modes import LaplacianEigenpairs
from svdlab.core.engine import svd
from svdlab.core.qr import pivoted_qr
from svdlab.core.sampling import sample_rows

SILHOUETTE_POINTS = 3000  # it compares all pairs
KMEANS_POINTS = 50_000


def spectral_labels(modes: LaplacianEigenpairs, clusters: int) -> Array:
    """Each point's cluster, from 1 up in order of first appearance."""
    graph = modes.graph
    of_nodes = (
        _merged_components(modes, clusters) if modes.components.max() + 1 >= clusters else _grouped(modes, clusters)
    )
    votes = graph.membership @ sparse.csr_array((np.ones(len(of_nodes)), (np.arange(len(of_nodes)), of_nodes)))
    strongest = np.repeat(np.maximum.reduceat(votes.data, votes.indptr[:-1]), np.diff(votes.indptr))
    return _renumbered(np.maximum.reduceat(np.where(votes.data == strongest, votes.indices, 0), votes.indptr[:-1]))


def kmeans_labels(points: Array, clusters: int) -> Array:
    """Plain k-means on the points themselves."""
    sample = points[sample_rows(len(points), KMEANS_POINTS)]
    return _renumbered(KMeans(clusters, n_init=3, random_state=0).fit(sample).predict(points))


def silhouette(points: Array, labels: Array) -> float | None:
    """Measure the silhouette, on a sample of a large table. It is None for one cluster, or a cluster a point."""
    rows = sample_rows(len(points), SILHOUETTE_POINTS)
    return float(silhouette_score(points[rows], labels[rows])) if 1 < len(set(labels[rows])) < len(rows) else None


def _grouped(modes: LaplacianEigenpairs, clusters: int) -> Array:
    embedding, graph = modes.embedding(clusters), modes.graph
    if graph.kind == "textbook" or not graph.is_low_dimensional:
        means = KMeans(clusters, n_init=10, random_state=0)
    else:  # pivoted QR picks one node of each cluster, with no luck involved (Damle, Minden and Ying, 2019)
        vectors = modes.vectors[:, :clusters]
        factors = svd(vectors[pivoted_qr(vectors.T).pivots[:clusters]].T)
        means = KMeans(clusters, init=(factors.u @ factors.vt).T, n_init=1)
    weights = graph.membership.sum(axis=0) if graph.kind == "landmarks" else None
    return np.asarray(means.fit(embedding, sample_weight=weights).labels_)


def _merged_components(modes: LaplacianEigenpairs, clusters: int) -> Array:
    """Merge the small and near connected components, if there are more of them than clusters."""
    nodes, components = modes.graph.nodes, modes.components.copy()
    sizes = np.bincount(components, modes.graph.membership.sum(axis=0))
    if len(sizes) == clusters:
        return components
    gaps = np.full((len(sizes), len(sizes)), np.inf)
    for component, row in enumerate(gaps):
        distances = NearestNeighbors(n_neighbors=1).fit(nodes[components == component]).kneighbors(nodes)[0][:, 0]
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
