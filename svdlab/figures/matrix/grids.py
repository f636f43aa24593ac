"""A matrix as a heat map, as a table, or as a book prints it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from svdlab.core.arrays import Array
from svdlab.figures import charts
from svdlab.figures.charts import chart_text
from svdlab.figures.content import Listing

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
    limit = limit or float(np.abs(values).max()) or 1
    trace = {
        "type": "heatmap",
        "z": values,
        "zmin": -limit,
        "zmax": limit,
        "colorscale": charts.DIVERGING,
        "colorbar": {"thickness": 8, "xpad": 4},
        "hovertemplate": "%{z:.6g}<extra></extra>",
    }
    figure = charts.chart(title, across[0], down[0], [trace], xaxis=_axis(across[1]), yaxis=_axis(down[1]))
    return figure.update_layout(yaxis_autorange="reversed")


def _axis(names: Sequence[str]) -> dict[str, object]:
    # Ticks are set by position, so that equal names do not merge and names like numbers do not become a scale.
    step = -(-len(names) // (NAMED_TICKS if len(names) <= NAMED_TICKS else 8))
    ticks = [chart_text(name if len(name) <= 16 else name[:15] + "…") for name in names[::step]]
    return {"tickvals": list(range(0, len(names), step)), "ticktext": ticks, "showgrid": False, "zeroline": False}


def numbers(title: str, frame: pd.DataFrame, scale: float) -> Listing:
    """List a matrix's first cells. Entries that are rounding noise beside `scale` show as 0."""
    part = frame.iloc[:LISTED_ROWS, :LISTED_COLUMNS]
    return Listing(part.mask(part.abs() < 1e-13 * scale, 0.0), title, digits="%.7g")


def printed(values: Array) -> str:
    """LaTeX for a matrix, to four decimals."""
    values = np.atleast_2d(values)
    largest = float(np.abs(values).max())
    power = 0 if 1e-2 <= largest < 1e6 or not largest else int(np.floor(np.log10(largest)))
    cells = np.round(values / 10.0**power, 4) + 0.0
    rows = r" \\ ".join(" & ".join(f"{cell:.4f}".rstrip("0").rstrip(".") for cell in row) for row in cells)
    factor = f"10^{{{power}}}" if power else ""
    return rf"{factor}\left[\begin{{array}}{{{'r' * values.shape[1]}}}{rows}\end{{array}}\right]"
