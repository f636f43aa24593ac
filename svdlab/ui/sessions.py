"""Who is visiting, what the server holds for them, and what goes first when memory is short."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import streamlit as st

from svdlab import host
from svdlab.formats.source import Source
from svdlab.ui import streamlit_internals as server
from svdlab.ui.budget import APP_LIMITS, BUDGET, SMALL_JOB, JobQueue, Turn
from svdlab.ui.cache import ResultCache

# How long files wait for a lost connection to come back, and how long a visit without files does.
KEEP_SECONDS = float(os.environ.get("SVDLAB_KEEP_SECONDS", 15 * 60))
GRACE_SECONDS = min(20, KEEP_SECONDS)
# A page's results are not put aside until the visitor has had this long to see and download them.
PROTECTED_SECONDS = 5


@dataclass(eq=False)
class Visitor:
    """`files` are by uploader. `turn` is set while a page runs. A visitor `is_paused` if their results had to go."""

    id: str
    files: dict[str, tuple[Source, ...]] = field(default_factory=dict)
    turn: Turn | None = None
    last_seen: float = field(default_factory=time.monotonic)
    departures: int = 0
    is_paused: bool = False


RESULTS = ResultCache(APP_LIMITS.cache_bytes)
_VISITORS: dict[str, Visitor] = {}


@st.cache_resource(scope="session", show_spinner=False, on_release=lambda visitor: _disconnected(visitor))
def current_visitor() -> Visitor:
    return _VISITORS.setdefault(server.session_id(), Visitor(server.session_id()))


@contextmanager
def page_run() -> Iterator[Visitor]:
    """Hold the visitor's turn, and with it the memory that their jobs reserve, until the page is drawn."""
    visitor, turn = current_visitor(), Turn()
    visitor.turn = turn
    RESULTS.start_run(visitor.id)
    try:
        yield visitor
    finally:
        if visitor.turn is turn:  # or else a newer run has begun
            visitor.turn = None
        visitor.last_seen = time.monotonic()
        had_large_job = turn.reserved > 0
        QUEUE.release(turn)
        if had_large_job:
            host.release_memory_later()


def make_room() -> bool:
    """Free one thing that can be spared, and tell whether there was any, or soon will be.

    First go results that no page shows, then the results of an idle page, and last the files of those who have left.
    """
    visitors = sorted(_VISITORS.copy().values(), key=lambda visitor: visitor.last_seen)
    absent = [visitor for visitor in visitors if visitor.files and not server.is_connected(visitor.id)]
    idle = [visitor for visitor in visitors if not visitor.turn and RESULTS.shown_bytes(visitor.id) > SMALL_JOB]
    if not RESULTS.drop_spare():
        if idle and time.monotonic() - idle[0].last_seen < PROTECTED_SECONDS:
            time.sleep(0.1)
            return True
        if idle:
            _pause(idle[0])
        elif absent:
            absent[0].files.clear()
        else:
            return False
    host.release_memory()
    return True


QUEUE = JobQueue(BUDGET, host.memory_in_use, make_room)


def _pause(visitor: Visitor) -> None:
    visitor.is_paused = True
    _free_results(visitor)
    server.call_later(0, server.rerun, visitor.id)


def _disconnected(visitor: Visitor) -> None:
    """Free the results, which can be computed again, and keep the files for a while."""
    visitor.last_seen = time.monotonic()
    visitor.departures += 1
    _free_results(visitor)
    seconds = KEEP_SECONDS if any(visitor.files.values()) else GRACE_SECONDS
    server.call_later(seconds, _expire, visitor, visitor.departures)


def _expire(visitor: Visitor, departures: int) -> None:
    """End a visit, unless the visitor has been back since."""
    if visitor.departures == departures and not server.is_connected(visitor.id):
        visitor.files.clear()
        _VISITORS.pop(visitor.id, None)
        server.close(visitor.id)
        _free_results(visitor)


def _free_results(visitor: Visitor) -> None:
    RESULTS.forget_visitor(visitor.id)
    server.drop_media(visitor.id)
    host.release_memory_later()
