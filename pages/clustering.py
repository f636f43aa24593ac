import streamlit as st

from svdlab.formats.tables import FORMATS
from svdlab.jobs import clustering as job
from svdlab.jobs.observations import label_column
from svdlab.samples.tables import IRIS, SHAPES
from svdlab.ui import layout, settings, shell
from svdlab.ui.runner import deferred, run, run_now
from svdlab.ui.sources import pick_source
from svdlab.ui.tables import open_table
from svdlab.ui.views import clustering as view
from svdlab.ui.views.observations import pick_column, pick_observations

shell.enter()

source = pick_source("Your table", FORMATS, (*SHAPES, IRIS), paste="Cells from a spreadsheet")
table = open_table(source)
count_slot, graph_slot = st.sidebar.container(), st.sidebar.container()
with st.sidebar:
    label = pick_column("True groups", table, label_column(table), "label", "Left out, and scored against.")
data, scale = pick_observations(table, label)
points, sigma = run("Centring the rows", job.to_points, data, scale=scale), None
with graph_slot:
    if settings.choice("Graph", ["Neighbours", "Textbook"], "graph") == "Textbook":
        usual = run_now("Measuring distances", job.typical_sigma, points)
        settings.follow("sigma", usual, usual)
        sigma = st.number_input(
            "Kernel width σ", usual / 1000, None, usual, usual / 10, "%g", **settings.linked("sigma")
        )
modes = run("Joining the points", job.find_modes, points, sigma)
with count_slot:
    likeliest = next(iter(modes.suggested_counts), 2)
    count = settings.rank_slider(job.most_clusters(modes), likeliest, label="Clusters k", name="clusters")
if count > job.USUAL_CLUSTERS:
    modes = run("Extending the spectrum", job.find_modes, points, sigma, job.MOST_CLUSTERS)
clusters = run("Clustering", job.cluster, points, modes, count)

view.headlines(clusters, modes, label)
layout.tabs(
    {
        "Clusters": lambda: view.beside_kmeans(clusters, label),
        "Embedding": lambda: view.embedding(clusters, modes),
        "Affinity": lambda: view.affinity(clusters, modes),
    }
)
view.spectrum(modes, count)
with layout.downloads():
    suffix = layout.table_suffix(table.shape)
    layout.download(
        "Table with clusters", f"{source.stem}-clusters{suffix}", deferred(job.clusters_file, clusters, suffix)
    )
with layout.how_it_works():
    view.explain(modes, count, sigma)
