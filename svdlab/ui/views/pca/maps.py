"""Rows and columns drawn on the components."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from svdlab.core.arrays import Array
from svdlab.core.pca.diagnostics import ellipse
from svdlab.jobs.observations import Observations
from svdlab.jobs.pca import Analysis, component_names
from svdlab.ui import charts
from svdlab.ui.settings import follow, linked
from svdlab.ui.text import chart_text
from svdlab.ui.views import observations as rows

MOST_ARROWS = 20
EQUAL_AXES = {"yaxis_scaleanchor": "x"}


@dataclass(frozen=True)
class Maps:
    """`colour` names the column that colours the rows, and `new` holds rows from a second file."""

    analysis: Analysis
    colour: str | None
    new: Observations | None

    def scores(self) -> None:
        shown = st.container()
        with st.container(horizontal=True, vertical_alignment="bottom"):
            axes = self._pick_axes(2)
            outlined = st.toggle("95% ellipses", True, help="Each holds 95% of a normal group.", **linked("ellipses"))
        traces = self._dots(axes) + (self._ellipses(axes) if outlined else [])
        with shown:
            charts.show(rows.scatter("Scores", self._titles(axes), traces, **EQUAL_AXES))
            rows.sample_caption(self.analysis.model.count)

    def in_space(self) -> None:
        shown = st.container()
        with st.container(horizontal=True):
            axes = self._pick_axes(3)
        with shown:
            charts.show(rows.scatter("Scores in three dimensions", self._titles(axes), self._dots(axes), height=600))
            rows.sample_caption(self.analysis.model.count)

    def biplot(self) -> None:
        shown, model = st.container(), self.analysis.model
        with st.container(horizontal=True):
            axes = self._pick_axes(2)
        tips = self._on(model.loadings * np.sqrt(model.eigenvalues), axes)
        stretch = 0.8 * np.abs(self._on(self._scores, axes)).max() / (np.abs(tips).max() or 1)
        traces = self._dots(axes) + self._arrows(tips * stretch)
        circle = {"type": "circle", "x0": -1, "y0": -1, "x1": 1, "y1": 1, "line": {"color": charts.GREY, "width": 1}}
        correlations = self._arrows(self._on(model.correlations, axes))
        with shown:
            charts.show(
                rows.scatter("Biplot", self._titles(axes), traces, **EQUAL_AXES),
                rows.scatter("Correlation circle", self._titles(axes), correlations, shapes=[circle], **EQUAL_AXES),
            )
            longest = f" The {MOST_ARROWS} longest are drawn." if len(tips) > MOST_ARROWS else ""
            st.caption(
                "An arrow points where its column grows. In the circle, its tip is the column's correlation with the "
                f"two components; in the biplot, the arrows are stretched to fit the rows.{longest}"
            )
            rows.sample_caption(model.count)

    @cached_property
    def _drawn(self) -> Array:
        return rows.drawn_rows(self.analysis.model.count)

    @cached_property
    def _scores(self) -> Array:
        return self.analysis.model.scores(self.analysis.data.values[self._drawn])

    @cached_property
    def _colours(self) -> "pd.Series[Any] | None":
        return self.analysis.data.column(self.colour, self._drawn) if self.colour else None

    def _pick_axes(self, count: int) -> list[int]:
        names, axes = component_names(min(len(self.analysis.model.eigenvalues), 30)), []
        for at, label in enumerate(["Across", "Up", "Depth"][:count]):
            if at < len(names):
                follow(label.lower(), names[at], len(names))
                at = names.index(st.selectbox(label, names, at, width=130, **linked(label.lower())))
            axes.append(at)
        return axes

    def _titles(self, axes: list[int]) -> list[str]:
        shares = np.append(self.analysis.model.explained, [0, 0])
        return [f"PC{axis + 1} ({shares[axis]:.1%})" for axis in axes]

    @staticmethod
    def _on(by_component: Array, axes: list[int]) -> Array:
        """A component that the table does not have is zero."""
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
