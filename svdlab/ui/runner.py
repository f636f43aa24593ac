"""The one way in which pages run jobs: cached, in turn, with progress, and cancelled when the visitor moves on.

A job gets the app's `limits` and a `progress` if it declares them. Its other arguments are the cache key, so they
must be hashable: sources, frozen settings, and the results of earlier jobs, which count by identity.
"""

import inspect
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import fields, is_dataclass
from typing import Any, ParamSpec, TypeVar

import streamlit as st
from cachetools import LRUCache

from svdlab.formats.limits import APP_LIMITS
from svdlab.formats.source import Source
from svdlab.progress import Progress
from svdlab.ui.shell import current_page

P = ParamSpec("P")
T = TypeVar("T")

QUIET_SECONDS = 0.5
TICK_SECONDS = 0.1


class Line:
    """Lets one job run at a time, first come first served: together they would be slower and take more memory."""

    def __init__(self) -> None:
        self._tickets: list[object] = []
        self._moved = threading.Condition()

    @contextmanager
    def turn(self, waiting: Callable[[int], object]) -> Iterator[None]:
        """`waiting(jobs ahead)` is called again and again until the turn comes, and may raise to give up."""
        ticket = object()
        try:
            with self._moved:
                self._tickets.append(ticket)
            while ahead := self._place(ticket):
                waiting(ahead)
            yield
        finally:
            with self._moved:
                self._tickets.remove(ticket)
                self._moved.notify_all()

    def _place(self, ticket: object) -> int:
        with self._moved:
            self._moved.wait_for(lambda: self._tickets[0] is ticket, TICK_SECONDS)
            return self._tickets.index(ticket)


class Shelf:
    """The latest results of each job."""

    def __init__(self, depth: int) -> None:
        self._results: dict[Hashable, Any] = defaultdict(lambda: LRUCache(depth))
        self._lock = threading.Lock()

    def get(self, job: Hashable, arguments: Hashable) -> Any:
        """The result in a tuple of one, or None."""
        with self._lock:
            return self._results[job].get(arguments)

    def put(self, job: Hashable, arguments: Hashable, result: object) -> None:
        with self._lock:
            self._results[job][arguments] = (result,)

    def holds(self, value: object) -> bool:
        with self._lock:
            return any(value is result for results in self._results.values() for (result,) in list(results.values()))


# Samples have a line of their own, so that nobody's long upload holds up a newcomer's first view.
_SAMPLE_LINE, _UPLOAD_LINE = Line(), Line()
_SAMPLE_SHELF = Shelf(depth=24)


def run(label: str, job: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    """Run a heavy job in its turn. `label` says what is going on, as in "Decomposing the picture"."""
    return _run(label, job, args, kwargs, queued=True)


def run_now(label: str, job: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    """Run a job that is short and small on any input, such as one that follows a slider, without queueing."""
    return _run(label, job, args, kwargs, queued=False)


def deferred(job: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Callable[[], T]:
    """A job for a download button, which calls it on a click and outside the page, so without cache or progress."""

    def call() -> T:
        with (_SAMPLE_LINE if _is_public((*args, *kwargs.values())) else _UPLOAD_LINE).turn(lambda ahead: None):
            return job(*args, **kwargs, **_declared(job, limits=APP_LIMITS))

    return call


def forget_results() -> None:
    """Free what this visitor computed on this page."""
    _visitor_shelves().pop(current_page().name, None)


def _run(label: str, job: Callable[..., T], args: tuple[Any, ...], kwargs: dict[str, Any], queued: bool) -> T:
    status = st.empty()  # also on a hit, so that what follows keeps its place and is not drawn anew
    public = _is_public((*args, *kwargs.values()))
    shelf = _SAMPLE_SHELF if public else _visitor_shelves()[current_page().name]
    line, arguments = _SAMPLE_LINE if public else _UPLOAD_LINE, (args, tuple(kwargs.items()))
    result: T
    if found := shelf.get(job, arguments):
        (result,) = found
        return result

    def waiting(ahead: int) -> None:
        status.info(f"Waiting for a turn: {ahead} {'job is' if ahead == 1 else 'jobs are'} ahead of yours.")

    try:
        with line.turn(waiting) if queued else nullcontext():
            if found := shelf.get(job, arguments):  # another visitor was computing the same sample
                (result,) = found
                return result
            with status.container(), st.spinner(label):
                result = job(*args, **kwargs, **_declared(job, limits=APP_LIMITS, progress=_progress_bar()))
                shelf.put(job, arguments, result)
            return result
    finally:
        status.empty()


def _progress_bar() -> Progress:
    """Drawing is also how a job is cancelled: Streamlit raises there once the visitor has moved on."""
    bar, started = st.empty(), time.monotonic()
    drawn = started

    def progress(done: float, total: float) -> None:
        nonlocal drawn
        if (now := time.monotonic()) - drawn >= TICK_SECONDS:
            drawn = now
            if now - started < QUIET_SECONDS:
                bar.empty()
            else:
                bar.progress(min(done / (total or 1), 1.0))

    return progress


def _declared(job: Callable[..., object], **offered: object) -> dict[str, Any]:
    parameters = inspect.signature(job).parameters
    return {name: value for name, value in offered.items() if name in parameters}


def _is_public(value: object) -> bool:
    """Whether a value is made of samples and settings alone, so that all visitors may share its results."""
    if isinstance(value, Source):
        return value.is_sample
    if isinstance(value, tuple | frozenset):
        return all(map(_is_public, value))
    if is_dataclass(value) and type(value).__hash__ is not object.__hash__:
        return all(_is_public(getattr(value, field.name)) for field in fields(value))
    return isinstance(value, str | int | float | None) or _SAMPLE_SHELF.holds(value)


@st.cache_resource(scope="session", show_spinner=False)
def _visitor_shelves() -> dict[str, Shelf]:
    """By page. Streamlit drops them when the visitor's tab closes."""
    return defaultdict(lambda: Shelf(depth=3))
