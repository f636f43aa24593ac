"""Names beside points, placed so that none overprints another."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from svdlab.core.arrays import Array
from svdlab.figures import charts

LETTER, LINE, GAP = 6.4, 14, 4  # pixels, at the font size below
FONT_SIZE, MOST_LETTERS, MOST_LABELS = 11, 28, 200
PLACES = {
    "top center": (0, 1),
    "bottom center": (0, -1),
    "middle right": (1, 0),
    "middle left": (-1, 0),
    "top right": (1, 1),
    "top left": (-1, 1),
    "bottom right": (1, -1),
    "bottom left": (-1, -1),
}


def padded_ranges(points: Array, margin: float = 0.08) -> Array:
    """Return the lowest and the highest corner of a plot that the points fill."""
    low, high = points.min(axis=0), points.max(axis=0)
    room = margin * np.where(high > low, high - low, 1)
    return np.array([low - room, high + room])


def fixed_axes(corners: Array) -> dict[str, Any]:
    return {"xaxis_range": corners[:, 0].tolist(), "yaxis_range": corners[:, 1].tolist()}


def place_labels(pixels: Array, widths: Array, size: Sequence[float], origin: Array) -> dict[int, str]:
    """Give each label in turn the free place that covers the fewest points, or none if no place is free.

    Of equal places, the one that faces away from the `origin` is best, since arrows start there.
    """
    sides, boxes, placed = np.array(list(PLACES.values())), np.empty((0, 2, 2)), {}
    for at, (point, width) in enumerate(zip(pixels, widths, strict=True)):
        half = np.array([width, LINE]) / 2
        centres = point + sides * (half + GAP)
        free = ~(np.abs(centres[:, None] - boxes[:, 0]) < half + boxes[:, 1]).all(axis=2).any(axis=1)
        free &= ((centres - half > -LINE) & (centres + half < np.add(size, LINE))).all(axis=1)
        covered = (np.abs(centres[:, None] - pixels) < half + GAP / 2).all(axis=2).sum(axis=1)
        if free.any():
            outward = sides @ (point - origin) / np.linalg.norm(sides, axis=1) / (np.linalg.norm(point - origin) or 1)
            best = int(np.argmin(np.where(free, covered - outward, np.inf)))
            boxes, placed[at] = np.vstack([boxes, [[centres[best], half]]]), list(PLACES)[best]
    return placed


def labels(points: Array, names: Sequence[str], corners: Array, size: Sequence[float]) -> charts.Trace:
    """Name the points, the first ones first, in a plot between these `corners` and of at least `size` pixels."""
    texts = [name if len(name) <= MOST_LETTERS else f"{name[: MOST_LETTERS - 1]}…" for name in names[:MOST_LABELS]]
    widths = np.array([sum(1 + (letter >= "\u2e80") + letter.isupper() / 5 for letter in text) for text in texts])
    pixels = (points[: len(texts)] - corners[0]) / (corners[1] - corners[0]) * size
    placed = place_labels(pixels, LETTER * widths, size, -corners[0] / (corners[1] - corners[0]) * size)
    x, y = points[list(placed)].T
    style = {"textfont": {"size": FONT_SIZE}, "cliponaxis": False, "showlegend": False, "hoverinfo": "skip"}
    # Plotly sets text beside a marker, so an unseen one keeps it clear of the point.
    unseen = {"mode": "markers+text", "marker": {"size": 2 * GAP, "opacity": 0}}
    shown = [charts.chart_text(texts[at]) for at in placed]
    return charts.curve(y, "", x, text=shown, textposition=list(placed.values()), **unseen, **style)
