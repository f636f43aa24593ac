"""The PCA page."""

from dataclasses import replace

import plotly.graph_objects as go
import streamlit as st

from svdlab.choices.observations import METHODS, Method
from svdlab.core.ranks import RankRule
from svdlab.figures import pca as figures
from svdlab.figures.content import Description
from svdlab.figures.observations import SCALED
from svdlab.figures.pca import tables
from svdlab.figures.pca.maps import Maps
from svdlab.formats.source import Source
from svdlab.formats.tables import Table
from svdlab.jobs import pca as job
from svdlab.jobs.observations import Observations, colour_column, marked_by
from svdlab.jobs.observations.preparation import Preparation
from svdlab.jobs.observations.recognition import fitting_methods
from svdlab.jobs.pca import Analysis
from svdlab.jobs.pca import tables as files
from svdlab.ui import layout, shell
from svdlab.ui.runner import deferred, run, run_job
from svdlab.ui.settings import as_titled, between, choice, current, menu, rank_slider, remember, url_bound
from svdlab.ui.sources import pick_extra
from svdlab.ui.tables import open_table
from svdlab.ui.views import observations
from svdlab.wording import counted

AXES = {"x_axis": "X axis", "y_axis": "Y axis", "z_axis": "Z axis"}
MOST_AXES = 30
SUITS = "PCA suits measurements, CA a table of counts, MCA categories, and FAMD measurements with categories."
RECODED = {
    "ca": "Each row is divided by its total, centred, and weighted by the roots of the rows' and the columns' shares",
    "mca": "Each category becomes a column of 0 and 1, which is centred and divided by the root of its share",
    "famd": "Numbers are standardised, and each category becomes a centred column of 0 and 1 over its share's root",
}


def show(source: Source) -> None:
    table, main_settings = observations.open_observations(source), st.sidebar.container()
    grouping = observations.pick_grouping(table)
    with main_settings:
        method, offer = _pick_method(table)
        colour, shape = _pick_marks(table, grouping)
    how, guesses = observations.pick_preparation(table, grouping, method)
    how = marked_by(_pick_supplementary(table, how), table, colour, shape)
    analysis = run_job(job.analyse, table, how, job.components_to_compute(table))
    with main_settings:
        rank, meaning = _pick_rank(analysis), "Turn the components so that each variable loads on few of them."
        if method == "pca" and rank > 1 and st.toggle("Varimax rotation", help=meaning, **url_bound("rotate", False)):
            analysis = run("Rotating the components", job.rotate, analysis, "varimax", rank)
            rank = len(analysis.model.eigenvalues)
    new, components = _new_rows(analysis), min(len(analysis.model.eigenvalues), MOST_AXES)
    x, y, z = (current(name, at, between(0, components - 1)) for at, name in enumerate(AXES))
    maps = Maps(analysis, colour, new, (x, y, z), current("ellipses", True), shape, None, current("equal_axes", False))
    maps = replace(maps, names=current("names", maps.shows_names))
    described = figures.describe(maps, rank, [*offer, *guesses])

    layout.summary(described)
    views = {
        "Scores": lambda: _scores(described, maps, components),
        "3-D": lambda: _in_space(maps, components),
        "Biplot": layout.view(described, "Biplot", lambda: _pick_axes(2, components)),
        "Variance": layout.view(described, "Variance"),
        "Variables": lambda: _variables(analysis, rank),
        "Observations": lambda: _observations(analysis, rank),
    }
    more = {
        title: layout.view(described, title) for title in ("Annotations", "Outliers") if title in described.sections
    }
    layout.tabs(views | more)
    layout.explorer(described)
    with layout.downloads(described):
        _downloads(analysis, rank, new, source.stem)
    layout.how_it_works(lambda: _explain(analysis.unrotated, rank))


def _pick_method(table: Table) -> tuple[Method, list[str]]:
    """Offer the methods that suit the table, and point to CA where it may be meant."""
    methods = run("Looking at the columns", fitting_methods, table)
    titles = {method: method.upper() for method in methods}
    method = choice("Method", titles, "method", help=SUITS) if len(methods) > 1 else methods[0]
    is_small = table.shape[1] <= MOST_AXES
    offer = "If these are counts of one variable against another, choose the method CA."
    notes = [offer] if method == "pca" and "ca" in methods and is_small else []
    return method, notes if method == "pca" else [f"This is a {METHODS[method].lower()} ({method.upper()})."]


def _pick_marks(table: Table, grouping: observations.Grouping) -> tuple[str | None, str | None]:
    meaning = "A measurement that colours the points is not analysed."
    options, usual = observations.column_options(table, grouping), colour_column(table, grouping.added)
    colour = observations.pick_column("Colour by", options, usual, "colour", meaning)
    factors = [*map(str, grouping.added), *table.with_role("group")]
    return colour, observations.pick_column("Shape by", factors, None, "shape") if len(factors) > 1 else None


