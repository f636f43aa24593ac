"""Navigation, and the frame around every page."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

import streamlit as st

from svdlab import host
from svdlab.errors import AmbiguousInput, InputError, LimitError
from svdlab.figures.report import WEB
from svdlab.ui import questions, sessions, settings, streamlit_internals
from svdlab.ui.catalogue import HOME, JOBS, current_page, page_of
from svdlab.ui.sources import FILES_CHANGED
from svdlab.ui.text import literal

_inside = ContextVar("inside the shell", default=False)
_HERE = Path(__file__).parent


def _joined(*files: Path) -> str:
    return "\n".join(file.read_text(encoding="utf-8") for file in files)


_page_scripts = st.components.v2.component(
    "page_scripts",
    css=_joined(WEB / "content.css", _HERE / "style.css"),
    js=_joined(WEB / "save_chart.js", _HERE / "shell.js"),
    isolate_styles=False,
)


def run() -> None:
    host.configure_process()
    streamlit_internals.send_downloads_uncompressed()
    st.set_page_config(layout="wide", page_icon="🧮")  # a Material icon would be fetched from Google
    pages = {entry: page_of(entry) for entry in (HOME, *JOBS)}
    page = st.navigation(list(pages.values()), position="top")
    entry = st.session_state["page"] = next(entry for entry in pages if pages[entry] is page)
    st.set_page_config(page_title=f"{entry.title} · svdlab")
    _page_scripts(data=streamlit_internals.chart_scripts(), key="scripts", on_reconnected_change=lambda: None)
    # Until a new file's results are drawn, the style sheet hides the last file's, which Streamlit would only dim.
    heading = "heading-new-files" if st.session_state.get(FILES_CHANGED) else "heading"
    with st.container(horizontal=True, vertical_alignment="bottom", key=heading):
        st.title("svdlab" if entry is HOME else entry.title, anchor=False, width="content")
        st.caption(entry.purpose, width="content")
    token = _inside.set(True)
    try:
        with sessions.page_run() as visitor, showing_errors():
            if visitor.is_paused:
                _offer_to_resume()
            else:
                page.run()
        st.session_state[FILES_CHANGED] = False
        settings.update_link()
    finally:
        _inside.reset(token)


def _offer_to_resume() -> None:
    sessions.current_visitor().is_paused = False
    st.info("Your results were put aside to make room for other visitors. Your files and settings are still here.")
    st.button("Show my results again", type="primary")


def enter() -> None:
    """Start the shell if it is not running: on a cold server, a link straight to a page skips app.py."""
    if not _inside.get():
        run()
        st.stop()


@contextmanager
def showing_errors() -> Iterator[None]:
    """End the block with a message in its place, and go on with the page."""
    try:
        yield
    except AmbiguousInput as error:
        questions.ask(error)
    except LimitError as error:
        st.error(f"{literal(str(error))} The command `{current_page().command}` has higher limits.")
    except InputError as error:
        st.error(literal(str(error)))
    except Exception:
        logging.getLogger("svdlab").exception("The page %s failed", current_page().name)
        st.error("Something went wrong in svdlab. The server's log has the details; other settings or files may work.")
