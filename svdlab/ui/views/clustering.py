"""The Clustering page."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from svdlab.core.arrays import Array
from svdlab.core.clustering.graphs import LANDMARKS, TIES
from svdlab.core.clustering.labels import SILHOUETTE_POINTS
from svdlab.core.clustering.modes import Modes
from svdlab.jobs import clustering as job
from svdlab.jobs.clustering import Clusters
from svdlab.ui import charts, layout, text
from svdlab.ui.layout import Headline
from svdlab.ui.runner import run, run_now
from svdlab.ui.views import observations as rows

SILHOUETTE = (
    "From −1 to 1: how much nearer points are to their own cluster than to the next. It favours round clusters. "
    f"Of at most {SILHOUETTE_POINTS:,} rows."
)


def headlines(clusters: Clusters, modes: Modes, label: str | None) -> None:
    suggested = ", ".join(map(str, modes.suggested_counts)) or "none"
    figures = [
        Headline("Rows × columns", text.size(*clusters.points.values.shape), "Those in use."),
        Headline("Suggested counts", suggested, "Where the spectrum jumps most, the likeliest first."),
        Headline("Silhouette", _score(clusters.silhouette), SILHOUETTE),
    ]
    if label:
        meaning = "The adjusted Rand index against the true groups: 1 is a perfect match, and 0 is chance."
        figures.append(Headline("ARI", _score(run_now("Scoring", job.agreement, clusters, label)), meaning))
    layout.headlines(*figures)


def beside_kmeans(clusters: Clusters, label: str | None) -> None:
    points = clusters.points
    plain = run("Running plain k-means", job.cluster_by_kmeans, points, len(clusters.sizes))
    coordinates, axes = run_now("Placing the rows", job.coordinates, points)
    drawn = rows.drawn_rows(len(coordinates))
    for column, (title, found) in zip(
        st.columns(2), [("Spectral clustering", clusters), ("k-means", plain)], strict=True
    ):
        with column:
            charts.show(_by_cluster(title, coordinates[drawn], axes, found, drawn))
            agreement = f", ARI {_score(run_now('Scoring', job.agreement, found, label))}" if label else ""
            st.caption(f"Silhouette {_score(found.silhouette)}{agreement}")
    rows.sample_caption(len(coordinates))


def embedding(clusters: Clusters, modes: Modes) -> None:
    drawn = rows.drawn_rows(len(clusters.labels))
    places = modes.graph.ties[drawn] @ modes.embedding(len(clusters.sizes))[:, :3]
    first = 2 if modes.graph.kind == "textbook" else 1
    axes = [f"Eigenvector {first + at}" for at in range(places.shape[1])]
    charts.show(_by_cluster("The spectral embedding", places, axes, clusters, drawn).update_yaxes(scaleanchor="x"))
    st.caption("Each point at its entries in the first eigenvectors. A clear cluster shrinks to a spot here.")
    rows.sample_caption(len(clusters.labels))


def affinity(clusters: Clusters, modes: Modes) -> None:
    cells = run_now("Sorting the affinities", job.sorted_affinity, modes, clusters)
    places = np.linspace(1, len(modes.graph.nodes), len(cells))
    bar = {"title": {"text": "Affinity, summed in blocks", "side": "right"}, "thickness": 12}
    top = float(np.percentile(cells[cells > 0], 90))
    heat = {"type": "heatmap", "z": cells, "x": places, "y": places, "zmax": top, "zmin": 0, "colorbar": bar}
    nodes = "Landmark" if modes.graph.kind == "landmarks" else "Point"
    square = {"xaxis_constrain": "domain", "yaxis": {"autorange": "reversed", "scaleanchor": "x"}, "height": 520}
    traces = [heat | {"colorscale": charts.SEQUENTIAL}]
    charts.show(charts.chart("The affinity matrix, sorted by cluster", nodes, nodes, traces, **square))
    st.caption("Good clusters are blocks on the diagonal, with little outside them.")


def spectrum(modes: Modes, count: int) -> None:
    layout.section("Spectrum")
    counts = np.arange(2, len(modes.eigenvalues))
    colours = [charts.ORANGE if k in modes.suggested_counts else charts.BLUE for k in counts]
    bars = {"type": "bar", "x": counts, "y": modes.jumps, "marker": {"color": colours}, "name": "Ratio"}
    figures = (
        charts.chart("The Laplacian's smallest eigenvalues", "k", "λₖ", [charts.curve(modes.eigenvalues, "λₖ")]),
        charts.chart("Jumps, the three largest in orange", "Clusters k", "λₖ₊₁ / λₖ", [bars], yaxis=charts.LOG_AXIS),
    )
    charts.show(*(charts.mark(figure, f" k = {count}", x=count) for figure in figures))


def explain(modes: Modes, count: int, sigma: float | None) -> None:
    nodes = len(modes.graph.nodes)
    if sigma:
        st.markdown(f"All {nodes:,} points are joined to each other, the nearer the more strongly:")
        st.latex(rf"S_{{ij}} = \exp\left(-\frac{{d_{{ij}}^2}}{{2 \cdot {sigma:g}^2}}\right), \qquad L = D - S")
        vectors = f"eigenvectors 2 to {count + 1}"
    else:
        st.markdown(
            f"Each row is tied to its {TIES} nearest of {LANDMARKS:,} landmarks, which gives a matrix Z, and S = ZᵀZ."
            if modes.graph.kind == "landmarks"
            else f"Each of {nodes:,} distinct points is joined to its nearest neighbours, with weights S that follow "
            "the local density. Duplicates and far outliers take the cluster of the nearest point."
        )
        st.latex(r"L = I - D^{-1/2}\, S\, D^{-1/2}")
        vectors = f"first {count} eigenvectors"
    smallest = ", ".join(f"{value:.2g}" for value in modes.eigenvalues[: min(count + 1, 8)])
    st.markdown(
        "D holds the row sums of S. L is symmetric and has no negative eigenvalue, so its eigenvectors are its "
        f"singular vectors. A group that is barely joined to the rest gives an eigenvalue near zero; the smallest "
        f"here are {smallest}. k-means then groups the rows of the {vectors}."
    )


def _by_cluster(title: str, places: Array, axes: list[str], clusters: Clusters, drawn: Array) -> go.Figure:
    numbers = pd.Series(clusters.labels[drawn], name="Cluster")
    if len(axes) == 1:
        places, axes = np.column_stack([places, numbers]), [*axes, "Cluster"]
    traces = rows.coloured_dots(places, clusters.points.data.names(drawn), numbers)
    return rows.scatter(title, axes, traces, height=440, showlegend=len(traces) <= 12)


def _score(score: float | None) -> str:
    return "none" if score is None else f"{score:.3f}"
