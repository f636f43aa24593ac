"""A matrix as a heat map or as a table."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from svdlab.core.arrays import Array
from svdlab.figures import charts
from svdlab.figures.charts import chart_text
from svdlab.figures.content import Block, Listing, Section
from svdlab.formats.tables import NamedMatrix
from svdlab.formats.tables.numbers import complex_text
from svdlab.wording import unique_names

DRAWN_SIDE = 120
LISTED_ROWS, LISTED_COLUMNS = 500, 60
NAMED_TICKS = 20


def spread(count: int) -> Array:
    """The positions that are drawn: all, or evenly spaced ones."""
    return np.linspace(0, count - 1, min(count, DRAWN_SIDE)).round().astype(int)


def labels(positions: Array, names: Sequence[str] | None = None) -> list[str]:
    return [names[position] if names else str(position + 1) for position in positions]


def heat_map(
    title: str,
    values: Array,
    rows: tuple[str, Sequence[str]] | None = None,
    columns: tuple[str, Sequence[str]] | None = None,
    limit: float | None = None,
) -> go.Figure:
    """Draw a matrix in colours from −limit to limit. `rows` and `columns` are an axis's title and labels."""
    down, across = (
        side or (name, labels(np.arange(count)))
        for side, name, count in zip((rows, columns), ("Row", "Column"), values.shape, strict=True)
    )
    trace = heat_trace(values, limit) | {"colorbar": {"thickness": 8, "xpad": 4}}
    figure = charts.chart(title, across[0], down[0], [trace], xaxis=ticks(across[1]), yaxis=ticks(down[1]))
    return figure.update_layout(yaxis_autorange="reversed")


def heat_trace(values: Array, limit: float | None = None) -> dict[str, Any]:
    """Complex entries are drawn by their modulus."""
    limit = limit or float(np.nan_to_num(np.abs(values)).max()) or 1
    return {
        "type": "heatmap",
        "z": np.abs(values) if np.iscomplexobj(values) else values,
        "zmin": -limit,
        "zmax": limit,
        "colorscale": charts.DIVERGING,
        "hovertemplate": "%{z:.6g}<extra></extra>",
    }


def side_by_side(matrices: Mapping[str, NamedMatrix]) -> Section:
    """Draw matrices of one shape on one colour scale."""
    first = next(iter(matrices.values()))
    rows, columns = map(spread, first.values.shape)
    down, across = ("Row", labels(rows, first.row_names)), ("Column", labels(columns, first.column_names))
    parts = {title: matrix.values[np.ix_(rows, columns)] for title, matrix in matrices.items()}
    limit = float(np.nan_to_num(np.abs(list(parts.values()))).max())
    figures: list[Block] = [heat_map(title, part, down, across, limit) for title, part in parts.items()]
    return [figures, *spread_caption(first.values.shape)]


def ticks(names: Sequence[str]) -> dict[str, object]:
    # Ticks are set by position, so that equal names do not merge and names like numbers do not become a scale.
    step = -(-len(names) // (NAMED_TICKS if len(names) <= NAMED_TICKS else 8))
    shown = [chart_text(name if len(name) <= 16 else name[:15] + "…") for name in names[::step]]
    return {"tickvals": list(range(0, len(names), step)), "ticktext": shown, "showgrid": False, "zeroline": False}


def numbers(title: str, frame: pd.DataFrame) -> Listing:
    """List a matrix's first cells to seven significant digits, so that only zero shows as 0."""
    part = frame.iloc[:LISTED_ROWS, :LISTED_COLUMNS] + 0.0
    is_complex = np.iscomplexobj(part.to_numpy())
    return Listing(part.map(lambda value: complex_text(value, ".7g")) if is_complex else part, title, digits="%.7g")


def listed(title: str, matrix: NamedMatrix, only_column: str = "1") -> list[Block]:
    """List a matrix under its names. `only_column` heads a single column that has none."""
    part = matrix.values[:LISTED_ROWS, :LISTED_COLUMNS]
    columns = labels(np.arange(part.shape[1]), matrix.column_names or [only_column] * (part.shape[1] == 1))
    frame = pd.DataFrame(part, labels(np.arange(len(part)), matrix.row_names), unique_names(columns))
    return [numbers(title, frame), *cut_caption(part.shape != matrix.values.shape)]


def percent(share: float) -> str:
    """Two decimals, or more where those would round a share to 0%."""
    return f"{share:.2%}" if share >= 1e-4 or not share else f"{100 * share:.2g}%"


def cut_caption(is_cut: bool) -> list[str]:
    return [f"At most {LISTED_ROWS} rows and {LISTED_COLUMNS} columns are listed. The downloads hold all."] * is_cut


def spread_caption(shape: tuple[int, int]) -> list[str]:
    caption = f"At most {DRAWN_SIDE} rows and columns are drawn, evenly spaced. The numbers use them all."
    return [caption] if max(shape) > DRAWN_SIDE else []
