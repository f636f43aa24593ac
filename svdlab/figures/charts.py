"""Plotly charts in one style. Colours are Okabe and Ito's, which colour-blind readers can tell apart."""

import html
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import plotly.graph_objects as go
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
DIVERGING = [[0, BLUE], [0.5, "rgba(190, 190, 190, 0.12)"], [1, RED]]  # zero takes the theme's background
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
            "template": "none",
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
    axis, other, at, colour = ("x", "y", x, CHOSEN) if y is None else ("y", "x", y, GREY)
    ends = {f"{axis}0": at, f"{axis}1": at, f"{other}ref": "paper", f"{other}0": 0, f"{other}1": 1}
    figure.layout.shapes += ({"type": "line", "line": {"color": colour, "dash": "dot", "width": 1.5}, **ends},)
    # A shape's own label would be cut off at the end of the axis. An annotation is placed by its logarithm.
    place = {axis: np.log10(at or np.nan) if figure.layout[f"{axis}axis"].type == "log" else at, other: 1}
    anchors = {f"{other}ref": "paper", "yanchor": "bottom", "xanchor": "center" if y is None else "right"}
    figure.layout.annotations += ({"text": label, "font": {"color": colour}, "showarrow": False, **place, **anchors},)
    return figure


def chart_text(text: object) -> str:
    """Escape text for ticks, legends and hover text, where Plotly renders tags and links."""
    return html.escape(str(text), quote=False)
