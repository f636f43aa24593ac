"""The one way in which pages run jobs: cached, within the budget, with progress, and cancelled on leaving.

A step gets the app's `limits` and a `progress` if it declares them. Its other arguments are the cache key, so they
must be hashable: sources, frozen settings, and the results of earlier steps, which count by identity.
"""

import inspect
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import fields, is_dataclass
from typing import Any, ParamSpec, TypeVar, cast
from weakref import WeakValueDictionary

import streamlit as st

from svdlab import host
from svdlab.core.parallel import single_threaded_blas
from svdlab.errors import LimitError
from svdlab.formats.source import Source
from svdlab.stopping import stopped_by
from svdlab.ui.budget import APP_LIMITS, LARGEST_JOB, MEMORY_LIMIT, Turn
from svdlab.ui.cache import CacheKey, held_bytes
from svdlab.ui.catalogue import current_page
from svdlab.ui.sessions import QUEUE, RESULTS, current_visitor, make_room
from svdlab.ui.streamlit_internals import is_connected
from svdlab.wording import counted

P = ParamSpec("P")
T = TypeVar("T")

# Each update makes the browser draw the page again, so they are few.
QUIET_SECONDS, TICK_SECONDS = 0.5, 0.25
# A step is expected to take this many times the memory of its arguments. A file is still to be unpacked.
GROWTH, FILE_GROWTH = 5, 40
# A job is stopped at this share of the host's memory, before the system stops the server.
STOP_SHARE = 0.95
# Streamlit gives a download 180 seconds, so it starts after this long whatever else runs.
DOWNLOAD_WAIT_SECONDS = 30

_computing: WeakValueDictionary[CacheKey, threading.Semaphore] = WeakValueDictionary()
_active_steps: set[object] = set()
_overlap = threading.Event()


def run(label: str, step: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    """Run one step, or return its cached result. `label` says what is going on, as in "Decomposing the picture"."""
    status = st.empty()  # also on a hit, so that what follows keeps its place and is not drawn anew
    visitor = current_visitor()
    named = {name: value for name, value in kwargs.items() if name not in ("limits", "progress")}
    public = _is_public((*args, *named.values()))
    key = CacheKey(None if public else visitor.id, current_page().name, step, (args, tuple(named.items())))
    if entry := RESULTS.get(key):
        return cast(T, entry.result)

    def waiting(ahead: int) -> None:
        status.info(f"The server is busy, with {counted(ahead, 'large job')} ahead of yours. Yours starts by itself.")

    try:
        if not public and visitor.turn:
            QUEUE.reserve(visitor.turn, _needed_bytes(key.arguments), waiting)
        # Visitors who ask for the same result of a sample wait for the first one to compute it.
        with status.container(), st.spinner(label), _computing.setdefault(key, threading.Semaphore()), _active():
            if not (entry := RESULTS.get(key)):
                call: Callable[..., T] = step
                bar = _ProgressBar(may_stop=not public)
                with stopped_by(bar.redraw):
                    result = call(*args, **named, **_declared(step, limits=APP_LIMITS, progress=bar))
                entry = RESULTS.put(key, result)
        return cast(T, entry.result)
    finally:
        status.empty()


def run_job(job: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    """Call a job of several steps, each of which is then cached by itself."""
    return job(*args, **kwargs, **_declared(job, limits=APP_LIMITS, run=run))


def deferred(job: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Callable[[], T]:
    """Wrap a job for a download button, which calls it on a click and outside the page, so without cache or bar."""
    visitor = current_visitor().id

    def go_on(*_: float) -> None:
        if not is_connected(visitor):
            raise CancelledError

    def step(label: str, function: Callable[..., T], /, *values: Any, **named: Any) -> T:
        return function(*values, **named | _declared(function, limits=APP_LIMITS, progress=go_on, run=step))

    def call() -> T:
        turn, deadline = Turn(since=0), time.monotonic() + DOWNLOAD_WAIT_SECONDS

        def waiting(ahead: int) -> None:
            go_on()
            if time.monotonic() > deadline:
                raise TimeoutError

        try:
            with suppress(TimeoutError):
                QUEUE.reserve(turn, _needed_bytes((args, tuple(kwargs.items()))), waiting)
            with _active(), stopped_by(go_on):
                return step("", job, *args, **kwargs)
        finally:
            QUEUE.release(turn)

    return call


def forget_results() -> None:
    """Free what this visitor computed on this page."""
    owner = current_visitor().id, current_page().name
    RESULTS.drop(lambda key: (key.visitor, key.page) == owner)
    host.release_memory_later()


def _needed_bytes(arguments: Any) -> int:
    """Estimate a step's memory from its positional and its named arguments."""
    given = (part for value in arguments[0] for part in (value if isinstance(value, tuple) else [value]))
    files = sum(part.size for part in given if isinstance(part, Source))
    return min(max(GROWTH * held_bytes(arguments), FILE_GROWTH * files), LARGEST_JOB)


@contextmanager
def _active() -> Iterator[None]:
    """Mark a step as running. BLAS keeps to one thread while the cores are shared.

    Steps that overlapped may leave it there, as scikit-learn sets it too, so the last to end resets it.
    """
    _active_steps.add(token := object())
    if len(_active_steps) > 1:
        _overlap.set()
    try:
        with single_threaded_blas() if len(_active_steps) > 1 or host.is_busy() else nullcontext():
            yield
    finally:
        _active_steps.discard(token)
        if not _active_steps and _overlap.is_set():
            _overlap.clear()
            host.reset_blas_threads()


class _ProgressBar:
    """A step's progress. Drawing also cancels the step: Streamlit raises there once the visitor moves on."""

    def __init__(self, may_stop: bool) -> None:
        self._place, self._may_stop, self._share = st.empty(), may_stop, 0.0
        self._started = self._drawn = time.monotonic()

    def __call__(self, done: float, total: float) -> None:
        self._share = min(done / (total or 1), 1.0)
        if time.monotonic() - self._drawn >= TICK_SECONDS:
            self.redraw()

    def redraw(self) -> None:
        self._drawn = time.monotonic()
        while self._may_stop and host.memory_in_use() > STOP_SHARE * MEMORY_LIMIT:
            if not make_room():
                raise LimitError(
                    "The server has too little memory for this now: try again later, or use a smaller file."
                )
        if self._drawn - self._started < QUIET_SECONDS or not self._share:
            self._place.empty()
        else:
            self._place.progress(self._share)


def _declared(job: Callable[..., object], **offered: object) -> dict[str, Any]:
    parameters = inspect.signature(job).parameters
    return {name: value for name, value in offered.items() if name in parameters}


def _is_public(value: object) -> bool:
    """Tell whether a value is made of samples and settings alone, so that all visitors may share its results."""
    if isinstance(value, Source):
        return value.is_sample
    if isinstance(value, tuple | frozenset):
        return all(map(_is_public, value))
    if is_dataclass(value) and type(value).__hash__ is not object.__hash__:
        return all(_is_public(getattr(value, field.name)) for field in fields(value))
    return isinstance(value, str | int | float | None) or RESULTS.is_shared(value)
