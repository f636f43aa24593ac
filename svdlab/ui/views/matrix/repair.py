"""Filling empty cells and finding gross errors on the Matrix page."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from svdlab.core.imputation import MOST_RANK
from svdlab.figures.matrix import completion, gross_errors
from svdlab.formats.tables import Table, write_csv
from svdlab.formats.tables.factors import write_in_table
from svdlab.jobs.matrix.completion import complete as complete_matrix
from svdlab.jobs.matrix.gross_errors import find_gross_errors
from svdlab.ui import layout, settings
from svdlab.ui.runner import deferred, run
from svdlab.ui.views.matrix.files import file_name, matrix_downloads


def complete(table: Table, options: DeltaGenerator) -> None:
    with options:
        rank = None
        if settings.choice("Rank", {False: "From hidden cells", True: "Choose"}, "own_rank"):
            rank = settings.rank_slider(max(min(min(table.shape) - 1, MOST_RANK), 1), 2, name="complete_rank")
    result = run("Completing the matrix", complete_matrix, table, rank)
    described = completion.describe(result)
    layout.summary(described)
    layout.tabs({title: layout.view(described, title) for title in ("Completed matrix", "Numbers")}, "complete_tab")
    layout.explorer(described)
    with layout.downloads(described):
        files = {"Completed matrix": lambda: result.matrix}
        matrix_downloads(table, result.gaps.shape, files, partial(write_in_table, table))
    layout.how_it_works(lambda: _explain_completion(result.rank))


def _explain_completion(rank: int) -> None:
    st.markdown(
        "Each cell is taken as its column's mean, plus a few products of a score for its row and a loading for "
        "its column, plus noise. Scores and loadings are fitted in turn to the known cells, and predict the rest."
    )
    st.latex(rf"a_{{ij}} \approx \mu_j + \sum_{{c=1}}^{{{rank}}} z_{{ic}}\, l_{{jc}}")


def split(table: Table, options: DeltaGenerator) -> None:
    result = run("Splitting the matrix", find_gross_errors, table)
    described = gross_errors.describe(result)
    layout.summary(described)
    layout.tabs({title: layout.view(described, title) for title in described.sections}, "split_tab")
    with layout.downloads(described):
        layout.download("Suspect cells", file_name(table, "suspects", ".csv"), deferred(write_csv, result.suspects))
        files = {
            "Repaired matrix": lambda: result.repaired,
            "Low-rank part": lambda: result.low_rank,
            "Sparse part": lambda: result.sparse,
        }
        matrix_downloads(table, result.matrix.values.shape, files, partial(write_in_table, table))
    layout.how_it_works(lambda: _explain_split(max(result.matrix.values.shape)))


def _explain_split(longer_side: int) -> None:
    st.markdown(
        "One wild cell can bend a whole singular vector. Robust PCA instead looks for a low-rank L and a sparse S "
        "that add up to A. The repaired matrix takes its suspect cells from L, and keeps all the others."
    )
    st.latex(rf"\min_{{L + S = A}} \|L\|_* + \|S\|_1 / \sqrt{{{longer_side}}}")
