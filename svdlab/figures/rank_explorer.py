"""The rank explorer: what each rank keeps and loses, the same on every page."""

from collections.abc import Mapping

import plotly.graph_objects as go

from svdlab.core.arrays import Array
from svdlab.core.ranks import Spectrum
from svdlab.figures import charts
from svdlab.figures.content import Block

RANK = "Rank k"


def rank_explorer(spectrum: Spectrum, rank: int, other_errors: Mapping[str, Array] | None = None) -> list[Block]:
    """Chart singular values, energy and error against k. `other_errors` are other methods' at k = 1, 2, …"""
    return [values_chart(spectrum, rank), energy_chart(spectrum, rank), error_chart(spectrum, rank, other_errors)]


def energy_chart(spectrum: Spectrum, rank: int) -> go.Figure:
    shares = {"Energy, Σσ²": spectrum.energy} | ({"Plain sum, Σσ": spectrum.plain_shares} if spectrum.complete else {})
    return against_rank("Cumulative energy", "Share kept", shares, rank, yaxis_tickformat=".4~%")


def error_chart(spectrum: Spectrum, rank: int, others: Mapping[str, Array] | None = None) -> go.Figure:
    errors = {"SVD": spectrum.errors, **(others or {})}
    return against_rank("Reconstruction error", "Relative error (Frobenius)", errors, rank, yaxis_tickformat=".3~%")


def values_chart(spectrum: Spectrum, rank: int, title: str = "Singular values") -> go.Figure:
    """Chart the singular values, on a log scale when they span decades; zeros are then left out."""
    nonzero = spectrum.values[: spectrum.numerical_rank]
    steep = len(nonzero) > 12 and nonzero[0] > 50 * nonzero[-1]
    axis = charts.LOG_AXIS if steep else {"rangemode": "tozero"}
    return against_rank(title, "σₖ", {"σₖ": nonzero if steep else spectrum.values}, rank, yaxis=axis)


def against_rank(
    title: str, y_title: str, curves: Mapping[str, Array], rank: int, x_title: str = RANK, **layout: object
) -> go.Figure:
    """Curves over k = 1, 2, …, with the chosen rank marked."""
    traces = [charts.curve(values, name) for name, values in curves.items()]
    if max(map(len, curves.values())) <= 10:
        layout["xaxis_dtick"] = 1
    return charts.mark(charts.chart(title, x_title, y_title, traces, **layout), f" k = {rank}", x=rank)