def _pick_supplementary(table: Table, how: Preparation) -> Preparation:
    shown, hint = "They are shown, but do not shape the components.", " You can also select points in the plot."
    box = observations.set_aside_box()
    return replace(
        how,
        supplementary=observations.pick_columns(box, "Supplementary variables", table, "supplementary", shown),
        supplementary_rows=observations.pick_rows(box, "Supplementary rows", table, "supplementary_rows", shown + hint),
        leave_out=observations.pick_rows(box, "Rows to leave out", table, "leave_out", f"They are not shown.{hint}"),
    )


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
        menu(AXES[name], {axis: f"Component {axis + 1}" for axis in range(components)}, name, at, width=160)


def _scores(described: Description, maps: Maps, components: int) -> None:
    """Draw the scores, for selecting rows. Other rows or colours get a new key, which clears the selection."""
    figure, *captions = described.sections["Scores"](run)
    assert isinstance(figure, go.Figure)
    key = f"chart Scores {hash((maps.analysis.data.rows.tobytes(), maps.colour))}"
    layout.chart(figure.update_layout(dragmode="select"), key=key, on_select="rerun")
    points = st.session_state[key]["selection"]["points"] if key in st.session_state else []
    ids = {(curve, at): row for curve, trace in enumerate(figure.data) for at, row in enumerate(trace.meta or ())}
    places = {(point["curve_number"], point["point_index"]) for point in points}
    if selected := sorted(ids[place] for place in places & ids.keys()):
        rows = counted(len(selected), "row")
        with st.container(horizontal=True):
            st.button(f"Leave out {rows}", on_click=_set_aside, args=("leave_out", selected))
            st.button(f"Make {rows} supplementary", on_click=_set_aside, args=("supplementary_rows", selected))
    layout.draw(captions)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        _pick_axes(2, components)
        st.toggle("Names", help="Points are named where there is room.", **url_bound("names", maps.shows_names))
        meaning = "Each holds 95% of a normally distributed group of five or more."
        st.toggle("95% ellipses", help=meaning, **url_bound("ellipses", True))
        st.toggle("Equal axes", help="Draw distances true to scale.", **url_bound("equal_axes", False))


def _set_aside(name: str, rows: list[int]) -> None:
    remember(name, list(dict.fromkeys([*current(name, list[int]()), *rows])))


def _in_space(maps: Maps, components: int) -> None:
    layout.draw(maps.in_space())
    with st.container(horizontal=True):
        _pick_axes(3, components)


def _variables(analysis: Analysis, rank: int) -> None:
    meaning = (
        "Loadings are the unit vectors V, or after varimax the rotated V√Λ. Correlations are FactoMineR's coordinates, "
        "and cos² their squares. A contribution is a variable's share of a component."
    )
    measure = choice("Show", as_titled(files.column_measures(analysis.model)), "of_columns", help=meaning)
    layout.draw(tables.variables(analysis, rank, measure))


def _observations(analysis: Analysis, rank: int) -> None:
    meaning = "A contribution is a row's share of a component. cos² is the component's share of the row."
    rows = run("Measuring distances", job.diagnose, analysis, rank)
    measure = choice("Show", as_titled(files.row_measures(analysis.model, rows, 0)), "of_rows", help=meaning)
    layout.draw(tables.observations(analysis.model, rows, measure))


def _downloads(analysis: Analysis, rank: int, new: Observations | None, stem: str) -> None:
    model, data = analysis.model, analysis.data
    suffix = layout.table_suffix(data.table.shape)
    offered = {
        "Scores": deferred(files.scores_file, model, data, rank, suffix, analysis.supplementary),
        files.column_measures(model)[0]: deferred(files.loadings_file, model, data.columns, rank, suffix),
        "Reconstruction": deferred(files.reconstruction_file, model, data, rank, suffix),
        "Outliers": deferred(files.outliers_file, analysis, rank, suffix),
    } | ({"New rows": deferred(files.scores_file, model, new, rank, suffix)} if new else {})
    for label, file in offered.items():
        layout.download(label, f"{stem}-{label.lower().replace(' ', '-')}{suffix}", file)


def _explain(analysis: Analysis, rank: int) -> None:
    model, how = analysis.model, analysis.data.preparation
    sigma, n, matrix = model.spectrum.values[0], model.count, f"the {model.count:,} × {len(model.mean):,} matrix X"
    if how.method != "pca":
        st.markdown(f"{RECODED[how.method]}. With each row's weight, that gives {matrix}. Then")
        st.latex(rf"X = U\Sigma V^\top, \qquad \lambda_1 = \sigma_1^2 = {model.eigenvalues[0]:.5g}")
        st.markdown("Rows and categories are drawn in principal coordinates, as in FactoMineR. Signs may differ.")
        return
    st.markdown(f"Each variable is centred{SCALED[how.scale]}, which gives {matrix}. Then")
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
