"""The PCA in numbers: variance, columns, rows, outliers and downloads."""

import numpy as np
import pandas as pd
import streamlit as st

from svdlab.core.arrays import Array
from svdlab.core.pca.diagnostics import CONFIDENCE
from svdlab.jobs import pca as job
from svdlab.jobs.observations import Observations
from svdlab.jobs.pca import Analysis
from svdlab.ui import charts, layout, text
from svdlab.ui.explorer import against_rank
from svdlab.ui.layout import Headline
from svdlab.ui.runner import deferred, run
from svdlab.ui.settings import choice
from svdlab.ui.views import observations as rows

LISTED_ROWS = 1000


def headlines(analysis: Analysis, rank: int, suggested: int) -> None:
    model = analysis.model
    layout.headlines(
        Headline("Rows × columns", text.size(model.count, len(model.mean)), "Those in use."),
        Headline(f"Variance kept by k = {rank}", f"{model.explained[:rank].sum():.1%}", "A share of the total."),
        Headline("First eigenvalue", f"{model.eigenvalues[0]:.4g}", "The variance along the first component."),
        Headline("Suggested k", str(suggested), "The components that stand above chance, by parallel analysis."),
    )


def variance(analysis: Analysis, rank: int, chance: Array) -> None:
    model = analysis.model
    scree = {"This table": model.eigenvalues, "Chance, 95th percentile": chance}
    kept = {"Variance": np.cumsum(model.explained)}
    charts.show(
        against_rank("Scree plot", "Eigenvalue, σ²/(n − 1)", scree, rank),
        against_rank("Cumulative variance", "Share of the total", kept, rank, yaxis_tickformat=".0%"),
    )
    shares = dict.fromkeys(["share", "cumulative"], st.column_config.NumberColumn(format="percent"))
    st.dataframe(job.eigenvalue_table(model), column_config=shares)


def of_columns(analysis: Analysis, rank: int) -> None:
    tables = job.column_tables(analysis.model, analysis.data.columns, rank)
    meaning = (
        "Loadings are the unit vectors V. Correlations are FactoMineR's coordinates, and cos² their squares. "
        "A contribution is a column's share of a component."
    )
    st.dataframe(tables[choice("Show", list(tables), "of_columns", help=meaning)])


def of_rows(analysis: Analysis, rank: int) -> None:
    measures = job.row_measures(run("Placing the rows", job.place, analysis, rank), LISTED_ROWS)
    meaning = "A contribution is a row's share of a component; cos² is the component's share of the row."
    values = measures[choice("Show", list(measures), "of_rows", help=meaning)]
    st.dataframe(pd.DataFrame(values, analysis.data.names(np.arange(len(values))), job.component_names(rank)))
    if analysis.model.count > LISTED_ROWS:
        st.caption(f"The first {LISTED_ROWS:,} rows. The download has the scores of all.")


def outliers(analysis: Analysis, rank: int) -> None:
    placed, data = run("Placing the rows", job.place, analysis, rank), analysis.data
    outlying, points = placed.outlying, np.column_stack([placed.distances.t2, placed.distances.q])
    beyond = np.flatnonzero(outlying > 1)
    worst, drawn = beyond[np.argsort(-outlying[beyond])[:LISTED_ROWS]], rows.drawn_rows(len(points))
    usual = drawn[outlying[drawn] <= 1]
    traces = [
        rows.dots(points[usual], data.names(usual), "Within the limits", color=charts.BLUE),
        rows.dots(points[worst], data.names(worst), "Outliers", color=charts.RED, symbol="diamond"),
    ]
    figure = rows.scatter("Outliers", ["Hotelling's T²", "Residual Q"], traces, height=420)
    for axis, limit in ("x", placed.t2_limit), ("y", placed.q_limit):
        if np.isfinite(limit):
            charts.mark(figure, f" {CONFIDENCE:.0%} limit", **{axis: limit})
    charts.show(figure)
    st.caption(
        f"T² says how far a row lies within the first {rank} components, and Q how far from them. {len(beyond):,} of "
        f"{len(points):,} rows pass a limit, where chance alone puts up to {2 * (1 - CONFIDENCE):.0%}."
    )
    rows.sample_caption(len(points))
    if len(worst):
        st.dataframe(pd.DataFrame(points[worst], data.names(worst), ["T²", "Q"]))
    layout.download("Every row's T² and Q", "outliers.csv", deferred(job.outliers_file, placed, ".csv"))


def downloads(analysis: Analysis, rank: int, new: Observations | None, stem: str) -> None:
    model, data = analysis.model, analysis.data
    with layout.downloads():
        suffix = layout.table_suffix(data.table.shape)
        files = {
            "Scores": deferred(job.scores_file, model, data, rank, suffix),
            "Loadings": deferred(job.loadings_file, model, data.columns, rank, suffix),
            "Reconstruction": deferred(job.reconstruction_file, model, data, rank, suffix),
        } | ({"New rows": deferred(job.scores_file, model, new, rank, suffix)} if new else {})
        for label, file in files.items():
            layout.download(label, f"{stem}-{label.lower().replace(' ', '-')}{suffix}", file, help=f"At k = {rank}.")


def explain(analysis: Analysis, rank: int, scale: bool) -> None:
    model, scaled = analysis.model, " and divided by its standard deviation" if scale else ""
    sigma, n = model.spectrum.values[0], model.count
    st.markdown(f"Each column is centred{scaled}, which gives the {n:,} × {len(model.mean):,} matrix X. Then")
    st.latex(
        rf"X = U\Sigma V^\top, \qquad \lambda_1 = \frac{{\sigma_1^2}}{{n - 1}} = "
        rf"\frac{{({sigma:.5g})^2}}{{{n - 1}}} = {model.eigenvalues[0]:.5g}"
    )
    st.markdown(
        f"The loadings are V and the scores are XV. The first {rank} components rebuild X with a relative error of "
        f"**{model.spectrum.errors[rank - 1]:.1%}**. Variances have the divisor n − 1, as in R's `prcomp`; "
        f"FactoMineR divides by n, so its standardised scores are {(n / (n - 1)) ** 0.5:.4f} times these. A component "
        "and its negative are equally right, so signs may differ from another program's."
    )
