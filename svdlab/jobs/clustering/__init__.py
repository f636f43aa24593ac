"""Spectral clustering of a table's rows."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

from svdlab.choices.clustering import MOST_CLUSTERS
from svdlab.core.arrays import Array, dense
from svdlab.core.clustering import graphs, labels, modes
from svdlab.core.clustering.modes import LaplacianEigenpairs
from svdlab.core.pca.components import pca
from svdlab.core.sampling import sample_rows
from svdlab.errors import InputError, LimitError
from svdlab.formats.limits import COMMAND_LIMITS, Limits
from svdlab.formats.tables import Table, write_table
from svdlab.jobs.observations import Observations, nothing_varies, observe
from svdlab.jobs.observations.preparation import USUAL, Preparation
from svdlab.jobs.steps import StepRunner, run_directly
from svdlab.progress import Progress, silent, stage
from svdlab.wording import counted, unique_names

# How far the spectrum goes, and with it the suggested counts, unless more clusters are asked for.
USUAL_CLUSTERS = 40


# None for the default graph; for the textbook's, its kernel's width or the typical distance between neighbours.
Sigma = float | Literal["typical"] | None


@dataclass(frozen=True, eq=False)
class Points:
    """The observations, centred and perhaps standardised."""

    data: Observations
    values: Array


@dataclass(frozen=True, eq=False)
class Clusters:
    """A cluster for each row in use, from 1. `ari` compares them with the true groups, if there are any."""

    points: Points
    labels: Array
    silhouette: float | None
    ari: float | None

    @property
    def sizes(self) -> Array:
        return np.bincount(self.labels)[1:]


@dataclass(frozen=True, eq=False)
class Clustering:
    """Clusters with the graph behind them. `sigma` is the width of the textbook's kernel, if that was used."""

    clusters: Clusters
    eigenpairs: LaplacianEigenpairs
    sigma: float | None
    notes: tuple[str, ...]


def cluster_table(
    table: Table,
    preparation: Preparation = USUAL,
    count: int | None = None,
    sigma: Sigma = None,
    *,
    progress: Progress = silent,
    run: StepRunner = run_directly,
) -> Clustering:
    """Prepare a table, and cluster its rows."""
    data = run("Preparing the table", observe, table, preparation, progress=progress)
    return cluster_observations(data, count, sigma, progress=progress, run=run)


def cluster_observations(
    data: Observations,
    count: int | None = None,
    sigma: Sigma = None,
    *,
    progress: Progress = silent,
    run: StepRunner = run_directly,
) -> Clustering:
    """Find `count` clusters, or as many as the spectrum suggests."""
    if count is not None and not 1 <= count <= MOST_CLUSTERS:
        raise InputError(f"The number of clusters must be from 1 to {MOST_CLUSTERS}, not {count}.")
    if not np.ptp(data.values, axis=0).any():
        raise nothing_varies(data.table.name)
    points = run("Centring the rows", to_points, data)
    width = run("Measuring distances", typical_sigma, points, progress=progress) if sigma == "typical" else sigma
    computed = USUAL_CLUSTERS if (count or 0) <= USUAL_CLUSTERS else MOST_CLUSTERS
    eigenpairs = run("Building the graph", find_eigenpairs, points, width, computed, progress=progress)
    clusters = run("Clustering", cluster, points, eigenpairs, count or suggested_count(eigenpairs), progress=progress)
    found = len(clusters.sizes)
    fewer = [f"The table has room for only {counted(found, 'cluster')}."] if found < (count or 0) else []
    distant = found - eigenpairs.own_clusters(found)
    small = [f"Small groups far from all other rows make {counted(distant, 'cluster')}."] if distant else []
    return Clustering(clusters, eigenpairs, width, (*data.table.notes, *data.notes, *fewer, *small))


def to_points(data: Observations) -> Points:
    centred = data.values - data.values.mean(axis=0)
    scale = data.preparation.scale
    deviations = centred.std(axis=0, ddof=1) ** (0.5 if scale == "pareto" else 1) if scale else 1
    return Points(data, centred / np.where(deviations, deviations, 1))


def typical_sigma(points: Points, *, progress: Progress = silent) -> float:
    sample = points.values[sample_rows(len(points.values), 5000)]
    return float(f"{graphs.typical_spacing(sample, progress=progress):.2g}")


