"""Principal components of a table, and the tables that report them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from svdlab.core.arrays import Array
from svdlab.core.pca import components, diagnostics
from svdlab.core.pca.components import Pca
from svdlab.core.pca.diagnostics import Distances
from svdlab.errors import InputError
from svdlab.formats.tables import Table, write_table
from svdlab.formats.tables.table import listed
from svdlab.jobs.observations import Observations, dropped, not_measured
from svdlab.progress import Progress, silent

# The page computes all the components of a table up to this many, and the first ones of a larger table.
ALL_UP_TO, FIRST = 300, 50


@dataclass(frozen=True, eq=False)
class Analysis:
    data: Observations
    model: Pca


@dataclass(frozen=True, eq=False)
class Placed:
    """Rows among the first components, and the limits beyond which they are outliers."""

    data: Observations
    distances: Distances
    t2_limit: float
    q_limit: float

    @property
    def outlying(self) -> Array:
        """The larger of each row's T² and Q, as a multiple of its limit."""
        return np.asarray(np.maximum(self.distances.t2 / self.t2_limit, self.distances.q / self.q_limit))


def analyse(
    data: Observations, rank: int | None = None, *, scale: bool = True, progress: Progress = silent
) -> Analysis:
    return Analysis(data, components.pca(data.values, rank, scale=scale, progress=progress))


def page_rank(data: Observations) -> int | None:
    return None if min(data.values.shape) <= ALL_UP_TO else FIRST


def chance(analysis: Analysis, *, progress: Progress = silent) -> Array:
    return diagnostics.chance_eigenvalues(analysis.model, progress=progress)


def place(analysis: Analysis, rank: int) -> Placed:
    distances = diagnostics.distances(analysis.model, analysis.data.values, rank)
    return Placed(analysis.data, distances, *diagnostics.outlier_limits(distances))


def new_rows(analysis: Analysis, table: Table) -> Observations:
    """The analysis's columns in a second table, by name."""
    columns = analysis.data.columns
    if missing := [column for column in columns if column not in table.frame.columns]:
        raise InputError(f"{table.name} lacks {listed(missing)}: new rows need every column that the PCA uses.")
    values = table.numbers(columns)
    rows = np.flatnonzero(~np.isnan(values).any(axis=1))
    if not len(rows):
        raise InputError(f"Every row of {table.name} has a gap: fill them in.")
    notes = (f"{table.name}: {dropped(len(values), len(rows))}",) if len(rows) < len(values) else ()
    return Observations(table, columns, rows, values[rows], notes, (*table.text_columns, *not_measured(table.frame)))


def component_names(count: int) -> list[str]:
    return [f"PC{number}" for number in range(1, count + 1)]


def eigenvalue_table(model: Pca) -> pd.DataFrame:
    columns = {"eigenvalue": model.eigenvalues, "share": model.explained, "cumulative": np.cumsum(model.explained)}
    return pd.DataFrame(columns, pd.Index(component_names(len(model.explained)), name="component"))


def column_tables(model: Pca, columns: Sequence[str], rank: int) -> dict[str, pd.DataFrame]:
    """What the components say of the columns, by title."""
    measures = {
        "Loadings": model.loadings,
        "Correlations": model.correlations,
        "Contributions, %": 100 * model.contributions,
        "cos²": model.correlations**2,
    }
    index, names = pd.Index(columns, name="column"), component_names(rank)
    return {title: pd.DataFrame(values[:, :rank], index, names) for title, values in measures.items()}


def row_measures(placed: Placed, first: int) -> dict[str, Array]:
    """What the components say of the first rows, by title."""
    found = placed.distances
    return {
        "Scores": found.scores[:first],
        "Contributions, %": 100 * found.contributions[:first],
        "cos²": found.cos2[:first],
    }


def scores_file(model: Pca, data: Observations, rank: int, suffix: str) -> bytes:
    return _by_row(data, pd.DataFrame(model.scores(data.values, rank), columns=component_names(rank)), suffix)


def reconstruction_file(model: Pca, data: Observations, rank: int, suffix: str) -> bytes:
    rebuilt = model.reconstruction(model.scores(data.values, rank))
    return _by_row(data, pd.DataFrame(rebuilt, columns=data.columns), suffix)


def outliers_file(placed: Placed, suffix: str) -> bytes:
    columns = {
        "T²": placed.distances.t2,
        "Q": placed.distances.q,
        "outlier": np.where(placed.outlying > 1, "yes", "no"),
    }
    return _by_row(placed.data, pd.DataFrame(columns), suffix)


def loadings_file(model: Pca, columns: Sequence[str], rank: int, suffix: str) -> bytes:
    return write_table(column_tables(model, columns, rank)["Loadings"], suffix, index=True)


def _by_row(data: Observations, results: pd.DataFrame, suffix: str) -> bytes:
    """Beside the table's row names, text columns and ids."""
    table = data.table
    labels = table.frame[[column for column in data.labels if column not in results.columns]]
    return write_table(pd.concat([labels, data.in_all_rows(results)], axis=1), suffix, index=bool(table.how.row_names))
