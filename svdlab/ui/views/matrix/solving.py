"""Solving Ax = b on the Matrix page."""

from functools import partial
from typing import get_args

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from svdlab.core.matrix.least_squares import Subspace
from svdlab.figures.content import EXPLORER
from svdlab.figures.matrix.solving import describe
from svdlab.formats.source import Source
from svdlab.formats.tables import FORMATS, Table, read_table
from svdlab.jobs.matrix import open_matrix
from svdlab.jobs.matrix import solving as job
from svdlab.samples.matrices import right_side
from svdlab.ui import layout, settings
from svdlab.ui.budget import APP_LIMITS
from svdlab.ui.runner import run, run_job
from svdlab.ui.settings import PRIVATE, url_bound
from svdlab.ui.sources import pick_extra
from svdlab.ui.tables import open_table
from svdlab.ui.views.matrix.files import matrix_downloads

KEPT = {"all": "All", "gcv": "Suggested", "fixed": "Choose"}


def show(table: Table, options: DeltaGenerator) -> None:
    m, n = run("Checking the numbers", open_matrix, table).values.shape
    with options:
        meaning = "Dropping the smallest keeps noise out of the solution. Cross-validation suggests how many to keep."
        kept = settings.choice("Singular values to keep", KEPT, "kept", help=meaning)
        rank: job.Truncation = "gcv" if kept == "gcv" else None
        if kept == "fixed":
            rank = settings.rank_slider(min(m, n), 10, name="solve_rank")
        typed = st.text_input("Right-hand side b", placeholder="[1; 2; 3]", **url_bound(f"right{PRIVATE}", ""))
        source = pick_extra("Or upload b, a column for each system", FORMATS, "right")
    if not source and typed.strip():
        source = Source("b.txt", (typed if "[" in typed or "{" in typed else f"[{typed}]").encode())
    if not source and table.source and table.source.is_sample:
        example = right_side(table.source, m)
        source = example.source
        options.caption(example.about)
    if not source:
        st.info(f"Type or upload the right-hand side b in the sidebar, with a value for each of the {m:,} rows.")
        return
    read = partial(run, "Reading the right-hand side", read_table, source, allow_complex=True)
    result = run_job(job.solve, table, open_table(source, "right", read, as_matrix=True), rank)
    described = describe(result)
    layout.summary(described)
    titles = [title for title in described.sections if title != EXPLORER]
    layout.tabs({title: layout.view(described, title) for title in titles}, "solve_tab")
    layout.explorer(described)
    with layout.downloads(described):
        files = {"Solution": lambda: result.solution}
        if m * n <= APP_LIMITS.cells:
            files["Pseudoinverse"] = partial(job.pseudoinverse, result)
        for subspace, dimension in zip(get_args(Subspace), (1, n - result.rank, 1, m - result.rank), strict=True):
            if dimension and job.basis_cells(result, subspace) <= APP_LIMITS.cells:
                files[subspace.capitalize()] = partial(job.basis, result, subspace)
        matrix_downloads(table, (m, n), files)
    layout.how_it_works(lambda: _explain(result.rank, m))


def _explain(rank: int, rows: int) -> None:
    st.markdown("Each kept layer adds the part of b along uᵢ, divided by σᵢ. A small σᵢ thus magnifies b's noise.")
    st.latex(rf"x = A^+ b = \sum_{{i=1}}^{{{rank}}} \frac{{u_i^\top b}}{{\sigma_i}}\, v_i")
    st.markdown(f"Generalised cross-validation takes the k with the least ‖Ax − b‖ / ({rows} − k).")
