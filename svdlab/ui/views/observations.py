"""The settings that the PCA and Clustering pages share: how the table is prepared."""

import streamlit as st

from svdlab.formats.tables import Table
from svdlab.jobs.observations import Preparation, has_missing_values
from svdlab.ui.runner import run
from svdlab.ui.settings import choice, menu, reset_on_change, url_bound

MOST_OPTIONS = 2000
NO_COLUMN = -1


def pick_preparation(table: Table, label: str | None = None) -> Preparation:
    with st.sidebar:
        scale = st.toggle("Standardise", help="Give every variable the same weight.", **url_bound("scale", True))
        has_missing = run("Looking for missing values", has_missing_values, table)
        impute = has_missing and choice("Rows with missing values", {False: "Leave out", True: "Impute"}, "impute")
    return Preparation(None, scale, impute, label)


def pick_column(label: str, table: Table, default: str | None, name: str, help: str | None = None) -> str | None:
    """Ask for one column or none. Text columns come first."""
    names = [*table.text_columns, *table.numeric_columns[:MOST_OPTIONS]]
    reset_on_change([name], tuple(names))
    usual = names.index(default) if default in names else NO_COLUMN
    chosen = menu(label, {NO_COLUMN: "(none)", **dict(enumerate(names))}, name, usual, help=help)
    return None if chosen == NO_COLUMN else names[chosen]
