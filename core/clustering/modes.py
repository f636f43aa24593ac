"""The eigenvectors of a graph's Laplacian that have the smallest eigenvalues."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import scipy.linalg
from scipy import sparse
from scipy.sparse.csgraph import connected_components, shortest_path
from scipy.sparse.linalg import LinearOperator, eigsh, splu

from svdlab.core.arrays import Array, Matrix, signs
from svdlab.core.clustering.graphs import Graph
from svdlab.progress import Progress, silent

DENSE_NODES, DENSE_TEXTBOOK_NODES, CHOLESKY_BLOCK = 150, 1500, 256
# A graph that takes this many steps to cross is thin, so its factors stay sparse. A compact one's would fill up.
# That does no harm up to FACTORED_NODES.
THIN_STEPS, FACTORED_NODES = 14, 1000
SHIFT = 1e-8  # makes the Laplacian invertible

# Eigenvalues below this share of the largest one computed are zero, as far as a count of clusters goes.
ZERO = 1e-4
# A distant group gets a cluster unless the eigengap without it is this many times as large.
DISTANT_ODDS = 2.0
# What stands for the eigengap of one cluster, whose eigenvalue is 0. Halving a plain cloud gives gaps of up to 4.
SINGLE_GAP = 2.5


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
        counts = [int(index) + 2 for index in np.argsort(-self.jumps, kind="stable")[:3]]
        if not self.graph.distant_count:
            return counts
        with_distant = int(np.argmax(self._gaps_from_one)) + 1 + self.graph.distant_count
        return list(dict.fromkeys([with_distant, *counts]))[:3]

    @property
    def _gaps_from_one(self) -> Array:
        return np.append(1 if self.components.any() else SINGLE_GAP, self.jumps)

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
        values, vectors = _of_textbook(graph.affinity, count, progress)
        return LaplacianEigenpairs(graph, values.clip(0), vectors * signs(vectors.T).T, np.zeros(len(vectors), int))
    # Part by part, because each has a zero eigenvalue and Lanczos misses the copies of a repeated one.
    component_count, components = connected_components(graph.affinity, directed=False)
    found: list[tuple[float, Array, Array]] = []
    for component in range(component_count):
        progress(component, component_count)
        members = np.flatnonzero(components == component)
        affinity = graph.affinity[members][:, members] if component_count > 1 else graph.affinity
        values, vectors = _of_connected(
            affinity, max(count - component_count + 1, 1), graph.is_low_dimensional, progress
        )
        found += [(value, members, vector) for value, vector in zip([0, *values[1:].clip(0)], vectors.T, strict=True)]
    lowest = sorted(found, key=lambda mode: (mode[0], -len(mode[1])))[:count]
    vectors = np.zeros((len(components), len(lowest)))
    for column, (_, members, vector) in enumerate(lowest):
        vectors[members, column] = vector
    return LaplacianEigenpairs(
        graph, np.array([mode[0] for mode in lowest], float), vectors * signs(vectors.T).T, components
    )


def _of_connected(affinity: Matrix, count: int, is_low_dimensional: bool, progress: Progress) -> tuple[Array, Array]:
    size, degrees = affinity.shape[0], np.maximum(affinity.sum(axis=1), 1e-300)
    if count == 1:
        return np.zeros(1), np.sqrt(degrees / degrees.sum())[:, None]
    scaling = sparse.diags_array(degrees**-0.5)
    normalised = scaling @ affinity @ scaling
    if size <= max(DENSE_NODES, 4 * count):
        return _lowest(np.eye(size) - normalised.toarray(), count)
    if (
        not is_low_dimensional
        and size > FACTORED_NODES
        and shortest_path(affinity, unweighted=True, indices=0).max() < THIN_STEPS
    ):
        values, vectors = _largest(normalised.dot, size, count, progress)
        return 1 - values, vectors
    # The eigenvalues lie too close for plain Lanczos, and far apart after inversion.
    shifted = ((1 + SHIFT) * sparse.eye_array(size) - normalised).tocsc()
    factors = splu(shifted, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
    values, vectors = _largest(factors.solve, size, count, progress)
    return 1 / values - SHIFT, vectors


def _of_textbook(affinity: Array, count: int, progress: Progress) -> tuple[Array, Array]:
    """Decompose D − S. A large one is inverted by Cholesky's method in blocks, since LAPACK cannot be interrupted."""
    size, degrees, matrix = len(affinity), affinity.sum(axis=1), -affinity
    matrix[np.diag_indices(size)] += degrees
    if size <= DENSE_TEXTBOOK_NODES:
        return _lowest(matrix, count)
    matrix[np.diag_indices(size)] += (shift := SHIFT * degrees.max())
    for top in range(0, size, CHOLESKY_BLOCK):
        progress(top, size)
        end = top + CHOLESKY_BLOCK
        panel = matrix[top:, top:end] - matrix[top:, :top] @ matrix[top:end, :top].T
        corner = np.linalg.cholesky(panel[:CHOLESKY_BLOCK])
        matrix[top:, top:end] = scipy.linalg.solve_triangular(corner, panel.T, lower=True).T
    solve = partial(scipy.linalg.cho_solve, (matrix.T, False), check_finite=False)
    values, vectors = _largest(solve, size, count, progress)
    return 1 / values - shift, vectors


def _lowest(matrix: Array, count: int) -> tuple[Array, Array]:
    values, vectors = scipy.linalg.eigh(matrix, subset_by_index=(0, min(count, len(matrix)) - 1))
    return values, vectors


def _largest(product: Callable[[Array], Array], size: int, count: int, progress: Progress) -> tuple[Array, Array]:
    """Run Lanczos, with progress at every product. The eigenvalues descend."""
    steps = itertools.count()

    def reporting(vector: Array) -> Array:
        progress(done := next(steps), done + 3 * count)
        return product(vector)

    operator = LinearOperator((size, size), reporting, dtype=float)
    values, vectors = eigsh(operator, count, which="LA", tol=1e-8, rng=np.random.default_rng(0))
    return values[::-1], vectors[:, ::-1]
