"""A completed matrix, and how well hidden cells were predicted."""

from dataclasses import replace

import numpy as np

from svdlab.figures import charts
from svdlab.figures.content import EXPLORER, Description, Headline, Section
from svdlab.figures.imputation import ILIN_RAIKO
from svdlab.figures.matrix import grids, table_recipe
from svdlab.figures.rank_explorer import RANK
from svdlab.jobs.matrix.completion import Completion
from svdlab.wording import counted


def describe(result: Completion) -> Description:
    (m, n), filled, holdout = result.gaps.shape, int(result.gaps.sum()), result.holdout
    error, means = (f"{holdout.errors[rank]:.3g}" if holdout else "unknown" for rank in (result.rank, 0))
    headlines = [
        Headline(f"Cells filled, of {m * n:,}", f"{filled:,}", "Known cells stay exactly as they were."),
        Headline("Error to expect", error, "The root mean square error on known cells that were hidden from the fit."),
        Headline("Error of column means", means, "The same error if each gap simply took its column's mean."),
        Headline("Rank", str(result.rank), "The number of components, beside each column's mean."),
    ]
    chosen = "" if result.asked else ", which predicted hidden known cells best"
    tested = (
        f" On {counted(holdout.count, 'hidden known cell')}, the root mean square error was {error}." if holdout else ""
    )
    methods = (
        f"We filled {counted(filled, 'empty cell')} of a {m:,} × {n:,} matrix from a low-rank model with a mean and a "
        f"noise level for each column, fitted by variational Bayes (Ilin and Raiko, 2010). Its rank was {result.rank}"
        f"{chosen}.{tested} Known cells were not changed."
    )
    sections = {
        "Completed matrix": lambda run: _before_and_after(result),
        "Numbers": lambda run: grids.listed("With the gaps filled", result.matrix),
        EXPLORER: lambda run: _explorer(result),
    }
    recipe = table_recipe(result.table, "complete", result.asked, "completed.csv")
    return Description("Matrix completion", headlines, result.notes, sections, methods, [ILIN_RAIKO], recipe)


def _before_and_after(result: Completion) -> Section:
    before = replace(result.matrix, values=np.where(result.gaps, np.nan, result.matrix.values))
    return grids.side_by_side({"With its gaps": before, "Completed": result.matrix})


def _explorer(result: Completion) -> Section:
    if not (holdout := result.holdout):
        return ["Too few cells are known to hide any, so the error cannot be estimated."]
    curve = charts.curve(holdout.by_rank, "Hidden cells", np.arange(len(holdout.by_rank)))
    figure = charts.chart("Error on hidden cells", RANK, "In deviations of a column", [curve], yaxis_rangemode="tozero")
    return [
        charts.mark(figure, f" k = {result.rank}", x=result.rank),
        f"{counted(holdout.count, 'known cell')} were hidden and predicted. Rank 0 is the columns' means. "
        "The error holds for your gaps if they fell at random, and not, say, wherever a value was too high to measure.",
    ]
