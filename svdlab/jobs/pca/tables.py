"""The tables that report an analysis, and their files."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from svdlab.core.arrays import Array
from svdlab.core.pca import associations
from svdlab.core.pca.components import PcaModel
from svdlab.formats.tables import write_table
from svdlab.jobs.observations import Observations
from svdlab.jobs.pca import Analysis, RowDiagnostics, diagnose

MOST_GROUPS = 100
RELATED_COMPONENTS = 6  # a treatment often shows only after the components that are kept


def component_names(model: PcaModel, count: int | None = None) -> list[str]:
    """Name the components: principal or rotated ones, or the dimensions of CA, MCA and FAMD."""
    stem = "RC" if model.is_rotated else "PC" if model.weights is None else "Dim"
    return [f"{stem}{number}" for number in range(1, (count or len(model.eigenvalues)) + 1)]


def eigenvalue_table(model: PcaModel) -> pd.DataFrame:
    columns = {"eigenvalue": model.eigenvalues, "share": model.explained, "cumulative": np.cumsum(model.explained)}
    return pd.DataFrame(columns, pd.Index(component_names(model), name="component"))


def column_measures(model: PcaModel) -> list[str]:
    """List what the components can say of the columns, the usual measure first."""
    return [
        *(["Loadings", "Correlations"] if model.coordinates is None else ["Coordinates"]),
        "Contributions, %",
        "cos²",
    ]


def column_table(model: PcaModel, columns: Sequence[str], rank: int, measure: str | None = None) -> pd.DataFrame:
    """Tabulate one measure. Rotated loadings have the length of their component, as psych and SPSS give them."""
    match measure or column_measures(model)[0]:
        case "Loadings":
            values = model.loadings * np.sqrt(model.eigenvalues) if model.is_rotated else model.loadings
        case "Coordinates":
            values = np.asarray(model.coordinates)
        case "Correlations":
            values = model.correlations
        case "cos²":
            values = model.correlations**2
        case _:
            values = 100 * model.contributions
    return pd.DataFrame(values[:, :rank], pd.Index(columns, name="column"), component_names(model, rank))


def row_measures(model: PcaModel, rows: RowDiagnostics, first: int) -> dict[str, Array]:
    """What the components say of the first rows, by title. Rotated ones do not divide a row's distance."""
    found = rows.distances
    measures = {"Scores": found.scores[:first], "Contributions, %": 100 * found.contributions(model.weights)[:first]}
    return measures if model.is_rotated else measures | {"cos²": found.cos2[:first]}


def association_tables(analysis: Analysis, rank: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the share of each component's variance that each annotation explains, and its p-value."""
    rank = min(max(rank, RELATED_COMPONENTS), analysis.model.spectrum.numerical_rank)
    data, scores = analysis.data, analysis.model.scores(analysis.data.values, rank)
    shares, tests = {}, {}
    for name in map(str, data.annotations):
        column, role = data.column(name), data.table.roles.get(name)
        count, distinct = int(column.count()), column.nunique()
        if distinct < 2 or count < 3 or (role and role.role == "name"):
            continue
        if column.dtype.kind in "iuf" and not (role and role.role == "group" and distinct <= count / 2):
            shares[name], freedom = associations.correlations(scores, column.to_numpy(float)) ** 2, 1
        elif distinct < min(count, MOST_GROUPS + 1):
            shares[name], freedom = associations.correlation_ratios(scores, pd.factorize(column)[0]), distinct - 1
        else:
            continue
        tests[name] = associations.p_values(shares[name], count, freedom)
    names = component_names(analysis.model, rank)
    explained, p_values = (pd.DataFrame(rows, names).T.rename_axis("Annotation") for rows in (shares, tests))
    return explained, p_values


def scores_file(model: PcaModel, data: Observations, rank: int, suffix: str, more: Observations | None = None) -> bytes:
    """Write the scores. `more` are the table's supplementary rows, which a column marks."""
    fitted = len(data.rows)
    if more:
        data = replace(data, rows=np.append(data.rows, more.rows), values=np.vstack([data.values, more.values]))
    scores = pd.DataFrame(model.scores(data.values, rank), columns=component_names(model, rank))
    marks = {"supplementary": np.where(scores.index < fitted, "no", "yes")} if more else {}
    return _by_row(data, scores.assign(**marks), suffix)


def reconstruction_file(model: PcaModel, data: Observations, rank: int, suffix: str) -> bytes:
    rebuilt = model.reconstruction(model.scores(data.values, rank))
    return _by_row(data, pd.DataFrame(rebuilt, columns=data.columns), suffix)


def outliers_file(analysis: Analysis, rank: int, suffix: str) -> bytes:
    rows = diagnose(analysis.unrotated, rank)
    columns = {"T²": rows.t2, "Q": rows.distances.q, "outlier": np.where(rows.outlyingness > 1, "yes", "no")}
    return _by_row(rows.data, pd.DataFrame(columns), suffix)


def loadings_file(model: PcaModel, columns: Sequence[str], rank: int, suffix: str) -> bytes:
    return write_table(column_table(model, columns, rank), suffix, index=True)


def _by_row(data: Observations, results: pd.DataFrame, suffix: str) -> bytes:
    """Write results beside the table's row names and annotations."""
    labels = data.annotations.drop(columns=data.annotations.columns.intersection(results.columns))
    frame = pd.concat([labels, data.in_all_rows(results)], axis=1)
    return write_table(frame, suffix, index=bool(data.table.how.row_names))
