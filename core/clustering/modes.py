"""The smallest eigenpairs of a graph's Laplacian, and the numbers of clusters that they suggest."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import connected_components

from svdlab.core.arrays import Array, signs
from svdlab.core.clustering.eigensolvers import normalised_eigenpairs, unnormalised_eigenpairs
from svdlab.core.clustering.graphs import Graph
from svdlab.progress import Progress, silent

# Eigenvalues below this share of the largest one computed are zero, as far as a count of clusters goes.
ZERO = 1e-4
# A distant group gets a cluster unless the eigengap without it is this many times as large.
DISTANT_ODDS = 2.0
# What stands for the eigengap of one cluster, whose eigenvalue is 0. Halving a round group gives gaps of up to 4.
SINGLE_GAP = 2.5


@dataclass(frozen=True, eq=False)
class LaplacianEigenpairs:
    """Ascending `eigenvalues`, their `vectors` as columns, and each node's connected component."""

    graph: Graph
    eigenvalues: Array
    vectors: Array
    components: Array

    @property
    def eigengaps(self) -> Array:
        """The eigengaps λₖ₊₁/λₖ for k = 2, 3, … Ratios find the true count far more often than differences do."""
        values = np.maximum(self.eigenvalues, ZERO * self.eigenvalues[-1] or 1)
        ratios: Array = values[2:] / values[1:-1]
        return ratios

    @property
    def counts_at_largest_gaps(self) -> list[int]:
        return [int(index) + 2 for index in np.argsort(-self.eigengaps, kind="stable")[:3]]

    @property
    def suggested_counts(self) -> list[int]:
        counts = self.counts_at_largest_gaps
        if not self.graph.distant_count:
            return counts
        with_distant = int(np.argmax(self._gaps_from_one)) + 1 + self.graph.distant_count
        return list(dict.fromkeys([with_distant, *counts]))[:3]

    @property
    def _gaps_from_one(self) -> Array:
        return np.append(1 if self.components.any() else SINGLE_GAP, self.eigengaps)

    def own_clusters(self, clusters: int) -> int:
        """Decide how many of the clusters lie in the graph. The others are distant groups."""
        counts = np.arange(1, len(self._gaps_from_one) + 1)
        least = max(clusters - self.graph.distant_count, 1)
        if least == clusters or least > counts[-1] or self.components.max() + 1 >= clusters:
            return min(clusters, len(self.graph.nodes))
        odds = self._gaps_from_one * DISTANT_ODDS ** np.clip(clusters - counts, 0, self.graph.distant_count)
        return min(least + int(np.argmax(odds[least - 1 :])), clusters)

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
        values, vectors = unnormalised_eigenpairs(graph.affinity, count, graph.is_low_dimensional, progress)
        return LaplacianEigenpairs(graph, values.clip(0), vectors * signs(vectors.T).T, np.zeros(len(vectors), int))
    # One component at a time, because each has a zero eigenvalue and Lanczos misses the copies of a repeated one.
    component_count, components = connected_components(graph.affinity, directed=False)
    each = max(count - component_count + 1, 1)
    found: list[tuple[float, Array, Array]] = []
    for component in range(component_count):
        progress(component, component_count)
        members = np.flatnonzero(components == component)
        affinity = graph.affinity[members][:, members] if component_count > 1 else graph.affinity
        values, vectors = normalised_eigenpairs(affinity, each, graph.is_low_dimensional, progress)
        found += [(value, members, vector) for value, vector in zip([0, *values[1:].clip(0)], vectors.T, strict=True)]
    lowest = sorted(found, key=lambda mode: (mode[0], -len(mode[1])))[:count]
    vectors = np.zeros((len(components), len(lowest)))
    for column, (_, members, vector) in enumerate(lowest):
        vectors[members, column] = vector
    values = np.array([value for value, _, _ in lowest], float)
    return LaplacianEigenpairs(graph, values, vectors * signs(vectors.T).T, components)