def find_eigenpairs(
    points: Points,
    sigma: float | None = None,
    clusters: int = USUAL_CLUSTERS,
    *,
    limits: Limits = COMMAND_LIMITS,
    progress: Progress = silent,
) -> LaplacianEigenpairs:
    """Find eigenpairs for so many clusters: of the textbook's graph if `sigma` is given, else of the default one."""
    if sigma is None:
        graph = graphs.default_graph(points.values, progress=stage(progress, 0, 0.8))
    elif not sigma > 0:
        raise InputError(f"σ must be above 0, not {sigma:g}.")
    elif len(points.values) > (most := int(limits.cells**0.5)):
        raise LimitError(
            f"The textbook's graph joins all pairs, so it takes {most:,} rows and {points.data.table.name} has "
            f"{len(points.values):,}: use the default graph, or raise SVDLAB_MAX_CELLS."
        )
    else:
        graph = graphs.textbook_graph(points.values, sigma, progress=stage(progress, 0, 0.8))
    return modes.lowest_modes(graph, max(clusters, USUAL_CLUSTERS) + 1, progress=stage(progress, 0.8, 1))


def most_clusters(found: LaplacianEigenpairs) -> int:
    return min(len(found.graph.nodes) + found.graph.distant_count, MOST_CLUSTERS)


def suggested_count(found: LaplacianEigenpairs) -> int:
    return next(iter(found.suggested_counts), 2)


def cluster(points: Points, found: LaplacianEigenpairs, clusters: int, *, progress: Progress = silent) -> Clusters:
    numbers = labels.spectral_labels(found, min(clusters, most_clusters(found)), progress=progress)
    return _scored(points, numbers, progress)


def cluster_by_kmeans(points: Points, clusters: int, *, progress: Progress = silent) -> Clusters:
    return _scored(points, labels.kmeans_labels(points.values, clusters, progress=progress), progress)


def _adjusted_rand_index(data: Observations, column: str, found: Array) -> float:
    """Compare with a column of true groups, over the rows that have one."""
    truth = pd.factorize(data.column(column))[0]
    return float(adjusted_rand_score(truth[truth >= 0], found[truth >= 0]))


def coordinates(points: Points, *, progress: Progress = silent) -> tuple[Array, list[str]]:
    """Where to draw the points, and the axes' names: the columns themselves, or above three their first components."""
    data = points.data
    if len(data.columns) <= graphs.FEW_COLUMNS:
        return data.values, list(data.columns)
    model = pca(points.values, 2, scale=False, progress=progress)
    return model.scores(points.values), [f"PC{at + 1} ({share:.1%})" for at, share in enumerate(model.explained)]


def sorted_affinity(found: LaplacianEigenpairs, clusters: Clusters, side: int = 200) -> Array:
    """The affinity with its nodes in order of cluster, summed in blocks down to `side` × `side` at most."""
    graph = found.graph
    of_nodes = np.rint(graph.membership.T @ clusters.labels / np.maximum(graph.membership.sum(axis=0), 1e-12))
    # Shuffled within a cluster, which then shows as a block and not as a thin line.
    order = np.argsort(of_nodes + np.random.default_rng(0).random(len(of_nodes)))
    blocks = sparse.csr_array(
        (np.ones(len(order)), (np.arange(len(order)) * min(side, len(order)) // len(order), order))
    )
    return dense(blocks @ graph.affinity @ blocks.T)


def clusters_file(clusters: Clusters, suffix: str, with_kmeans: bool = False, *, progress: Progress = silent) -> bytes:
    """The table as it was read, its added annotations, and a column `cluster` that is empty where a row was dropped."""
    data, found = clusters.points.data, {"cluster": clusters.labels}
    if with_kmeans:
        found["k-means"] = labels.kmeans_labels(clusters.points.values, len(clusters.sizes), progress=progress)
    frame = pd.concat([data.table.frame, data.added], axis=1)
    numbers = data.in_all_rows(pd.DataFrame(found, dtype="Int64"))
    own = frame.set_axis(unique_names([*found, *frame.columns])[len(found) :], axis=1)
    return write_table(pd.concat([own, numbers], axis=1), suffix, index=bool(data.table.how.row_names))


def _scored(points: Points, found: Array, progress: Progress) -> Clusters:
    label = points.data.preparation.label
    ari = _adjusted_rand_index(points.data, label, found) if label else None
    return Clusters(points, found, labels.silhouette(points.values, found, progress=progress), ari)
