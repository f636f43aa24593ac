"""Plotly charts in one style. Colours are Okabe and Ito's, which colour-blind readers can tell apart."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import plotly.graph_objects as go
import streamlit as st
from numpy.typing import ArrayLike

BLUE, ORANGE, GREEN, PINK, SKY, RED, YELLOW, GREY = PALETTE = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#CC79A7",
    "#56B4E9",
    "#D55E00",
    "#B8A800",
    "#8A8A8A",
)
CHOSEN = RED
SEQUENTIAL = "Viridis"
DIVERGING = [[0, BLUE], [0.5, "#F4F4F4"], [1, RED]]
LOG_AXIS = {"type": "log", "dtick": 1, "exponentformat": "power"}

# A trace in Plotly's own dictionary form.
Trace = Mapping[str, Any]


def chart(title: str, x_title: str, y_title: str, traces: Iterable[Trace], **layout: Any) -> go.Figure:
    """A figure with named axes. Further keywords go to its layout, as in `yaxis_type="log"`."""
    figure = go.Figure(
        list(traces),
        {
            "title": {"text": title, "font": {"size": 15}, "y": 1, "yanchor": "top", "pad": {"t": 12}},
            "xaxis": {"title": {"text": x_title}},
            "yaxis": {"title": {"text": y_title}},
            "colorway": PALETTE,
            "height": 320,
            "margin": {"l": 10, "r": 26, "t": 55, "b": 10},
            "legend": {"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom"},
        },
    )
    return figure.update_layout(**layout) if layout else figure


def curve(y: ArrayLike, name: str, x: ArrayLike | None = None, **style: Any) -> Trace:
    """A line, against 1, 2, 3… unless `x` is given; with markers while they can be told apart."""
    y = np.asarray(y)
    x = np.arange(1, len(y) + 1) if x is None else np.asarray(x)
    return {
        "type": "scatter",
        "x": x,
        "y": y,
        "name": name,
        "mode": "lines+markers" if len(y) <= 50 else "lines",
        **style,
    }


def mark(figure: go.Figure, label: str, *, x: float | None = None, y: float | None = None) -> go.Figure:
    """A labelled, dotted line across the figure at `x` or at `y`. Several times as fast as `add_vline`."""
    across = {"x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1}
    along = {"y0": y, "y1": y, "xref": "paper", "x0": 0, "x1": 1}
    colour = CHOSEN if y is None else GREY
    place = {"textposition": "end", "yanchor": "bottom", "xanchor": "center" if y is None else "right"}
    figure.layout.shapes += (
        {
            "type": "line",
            "line": {"color": colour, "dash": "dot", "width": 1.5},
            "label": {"text": label, "textangle": 0, "font": {"color": colour, "size": 12}, **place},
            **(across if y is None else along),
        },
    )
    return figure


def show(*figures: go.Figure) -> None:
    """Side by side, and one below the other on a phone. Each title must be unique on its page."""
    for column, figure in zip(st.columns(len(figures)), figures, strict=True):
        key = f"chart {figure.layout.title.text}"
        column.plotly_chart(figure, key=key, config={"displaylogo": False})
