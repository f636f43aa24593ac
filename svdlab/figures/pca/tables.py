"""A PCA in numbers: variance, variables, observations, annotations and outliers."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from svdlab.core.arrays import Array
from svdlab.core.pca.components import PcaModel
from svdlab.core.pca.diagnostics import suggested_components
from svdlab.core.pca.outliers import CONFIDENCE
from svdlab.figures import charts
from svdlab.figures.charts import chart_text
from svdlab.figures.content import Block, Listing, Section
from svdlab.figures.point_labels import fixed_axes, labels, padded_ranges
from svdlab.figures.points import dots, drawn_rows, sample_caption, scatter
from svdlab.figures.rank_explorer import against_rank
from svdlab.jobs.observations import Observations
from svdlab.jobs.observations.recognition import preset_for
from svdlab.jobs.pca import Analysis, RowDiagnostics, tables
from svdlab.wording import counted

LISTED_ROWS, NAMED_OUTLIERS, LISTED_ANNOTATIONS = 1000, 30, 6
CHARTED_COMPONENTS, BARS, BARS_IN_A_ROW = 6, 15, 3
COMPONENTS = "Components k"


def variance(model: PcaModel) -> Section:
    table = tables.eigenvalue_table(model) * [1, 100, 100]
    table.columns = pd.Index(["Eigenvalue", "Variance explained, %", "Cumulative, %"])
    return [Listing(table)]


def explorer(model: PcaModel, rank: int, chance: Array) -> Section:
    is_pca = model.weights is None
    scree = {"This table": model.eigenvalues, "Random data, 95th percentile" if is_pca else "Mean": chance}
    kept, errors = {"Variance": np.cumsum(model.explained)}, {"Error": model.spectrum.errors}
    suggested = counted(suggested_components(model, chance), "component")
    return [
        [
            against_rank("Scree plot", "Eigenvalue", scree, rank, COMPONENTS),
            against_rank("Variance explained", "Share of the total", kept, rank, COMPONENTS, yaxis_tickformat=".0%"),
            against_rank("Reconstruction error", "Relative error", errors, rank, COMPONENTS, yaxis_tickformat=".0%"),
        ],
        f"Parallel analysis suggests {suggested}: those that explain more than they would in random data."
        if is_pca
        else f"The mean eigenvalue suggests {suggested}: those that explain more than an even share.",
    ]


def variables(analysis: Analysis, rank: int, measure: str | None = None) -> Section:
    """Chart a measure of the variables, as curves for spectra and otherwise as bars, and list it."""
    data, measure = analysis.data, measure or tables.column_measures(analysis.model)[0]
    table = tables.column_table(analysis.model, data.columns, rank, measure).rename_axis("Variable")
    charted, listing = table.iloc[:, :CHARTED_COMPONENTS], Listing(table, measure, digits="%.3f")
    if _are_spectra(data):
        return [_curves(charted, measure), listing]
    bars: list[Block] = [_bars(charted[name], measure) for name in charted]
    cut = [f"Each chart has the {BARS} variables with the largest values."] * (len(table) > BARS)
    return [*(bars[at : at + BARS_IN_A_ROW] for at in range(0, len(bars), BARS_IN_A_ROW)), *cut, listing]


def observations(model: PcaModel, rows: RowDiagnostics, measure: str = "Scores") -> Section:
    values, count = tables.row_measures(model, rows, LISTED_ROWS)[measure], len(rows.data.rows)
    table = pd.DataFrame(
        values, rows.data.names(np.arange(len(values))), tables.component_names(model, values.shape[1])
    )
    cut = f"These are the first {LISTED_ROWS:,} rows. The download has the scores of all."
    return [Listing(table, measure, digits="%.3f"), *[cut] * (count > LISTED_ROWS)]


def annotations(shares: pd.DataFrame, p_values: pd.DataFrame) -> Section:
    if shares.empty:
        return ["No annotation divides these observations into groups, or measures them."]
    heat = {"type": "heatmap", "z": shares.to_numpy(), "x": list(shares), "y": list(map(chart_text, shares.index))}
    look = {"zmin": 0, "zmax": 1, "colorscale": "Blues", "texttemplate": "%{z:.2f}", "colorbar": {"thickness": 12}}
    style = {"yaxis": {"type": "category", "autorange": "reversed"}, "height": min(170 + 32 * len(shares), 900)}
    return [
        charts.chart("Variance explained by each annotation", "", "", [heat | look], **style),
        "The share of a component's variance that an annotation explains: η² for groups, and R² for numbers.",
        Listing(p_values, "p-values of the F test, not adjusted for their number", digits="%.2g"),
    ]


def outliers(rows: RowDiagnostics, rank: int, further: Mapping[str, RowDiagnostics]) -> Section:
    """Chart and list the outliers, also among the `further` rows that were not fitted."""
    count, drawn = len(rows.data.rows), drawn_rows(len(rows.data.rows))
    usual, worst = drawn[rows.outlyingness[drawn] <= 1], _worst(rows)
    traces = [
        _measured_dots(rows, usual, "Within the limits", color=charts.BLUE),
        _measured_dots(rows, worst, "Outliers", color=charts.RED, symbol="diamond"),
    ]
    found = [_outlier_table(rows)]
    caption = f"{np.sum(rows.outlyingness > 1):,} of {count:,} rows are outliers. "
    for (title, more), colour in zip(further.items(), (charts.GREEN, charts.PINK), strict=False):
        traces.append(_measured_dots(more, drawn_rows(len(more.t2)), title, color=colour, symbol="x", size=9))
        found.append(_outlier_table(more).assign(Among=title))
        caption += f"{title}: {np.sum(more.outlyingness > 1):,} of {len(more.t2):,}. "
    table, limits = pd.concat(found), {"x": rows.limits.t2_limit, "y": rows.limits.q_limit}
    places = [np.column_stack([trace["x"], trace["y"]]) for trace in traces]
    corners = padded_ranges(np.vstack([*places, np.nan_to_num([list(limits.values())], posinf=0)]))
    named = pd.concat(part[:NAMED_OUTLIERS] for part in found)
    traces += [labels(named[["T²", "Q"]].to_numpy(), list(named.index), corners, (620, 290))] if len(named) else []
    axes = ["Robust T²" if rows.limits.is_robust else "Hotelling's T²", "Residual Q"]
    figure = scatter("Outliers", axes, traces, height=420, **fixed_axes(corners))
    for axis, limit in limits.items():
        if np.isfinite(limit):
            charts.mark(figure, f" {CONFIDENCE:.0%} limit", **{axis: limit})
    caption += (
        f"In one normal group, chance alone gives about {2 * (1 - CONFIDENCE):.0%}. T² is a row's distance within the "
        f"first {counted(rank, 'component')}, and Q its distance from them."
    )
    words = table.columns.difference(["T²", "Q"])
    table[words] = table[words].astype(object).fillna("")
    return [figure, caption, *sample_caption(count), *[Listing(table)] * bool(len(table))]


def _worst(rows: RowDiagnostics) -> Array:
    beyond = np.flatnonzero(rows.outlyingness > 1)
    return beyond[np.argsort(-rows.outlyingness[beyond])[:LISTED_ROWS]]


def _measured_dots(rows: RowDiagnostics, chosen: Array, title: str, **marker: object) -> charts.Trace:
    return dots(np.column_stack([rows.t2[chosen], rows.distances.q[chosen]]), rows.data.names(chosen), title, **marker)


def _outlier_table(rows: RowDiagnostics) -> pd.DataFrame:
    data, worst = rows.data, _worst(rows)
    known = {str(name): data.column(name, worst).array for name in data.annotations.columns[:LISTED_ANNOTATIONS]}
    return pd.DataFrame(known | {"T²": rows.t2[worst], "Q": rows.distances.q[worst]}, data.names(worst))


def _are_spectra(data: Observations) -> bool:
    steps = data.preparation.steps
    return bool(steps.derivative or steps.normalise == "snv" or preset_for(data.values) == "spectra")


def _curves(table: pd.DataFrame, measure: str) -> go.Figure:
    places = pd.to_numeric(table.index.to_series(), errors="coerce")
    is_axis = places.is_monotonic_increasing or places.is_monotonic_decreasing
    traces = [charts.curve(table[name], str(name), places if is_axis else None) for name in table]
    return charts.chart(f"{measure} along the spectrum", "Variable", measure, traces, height=420)


def _bars(values: "pd.Series[float]", measure: str) -> go.Figure:
    largest = values.iloc[np.argsort(-np.abs(values.to_numpy()), kind="stable")[:BARS]].sort_values()
    bars = {"type": "bar", "orientation": "h", "x": largest.to_numpy(), "y": list(map(chart_text, largest.index))}
    colours = {"marker": {"color": np.where(largest > 0, charts.BLUE, charts.ORANGE)}, "name": str(values.name)}
    style = {"yaxis": {"type": "category", "dtick": 1}, "height": 130 + 18 * len(largest)}
    return charts.chart(f"{measure} of {values.name}", measure, "", [bars | colours], **style)
