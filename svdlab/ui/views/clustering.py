"""The Clustering page."""

import math
from dataclasses import replace

import streamlit as st

from svdlab.choices.clustering import MOST_CLUSTERS
from svdlab.core.clustering.graphs import NEAREST_LANDMARKS
from svdlab.core.clustering.modes import LaplacianEigenpairs
from svdlab.figures import clustering as figures
from svdlab.formats.source import Source
from svdlab.jobs import clustering as job
from svdlab.jobs.clustering.profiles import profiles_file
from svdlab.jobs.observations import label_column
from svdlab.ui import layout
from svdlab.ui.runner import deferred, run_job
from svdlab.ui.settings import between, choice, current, rank_slider, url_bound
from svdlab.ui.views import observations


def show(source: Source) -> None:
    table, count_slot = observations.open_observations(source), st.sidebar.container()
    main_settings, grouping = st.sidebar.container(), observations.pick_grouping(table)
    with main_settings:
        graphs = {"neighbours": "Neighbours", "textbook": "Textbook"}
        is_textbook, sigma_slot = choice("Graph", graphs, "graph") == "textbook", st.container()
        meaning = "A column that is not used for clustering, but to score the clusters."
        options = observations.column_options(table, grouping)
        label = observations.pick_column("True groups", options, label_column(table), "label", meaning)
    how, guesses = observations.pick_preparation(table, grouping)
    box, meaning = observations.set_aside_box(), "They are not clustered."
    supplementary = observations.pick_columns(box, "Supplementary variables", table, "supplementary", meaning)
    leave_out = observations.pick_rows(box, "Rows to leave out", table, "leave_out", "They get no cluster.")
    how = replace(how, label=label, supplementary=supplementary, leave_out=leave_out)
    sigma: job.Sigma = (current("sigma", 0.0, between(0, math.inf)) or "typical") if is_textbook else None
    count = current("clusters", 0, between(1, MOST_CLUSTERS)) or None
    result = run_job(job.cluster_table, table, how, count, sigma)
    with count_slot:
        most, found = job.most_clusters(result.eigenpairs), len(result.clusters.sizes)
        rank_slider(
            most, found if count else job.suggested_count(result.eigenpairs), label="Clusters k", name="clusters"
        )
    if result.sigma:
        bound = url_bound("sigma", result.sigma, lambda value: value > 0)
        sigma_slot.number_input("Kernel width σ", 0.0, step=result.sigma / 10, format="%g", **bound)
    described = figures.describe(replace(result, notes=(*guesses, *result.notes)))

    layout.summary(described)
    layout.tabs({title: layout.view(described, title) for title in described.sections if title != figures.SPECTRUM})
    layout.explorer(described, figures.SPECTRUM)
    with layout.downloads(described):
        suffix = layout.table_suffix(table.shape)
        file = deferred(job.clusters_file, result.clusters, suffix, with_kmeans=True)
        layout.download(
            "Table with clusters", f"{source.stem}-clusters{suffix}", file, help="With those of k-means too."
        )
        layout.download("Profiles", f"{source.stem}-profiles{suffix}", deferred(profiles_file, result.clusters, suffix))
    layout.how_it_works(
        lambda: _explain(result.eigenpairs, result.eigenpairs.own_clusters(len(result.clusters.sizes)), result.sigma)
    )


def _explain(eigenpairs: LaplacianEigenpairs, count: int, sigma: float | None) -> None:
    nodes = len(eigenpairs.graph.nodes)
    if sigma:
        st.markdown(f"All {nodes:,} points are joined to each other, the nearer the more strongly:")
        st.latex(rf"S_{{ij}} = \exp\left(-\frac{{d_{{ij}}^2}}{{2 \cdot {sigma:g}^2}}\right), \qquad L = D - S")
        vectors = f"eigenvectors 2 to {count + 1}"
    else:
        st.markdown(
            f"The matrix Z links each row to the nearest {NEAREST_LANDMARKS} of {nodes:,} landmarks, and S = ZᵀZ."
            if eigenpairs.graph.kind == "landmarks"
            else f"Each of {nodes:,} distinct points is joined to its nearest neighbours, with weights S that follow "
            "the local density. Duplicates and far outliers take the cluster of the nearest point."
        )
        st.latex(r"L = I - D^{-1/2}\, S\, D^{-1/2}")
        vectors = f"first {count} eigenvectors"
    smallest = ", ".join(f"{value:.2g}" for value in eigenpairs.eigenvalues[: min(count + 1, 8)])
    st.markdown(
        "D holds the row sums of S. L is symmetric and has no negative eigenvalue, so its eigenvectors are its "
        f"singular vectors. A group that is barely joined to the rest gives an eigenvalue near zero; the smallest "
        f"here are {smallest}. k-means then groups the rows of the {vectors}."
    )
