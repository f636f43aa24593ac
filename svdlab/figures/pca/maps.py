"""Rows and columns drawn on the components."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from svdlab.core.arrays import Array
from svdlab.core.pca.diagnostics import ellipse
from svdlab.figures import charts
from svdlab.figures import points as rows
from svdlab.figures.charts import chart_text
from svdlab.figures.content import Section
from svdlab.jobs.observations import Observations
from svdlab.jobs.pca import Analysis

MOST_ARROWS = 20
EQUAL_AXES = {"yaxis_scaleanchor": "x"}


@dataclass(frozen=True)
class Maps:
    """Maps of the observations.

    `colour` names the column that colours the rows, and `new` holds rows from a second file.
    """

    analysis: Analysis
    colour: str | None = None
    new: Observations | None = None
    axes: tuple[int, int, int] = (0, 1, 2)
    ellipses: bool = True

    def scores(self) -> Section:
        axes = list(self.axes[:2])
        traces = self._dots(axes) + (self._ellipses(axes) if self.ellipses else [])
        figure = rows.scatter("Scores", self._titles(axes), traces, height=440, **EQUAL_AXES)
        return [figure, *rows.sample_caption(self.analysis.model.count)]

    def in_space(self) -> Section:
        axes = list(self.axes)
        figure = rows.scatter("Scores in three dimensions", self._titles(axes), self._dots(axes), height=600)
        return [figure, *rows.sample_caption(self.analysis.model.count)]

    def biplot(self) -> Section:
        model, axes = self.analysis.model, list(self.axes[:2])
        tips = self._on(model.loadings * np.sqrt(model.eigenvalues), axes)
        stretch = 0.8 * np.abs(self._on(self._scores, axes)).max() / (np.abs(tips).max() or 1)
        traces = self._dots(axes) + self._arrows(tips * stretch)
        circle = {"type": "circle", "x0": -1, "y0": -1, "x1": 1, "y1": 1, "line": {"color": charts.GREY, "width": 1}}
        correlations = self._arrows(self._on(model.correlations, axes))
        longest = f" The {MOST_ARROWS} longest are drawn." if len(tips) > MOST_ARROWS else ""
        return [
            [
                rows.scatter("Biplot", self._titles(axes), traces, **EQUAL_AXES),
                rows.scatter("Correlation circle", self._titles(axes), correlations, shapes=[circle], **EQUAL_AXES),
            ],
            "An arrow points in the direction in which its variable increases. In the circle, its tip is the "
            f"variable's correlation with the two components. In the biplot, arrows are scaled to fit.{longest}",
            *rows.sample_caption(model.count),
        ]

    @cached_property
    def _drawn(self) -> Array:
        return rows.drawn_rows(self.analysis.model.count)

    @cached_property
    def _scores(self) -> Array:
        return self.analysis.model.scores(self.analysis.data.values[self._drawn])

    @cached_property
    def _colours(self) -> "pd.Series[Any] | None":
        return self.analysis.data.column(self.colour, self._drawn) if self.colour else None

    def _titles(self, axes: list[int]) -> list[str]:
        shares = np.append(self.analysis.model.explained, [0, 0])
        return [f"PC{axis + 1} ({shares[axis]:.1%})" for axis in axes]

    @staticmethod
    def _on(by_component: Array, axes: list[int]) -> Array:
        """Take the columns of these components. One that the table does not have is zero."""
        return np.pad(by_component, ((0, 0), (0, 2)))[:, axes]

    def _dots(self, axes: list[int]) -> list[charts.Trace]:
        names = self.analysis.data.names(self._drawn)
        traces = rows.coloured_dots(self._on(self._scores, axes), names, self._colours)
        if self.new:
            drawn = rows.drawn_rows(len(self.new.rows))
            points = self._on(self.analysis.model.scores(self.new.values[drawn]), axes)
            size = 4 if len(axes) == 3 else 10
            traces.append(rows.dots(points, self.new.names(drawn), "New rows", color=charts.RED, symbol="x", size=size))
        return traces

    def _ellipses(self, axes: list[int]) -> list[charts.Trace]:
        groups, points = (
            {} if self._colours is None else rows.as_groups(self._colours) or {},
            self._on(self._scores, axes),
        )
        outlines = {at: ellipse(points[members]) for at, members in enumerate(groups.values()) if len(members) > 3}
        quiet = {"showlegend": False, "hoverinfo": "skip"}
        return [
            charts.curve(outline[:, 1], "", outline[:, 0], line={"color": rows.colour_of(at), "width": 1.5}, **quiet)
            for at, outline in outlines.items()
        ]

    def _arrows(self, tips: Array) -> list[charts.Trace]:
        longest = np.argsort(-np.linalg.norm(tips, axis=1), kind="stable")[:MOST_ARROWS]
        x, y = (np.column_stack([0 * end, end, np.nan * end]).ravel() for end in tips[longest].T)
        head = {"symbol": "arrow", "angleref": "previous", "size": [0, 9, 0] * len(longest), "color": charts.GREY}
        names = [chart_text(self.analysis.data.columns[column]) for column in longest]
        places = [f"{'top' if up > 0 else 'bottom'} center" for up in tips[longest, 1]]
        quiet = {"showlegend": False, "hoverinfo": "skip"}
        return [
            charts.curve(y, "", x, mode="lines+markers", line={"color": charts.GREY, "width": 1}, marker=head, **quiet),
            charts.curve(y[1::3], "", x[1::3], mode="text", text=names, textposition=places, cliponaxis=False, **quiet),
        ]
