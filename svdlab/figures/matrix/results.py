"""The factors, the approximation, and the comparison with pivoted QR."""

from dataclasses import replace

import numpy as np
import pandas as pd

from svdlab.core.engine import Svd
from svdlab.figures import charts
from svdlab.figures.content import Section
from svdlab.figures.matrix import grids
from svdlab.figures.matrix.grids import LISTED_COLUMNS, LISTED_ROWS, heat_map, labels, spread
from svdlab.figures.matrix.product import product_line
from svdlab.figures.rank_explorer import RANK
from svdlab.formats.tables.factors import factor_frames
from svdlab.jobs.matrix import Comparison, MatrixDecomposition

ROUNDING = "A number some 10¹⁵ times smaller than the largest may be a zero with rounding error."
NORMS = {"spectral": "Spectral", "frobenius": "Frobenius", "nuclear": "Nuclear", "one": "1-norm", "infinity": "∞-norm"}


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
            grids.numbers("The diagonal of Σ", frames["S"]),
            grids.numbers("U: a row for each row of A", frames["U"]),
            grids.numbers("V: a row for each column of A", frames["V"]),
            ROUNDING,
            *grids.cut_caption(max(matrix.values.shape) > LISTED_ROWS or len(svd.s) > LISTED_COLUMNS),
        ]
    return [
        product_line(decomposition, rank),
        f"Rank {rank} keeps the first {rank} of U's columns, of Σ's values and of Vᵀ's rows. Red is positive and blue "
        "negative, and each factor has its own scale.",
        *_drawing_captions(decomposition),
    ]


def _drawing_captions(decomposition: MatrixDecomposition) -> list[str]:
    moduli = ["Complex entries are drawn by their modulus."] * np.iscomplexobj(decomposition.factors.u)
    return [*moduli, *grids.spread_caption(decomposition.spectrum.shape)]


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
        tables = [grids.numbers(title, pd.DataFrame(values, down, across)) for title, values in shown.items()]
        return [*tables, ROUNDING, *grids.cut_caption(original.shape != (m, n))]
    figures = [heat_map(title, values, ("Row", down), ("Column", across), limit) for title, values in shown.items()]
    captions = ["All share one colour scale, so a pale residual is a small one.", *_drawing_captions(decomposition)]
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
        grids.numbers("Relative errors", pd.DataFrame(table, pd.Index(comparison.ranks, name="k"))),
    ]
