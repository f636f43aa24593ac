"""The eigenvectors of a graph's Laplacian that have the smallest eigenvalues."""

from dataclasses import dataclass

import numpy as np
import scipy.linalg
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import eigsh

from svdlab.core.arrays import Array, Matrix, signs
from svdlab.core.clustering.graphs import Graph
from svdlab.progress import Progress, silent

DENSE_NODES = 400

# Eigenvalues below this share of the largest one computed are zero, as far as a count of clusters goes.
ZERO = 1e-4


@dataclass(frozen=True, eq=False)
class LaplacianEigenpairs:
    """Ascending `eigenvalues`, their `vectors` as columns, and each node's connected component."""

    graph: Graph
    eigenvalues: Array
    vectors: Array
    components: Array

    @property
    def jumps(self) -> Array:
        """The eigengaps λₖ₊₁/λₖ for k = 2, 3, … Ratios find the true count far more often than differences do."""
        values = np.maximum(self.eigenvalues, ZERO * self.eigenvalues[-1] or 1)
        ratios: Array = values[2:] / values[1:-1]
        return ratios

    @property
    def suggested_counts(self) -> list[int]:
        return [int(index) + 2 for index in np.argsort(-self.jumps, kind="stable")[:3]]

    def embedding(self, clusters: int) -> Array:
        """The rows that k-means groups. The book skips the constant vector and takes the next k."""
        if self.graph.kind == "textbook":
            return self.vectors[:, 1 : clusters + 1]
        vectors = self.vectors[:, :clusters]
        lengths = (
            np.linalg.norm(vectors, axis=1)
            if self.graph.is_low_dimensional
            else np.sqrt(self.graph.affinity.sum(axis=1))
        )
        embedding: Array = vectors / np.where(lengths > 0, lengths, 1)[:, None]
        return embedding


def lowest_modes(graph: Graph, count: int, *, progress: Progress = silent) -> LaplacianEigenpairs:
    """Find the smallest eigenpairs of L = D − S for the textbook's graph, and otherwise of I − D^−½ S D^−½."""
    count = min(count, len(graph.nodes))
    if graph.kind == "textbook":
        laplacian = np.diag(graph.affinity.sum(axis=1)) - graph.affinity
        values, vectors = scipy.linalg.eigh(laplacian, subset_by_index=(0, count - 1))
        return LaplacianEigenpairs(graph, values.clip(0), vectors * signs(vectors.T).T, np.zeros(len(vectors), int))
    # Part by part, because each has a zero eigenvalue and Lanczos misses the copies of a repeated one.
    component_count, components = connected_components(graph.affinity, directed=False)
    found: list[tuple[float, Array, Array]] = []
    for component in range(component_count):
        progress(component, component_count)
        members = np.flatnonzero(components == component)
        values, vectors = _of_connected(graph.affinity[members][:, members], max(count - component_count + 1, 1))
        found += [(value, members, vector) for value, vector in zip([0, *values[1:].clip(0)], vectors.T, strict=True)]
    lowest = sorted(found, key=lambda mode: (mode[0], -len(mode[1])))[:count]
    vectors = np.zeros((len(components), len(lowest)))
    for column, (_, members, vector) in enumerate(lowest):
        vectors[members, column] = vector
    return LaplacianEigenpairs(
        graph, np.array([mode[0] for mode in lowest], float), vectors * signs(vectors.T).T, components
    )


def _of_connected(affinity: Matrix, count: int) -> tuple[Array, Array]:
    size = affinity.shape[0]
    scaling = sparse.diags_array(np.maximum(affinity.sum(axis=1), 1e-300) ** -0.5)
    laplacian = sparse.eye_array(size) - scaling @ affinity @ scaling
    if size <= max(DENSE_NODES, 4 * count):
        values, vectors = np.linalg.eigh(laplacian.toarray())
    else:  # the eigenvalues lie too close for plain Lanczos, and far apart after inversion
        values, vectors = eigsh(laplacian.tocsc(), count, sigma=-1e-8, tol=1e-8, rng=np.random.default_rng(0))
    order = np.argsort(values)[:count]
    return values[order], vectors[:, order]
