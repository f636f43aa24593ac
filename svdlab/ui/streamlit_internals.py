"""Every call to a part of Streamlit that it does not document. The browser tests go through each of them."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

import streamlit
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.web.server.starlette import starlette_gzip_middleware


def session_id() -> str:
    context = get_script_run_ctx()
    assert context, "only a page has a session"
    return context.session_id


def is_connected(session: str) -> bool:
    return runtime.exists() and runtime.get_instance().is_active_session(session)


def close(session: str) -> None:
    """End a session. Call it through `call_later`."""
    runtime.get_instance().close_session(session)


def rerun(session: str) -> None:
    """Draw a connected visitor's page again. Call it through `call_later`."""
    if found := runtime.get_instance()._session_mgr.get_active_session_info(session):
        found.session.request_rerun(None)


def drop_upload(file_id: str) -> None:
    """Free Streamlit's copy of a file that this visitor uploaded, which it would keep until the session ends."""
    runtime.get_instance().uploaded_file_mgr.remove_file(session_id(), file_id)  # type: ignore[attr-defined]


def drop_media(session: str) -> None:
    """Free a session's pictures, and its download buttons with the results that they hold."""
    media = runtime.get_instance().media_file_mgr
    media.clear_session_refs(session)
    media.remove_orphaned_files()


def call_later(seconds: float, function: Callable[..., object], *arguments: object) -> None:
    """Call a function on the server's own thread, if a server is running."""
    with suppress(RuntimeError, AttributeError):
        loop = runtime.get_instance()._get_async_objs().eventloop
        loop.call_soon_threadsafe(loop.call_later, seconds, function, *arguments)


@cache
def chart_scripts() -> list[str]:
    """Name the script that the browser needs before it can draw a Plotly chart."""
    return [path.name for path in Path(streamlit.__file__).parent.glob("static/static/js/PlotlyChart.*.js")]


def send_downloads_uncompressed() -> None:
    """Keep downloads from Streamlit's gzip, whose highest level takes ten seconds over a large table."""
    starlette_gzip_middleware._STARLETTE_HANDLES_MEDIA_AND_RANGE = False  # type: ignore[misc]
