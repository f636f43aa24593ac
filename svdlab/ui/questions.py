"""Asking the visitor which of several readings of their table is right."""

from typing import Any

import streamlit as st

from svdlab.errors import AmbiguousInput
from svdlab.ui import settings
from svdlab.ui.text import literal

# The options whose values come from the file, and add to those given before.
LISTS = {"missing": f"missing{settings.PRIVATE}", "text_column": f"text_columns{settings.PRIVATE}"}


def concerning(table: str) -> None:
    """Say which of the page's tables the questions from here on are about."""
    st.session_state["table in question"] = table


def ask(error: AmbiguousInput) -> None:
    table = st.session_state.get("table in question", "table")
    st.warning(f"{literal(error.question)} How should it be read?")
    with st.container(horizontal=True):
        for reading, (option, value) in error.readings.items():
            key = f"{table} {reading} {error.question}"
            st.button(f"As {literal(reading)}", key, on_click=_answer, args=(table, option, value))


def _answer(table: str, option: str, value: Any) -> None:
    name = f"{table}_{LISTS.get(option, option)}"
    settings.remember(name, [*settings.current(name, list[str]()), *value] if option in LISTS else value)
