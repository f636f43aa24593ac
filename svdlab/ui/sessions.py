"""Who is visiting, and what goes when they leave."""

import asyncio
from contextlib import suppress

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from svdlab import host
from svdlab.formats.limits import APP_LIMITS
from svdlab.ui.cache import ResultCache

# Long enough for a dropped connection to come back and find its uploads.
GRACE_SECONDS = 20

RESULTS = ResultCache(APP_LIMITS.cache_bytes)


def is_connected(visitor: str) -> bool:
    return runtime.get_instance().is_active_session(visitor)


def _disconnected(visitor: str) -> None:
    """Streamlit alone would keep the last visitors' uploads until somebody else comes and goes."""
    _free(visitor)
    with suppress(RuntimeError):  # no server is running
        asyncio.get_running_loop().call_later(GRACE_SECONDS, _end, visitor)


def _end(visitor: str) -> None:
    if not is_connected(visitor):
        runtime.get_instance().close_session(visitor)
        _free(visitor)


def _free(visitor: str) -> None:
    RESULTS.drop(lambda key: key.visitor == visitor)
    host.release_memory_later()


@st.cache_resource(scope="session", show_spinner=False, on_release=_disconnected)
def current_visitor() -> str:
    context = get_script_run_ctx()
    assert context, "only a page has a visitor"
    return context.session_id
