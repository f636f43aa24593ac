"""Spectral clustering of a table's rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

from svdlab.core.arrays import Array, dense
from svdlab.core.clustering import graphs, labels, modes
from svdlab.core.clustering.modes import Modes
from svdlab.core.pca.components import pca
from svdlab.core.sampling import sample_rows
from svdlab.errors import InputError, LimitError
from svdlab.formats.limits import COMMAND_LIMITS, Limits
from svdlab.formats.tables import write_table
from svdlab.formats.tables.table import distinct_names, listed, quoted
from svdlab.jobs.observations import Observations
from svdlab.progress import Progress, silent, stage

# How far the spectrum goes, and with it the suggested counts, unless more clusters are asked for.
USUAL_CLUSTERS = 40
MOST_CLUSTERS = 200


@dataclass(frozen=True, eq=False)
class Points:
    """The observations, centred and perhaps standardised."""

    data: Observations
    values: Array


@dataclass(frozen=True, eq=False)
class Clusters:
    """`labels` run from 1, one for each row in use."""

    points: Points
    labels: Array
    silhouette: float | None

    @property
    def sizes(self) -> Array:
        return np.bincount(self.labels)[1:]


def to_points(data: Observations, *, scale: bool = True) -> Points:
    centred = data.values - data.values.mean(axis=0)
    return Points(data, centred / centred.std(axis=0, ddof=1) if scale else centred)


def typical_sigma(points: Points) -> float:
    return float(f"{graphs.typical_spacing(points.values[sample_rows(len(points.values), 5000)]):.2g}")


def find_modes(
    points: Points,
    sigma: float | None = None,
    clusters: int = USUAL_CLUSTERS,
    *,
    limits: Limits = COMMAND_LIMITS,
    progress: Progress = silent,
) -> Modes:
    """Enough for so many clusters: of the textbook's graph if `sigma` is given, and otherwise of the default one."""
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
        graph = graphs.textbook_graph(points.values, sigma)
    return modes.lowest_modes(graph, max(clusters, USUAL_CLUSTERS) + 1, progress=stage(progress, 0.8, 1))


def most_clusters(found: Modes) -> int:
    return min(len(found.graph.nodes), MOST_CLUSTERS)


def cluster(points: Points, found: Modes, clusters: int) -> Clusters:
    return _scored(points, labels.spectral_labels(found, min(clusters, most_clusters(found))))


def cluster_by_kmeans(points: Points, clusters: int) -> Clusters:
    return _scored(points, labels.kmeans_labels(points.values, clusters))


def agreement(clusters: Clusters, column: str) -> float:
    """The adjusted Rand index against a column of true groups, over the rows that have one."""
    table = clusters.points.data.table
    if column not in table.frame.columns:
        raise InputError(
            f"{table.name} has no column {quoted(column)}: choose from {listed(list(table.frame.columns))}."
        )
    truth = pd.factorize(clusters.points.data.column(column))[0]
    return float(adjusted_rand_score(truth[truth >= 0], clusters.labels[truth >= 0]))


def coordinates(points: Points) -> tuple[Array, list[str]]:
    """Where to draw the points, and the axes' names: the columns themselves, or above three their first components."""
    data = points.data
    if len(data.columns) <= graphs.FEW_COLUMNS:
        return data.values, list(data.columns)
    model = pca(points.values, 2, scale=False)
    return model.scores(points.values), [f"PC{at + 1} ({share:.1%})" for at, share in enumerate(model.explained)]


def sorted_affinity(found: Modes, clusters: Clusters, side: int = 200) -> Array:
    """The affinity with its nodes in order of cluster, summed in blocks down to `side` × `side` at most."""
    graph = found.graph
    of_nodes = np.rint(graph.ties.T @ clusters.labels / np.maximum(graph.ties.sum(axis=0), 1e-12))
    # Shuffled within a cluster, which then shows as a block and not as a thin line.
    order = np.argsort(of_nodes + np.random.default_rng(0).random(len(of_nodes)))
    blocks = sparse.csr_array(
        (np.ones(len(order)), (np.arange(len(order)) * min(side, len(order)) // len(order), order))
    )
    return dense(blocks @ graph.affinity @ blocks.T)


def clusters_file(clusters: Clusters, suffix: str) -> bytes:
    """The table as it was read, with a column `cluster` that is empty where a row was dropped."""
    data = clusters.points.data
    frame = data.table.frame
    numbers = data.in_all_rows(pd.DataFrame({"cluster": pd.array(clusters.labels, "Int64")}))
    own = frame.set_axis(distinct_names(["cluster", *frame.columns])[1:], axis=1)
    return write_table(pd.concat([own, numbers], axis=1), suffix, index=bool(data.table.how.row_names))


def _scored(points: Points, found: Array) -> Clusters:
    return Clusters(points, found, labels.silhouette(points.values, found))
