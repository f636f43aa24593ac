"""The factors, the approximation, and the comparison with pivoted QR."""

from dataclasses import replace

import numpy as np
import pandas as pd
import streamlit as st

from svdlab.core.engine import Svd
from svdlab.formats.tables.factors import factor_frames
from svdlab.jobs import matrix as job
from svdlab.jobs.matrix import Decomposition
from svdlab.ui import charts, settings
from svdlab.ui.explorer import RANK
from svdlab.ui.runner import run
from svdlab.ui.views.matrix import grids
from svdlab.ui.views.matrix.grids import LISTED_COLUMNS, LISTED_ROWS, heat_map, labels, spread


def factors(decomposition: Decomposition, rank: int) -> None:
    matrix, svd = decomposition.matrix, decomposition.factors
    if _as_numbers():
        rows, columns = (np.arange(min(side, LISTED_ROWS)) for side in matrix.values.shape)
        first = Svd(svd.u[rows], svd.s, svd.vt[:, columns]).truncated(LISTED_COLUMNS)
        named = replace(
            matrix, row_names=labels(rows, matrix.row_names), column_names=labels(columns, matrix.column_names)
        )
        frames = factor_frames(first, named)
        grids.numbers("The diagonal of Σ", frames["S"], svd.s[0])
        grids.numbers("U: a row for each row of A", frames["U"], 1)
        grids.numbers("V: a row for each column of A", frames["V"], 1)
        _note_cut(max(matrix.values.shape) > LISTED_ROWS or len(svd.s) > LISTED_COLUMNS)
        return
    rows, columns = map(spread, matrix.values.shape)
    down, across = ("Row", labels(rows, matrix.row_names)), ("Column", labels(columns, matrix.column_names))
    count = min(len(svd.s), grids.DRAWN_SIDE)
    layers = ("Layer", labels(np.arange(count)))
    charts.show(
        heat_map("A", decomposition.part(rank, rows, columns)[0], down, across),
        heat_map("= U", svd.u[rows, :count], down, layers),
    )
    charts.show(
        heat_map("× Σ", np.diag(svd.s[:count]), layers, layers),
        heat_map("× Vᵀ", svd.vt[:count, columns], layers, across),
    )
    st.caption(f"Rank {rank} keeps the first {rank} of U's columns, of Σ's values and of Vᵀ's rows.")
    _note_spread(decomposition)


def approximation(decomposition: Decomposition, rank: int, threshold: float) -> None:
    matrix, (m, n) = decomposition.matrix, decomposition.spectrum.shape
    as_numbers = _as_numbers()
    rows, columns = (
        (np.arange(min(m, LISTED_ROWS)), np.arange(min(n, LISTED_COLUMNS))) if as_numbers else (spread(m), spread(n))
    )
    original, rebuilt = decomposition.part(rank, rows, columns)
    down, across = labels(rows, matrix.row_names), labels(columns, matrix.column_names)
    reach = float(np.abs(original).max())
    shown = {"Original": original, f"Rank {rank}": rebuilt, "Residual, A − Aₖ": original - rebuilt}
    if as_numbers:
        for title, values in shown.items():
            grids.numbers(title, pd.DataFrame(values, down, across), reach)
        _note_cut(original.shape != (m, n))
        return
    figures = [heat_map(title, values, ("Row", down), ("Column", across), reach) for title, values in shown.items()]
    if decomposition.is_bitmap:
        settings.follow("threshold", threshold, threshold)
        level = st.slider("Threshold for a 1", 0.0, 1.0, threshold, 0.05, **settings.linked("threshold"))
        bits = (rebuilt > level).astype(float)
        figures.insert(2, heat_map(f"Rank {rank}, above {level:g}", bits, ("Row", down), ("Column", across)))
        wrong = np.count_nonzero((decomposition.factors.truncated(rank).product() > level) != matrix.values)
        st.caption(f"After the threshold, {wrong:,} of the {m * n:,} bits differ from the original.")
    for row in (figures[:2], figures[2:]) if decomposition.is_bitmap else (figures,):
        charts.show(*row)
    st.caption("All share one colour scale, so a pale residual is a small one.")
    _note_spread(decomposition)


def against_qr(decomposition: Decomposition, rank: int) -> None:
    if not job.is_quick(decomposition.matrix):
        st.info("Pivoted QR works on the whole matrix at once, and this one is too large for that here.")
        return
    comparison = run("Computing the pivoted QR", job.compare_with_qr, decomposition)
    figures = []
    for norm, methods in comparison.errors.items():
        curves = [charts.curve(errors, method, comparison.ranks) for method, errors in methods.items()]
        figure = charts.chart(f"In the {norm} norm", RANK, "Relative error", curves, yaxis_tickformat=".3~%")
        figures.append(charts.mark(figure, f" k = {rank}", x=rank))
    charts.show(*figures)
    st.caption(
        "Pivoted QR builds its basis from k of the matrix's own columns. That is cheaper, and never closer than the "
        "SVD. Some texts print the spectral figures and call them Frobenius, so both are here."
    )
    table = {f"{method}, {norm}": row for norm, rows in comparison.errors.items() for method, row in rows.items()}
    grids.numbers("Relative errors", pd.DataFrame(table, pd.Index(comparison.ranks, name="k")).round(5), 1)


def _as_numbers() -> bool:
    return settings.choice("Show as", ["Heat maps", "Numbers"], "show") == "Numbers"


def _note_cut(is_cut: bool) -> None:
    if is_cut:
        st.caption(f"At most {LISTED_ROWS} rows and {LISTED_COLUMNS} columns are listed. The downloads hold them all.")


def _note_spread(decomposition: Decomposition) -> None:
    if max(decomposition.spectrum.shape) > grids.DRAWN_SIDE:
        st.caption(f"At most {grids.DRAWN_SIDE} rows and columns are drawn, evenly spaced. The figures use them all.")
