"""The factors, the approximation, and the comparison with pivoted QR."""

from dataclasses import replace

import numpy as np
import pandas as pd

from svdlab.core.engine import Svd
from svdlab.figures import charts
from svdlab.figures.content import Section
from svdlab.figures.matrix import grids
from svdlab.figures.matrix.grids import LISTED_COLUMNS, LISTED_ROWS, heat_map, labels, spread
from svdlab.figures.rank_explorer import RANK
from svdlab.formats.tables.factors import factor_frames
from svdlab.jobs.matrix import Comparison, MatrixDecomposition

NORMS = {"spectral": "Spectral", "frobenius": "Frobenius", "nuclear": "nuclear", "one": "1-norm", "infinity": "∞-norm"}


def norms(decomposition: MatrixDecomposition) -> str:
    return f"Norms. {', '.join(f'{NORMS[name]}: {value:.6g}' for name, value in decomposition.norms.items())}."


def factors(decomposition: MatrixDecomposition, rank: int, as_numbers: bool) -> Section:
    matrix, svd = decomposition.matrix, decomposition.factors
    if as_numbers:
        rows, columns = (np.arange(min(side, LISTED_ROWS)) for side in matrix.values.shape)
        first = Svd(svd.u[rows], svd.s, svd.vt[:, columns]).truncated(LISTED_COLUMNS)
        named = replace(
            matrix, row_names=labels(rows, matrix.row_names), column_names=labels(columns, matrix.column_names)
        )
        frames = factor_frames(first, named)
        return [
            grids.numbers("The diagonal of Σ", frames["S"], svd.s[0]),
            grids.numbers("U: a row for each row of A", frames["U"], 1),
            grids.numbers("V: a row for each column of A", frames["V"], 1),
            *_cut_caption(max(matrix.values.shape) > LISTED_ROWS or len(svd.s) > LISTED_COLUMNS),
        ]
    rows, columns = map(spread, matrix.values.shape)
    down, across = ("Row", labels(rows, matrix.row_names)), ("Column", labels(columns, matrix.column_names))
    count = min(len(svd.s), grids.DRAWN_SIDE)
    layers = ("Layer", labels(np.arange(count)))
    return [
        [
            heat_map("A", decomposition.part(rank, rows, columns)[0], down, across),
            heat_map("= U", svd.u[rows, :count], down, layers),
        ],
        [
            heat_map("× Σ", np.diag(svd.s[:count]), layers, layers),
            heat_map("× Vᵀ", svd.vt[:count, columns], layers, across),
        ],
        f"Rank {rank} keeps the first {rank} of U's columns, of Σ's values and of Vᵀ's rows.",
        *_spread_caption(decomposition),
    ]


def approximation(decomposition: MatrixDecomposition, rank: int, as_numbers: bool, threshold: float) -> Section:
    matrix, (m, n) = decomposition.matrix, decomposition.spectrum.shape
    rows, columns = (
        (np.arange(min(m, LISTED_ROWS)), np.arange(min(n, LISTED_COLUMNS))) if as_numbers else (spread(m), spread(n))
    )
    original, rebuilt = decomposition.part(rank, rows, columns)
    down, across = labels(rows, matrix.row_names), labels(columns, matrix.column_names)
    limit = float(np.abs(original).max())
    shown = {"Original": original, f"Rank {rank}": rebuilt, "Residual, A − Aₖ": original - rebuilt}
    if as_numbers:
        tables = [grids.numbers(title, pd.DataFrame(values, down, across), limit) for title, values in shown.items()]
        return [*tables, *_cut_caption(original.shape != (m, n))]
    figures = [heat_map(title, values, ("Row", down), ("Column", across), limit) for title, values in shown.items()]
    captions = ["All share one colour scale, so a pale residual is a small one.", *_spread_caption(decomposition)]
    if not decomposition.is_bitmap:
        return [figures, *captions]
    bits = heat_map(f"Rank {rank}, above {threshold:g}", 1.0 * (rebuilt > threshold), ("Row", down), ("Column", across))
    wrong = np.count_nonzero((decomposition.factors.truncated(rank).product() > threshold) != matrix.values)
    differing = f"After the threshold, {wrong:,} of the {m * n:,} bits differ from the original."
    return [figures[:2], [bits, figures[2]], differing, *captions]


def against_qr(comparison: Comparison, rank: int) -> Section:
    figures = []
    for norm, methods in comparison.errors.items():
        curves = [charts.curve(errors, method, comparison.ranks) for method, errors in methods.items()]
        figure = charts.chart(f"In the {norm} norm", RANK, "Relative error", curves, yaxis_tickformat=".3~%")
        figures.append(charts.mark(figure, f" k = {rank}", x=rank))
    table = {f"{method}, {norm}": row for norm, rows in comparison.errors.items() for method, row in rows.items()}
    return [
        figures,
        "Pivoted QR builds its basis from k of the matrix's own columns. That is cheaper, and never closer than the "
        "SVD. Some texts print the spectral errors and call them Frobenius, so both are here.",
        grids.numbers("Relative errors", pd.DataFrame(table, pd.Index(comparison.ranks, name="k")).round(5), 1),
    ]


def _cut_caption(is_cut: bool) -> list[str]:
    return [f"At most {LISTED_ROWS} rows and {LISTED_COLUMNS} columns are listed. The downloads hold all."] * is_cut


def _spread_caption(decomposition: MatrixDecomposition) -> list[str]:
    caption = f"At most {grids.DRAWN_SIDE} rows and columns are drawn, evenly spaced. The numbers use them all."
    return [caption] if max(decomposition.spectrum.shape) > grids.DRAWN_SIDE else []
