"""Rows and columns drawn on the components."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from svdlab.core.arrays import Array
from svdlab.core.pca.associations import correlations
from svdlab.core.pca.diagnostics import ellipse
from svdlab.core.sampling import sample_rows
from svdlab.figures import charts
from svdlab.figures import points as rows
from svdlab.figures.content import Section
from svdlab.figures.point_labels import fixed_axes, labels, padded_ranges
from svdlab.jobs.observations import Observations
from svdlab.jobs.observations.names import own_names
from svdlab.jobs.pca import Analysis
from svdlab.jobs.pca.tables import component_names

MOST_ARROWS, MOST_CATEGORIES = 25, 60
NAMED_ROWS = 60  # up to this many points are named unasked
HEIGHT = 460
# The pixels that a plot has at least, in a report or on a laptop: alone in its row, and beside another.
WHOLE, HALF = (620, 320), (320, 320)
EQUAL_AXES = {"yaxis_scaleanchor": "x"}
QUIET = {"showlegend": False, "hoverinfo": "skip"}


@dataclass(frozen=True)
class Maps:
    """Maps of the observations.

    `colour` and `shape` name the columns that mark the rows, and `new` holds rows from a second file.
    """

    analysis: Analysis
    colour: str | None = None
    new: Observations | None = None
    axes: tuple[int, int, int] = (0, 1, 2)
    ellipses: bool = True
    shape: str | None = None
    names: bool | None = None
    equal_axes: bool = False

    @property
    def shows_names(self) -> bool:
        few = self.analysis.model.count <= NAMED_ROWS
        return few and own_names(self.analysis.data.table) is not None if self.names is None else self.names

    @cached_property
    def further(self) -> dict[str, Observations]:
        """The rows that are shown but were not fitted, by title."""
        found = {"Supplementary rows": self.analysis.supplementary, "New rows": self.new}
        return {title: data for title, data in found.items() if data}

    def scores(self) -> Section:
        """Draw the rows. The map of a CA has the columns too, since it is read by both."""
        axes = list(self.axes[:2])
        traces = self._dots(axes) + (self._ellipses(axes) if self.ellipses else [])
        points, names = self._named_rows(axes)
        if self.analysis.data.preparation.method == "ca":
            places, words = self._categories(axes)
            traces.append(self._category_dots(places, words, "Columns"))
            points, names = np.vstack([places, points]), [*words, *names]
        return [self._map("Scores", axes, traces, points, names), *rows.sample_caption(self.analysis.model.count)]

    def in_space(self) -> Section:
        axes = list(self.axes)
        figure = rows.scatter("Scores in three dimensions", self._titles(axes), self._dots(axes), height=600)
        return [figure, *rows.sample_caption(self.analysis.model.count)]

    def biplot(self) -> Section:
        """Draw the variables: numbers as arrows, and categories as points."""
        axes, method = list(self.axes[:2]), self.analysis.data.preparation.method
        if method == "pca":
            return [
                [self._arrows_among_rows(axes), self._circle(axes)],
                "An arrow points in the direction in which its variable increases. In the circle, its tip is the "
                "variable's correlation with the two components. In the biplot, arrows are scaled to fit."
                + f" The {MOST_ARROWS} longest are drawn." * (len(self.analysis.data.columns) > MOST_ARROWS)
                + f" The points are a random {rows.SVG_ROWS:,} rows." * (self.analysis.model.count > rows.SVG_ROWS),
            ]
        places, words = self._categories(axes)
        has_circle = method == "famd" and bool(self.analysis.data.recoding.numeric)
        traces, size = [self._category_dots(places, words, "Categories")], HALF if has_circle else WHOLE
        figures = [self._map("Categories", axes, traces, places, words, size)] if words else []
        return [
            [*figures, *([self._circle(axes)] if has_circle else [])],
            "Categories that lie in the same direction from the centre occur together."
            + f" Those that contribute most are drawn, up to {MOST_CATEGORIES}." * (len(words) == MOST_CATEGORIES),
        ]

    @cached_property
    def _drawn(self) -> Array:
        return rows.drawn_rows(self.analysis.model.count)

    @cached_property
    def _scores(self) -> Array:
        return self._scores_of(self.analysis.data)

    @cached_property
    def _names(self) -> list[str]:
        return self.analysis.data.names(self._drawn)

    def _scores_of(self, data: Observations) -> Array:
        return self.analysis.model.scores(data.values[rows.drawn_rows(len(data.rows))], max(self.axes) + 1)

    def _column(self, name: str | None, some: Array | slice = slice(None)) -> "pd.Series[Any] | None":
        return self.analysis.data.column(name, self._drawn[some]) if name else None

    def _titles(self, axes: list[int]) -> list[str]:
        model = self.analysis.model
        shares, names = np.append(model.explained, [0, 0]), component_names(model, max(axes) + 1)
        return [f"{names[axis]} ({shares[axis]:.1%})" for axis in axes]

    @staticmethod
    def _on(by_component: Array, axes: list[int]) -> Array:
        """Take the columns of these components. One that the table does not have is zero."""
        return np.pad(by_component[:, : max(axes) + 1], ((0, 0), (0, 2)))[:, axes]

    def _map(
        self,
        title: str,
        axes: list[int],
        traces: list[charts.Trace],
        points: Array,
        names: list[str],
        size: tuple[int, int] = WHOLE,
    ) -> Any:
        """Draw traces so that they fill the plot, with names on `points`."""
        drawn = np.vstack([np.column_stack([trace["x"], trace["y"]]) for trace in traces]).astype(float)
        corners = padded_ranges(drawn[np.isfinite(drawn).all(axis=1)])
        if self.equal_axes:
            half = ((corners[1] - corners[0]) / size).max() * np.array(size) / 2
            corners = corners.mean(axis=0) + np.array([-half, half])
        named = [labels(points, names, corners, size)] if names else []
        style = fixed_axes(corners) | (EQUAL_AXES if self.equal_axes else {})
        style["showlegend"] = sum(trace.get("showlegend", True) for trace in traces) > 1
        return rows.scatter(title, self._titles(axes), [*traces, *named], height=HEIGHT, **style)

    def _named_rows(self, axes: list[int]) -> tuple[Array, list[str]]:
        """List the rows to name, the farthest from the centre first."""
        if not self.shows_names:
            return np.empty((0, 2)), []
        points = np.vstack([self._on(s, axes) for s in (self._scores, *map(self._scores_of, self.further.values()))])
        more = (data.names(rows.drawn_rows(len(data.rows))) for data in self.further.values())
        names = [*self._names, *(name for some in more for name in some)]
        order = np.argsort(-np.linalg.norm(points, axis=1), kind="stable")
        return points[order], [names[at] for at in order]

    def _dots(self, axes: list[int], most: int = rows.DRAWN_ROWS) -> list[charts.Trace]:
        some = sample_rows(len(self._drawn), most)
        places, names = self._on(self._scores, axes)[some], [self._names[at] for at in some]
        colours, shapes = (self._column(name, some) for name in (self.colour, self.shape))
        traces = rows.coloured_dots(places, names, colours, shapes, self.analysis.data.rows[self._drawn[some]])
        for title, data in self.further.items():
            points, names = self._on(self._scores_of(data), axes), data.names(rows.drawn_rows(len(data.rows)))
            symbol, size = "x" if data is self.new else "circle-open", 4 if len(axes) == 3 else 10
            traces.append(rows.dots(points, names, title, color=charts.RED, symbol=symbol, size=size))
        return traces

    def _ellipses(self, axes: list[int]) -> list[charts.Trace]:
        colours, points = self._column(self.colour), self._on(self._scores, axes)
        groups = {} if colours is None else rows.as_groups(colours) or {}
        outlines = {at: ellipse(points[members]) for at, members in enumerate(groups.values()) if len(members) > 4}
        return [
            charts.curve(outline[:, 1], "", outline[:, 0], line={"color": rows.colour_of(at), "width": 1.5}, **QUIET)
            for at, outline in outlines.items()
        ]

    def _categories(self, axes: list[int]) -> tuple[Array, list[str]]:
        model, data = self.analysis.model, self.analysis.data
        first = len(data.recoding.numeric) if data.preparation.method == "famd" else 0
        weights = self._on(model.contributions * model.eigenvalues, axes)[first:].sum(axis=1)
        chosen = first + np.argsort(-weights, kind="stable")[:MOST_CATEGORIES]
        return self._on(np.asarray(model.coordinates), axes)[chosen], [data.columns[at] for at in chosen]

    @staticmethod
    def _category_dots(places: Array, words: list[str], title: str) -> charts.Trace:
        return rows.dots(places, words, title, color=charts.RED, symbol="triangle-up", size=10)

    def _arrows_among_rows(self, axes: list[int]) -> Any:
        model = self.analysis.model
        tips, names = self._longest(self._on(model.loadings * np.sqrt(model.eigenvalues), axes))
        reach = np.abs(self._on(self._scores, axes)).max(axis=0)
        tips = tips * 0.9 / ((np.abs(tips).max(axis=0) / np.where(reach > 0, reach, np.inf)).max() or 1)
        points, of_rows = self._named_rows(axes)
        traces = [*self._dots(axes, rows.SVG_ROWS), _arrows(tips, charts.GREY)]
        for trace in traces[:-1]:
            trace["marker"]["opacity"] = 0.25 if model.count > 5 * NAMED_ROWS else 0.7
        return self._map("Biplot", axes, traces, np.vstack([tips, points]), [*names, *of_rows], HALF)

    def _circle(self, axes: list[int]) -> Any:
        model, data = self.analysis.model, self.analysis.data
        numeric = len(data.recoding.numeric) if data.preparation.method == "famd" else None
        tips, names = self._longest(self._on(model.correlations[:numeric], axes))
        traces = [_arrows(tips, charts.GREY)]
        if extra := [name for name in data.preparation.supplementary if data.column(name).dtype.kind in "iuf"]:
            scores = self._on(model.scores(data.values, max(axes) + 1), axes)
            more = np.array([correlations(scores, data.column(name).to_numpy(float)) for name in extra])
            traces.append({**_arrows(more, charts.BLUE), "name": "Supplementary", "showlegend": True})
            tips, names = np.vstack([more, tips]), [*extra, *names]
        corners = np.array([[-1.15, -1.15], [1.15, 1.15]])
        circle = {"type": "circle", "x0": -1, "y0": -1, "x1": 1, "y1": 1, "line": {"color": charts.GREY, "width": 1}}
        style = {"shapes": [circle], "xaxis_constrain": "domain", "yaxis_constrain": "domain", **fixed_axes(corners)}
        traces.append(labels(tips, names, corners, HALF))
        return rows.scatter("Correlation circle", self._titles(axes), traces, height=HEIGHT, **style, **EQUAL_AXES)

    def _longest(self, tips: Array) -> tuple[Array, list[str]]:
        longest = np.argsort(-np.linalg.norm(tips, axis=1), kind="stable")[:MOST_ARROWS]
        return tips[longest], [self.analysis.data.columns[column] for column in longest]


def _arrows(tips: Array, colour: str) -> charts.Trace:
    x, y = (np.column_stack([0 * end, end, np.nan * end]).ravel() for end in tips.T)
    head = {"symbol": "arrow", "angleref": "previous", "size": [0, 9, 0] * len(tips), "color": colour}
    return charts.curve(y, "", x, mode="lines+markers", line={"color": colour, "width": 1}, marker=head, **QUIET)
