"""The PCA page."""

import streamlit as st

from svdlab.core.ranks import RankRule
from svdlab.figures import pca as figures
from svdlab.figures.pca import tables
from svdlab.figures.pca.maps import Maps
from svdlab.formats.source import Source
from svdlab.jobs import pca as job
from svdlab.jobs.observations import Observations, colour_column
from svdlab.jobs.pca import Analysis
from svdlab.ui import layout, shell
from svdlab.ui.runner import deferred, run, run_job
from svdlab.ui.settings import as_titled, between, choice, current, menu, rank_slider, url_bound
from svdlab.ui.sources import pick_extra
from svdlab.ui.tables import open_table
from svdlab.ui.views.observations import pick_column, pick_preparation

AXES = {"x_axis": "X axis", "y_axis": "Y axis", "z_axis": "Z axis"}
MOST_AXES = 30
OF_VARIABLES = "Loadings", "Correlations", "Contributions, %", "cos²"
OF_OBSERVATIONS = "Scores", "Contributions, %", "cos²"


def show(source: Source) -> None:
    table, main_settings = open_table(source), st.sidebar.container()
    analysis = run_job(job.analyse, table, pick_preparation(table), job.components_to_compute(table))
    with main_settings:
        rank = _pick_rank(analysis)
        colour = pick_column("Colour by", table, colour_column(table), "colour")
    new, components = _new_rows(analysis), min(len(analysis.model.eigenvalues), MOST_AXES)
    x, y, z = (current(name, at, between(0, components - 1)) for at, name in enumerate(AXES))
    maps = Maps(analysis, colour, new, (x, y, z), current("ellipses", True))
    described = figures.describe(maps, rank)

    layout.summary(described)
    layout.tabs(
        {
            "Scores": layout.view(described, "Scores", lambda: _score_controls(components)),
            "3-D": lambda: _in_space(maps, components),
            "Biplot": layout.view(described, "Biplot", lambda: _pick_axes(2, components)),
            "Variance": layout.view(described, "Variance"),
            "Variables": lambda: _variables(analysis, rank),
            "Observations": lambda: _observations(analysis, rank),
            "Outliers": layout.view(described, "Outliers"),
        }
    )
    layout.explorer(described)
    with layout.downloads(described):
        _downloads(analysis, rank, new, source.stem)
    with layout.how_it_works():
        _explain(analysis, rank)


def _pick_rank(analysis: Analysis) -> int:
    spectrum = analysis.model.spectrum
    if choice("Choose components by", {"fixed": "Number", "energy": "Variance"}, "rule") == "energy":
        bound = url_bound("energy", 90.0, between(0.001, 100))
        percent = st.number_input("Variance to explain, %", 0.001, 100.0, step=1.0, format="%g", **bound)
        return RankRule("energy", percent / 100).rank(spectrum) or len(spectrum.values)
    return rank_slider(len(spectrum.values), run_job(job.usual_components, analysis), label="Components")


def _new_rows(analysis: Analysis) -> Observations | None:
    with st.sidebar.expander("Project new rows"):
        further = pick_extra("A second table", "It needs the same variables, by the same names.", "new")
    with shell.showing_errors():
        return run("Projecting the new rows", job.new_rows, analysis, open_table(further, "new")) if further else None
    return None


def _pick_axes(count: int, components: int) -> None:
    for at, name in enumerate(list(AXES)[: min(count, components)]):
        menu(AXES[name], dict(enumerate(job.component_names(components))), name, at, width=130)


def _score_controls(components: int) -> None:
    _pick_axes(2, components)
    st.toggle("95% ellipses", help="Each holds 95% of a normally distributed group.", **url_bound("ellipses", True))


def _in_space(maps: Maps, components: int) -> None:
    layout.draw(maps.in_space())
    with st.container(horizontal=True):
        _pick_axes(3, components)


def _variables(analysis: Analysis, rank: int) -> None:
    meaning = (
        "Loadings are the unit vectors V. Correlations are FactoMineR's coordinates, and cos² their squares. "
        "A contribution is a variable's share of a component."
    )
    layout.draw(tables.variables(analysis, rank, choice("Show", as_titled(OF_VARIABLES), "of_columns", help=meaning)))


def _observations(analysis: Analysis, rank: int) -> None:
    meaning = "A contribution is a row's share of a component. cos² is the component's share of the row."
    measure = choice("Show", as_titled(OF_OBSERVATIONS), "of_rows", help=meaning)
    layout.draw(tables.observations(run("Measuring distances", job.diagnose, analysis, rank), measure))


def _downloads(analysis: Analysis, rank: int, new: Observations | None, stem: str) -> None:
    model, data = analysis.model, analysis.data
    suffix = layout.table_suffix(data.table.shape)
    files = {
        "Scores": deferred(job.scores_file, model, data, rank, suffix),
        "Loadings": deferred(job.loadings_file, model, data.columns, rank, suffix),
        "Reconstruction": deferred(job.reconstruction_file, model, data, rank, suffix),
        "Outliers": deferred(job.outliers_file, analysis, rank, suffix),
    } | ({"New rows": deferred(job.scores_file, model, new, rank, suffix)} if new else {})
    for label, file in files.items():
        layout.download(label, f"{stem}-{label.lower().replace(' ', '-')}{suffix}", file)


def _explain(analysis: Analysis, rank: int) -> None:
    model, scaled = analysis.model, " and divided by its standard deviation" * analysis.data.preparation.scale
    sigma, n = model.spectrum.values[0], model.count
    st.markdown(f"Each variable is centred{scaled}, which gives the {n:,} × {len(model.mean):,} matrix X. Then")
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
