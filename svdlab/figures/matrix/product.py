"""A = UΣVᵀ as one line of heat maps, in the factors' true proportions."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from svdlab.core.arrays import Array
from svdlab.figures import charts
from svdlab.figures.matrix import grids
from svdlab.jobs.matrix import MatrixDecomposition

THINNEST = 1 / 12  # of the longest side, so that a thin factor stays visible
GAP = 0.22
WRITTEN_SIDE = 4


def product_line(decomposition: MatrixDecomposition, rank: int) -> go.Figure:
    """Each factor has its own colour scale, and an outline around the part that the rank keeps."""
    matrix, svd, (m, n) = decomposition.matrix, decomposition.factors, decomposition.spectrum.shape
    count = len(svd.s)
    rows, columns, layers = grids.spread(m), grids.spread(n), grids.spread(count)
    tall, wide, deep = (max(side / max(m, n), THINNEST) for side in (m, n, count))
    kept, star = deep * rank / count, "ᴴ" if np.iscomplexobj(svd.u) else "ᵀ"
    parts = [
        ("", f"A<br>{m:,} × {n:,}", decomposition.part(rank, rows, columns)[0], (wide, tall), None),
        ("=", f"U<br>{m:,} × {count:,}", svd.u[np.ix_(rows, layers)], (deep, tall), (kept, tall)),
        ("×", f"Σ<br>{count:,} × {count:,}", np.diag(svd.s[layers]), (deep, deep), (kept, kept)),
        ("×", f"V{star}<br>{count:,} × {n:,}", svd.vt[np.ix_(layers, columns)], (wide, deep), (wide, kept)),
    ]
    traces, shapes, words, left = [], [], [], 0.0
    for sign, name, values, (width, height), outline in parts:
        traces.append(_heat_map(values, left, width, height, max(m, n) <= WRITTEN_SIDE))
        shapes.append(_box(left, width, height, charts.GREY, 1))
        shapes += [_box(left, *outline, charts.GREEN, 3)] if outline else []
        words.append({"x": left + width / 2, "y": 0, "text": name, "yanchor": "bottom", "showarrow": False})
        words += [{"x": left - GAP / 2, "y": deep / 2, "text": sign, "font": {"size": 20}, "showarrow": False}]
        left += width + GAP
    bare = {"showgrid": False, "zeroline": False, "tickvals": [], "constrain": "domain"}
    down = bare | {"range": [tall + 0.02, -0.02], "scaleanchor": "x", "constraintoward": "top"}
    if matrix.row_names and m <= grids.NAMED_TICKS:
        down |= grids.ticks(matrix.row_names) | {"tickvals": (np.arange(m) + 0.5) * tall / m}
    title = f"A = UΣV{star}, with the part that k = {rank} keeps outlined"
    across = bare | {"range": [-0.02, left - GAP + 0.02]}
    drawn = {"shapes": shapes, "annotations": words, "margin_t": 85, "height": 340}
    return charts.chart(title, "", "", traces, xaxis=across, yaxis=down, **drawn)


def _heat_map(values: Array, left: float, width: float, height: float, with_numbers: bool) -> charts.Trace:
    edges = {"x": left + np.linspace(0, width, values.shape[1] + 1), "y": np.linspace(0, height, len(values) + 1)}
    return grids.heat_trace(values) | edges | {"showscale": False, "texttemplate": "%{z:.3~g}" * with_numbers}


def _box(left: float, width: float, height: float, colour: str, thickness: int) -> dict[str, Any]:
    corners = {"x0": left, "x1": left + width, "y0": 0, "y1": height}
    return {"type": "rect", **corners, "line": {"color": colour, "width": thickness}, "fillcolor": "rgba(0,0,0,0)"}
