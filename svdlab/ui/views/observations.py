"""The settings that the PCA and Clustering pages share: how the table is prepared."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from svdlab.choices.observations import PRESETS, Method, Preset, Scaling
from svdlab.core.pca.preprocessing import WINDOW, Steps
from svdlab.formats.source import Source
from svdlab.formats.tables import Table
from svdlab.jobs.observations import recognition
from svdlab.jobs.observations.annotations import Groups, annotate, groups_in_names
from svdlab.jobs.observations.missing import has_missing_values
from svdlab.jobs.observations.names import row_names
from svdlab.jobs.observations.preparation import Preparation
from svdlab.ui import layout, shell
from svdlab.ui.runner import run
from svdlab.ui.settings import PRIVATE, all_among, between, choice, current, menu, reset_on_change, several, url_bound
from svdlab.ui.sources import pick_extra
from svdlab.ui.tables import open_table

MOST_OPTIONS, MOST_TYPED = 2000, 200
NO_COLUMN = -1
STEPS = "normalise", "min_mean", "log", "derivative", "window", "top", "scale"
KINDS = {"plain": "Plain", "counts": "Counts", "spectra": "Spectra"}
NORMALISATIONS = {"none": "No", "total": "By the total", "median-ratio": "By the median of ratios", "snv": "SNV"}
SCALINGS = {"true": "Unit variance", "pareto": "Pareto", "false": "None"}
PREPARED_AS = {
    "counts": "sequencing counts, so they are normalised and logged, and the most variable are kept",
    "spectra": "spectra, so each is normalised by SNV",
}


@dataclass(frozen=True)
class Grouping:
    """Where the observations' groups come from, and the columns that this adds."""

    sheet: Table | None
    groups: Groups
    added: pd.DataFrame


def open_observations(source: Source) -> Table:
    """Read the table, and ask whether its rows or its columns are the observations."""
    table = open_table(source)
    reset_on_change(["observations", "kind", "method", *STEPS[:-1]], source)
    if table.how.transpose:
        return table
    guess = "columns" if run("Looking at the table", recognition.observations_are_columns, table) else "rows"
    meaning = "Each observation is one point: a sample, a person, a spectrum."
    with st.sidebar:
        side = choice(
            "Observations are the", {"rows": "Rows", "columns": "Columns"}, "observations", guess, help=meaning
        )
    return run("Turning the table", recognition.transposed, table) if side == "columns" else table


def pick_grouping(table: Table) -> Grouping:
    """Ask for a sample sheet, and for groups from the names or the keyboard."""
    in_names, typed = run("Reading the names", groups_in_names, table), f"typed_groups{PRIVATE}"
    reset_on_change([typed, "named_groups"], (table.source, table.how.transpose))
    groups: Groups = None
    sheet, added = None, annotate(table).frame
    with st.sidebar.expander("Sample sheet and groups"):
        meaning = "A table with a row for each observation. It is joined by name, or without names by order."
        source = pick_extra("Sample sheet", meaning, "sheet")
        bound = url_bound("named_groups", not source and not table.with_role("group"))
        if in_names and st.toggle("Groups from the names", help="control_1 is in the group control.", **bound):
            groups = "names"
        if table.shape[0] <= MOST_TYPED:
            meaning = f"One for each of the {table.shape[0]} observations in order, by commas or on lines."
            text = st.text_area("Or type the groups", help=meaning, placeholder="a, a, b, b", **url_bound(typed, ""))
            groups = tuple(filter(None, map(str.strip, re.split(r"[,;\t\n]", text or "")))) or groups
    with shell.showing_errors():
        sheet = open_table(source, "sheet") if source else None
        return Grouping(sheet, groups, run("Joining the groups", annotate, table, sheet, groups).frame)
    return Grouping(None, None, added)


