"""The rank explorer: what each rank keeps and loses, the same on every page."""

from collections.abc import Mapping

import plotly.graph_objects as go
import streamlit as st

from svdlab.core.arrays import Array
from svdlab.core.ranks import Spectrum
from svdlab.ui import charts
from svdlab.ui.layout import section

RANK = "Rank k"


def rank_explorer(spectrum: Spectrum, rank: int, other_errors: Mapping[str, Array] | None = None) -> None:
    """Singular values, energy and error against k. `other_errors` are rivals' relative errors at k = 1, 2, …"""
    section("Rank explorer")
    shares = {"Energy, Σσ²": spectrum.energy} | ({"Plain sum, Σσ": spectrum.plain_shares} if spectrum.complete else {})
    errors = {"SVD": spectrum.errors, **(other_errors or {})}
    charts.show(
        values_chart(spectrum, rank),
        against_rank("Cumulative energy", "Share kept", shares, rank, yaxis_tickformat=".4~%"),
        against_rank("Reconstruction error", "Relative error (Frobenius)", errors, rank, yaxis_tickformat=".3~%"),
    )
    if spectrum.cuts_a_tie(rank):
        st.info(
            f"Singular values {rank} and {rank + 1} are equal, so the best approximation of rank {rank} is not "
            "unique: a book or another program may show a different one with the same error."
        )


def values_chart(spectrum: Spectrum, rank: int, title: str = "Singular values") -> go.Figure:
    """On a log scale when the values span decades; zeros are then left out."""
    nonzero = spectrum.values[: spectrum.numerical_rank]
    steep = len(nonzero) > 12 and nonzero[0] > 50 * nonzero[-1]
    axis = charts.LOG_AXIS if steep else {"rangemode": "tozero"}
    return against_rank(title, "σₖ", {"σₖ": nonzero if steep else spectrum.values}, rank, yaxis=axis)


def against_rank(title: str, y_title: str, curves: Mapping[str, Array], rank: int, **layout: object) -> go.Figure:
    """Curves over k = 1, 2, …, with the chosen rank marked."""
    traces = [charts.curve(values, name) for name, values in curves.items()]
    if max(map(len, curves.values())) <= 10:
        layout["xaxis_dtick"] = 1
    return charts.mark(charts.chart(title, RANK, y_title, traces, **layout), f" k = {rank}", x=rank)
