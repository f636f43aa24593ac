"""What the PCA and Clustering pages share: choosing columns, and drawing rows as points."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from svdlab.core.arrays import Array
from svdlab.core.sampling import sample_rows
from svdlab.errors import InputError
from svdlab.formats.tables import Table
from svdlab.jobs.observations import Observations, observe, usual_columns
from svdlab.ui import charts, layout
from svdlab.ui.runner import run, run_now
from svdlab.ui.settings import choice, follow, linked
from svdlab.ui.text import chart_text

NO_COLUMN = "(none)"
LISTED_COLUMNS = 60  # with more, the visitor lists those to leave out
MOST_OPTIONS = 2000
DRAWN_ROWS, SVG_ROWS, MOST_GROUPS = 20_000, 2000, 40
SYMBOLS = ("circle", "diamond", "square", "cross", "x")


def pick_observations(table: Table, label: str | None = None) -> tuple[Observations, bool]:
    """The rows and columns in use, and whether to standardise them."""
    usual = run_now("Looking at the columns", usual_columns, table)
    with st.sidebar:
        scale = st.toggle("Standardise", True, help="Give every column the same weight.", **linked("scale"))
        with st.expander("Columns and gaps"):
            columns = _columns(table, usual)
            impute = choice("Rows with gaps", ["Drop", "Impute"], "gaps") == "Impute"
    if usual and not columns:
        raise InputError("No column is chosen: pick some under “Columns and gaps”.")
    data = run("Preparing the rows", observe, table, None if columns == usual else columns, impute=impute, label=label)
    layout.notes(data.notes)
    return data, scale


def pick_column(label: str, table: Table, default: str | None, name: str, help: str | None = None) -> str | None:
    """Any one column, or none. Text columns come first."""
    options = [NO_COLUMN, *table.text_columns, *table.numeric_columns[:MOST_OPTIONS]]
    default = default if default in options else NO_COLUMN
    follow(name, default, tuple(options))
    chosen = st.selectbox(label, options, options.index(default), help=help, **linked(name))
    return None if chosen == NO_COLUMN else chosen


def drawn_rows(count: int) -> Array:
    return sample_rows(count, DRAWN_ROWS)


def sample_caption(count: int) -> None:
    if count > DRAWN_ROWS:
        st.caption(f"The chart draws a random {DRAWN_ROWS:,} of the {count:,} rows. Every figure is of all of them.")


def as_groups(values: "pd.Series[Any]") -> dict[str, Array] | None:
    """Each group's positions; None for a column that measures. The rarest of too many groups are drawn as one."""
    if values.dtype.kind in "iuf" and (values.nunique() > MOST_GROUPS or (values.dropna() % 1).any()):
        return None
    common = values.value_counts().index[:MOST_GROUPS].sort_values()
    codes = common.get_indexer(pd.Index(values))
    names = {code: f"{name:g}" if isinstance(name, float) else str(name) for code, name in enumerate(common)}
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


def coloured_dots(points: Array, names: Sequence[str], by: "pd.Series[Any] | None") -> list[charts.Trace]:
    """A trace for each group of `by`, or one with a colour scale if `by` measures something."""
    if by is None:
        return [dots(points, names, "Rows", color=charts.BLUE)]
    if (groups := as_groups(by)) is None:
        bar = {"title": {"text": chart_text(by.name), "side": "right"}, "thickness": 12}
        return [dots(points, names, "Rows", color=by.to_numpy(float), colorscale=charts.SEQUENTIAL, colorbar=bar)]
    return [
        {
            **dots(points[rows], [names[row] for row in rows], name, color=colour_of(at), symbol=_symbol_of(at)),
            **({"type": "scattergl"} if len(points) > SVG_ROWS and points.shape[1] == 2 else {}),
        }
        for at, (name, rows) in enumerate(groups.items())
    ]


def scatter(title: str, axes: Sequence[str], traces: Sequence[charts.Trace], **style: Any) -> Any:
    """A chart of `dots`, flat or in space as there are two or three axes."""
    titles = [chart_text(axis) for axis in axes]
    if len(axes) == 3:
        style["scene"] = {f"{axis}axis": {"title": {"text": text}} for axis, text in zip("xyz", titles, strict=True)}
        style |= {"xaxis_visible": False, "yaxis_visible": False}
    return charts.chart(title, titles[0], titles[1], traces, **{"height": 500, **style})


def _symbol_of(group: int) -> str:
    """Shapes take over when the colours run out."""
    return SYMBOLS[group // len(charts.PALETTE) % len(SYMBOLS)]


def _columns(table: Table, usual: tuple[str, ...]) -> tuple[str, ...]:
    numeric = table.numeric_columns
    if len(numeric) <= LISTED_COLUMNS:
        follow("columns", list(usual), tuple(numeric))
        return tuple(st.multiselect("Columns", numeric, usual, **linked("columns")))
    follow("without", [], tuple(numeric))
    without = set(
        st.multiselect("Columns to leave out", usual[:MOST_OPTIONS], accept_new_options=True, **linked("without"))
    )
    return tuple(column for column in usual if column not in without)
