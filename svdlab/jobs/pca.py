"""Principal components of a table, and the tables that report them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from svdlab.core.arrays import Array
from svdlab.core.pca import components, diagnostics
from svdlab.core.pca.components import PcaModel
from svdlab.core.pca.diagnostics import Distances
from svdlab.core.ranks import RankRule
from svdlab.errors import InputError
from svdlab.formats.tables import Table, write_table
from svdlab.jobs.notes import lowered_rank
from svdlab.jobs.observations import USUAL, Observations, Preparation, dropped, observe
from svdlab.jobs.steps import StepRunner, run_directly
from svdlab.progress import Progress, silent
from svdlab.wording import listed

# The page computes all the components of a table up to this many, and the first ones of a larger table.
ALL_UP_TO, FIRST = 300, 50


@dataclass(frozen=True, eq=False)
class Analysis:
    """The PCA of some observations. `rank` is the number of components that was asked for, if any."""

    data: Observations
    model: PcaModel
    rank: int | None = None

    @property
    def notes(self) -> tuple[str, ...]:
        fewer = lowered_rank(RankRule("fixed", self.rank or 1), len(self.model.eigenvalues))
        return *self.data.table.notes, *self.data.notes, *fewer


@dataclass(frozen=True, eq=False)
class RowDiagnostics:
    """Rows among the first components, and the limits beyond which they are outliers."""

    data: Observations
    distances: Distances
    t2_limit: float
    q_limit: float

    @property
    def outlyingness(self) -> Array:
        """The larger of each row's T² and Q, as a multiple of its limit."""
        return np.asarray(np.maximum(self.distances.t2 / self.t2_limit, self.distances.q / self.q_limit))


def analyse(
    table: Table,
    preparation: Preparation = USUAL,
    rank: int | None = None,
    *,
    progress: Progress = silent,
    run: StepRunner = run_directly,
) -> Analysis:
    """Prepare a table, and find its first `rank` components or all of them."""
    data = run("Preparing the table", observe, table, preparation, progress=progress)
    return run("Finding the components", fit, data, rank, progress=progress)


def fit(data: Observations, rank: int | None = None, *, progress: Progress = silent) -> Analysis:
    return Analysis(data, components.pca(data.values, rank, scale=data.preparation.scale, progress=progress), rank)


def components_to_compute(table: Table) -> int | None:
    """Choose how many components a page computes unasked: all, or the first ones of a large table."""
    return None if min(table.shape) <= ALL_UP_TO else FIRST


def random_eigenvalues(analysis: Analysis, *, progress: Progress = silent) -> Array:
    return diagnostics.parallel_analysis(analysis.model, progress=progress)


def usual_components(analysis: Analysis, *, run: StepRunner = run_directly) -> int:
    """Choose as many components as parallel analysis suggests, and at least the two that a map needs."""
    suggested = diagnostics.suggested_components(
        analysis.model, run("Running parallel analysis", random_eigenvalues, analysis)
    )
    return min(max(suggested, 2), len(analysis.model.eigenvalues))


def diagnose(analysis: Analysis, rank: int) -> RowDiagnostics:
    distances = diagnostics.distances(analysis.model, analysis.data.values, rank)
    return RowDiagnostics(analysis.data, distances, *diagnostics.outlier_limits(distances))


def new_rows(analysis: Analysis, table: Table) -> Observations:
    """The analysis's columns in a second table, by name."""
    columns = analysis.data.columns
    if missing := [column for column in columns if column not in table.frame.columns]:
        raise InputError(f"{table.name} lacks {listed(missing)}: new rows need every column that the PCA uses.")
    values = table.numbers(columns)
    rows = np.flatnonzero(~np.isnan(values).any(axis=1))
    if not len(rows):
        raise InputError(f"Every row of {table.name} has a missing value: fill them in.")
    notes = (f"{table.name}: {dropped(len(values), len(rows))}",) if len(rows) < len(values) else ()
    return Observations(table, columns, rows, values[rows], notes, tuple(table.with_role("name", "group", "time")))


def component_names(count: int) -> list[str]:
    return [f"PC{number}" for number in range(1, count + 1)]


def eigenvalue_table(model: PcaModel) -> pd.DataFrame:
    columns = {"eigenvalue": model.eigenvalues, "share": model.explained, "cumulative": np.cumsum(model.explained)}
    return pd.DataFrame(columns, pd.Index(component_names(len(model.explained)), name="component"))


def column_tables(model: PcaModel, columns: Sequence[str], rank: int) -> dict[str, pd.DataFrame]:
    """What the components say of the columns, by title."""
    measures = {
        "Loadings": model.loadings,
        "Correlations": model.correlations,
        "Contributions, %": 100 * model.contributions,
        "cos²": model.correlations**2,
    }
    index, names = pd.Index(columns, name="column"), component_names(rank)
    return {title: pd.DataFrame(values[:, :rank], index, names) for title, values in measures.items()}


def row_measures(rows: RowDiagnostics, first: int) -> dict[str, Array]:
    """What the components say of the first rows, by title."""
    found = rows.distances
    return {
        "Scores": found.scores[:first],
        "Contributions, %": 100 * found.contributions[:first],
        "cos²": found.cos2[:first],
    }


def scores_file(model: PcaModel, data: Observations, rank: int, suffix: str) -> bytes:
    return _by_row(data, pd.DataFrame(model.scores(data.values, rank), columns=component_names(rank)), suffix)


def reconstruction_file(model: PcaModel, data: Observations, rank: int, suffix: str) -> bytes:
    rebuilt = model.reconstruction(model.scores(data.values, rank))
    return _by_row(data, pd.DataFrame(rebuilt, columns=data.columns), suffix)


def outliers_file(analysis: Analysis, rank: int, suffix: str) -> bytes:
    rows = diagnose(analysis, rank)
    columns = {
        "T²": rows.distances.t2,
        "Q": rows.distances.q,
        "outlier": np.where(rows.outlyingness > 1, "yes", "no"),
    }
    return _by_row(rows.data, pd.DataFrame(columns), suffix)


def loadings_file(model: PcaModel, columns: Sequence[str], rank: int, suffix: str) -> bytes:
    return write_table(column_tables(model, columns, rank)["Loadings"], suffix, index=True)


def _by_row(data: Observations, results: pd.DataFrame, suffix: str) -> bytes:
    """Write results beside the table's row names, text columns and ids."""
    table = data.table
    labels = table.frame[[column for column in data.labels if column not in results.columns]]
    return write_table(pd.concat([labels, data.in_all_rows(results)], axis=1), suffix, index=bool(table.how.row_names))
