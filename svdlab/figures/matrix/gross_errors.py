"""The suspect cells of a matrix, and its split into low rank plus sparse."""

from svdlab.figures import references
from svdlab.figures.content import Description, Headline, Listing, Section
from svdlab.figures.matrix import grids, table_recipe
from svdlab.jobs.matrix.gross_errors import GrossErrors
from svdlab.wording import counted


def describe(result: GrossErrors) -> Description:
    (m, n), count = result.matrix.values.shape, len(result.suspects)
    headlines = [
        Headline(f"Suspect cells, of {m * n:,}", f"{count:,}", "Cells far from what the rest of the matrix predicts."),
        Headline("Rows affected", f"{len(set(result.split.rows)):,}", "Rows with at least one suspect cell."),
        Headline("Columns affected", f"{len(set(result.split.columns)):,}", "Columns with at least one suspect cell."),
    ]
    methods = (
        f"We split a {m:,} × {n:,} matrix into a low-rank and a sparse part by robust PCA (Candès, Li, Ma and Wright, "
        "2011), after centring each column on its median and scaling it by its typical deviation. In "
        f"{counted(count, 'cell')} the sparse part stood clear of the noise, by about five standard deviations or more."
    )
    sections = {
        "Suspect cells": lambda run: _suspects(result),
        "Low rank plus sparse": lambda run: grids.side_by_side(
            {"The matrix": result.matrix, "= Low rank": result.low_rank, "+ Sparse": result.sparse}
        ),
    }
    recipe = table_recipe(result.table, "split", None, "suspects.csv")
    return Description("Gross errors", headlines, result.notes, sections, methods, [references.CANDES], recipe)


def _suspects(result: GrossErrors) -> Section:
    if result.suspects.empty:
        return ["No cell stands clear of the noise."]
    cut = f" These are the first {grids.LISTED_ROWS}." * (len(result.suspects) > grids.LISTED_ROWS)
    return [
        Listing(result.suspects.head(grids.LISTED_ROWS), digits="%.6g", index=False),
        f"The clearest come first.{cut} A suspect may be a true but unusual value: check it before you replace it.",
    ]
