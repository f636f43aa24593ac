"""Navigation, and the frame around every page."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

import streamlit as st

from svdlab import host
from svdlab.errors import InputError, LimitError
from svdlab.ui.catalogue import HOME, JOBS, Entry
from svdlab.ui.text import literal
from svdlab.ui.visits import current_visitor

_inside = ContextVar("inside the shell", default=False)


def run() -> None:
    host.fit_in()
    current_visitor()  # from here on, their leaving is noticed
    st.set_page_config(layout="wide", page_icon="🧮")  # a Material icon would be fetched from Google
    pages = {entry: page_of(entry) for entry in (HOME, *JOBS)}
    page = st.navigation(list(pages.values()), position="top")
    entry = st.session_state["page"] = next(entry for entry in pages if pages[entry] is page)
    st.set_page_config(page_title=f"{entry.title} · svdlab")
    st.html(Path(__file__).with_name("style.css"))
    st.title("svdlab" if entry is HOME else entry.title, anchor=False)
    st.caption(entry.purpose)
    token = _inside.set(True)
    try:
        with showing_errors():
            page.run()
    finally:
        _inside.reset(token)


def enter() -> None:
    """Every page starts with this: on a cold server, a link straight to a page skips app.py."""
    if not _inside.get():
        run()
        st.stop()


def page_of(entry: Entry) -> st.Page:
    return st.Page(f"pages/{entry.name}.py", title=entry.title, icon=f":material/{entry.icon}:", default=entry is HOME)


def current_page() -> Entry:
    entry: Entry = st.session_state["page"]
    return entry


@contextmanager
def showing_errors() -> Iterator[None]:
    """End the block with a message in its place, and go on with the page."""
    try:
        yield
    except LimitError as error:
        st.error(f"{literal(str(error))} The command `{current_page().command}` has higher limits.")
    except InputError as error:
        st.error(literal(str(error)))
    except Exception:
        logging.getLogger("svdlab").exception("The page %s failed", current_page().name)
        st.error("Something went wrong in svdlab. The server's log has the details; other settings or files may work.")