def pick_preparation(table: Table, grouping: Grouping, method: Method = "pca") -> tuple[Preparation, list[str]]:
    """Ask how to prepare the table. Also return a note, if that starts from a guess."""
    how = Preparation(method=method, sheet=grouping.sheet, groups=grouping.groups)
    if method != "pca":
        return how, []
    guess: Preset | None = run("Looking at the values", recognition.fitting_preset, table)
    with st.sidebar:
        has_missing = run("Looking for missing values", has_missing_values, table)
        impute = has_missing and choice("Rows with missing values", {False: "Leave out", True: "Impute"}, "impute")
        with st.expander("Preparation"):
            kind: Any = choice("Start from", KINDS, "kind", guess or "plain")
            reset_on_change(STEPS, kind)
            usual = Preparation.of(kind if kind in PRESETS else None)
            steps, scale = _pick_steps(usual.steps, kind), _pick_scaling(usual.scale)
    is_guessed = guess and kind == guess and steps == usual.steps
    notes = [f"These look like {PREPARED_AS[kind]}. Change that under Preparation."] if is_guessed else []
    return replace(how, steps=steps, scale=scale, impute=impute), notes


def pick_column(
    label: str, names: Sequence[str], default: str | None, name: str, help: str | None = None
) -> str | None:
    """Ask for one column or none."""
    reset_on_change([name], tuple(names))
    usual = names.index(default) if default in names else NO_COLUMN
    chosen = menu(label, {NO_COLUMN: "(none)", **dict(enumerate(names))}, name, usual, help=help)
    return None if chosen == NO_COLUMN else names[chosen]


def column_options(table: Table, grouping: Grouping) -> list[str]:
    """List the columns that can describe the rows: added ones, text, and then numbers."""
    return [*map(str, grouping.added), *table.text_columns, *table.numeric_columns[:MOST_OPTIONS]]


def set_aside_box() -> DeltaGenerator | None:
    """Return the box for `pick_columns` and `pick_rows`, which ask only while it is open."""
    with st.sidebar:
        return layout.folded("Supplementary and left out")


def pick_columns(box: DeltaGenerator | None, label: str, table: Table, name: str, help: str) -> tuple[str, ...]:
    names = [*table.with_role("group"), *table.with_role("measure")[:MOST_OPTIONS]]
    reset_on_change([name], tuple(names))
    return _pick_several(box, label, dict(enumerate(names)), name, help)


def pick_rows(box: DeltaGenerator | None, label: str, table: Table, name: str, help: str) -> tuple[str, ...]:
    """Ask for rows by name. The link holds their positions, and a large table lists only its first."""
    reset_on_change([name], (table.source, table.how.transpose, table.shape[0]))
    chosen = current(name, list[int](), all_among(range(table.shape[0])))
    rows = np.union1d(np.arange(min(table.shape[0], MOST_OPTIONS)), np.array(chosen, int))
    return _pick_several(box, label, dict(zip(rows.tolist(), row_names(table, rows), strict=True)), name, help)


def _pick_several(
    box: DeltaGenerator | None, label: str, titles: dict[int, str], name: str, help: str
) -> tuple[str, ...]:
    if box:
        with box:
            several(label, titles, name, placeholder="none", select_all=False, help=help)
    return tuple(titles[at] for at in current(name, list[int](), all_among(titles)))


def _pick_steps(usual: Steps, kind: str) -> Steps:
    normalise: Any = menu("Normalise each observation", NORMALISATIONS, "normalise", usual.normalise or "none")
    min_mean = derivative = window = None
    if kind == "counts":
        bound = url_bound("min_mean", usual.min_mean, between(0, 1e12))
        min_mean = st.number_input("Lowest mean count", 0.0, 1e12, step=1.0, format="%g", **bound)
    log = st.toggle("Logarithm", help="log₂(x + 1)", **url_bound("log", usual.log))
    if kind == "spectra" and (derivative := choice("Derivative", {0: "None", 1: "First", 2: "Second"}, "derivative")):
        bound = url_bound("window", WINDOW, between(3, 999))
        window = st.number_input("Savitzky–Golay window", 3, 999, step=2, **bound) | 1
    bound = url_bound("top", usual.top or 0, between(0, 10**7))
    top = st.number_input("Most variable to keep", 0, 10**7, step=100, help="0 keeps all variables.", **bound)
    normalise = None if normalise == "none" else normalise
    return Steps(normalise, min_mean or None, log, derivative or None, window, top or None)


def _pick_scaling(usual: Scaling) -> Scaling:
    meaning = "Unit variance gives every variable the same weight. Pareto divides by the root of the deviation."
    chosen = menu("Scale each variable", SCALINGS, "scale", str(usual).lower(), help=meaning)
    return "pareto" if chosen == "pareto" else chosen == "true"
