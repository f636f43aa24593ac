"""The settings that the PCA and Clustering pages share: which columns to use, and how."""

import streamlit as st

from svdlab.errors import InputError
from svdlab.formats.tables import Table
from svdlab.jobs.observations import Preparation, usual_columns
from svdlab.ui.runner import run_now
from svdlab.ui.settings import choice, menu, reset_on_change, url_bound

LISTED_COLUMNS = 60  # with more, the visitor lists those to leave out
MOST_OPTIONS = 2000
NO_COLUMN = -1


def pick_preparation(table: Table, label: str | None = None) -> Preparation:
    usual = run_now("Looking at the columns", usual_columns, table)
    with st.sidebar:
        scale = st.toggle("Standardise", help="Give every variable the same weight.", **url_bound("scale", True))
        with st.expander("Variables and missing values"):
            columns = _columns(table, usual)
            impute = choice("Rows with missing values", {False: "Leave out", True: "Impute"}, "impute")
    if usual and not columns:
        raise InputError("No variable is chosen: pick some under “Variables and missing values”.")
    return Preparation(None if columns == usual else columns, scale, impute, label)


def pick_column(label: str, table: Table, default: str | None, name: str, help: str | None = None) -> str | None:
    """Ask for one column or none. Text columns come first."""
    names = [*table.text_columns, *table.numeric_columns[:MOST_OPTIONS]]
    reset_on_change([name], tuple(names))
    usual = names.index(default) if default in names else NO_COLUMN
    chosen = menu(label, {NO_COLUMN: "(none)", **dict(enumerate(names))}, name, usual, help=help)
    return None if chosen == NO_COLUMN else names[chosen]


def _columns(table: Table, usual: tuple[str, ...]) -> tuple[str, ...]:
    return usual
