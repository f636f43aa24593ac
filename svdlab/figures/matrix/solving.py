"""A least-squares solution, and what truncating does to it."""

from typing import get_args

import numpy as np

from svdlab.core.matrix.least_squares import Subspace
from svdlab.figures import charts
from svdlab.figures.content import EXPLORER, Block, Description, Headline, Section
from svdlab.figures.matrix import condition_headline, grids
from svdlab.figures.rank_explorer import against_rank, values_chart
from svdlab.figures.recipe import Recipe, call, command, data_argument, table_flags, table_keywords
from svdlab.jobs.matrix import solving as job
from svdlab.jobs.matrix.solving import SolveResult
from svdlab.wording import counted

LISTED_SIDE, FEW_UNKNOWNS, CHARTED_POINTS = 500, 12, 5000
GOLUB_HEATH_WAHBA = (
    "Golub, G. H., Heath, M. and Wahba, G. (1979). Generalized cross-validation as a method for choosing a good ridge "
    "parameter. Technometrics 21, 215–223."
)
HANSEN = "Hansen, P. C. (1987). The truncated SVD as a method for regularization. BIT 27, 534–553."


def describe(result: SolveResult) -> Description:
    (m, n), rank, spectrum = result.decomposition.spectrum.shape, result.rank, result.decomposition.spectrum
    suggested = f"Cross-validation suggests k = {result.suggested_rank}." if result.suggested_rank else ""
    headlines = [
        Headline(
            "Residual ‖Ax − b‖", f"{result.residual:.4g}", f"It is {grids.percent(result.relative_residual)} of ‖b‖."
        ),
        Headline("Solution's norm ‖x‖", f"{result.fit.norms[rank - 1]:.4g}", "Over all the right-hand sides."),
        Headline(f"Singular values kept, of {min(m, n):,}", f"{rank:,}", f"Zeros are never kept. {suggested}"),
        condition_headline(spectrum),
    ]
    is_gcv = result.asked == "gcv"
    chosen = ", a number chosen by generalised cross-validation (Golub, Heath and Wahba, 1979)" if is_gcv else ""
    methods = (
        f"We solved a {m:,} × {n:,} system for {counted(result.right.values.shape[1], 'right-hand side')} by least "
        f"squares of the least norm. The singular value decomposition (Hansen, 1987) was truncated to "
        f"{counted(rank, 'value')}{chosen}. The residual's norm is {result.residual:.4g}."
    )
    sections = {
        "Solution": lambda run: _solution(result),
        **({"Numbers": lambda run: _numbers(result)} if _is_charted(result) else {}),
        "Pseudoinverse": lambda run: _pseudoinverse(result),
        "Four subspaces": lambda run: _subspaces(result),
        EXPLORER: lambda run: _explorer(result),
    }
    cited = [HANSEN, GOLUB_HEATH_WAHBA] if is_gcv else [HANSEN]
    return Description("Least squares", headlines, result.notes, sections, methods, cited, _recipe(result))


def _solution(result: SolveResult) -> Section:
    solution, rank, suggested = result.solution, result.rank, result.suggested_rank
    captions = []
    if suggested and suggested < rank and result.fit.norms[rank - 1] > 10 * result.fit.norms[suggested - 1]:
        captions.append(f"If b is noisy, so is most of this solution: cross-validation suggests k = {suggested}.")
    if not _is_charted(result):
        return [*_numbers(result), *captions]
    places = np.arange(0, len(solution.values), len(solution.values) // CHARTED_POINTS + 1)
    shown = solution.values[places, : len(charts.PALETTE)]
    names = grids.labels(np.arange(shown.shape[1]), solution.column_names)
    curves = [charts.curve(x, charts.chart_text(name), places + 1) for x, name in zip(shown.T, names, strict=True)]
    return [charts.chart("The solution, unknown by unknown", "Unknown", "x", curves), *captions]


def _is_charted(result: SolveResult) -> bool:
    return result.decomposition.spectrum.shape[1] > FEW_UNKNOWNS and np.isrealobj(result.fit.coefficients)


def _numbers(result: SolveResult) -> Section:
    return grids.listed("The solution x", result.solution, "x")


def _pseudoinverse(result: SolveResult) -> Section:
    if max(result.decomposition.spectrum.shape) > LISTED_SIDE:
        return ["The pseudoinverse is too large to list. The download holds it."]
    return grids.listed(f"The pseudoinverse at k = {result.rank}", job.pseudoinverse(result))


def _subspaces(result: SolveResult) -> Section:
    (m, n), rank = result.decomposition.spectrum.shape, result.rank
    blocks: list[Block] = [f"Each column is a vector of an orthonormal basis, for the matrix truncated at k = {rank}."]
    for subspace, dimension in zip(get_args(Subspace), (rank, n - rank, rank, m - rank), strict=True):
        title = f"The {subspace} has {counted(dimension, 'dimension')}"
        is_listed = dimension and job.basis_cells(result, subspace) <= LISTED_SIDE**2
        blocks += grids.listed(title, job.basis(result, subspace)) if is_listed else [f"{title}."]
    return blocks


def _explorer(result: SolveResult) -> Section:
    fit, rank, suggested = result.fit, result.rank, result.suggested_rank
    figures: list[Block] = [values_chart(result.decomposition.spectrum, rank)]
    for title, name, values in ("Residual", "‖Ax − b‖", fit.residuals), ("Solution's norm", "‖x‖", fit.norms):
        axis = charts.LOG_AXIS if values.max() > 50 * np.median(values) > 0 else {"rangemode": "tozero"}
        figure = against_rank(title, name, {name: values}, rank, yaxis=axis, showlegend=False)
        if suggested:
            point = {"mode": "markers+text", "text": "suggested", "textposition": "top center", "marker": {"size": 11}}
            figure.add_trace(charts.curve([values[suggested - 1]], "suggested", [suggested], cliponaxis=False, **point))
        figures.append(figure)
    advice = f" Generalised cross-validation suggests k = {suggested}, if b is noisy." if suggested else ""
    return [figures, f"A higher k always lowers the residual, but small singular values magnify the noise.{advice}"]


def _recipe(result: SolveResult) -> Recipe:
    matrix, right = (list(filter(None, [table.source])) for table in (result.table, result.right_table))
    options, is_gcv = result.table.options, result.asked == "gcv"
    flags = table_flags(options) | ({"gcv": True} if is_gcv else {"rank": result.asked})
    flags |= {"right_sheet": result.right_table.options.sheet}
    commands = [command("solve", [a.name, b.name], flags | {"o": "solution.csv"}) for a in matrix for b in right]
    arguments = *data_argument(matrix, "matrix"), *data_argument(right, "right")
    keywords = table_keywords(options) | {"right_options": table_keywords(result.right_table.options) or None}
    line = call("svdlab.solve", *arguments, rank=result.asked, **keywords)
    return Recipe([*matrix, *right], flags, commands, [f"result = {line}"])
