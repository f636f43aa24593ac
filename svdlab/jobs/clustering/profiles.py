"""What sets each cluster apart."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.cluster.hierarchy import leaves_list, linkage

from svdlab.core.arrays import Array
from svdlab.core.sampling import sample_rows
from svdlab.formats.tables import write_table
from svdlab.formats.tables.numbers import as_text
from svdlab.jobs.clustering import Clusters

MOST_CATEGORIES = 50
# A trait is named if its test value, a z-score of the cluster's mean, is beyond this, and it is among the first few.
NOTABLE, NAMED = 2.0, 4
LEAST_DEVIATIONS, LEAST_SHARE = 0.2, 0.05  # in a large table, any difference passes the test
MAPPED_ROWS, MAPPED_COLUMNS = 300, 40


@dataclass(frozen=True, eq=False)
class Profiles:
    """By cluster: the variables' `means`, those as z-scores (`deviations`), and the categories' `shares`."""

    sizes: Array
    means: pd.DataFrame
    deviations: pd.DataFrame
    shares: pd.DataFrame


@dataclass(frozen=True, eq=False)
class HeatMap:
    """Standardised `cells`, variables × rows, with the rows in order of their `clusters`."""

    cells: pd.DataFrame
    clusters: Array


def profile(clusters: Clusters) -> Profiles:
    data, sizes, labels = clusters.points.data, clusters.sizes, clusters.labels - 1
    averaging = sparse.csr_array((1 / sizes[labels], (labels, np.arange(len(labels)))))
    index = pd.RangeIndex(1, len(sizes) + 1, name="cluster")
    means, spread = pd.DataFrame(averaging @ data.values, index, list(data.columns)), data.values.std(axis=0, ddof=1)
    shares: dict[str, Array] = {}
    for name in map(str, data.annotations):
        codes, levels = pd.factorize(data.column(name), sort=True)
        if 1 < len(levels) <= min(MOST_CATEGORIES, len(labels) / 2):
            shares |= {f"{name}: {as_text(level)}": averaging @ (codes == at) for at, level in enumerate(levels)}
    deviations = (means - data.values.mean(axis=0)) / np.where(spread > 0, spread, 1)
    return Profiles(sizes, means, deviations, pd.DataFrame(shares, index))


def summary_table(found: Profiles) -> pd.DataFrame:
    """Name each cluster's high and low variables and its frequent categories, as FactoMineR's catdes finds them."""
    total, rows = found.sizes.sum(), []
    overall = found.sizes @ found.shares.to_numpy(float) / total
    for size, (_, deviations), shares in zip(
        found.sizes, found.deviations.iterrows(), found.shares.to_numpy(float), strict=True
    ):
        error = np.sqrt((total - size) / (size * (total - 1)))
        notable = deviations[deviations.abs() > max(NOTABLE * error, LEAST_DEVIATIONS)]
        excess = (shares - overall) / np.sqrt(overall * (1 - overall))
        frequent = [
            at for at in np.argsort(-excess) if excess[at] > NOTABLE * error and shares[at] > overall[at] + LEAST_SHARE
        ]
        categories = (
            f"{found.shares.columns[at]} ({shares[at]:.0%}, overall {overall[at]:.0%})" for at in frequent[:NAMED]
        )
        rows.append(
            {
                "Rows": int(size),
                "Share": f"{size / total:.1%}",
                "High": _named(notable[notable > 0].nlargest(NAMED)),
                "Low": _named(notable[notable < 0].nsmallest(NAMED)),
            }
            | ({"Frequent categories": "; ".join(categories)} if len(overall) else {})
        )
    return pd.DataFrame(rows, found.means.index.rename("Cluster"))


def most_distinct_columns(found: Profiles) -> Array:
    """Choose the variables that differ most between the clusters."""
    return np.sort(np.argsort(-(found.sizes @ found.deviations.to_numpy() ** 2), kind="stable")[:MAPPED_COLUMNS])


def heat_map(clusters: Clusters, found: Profiles) -> HeatMap:
    """Sample each cluster, and order its rows and all the variables by Ward's hierarchical clustering."""
    data, columns = clusters.points.data, most_distinct_columns(found)
    values = data.values[:, columns]
    values = (values - values.mean(axis=0)) / values.std(axis=0, ddof=1).clip(1e-300)
    parts = []
    for number, size in enumerate(found.sizes, 1):
        share = max(size * MAPPED_ROWS // len(values), 3)
        members = np.flatnonzero(clusters.labels == number)[sample_rows(size, share)]
        parts.append(members[_leaf_order(values[members])])
    rows = np.concatenate(parts)
    cells = pd.DataFrame(values[rows].T, [data.columns[at] for at in columns], data.names(rows))
    return HeatMap(cells.iloc[_leaf_order(values[rows].T)], clusters.labels[rows])


def profiles_file(clusters: Clusters, suffix: str) -> bytes:
    """Write a row for each variable's means and each category's shares, under one of the clusters' sizes."""
    found = profile(clusters)
    table = pd.concat([pd.Series(found.sizes, found.means.index, name="(rows)"), found.means, found.shares], axis=1)
    return write_table(table.T.add_prefix("cluster ").rename_axis("variable"), suffix, index=True)


def _named(deviations: "pd.Series[float]") -> str:
    return ", ".join(f"{name} ({value:+.1f})" for name, value in deviations.items())


def _leaf_order(rows: Array) -> Array:
    return np.asarray(leaves_list(linkage(rows, "ward")) if len(rows) > 2 else np.arange(len(rows)))
