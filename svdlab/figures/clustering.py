"""A clustering as headlines and charts."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from svdlab.core.arrays import Array
from svdlab.core.clustering.labels import SILHOUETTE_POINTS
from svdlab.core.clustering.modes import LaplacianEigenpairs
from svdlab.figures import charts, observations, references
from svdlab.figures.charts import chart_text
from svdlab.figures.content import Block, Description, Headline, Listing, Section
from svdlab.figures.points import coloured_dots, drawn_rows, sample_caption, scatter
from svdlab.figures.recipe import Recipe, call, command
from svdlab.jobs import clustering as job
from svdlab.jobs.clustering import Clustering, Clusters, profiles
from svdlab.jobs.steps import StepRunner
from svdlab.wording import counted, dimensions

NAMED_ROWS = 40
SPECTRUM = "Spectrum"
SILHOUETTE = (
    "From −1 to 1: how much closer points are to their own cluster than to the next one. It favours round clusters, "
    f"and is measured on at most {SILHOUETTE_POINTS:,} rows."
)
ARI = "The adjusted Rand index against the true groups: 1 is a perfect match, and 0 is chance."


def describe(result: Clustering) -> Description:
    clusters, eigenpairs = result.clusters, result.eigenpairs
    data, count = clusters.points.data, len(clusters.sizes)
    suggested = ", ".join(map(str, eigenpairs.suggested_counts)) or "none"
    headlines = [
        Headline("Clusters", str(count), f"The spectrum suggests these counts, the most likely first: {suggested}."),
        Headline("Observations × variables", dimensions(*data.values.shape), "The rows and columns in use."),
        Headline("Silhouette", _score(clusters.silhouette), SILHOUETTE),
        *([] if clusters.ari is None else [Headline("Agreement (ARI)", _score(clusters.ari), ARI)]),
    ]
    sections: dict[str, Callable[[StepRunner], Section]] = {
        "Clusters": lambda run: beside_kmeans(clusters, run),
        "Profiles": lambda run: profile(run("Profiling the clusters", profiles.profile, clusters)),
        "Heat map": lambda run: heat_map(clusters, run),
        "Embedding": lambda run: embedding(clusters, eigenpairs),
        "Affinity": lambda run: affinity(run("Sorting affinities", job.sorted_affinity, eigenpairs, clusters), result),
        SPECTRUM: lambda run: spectrum(eigenpairs, count),
    }
    graph, cited = {
        "textbook": (f"a Gaussian kernel of width σ = {result.sigma} between all pairs", []),
        "neighbours": (
            "nearest neighbours with local scaling (Zelnik-Manor and Perona, 2004)",
            [references.ZELNIK_MANOR],
        ),
        "landmarks": (f"{len(eigenpairs.graph.nodes):,} landmarks (Chen and Cai, 2011)", [references.CHEN_CAI]),
    }[eigenpairs.graph.kind]
    methods = (
        f"{observations.preparation_sentence(data)} We applied spectral clustering (von Luxburg, 2007) to a graph of "
        f"{graph}. This gave {counted(count, 'cluster')} of {clusters.sizes.min():,} to {clusters.sizes.max():,} "
        f"observations, with a mean silhouette of {_score(clusters.silhouette)}."
    )
    cited = [references.VON_LUXBURG, *cited, *observations.cited(data)]
    return Description("Spectral clustering", headlines, result.notes, sections, methods, cited, _recipe(result))


def beside_kmeans(clusters: Clusters, run: StepRunner) -> Section:
    plain = run("Running k-means", job.cluster_by_kmeans, clusters.points, len(clusters.sizes))
    coordinates, axes = run("Placing the rows", job.coordinates, clusters.points)
    drawn, compared = drawn_rows(len(coordinates)), {"Spectral clustering": clusters, "k-means": plain}
    scores = (
        f"{title}: silhouette {_score(found.silhouette)}{'' if found.ari is None else f', ARI {found.ari:.3f}'}."
        for title, found in compared.items()
    )
    figures = [_by_cluster(title, coordinates[drawn], axes, found, drawn) for title, found in compared.items()]
    return [figures, " ".join(scores), *sample_caption(len(coordinates))]


def profile(found: profiles.Profiles) -> Section:
    table = found.deviations.iloc[:, profiles.most_distinct_columns(found)].T
    cells = _standardised(table) | {"x": [str(number) for number in table.columns]}
    return [
        Listing(profiles.summary_table(found)),
        "In brackets is how far the cluster's mean lies from the overall mean, in standard deviations.",
        charts.chart("Cluster means", "Cluster", "", [cells], xaxis_type="category", **_variable_axis(table)),
    ]


def heat_map(clusters: Clusters, run: StepRunner) -> Section:
    means = run("Profiling the clusters", profiles.profile, clusters)
    found = run("Ordering the heat map", profiles.heat_map, clusters, means)
    table, sizes = found.cells, np.bincount(found.clusters)[1:]
    names, ends = list(map(chart_text, table.columns)), np.cumsum(sizes) - 0.5
    cells = _standardised(table) | {"text": [names] * len(table), "hoverinfo": "text+y+z"}
    line = {"type": "line", "yref": "paper", "y0": 0, "y1": 1, "line": {"color": charts.GREY, "width": 2}}
    style = _variable_axis(table) | {"shapes": [line | {"x0": end, "x1": end} for end in ends[:-1]]}
    if len(names) <= NAMED_ROWS:
        ticks = {
            "tickvals": np.arange(len(names)),
            "ticktext": [f"{a} ({b})" for a, b in zip(names, found.clusters, strict=True)],
        }
    else:
        ticks = {"tickvals": ends - sizes / 2, "ticktext": np.arange(1, len(sizes) + 1)}
    rows, columns = clusters.points.values.shape
    return [
        charts.chart(
            "Clustered heat map", "Observations by cluster", "", [cells], xaxis=ticks | {"zeroline": False}, **style
        ),
        "Variables, and the rows within a cluster, are in the order of Ward's hierarchical clustering."
        + f" These are a random {len(names):,} of the {rows:,} rows." * (len(names) < rows)
        + f" These are the {len(table)} variables that differ most between clusters." * (len(table) < columns),
    ]


def _standardised(table: pd.DataFrame) -> dict[str, Any]:
    bar = {"title": {"text": "Standard deviations", "side": "right"}, "thickness": 12}
    colours = {"colorscale": charts.DIVERGING, "zmin": -2.5, "zmax": 2.5, "colorbar": bar}
    return {"type": "heatmap", "z": table.to_numpy(), "y": list(map(chart_text, table.index)), **colours}


def _variable_axis(table: pd.DataFrame) -> dict[str, Any]:
    return {
        "yaxis": {"type": "category", "dtick": 1, "autorange": "reversed"},
        "height": max(140 + 15 * len(table), 360),
    }


def embedding(clusters: Clusters, eigenpairs: LaplacianEigenpairs) -> Section:
    drawn, count = drawn_rows(len(clusters.labels)), max(eigenpairs.own_clusters(len(clusters.sizes)), 2)
    places = eigenpairs.graph.membership[drawn] @ eigenpairs.embedding(count)[:, :3]
    first = 2 if eigenpairs.graph.kind == "textbook" else 1
    axes = [f"Eigenvector {first + at}" for at in range(places.shape[1])]
    return [
        _by_cluster("The spectral embedding", places, axes, clusters, drawn).update_yaxes(scaleanchor="x"),
        "Each point is drawn at its values in the first eigenvectors. A clear cluster shrinks to a spot here.",
        *sample_caption(len(clusters.labels)),
    ]


def affinity(cells: Array, result: Clustering) -> Section:
    graph = result.eigenpairs.graph
    places = np.linspace(1, len(graph.nodes), len(cells))
    bar = {"title": {"text": "Affinity, summed in blocks", "side": "right"}, "thickness": 12}
    top = float(np.percentile(cells[cells > 0], 90))
    heat = {"type": "heatmap", "z": cells, "x": places, "y": places, "zmax": top, "zmin": 0, "colorbar": bar}
    nodes = "Landmark" if graph.kind == "landmarks" else "Point"
    square = {"xaxis_constrain": "domain", "yaxis": {"autorange": "reversed", "scaleanchor": "x"}, "height": 520}
    traces = [heat | {"colorscale": charts.SEQUENTIAL}]
    return [
        charts.chart("The affinity matrix, sorted by cluster", nodes, nodes, traces, **square),
        "Good clusters are blocks on the diagonal, with little outside them.",
    ]


def spectrum(eigenpairs: LaplacianEigenpairs, count: int) -> Section:
    counts, suggested = np.arange(2, len(eigenpairs.eigenvalues)), eigenpairs.suggested_counts
    largest = eigenpairs.counts_at_largest_gaps
    colours = [charts.ORANGE if k in largest else charts.BLUE for k in counts]
    bars = {"type": "bar", "x": counts, "y": eigenpairs.eigengaps, "marker": {"color": colours}, "name": "Ratio"}
    figures = (
        charts.chart("The Laplacian's smallest eigenvalues", "k", "λₖ", [charts.curve(eigenpairs.eigenvalues, "λₖ")]),
        charts.chart("Eigengaps", "Clusters k", "λₖ₊₁ / λₖ", [bars], yaxis=charts.LOG_AXIS),
    )
    caption = f"The largest gaps, in orange, suggest these numbers of clusters: {', '.join(map(str, suggested))}."
    if eigenpairs.graph.distant_count:
        caption += " The first also counts the small, distant groups."
    count = eigenpairs.own_clusters(count)
    marked: list[Block] = [charts.mark(figure, f" k = {count}", x=count) for figure in figures]
    return [marked, caption] if suggested else [marked]


def _recipe(result: Clustering) -> Recipe:
    data, count = result.clusters.points.data, len(result.clusters.sizes)
    flags = observations.preparation_flags(data) | {
        "label": data.preparation.label,
        "clusters": count,
        "sigma": result.sigma,
    }
    model = call("svdlab.SpectralClustering", count, **observations.estimator_keywords(data), sigma=result.sigma)
    inputs = observations.input_files(data)
    commands = [command("cluster", [source.name], flags | {"o": "clusters.csv"}) for source in inputs[:1]]
    python = [*observations.reading_lines(data), f"result = {model}.fit_predict(table) + 1"]
    return Recipe(inputs, flags | {"scale": data.preparation.scale}, commands, python)


def _by_cluster(title: str, places: Array, axes: list[str], clusters: Clusters, drawn: Array) -> go.Figure:
    numbers = pd.Series(clusters.labels[drawn], name="Cluster")
    if len(axes) == 1:
        places, axes = np.column_stack([places, numbers]), [*axes, "Cluster"]
    traces = coloured_dots(places, clusters.points.data.names(drawn), numbers)
    return scatter(title, axes, traces, height=400, showlegend=len(traces) <= 12)


def _score(score: float | None) -> str:
    return "none" if score is None else f"{score:.3f}"
