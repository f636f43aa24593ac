"""Rows drawn as points."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from svdlab.core.arrays import Array
from svdlab.core.sampling import sample_rows
from svdlab.figures import charts
from svdlab.figures.charts import chart_text
from svdlab.formats.tables.numbers import as_text

DRAWN_ROWS, SVG_ROWS, MOST_GROUPS = 20_000, 2000, 40
SYMBOLS = ("circle", "diamond", "square", "cross", "x", "circle-open", "diamond-open", "square-open")
FEW_ROWS = 100  # these get larger points


def drawn_rows(count: int) -> Array:
    return sample_rows(count, DRAWN_ROWS)


def sample_caption(count: int) -> list[str]:
    caption = f"The chart shows a random {DRAWN_ROWS:,} of the {count:,} rows. All numbers use every row."
    return [caption] if count > DRAWN_ROWS else []


def as_groups(values: "pd.Series[Any]") -> dict[str, Array] | None:
    """Each group's positions; None for a column that measures. The rarest of too many groups are drawn as one."""
    if values.dtype.kind in "iuf" and (values.nunique() > MOST_GROUPS or (values.dropna() % 1).any()):
        return None
    common = values.value_counts().index[:MOST_GROUPS].sort_values()
    codes = common.get_indexer(pd.Index(values))
    names = {code: as_text(name) for code, name in enumerate(common)}
    groups = {name: np.flatnonzero(codes == code) for code, name in (names | {-1: "(other or none)"}).items()}
    return {name: rows for name, rows in groups.items() if len(rows)}


def colour_of(group: int) -> str:
    return charts.PALETTE[group % len(charts.PALETTE)]


def dots(points: Array, names: Sequence[str], name: str, **marker: Any) -> charts.Trace:
    """n × 2 or n × 3 points with their names on hover, in WebGL when they are many."""
    solid, many = points.shape[1] == 3, len(points) > SVG_ROWS
    return {
        "type": "scatter3d" if solid else "scattergl" if many else "scatter",
        **dict(zip("xyz", points.T.astype(np.float32) if many else points.T, strict=False)),
        "mode": "markers",
        "name": chart_text(name),
        "text": np.array([chart_text(text) for text in names], object),
        "hoverinfo": "text+name+x+y+z" if solid else "text+name+x+y",
        "marker": {"size": 3 if solid or many else 6, "opacity": 0.8, **marker},
    }


def coloured_dots(
    points: Array,
    names: Sequence[str],
    by: "pd.Series[Any] | None",
    shapes: "pd.Series[Any] | None" = None,
    ids: Array | None = None,
) -> list[charts.Trace]:
    """A trace for each group of `by`, or one with a colour scale if `by` measures something.

    The groups of `shapes` get a symbol each, and each trace holds its points' `ids` as its `meta`.
    """
    everything, groups = np.arange(len(points)), None if by is None else as_groups(by)
    kinds, symbols = {} if shapes is None else as_groups(shapes) or {}, np.empty(len(points), object)
    for at, rows in enumerate(kinds.values()):
        symbols[rows] = SYMBOLS[at % len(SYMBOLS)]

    def trace(rows: Array, name: str, **marker: Any) -> charts.Trace:
        marker |= {"symbol": symbols[rows]} if kinds else {}
        marker |= {"size": 10} if len(points) <= FEW_ROWS and points.shape[1] == 2 else {}
        return {
            **dots(points[rows], [names[row] for row in rows], name, **marker),
            **({"type": "scattergl"} if len(points) > SVG_ROWS and points.shape[1] == 2 else {}),
            **({} if ids is None else {"meta": ids[rows].tolist()}),
            **({"showlegend": False} if kinds else {}),
        }

    def key(name: str, colour: str, symbol: str) -> charts.Trace:
        return dots(np.full((1, points.shape[1]), np.nan), [""], name, color=colour, symbol=symbol, size=9)

    if groups is not None:
        traces = [
            trace(rows, name, color=colour_of(at), symbol=_symbol_of(at))
            for at, (name, rows) in enumerate(groups.items())
        ]
    elif by is not None:
        bar = {"title": {"text": chart_text(by.name), "side": "right"}, "thickness": 12}
        traces = [trace(everything, "Rows", color=by.to_numpy(float), colorscale=charts.SEQUENTIAL, colorbar=bar)]
    else:
        traces = [trace(everything, "Rows", color=charts.BLUE)]
    # With two factors, a trace has several symbols, so the legend has entries of its own.
    colours = [key(name, colour_of(at), "circle") for at, name in enumerate(groups or {}) if kinds]
    return [*traces, *colours, *(key(name, charts.GREY, symbols[rows[0]]) for name, rows in kinds.items())]


def scatter(title: str, axes: Sequence[str], traces: Sequence[charts.Trace], **style: Any) -> Any:
    """A chart of `dots`, flat or in space as there are two or three axes."""
    titles = [chart_text(axis) for axis in axes]
    if len(axes) == 3:
        style["scene"] = {f"{axis}axis": {"title": {"text": text}} for axis, text in zip("xyz", titles, strict=True)}
        style |= {"xaxis_visible": False, "yaxis_visible": False}
    return charts.chart(title, titles[0], titles[1], traces, **{"height": 500, **style})


def _symbol_of(group: int) -> str:
    """Choose a group's symbol: shapes take over when the colours run out."""
    return SYMBOLS[group // len(charts.PALETTE) % len(SYMBOLS)]
