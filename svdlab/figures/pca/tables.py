"""A PCA in numbers: variance, variables, observations and outliers."""

import numpy as np
import pandas as pd

from svdlab.core.arrays import Array
from svdlab.core.pca.components import PcaModel
from svdlab.core.pca.diagnostics import CONFIDENCE, suggested_components
from svdlab.figures import charts
from svdlab.figures.content import Listing, Section
from svdlab.figures.points import dots, drawn_rows, sample_caption, scatter
from svdlab.figures.rank_explorer import against_rank
from svdlab.jobs import pca as job
from svdlab.jobs.pca import Analysis, RowDiagnostics
from svdlab.wording import counted

LISTED_ROWS = 1000
COMPONENTS = "Components k"


def variance(model: PcaModel, rank: int) -> Section:
    table = job.eigenvalue_table(model) * [1, 100, 100]
    table.columns = pd.Index(["Eigenvalue", "Variance explained, %", "Cumulative, %"])
    return [Listing(table)]


def explorer(model: PcaModel, rank: int, random: Array) -> Section:
    scree = {"This table": model.eigenvalues, "Random data, 95th percentile": random}
    kept, errors = {"Variance": np.cumsum(model.explained)}, {"Error": model.spectrum.errors}
    suggested = counted(suggested_components(model, random), "component")
    return [
        [
            against_rank("Scree plot", "Eigenvalue", scree, rank, COMPONENTS),
            against_rank("Variance explained", "Share of the total", kept, rank, COMPONENTS, yaxis_tickformat=".0%"),
            against_rank("Reconstruction error", "Relative error", errors, rank, COMPONENTS, yaxis_tickformat=".0%"),
        ],
        f"Parallel analysis suggests {suggested}: those that explain more than they would in random data.",
    ]


def variables(analysis: Analysis, rank: int, measure: str = "Loadings") -> Section:
    table = job.column_tables(analysis.model, analysis.data.columns, rank)[measure]
    return [Listing(table.rename_axis("Variable"), measure, digits="%.3f")]


def observations(rows: RowDiagnostics, measure: str = "Scores") -> Section:
    values, count = job.row_measures(rows, LISTED_ROWS)[measure], len(rows.data.rows)
    table = pd.DataFrame(values, rows.data.names(np.arange(len(values))), job.component_names(values.shape[1]))
    cut = f"These are the first {LISTED_ROWS:,} rows. The download has the scores of all."
    return [Listing(table, measure, digits="%.3f"), *[cut] * (count > LISTED_ROWS)]


def outliers(rows: RowDiagnostics, rank: int) -> Section:
    data, outlyingness = rows.data, rows.outlyingness
    points, beyond = np.column_stack([rows.distances.t2, rows.distances.q]), np.flatnonzero(outlyingness > 1)
    worst, drawn = beyond[np.argsort(-outlyingness[beyond])[:LISTED_ROWS]], drawn_rows(len(points))
    usual = drawn[outlyingness[drawn] <= 1]
    traces = [
        dots(points[usual], data.names(usual), "Within the limits", color=charts.BLUE),
        dots(points[worst], data.names(worst), "Outliers", color=charts.RED, symbol="diamond"),
    ]
    figure = scatter("Outliers", ["Hotelling's T²", "Residual Q"], traces, height=420)
    for axis, limit in ("x", rows.t2_limit), ("y", rows.q_limit):
        if np.isfinite(limit):
            charts.mark(figure, f" {CONFIDENCE:.0%} limit", **{axis: limit})
    caption = (
        f"{len(beyond):,} of {len(points):,} rows are outliers. Chance alone gives up to {2 * (1 - CONFIDENCE):.0%}. "
        f"T² is a row's distance within the first {counted(rank, 'component')}, and Q its distance from them."
    )
    table = Listing(pd.DataFrame(points[worst], data.names(worst), ["T²", "Q"]))
    return [figure, caption, *sample_caption(len(points)), *[table] * bool(len(worst))]
