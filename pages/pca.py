import streamlit as st

from svdlab.core.pca.diagnostics import rank_above_chance
from svdlab.formats.tables import FORMATS
from svdlab.jobs import pca as job
from svdlab.jobs.observations import label_column
from svdlab.samples.tables import MEASURED
from svdlab.ui import layout, settings, shell
from svdlab.ui.explorer import rank_explorer
from svdlab.ui.runner import run
from svdlab.ui.sources import pick_extra, pick_source
from svdlab.ui.tables import open_table
from svdlab.ui.views.observations import pick_column, pick_observations
from svdlab.ui.views.pca import figures
from svdlab.ui.views.pca.maps import Maps

shell.enter()

source = pick_source("Your table", FORMATS, MEASURED, paste="Cells from a spreadsheet")
table = open_table(source)
main_settings = st.sidebar.container()
data, scale = pick_observations(table)
analysis = run("Finding the components", job.analyse, data, job.page_rank(data), scale=scale)
chance = run("Comparing with chance", job.chance, analysis)
spectrum, suggested = analysis.model.spectrum, rank_above_chance(analysis.model, chance)
with main_settings:
    rule = settings.rank_rule(len(spectrum.values), max(suggested, 2), ("fixed", "energy"))
    colour = pick_column("Colour by", table, label_column(table) or next(iter(table.text_columns), None), "colour")
with st.sidebar.expander("Project new rows"):
    further = pick_extra("A second table", "It needs the columns in use, by the same names.", "new")
rank, new = rule.rank(spectrum) or len(spectrum.values), None
if further:
    with shell.showing_errors():
        new = run("Projecting the new rows", job.new_rows, analysis, open_table(further, "new"))
        layout.notes(new.notes)

figures.headlines(analysis, rank, suggested)
maps = Maps(analysis, colour, new)
layout.tabs(
    {
        "Scores": maps.scores,
        "3-D": maps.in_space,
        "Biplot and circle": maps.biplot,
        "Variance": lambda: figures.variance(analysis, rank, chance),
        "Columns": lambda: figures.of_columns(analysis, rank),
        "Rows": lambda: figures.of_rows(analysis, rank),
        "Outliers": lambda: figures.outliers(analysis, rank),
    }
)
rank_explorer(spectrum, rank)
figures.downloads(analysis, rank, new, source.stem)
with layout.how_it_works():
    figures.explain(analysis, rank, scale)
