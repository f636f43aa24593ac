"""The one way in which pages run jobs: cached, in turn, with progress, and cancelled when the visitor moves on.

A job gets the app's `limits` and a `progress` if it declares them. Its other arguments are the cache key, so they
must be hashable: sources, frozen settings, and the results of earlier jobs, which count by identity.
"""

import inspect
import time
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import nullcontext
from dataclasses import fields, is_dataclass
from typing import Any, ParamSpec, TypeVar, cast

import streamlit as st

from svdlab import host
from svdlab.formats.limits import APP_LIMITS
from svdlab.formats.source import Source
from svdlab.progress import Progress
from svdlab.ui.cache import CacheKey
from svdlab.ui.catalogue import current_page
from svdlab.ui.job_queue import JobQueue
from svdlab.ui.sessions import RESULTS, current_visitor, is_connected

P = ParamSpec("P")
T = TypeVar("T")

QUIET_SECONDS = 0.5
TICK_SECONDS = 0.1

# Samples have a line of their own, so that nobody's long upload holds up a newcomer's first view.
_SAMPLE_QUEUE, _UPLOAD_QUEUE = JobQueue(), JobQueue()


def run(label: str, job: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    """Run a heavy job in its turn. `label` says what is going on, as in "Decomposing the picture"."""
    return _run(label, job, args, kwargs, queued=True)


def run_now(label: str, job: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    """Run a job that is short and small on any input, such as one that follows a slider, without queueing."""
    return _run(label, job, args, kwargs, queued=False)


def run_job(job: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    """Call a job of several steps, each of which is then cached and queued by itself."""
    return job(*args, **kwargs, **_declared(job, limits=APP_LIMITS, run=run))


def deferred(job: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Callable[[], T]:
    """Wrap a job for a download button, which calls it on a click and outside the page, so without cache or bar."""
    visitor = current_visitor()

    def go_on(*_: float) -> None:
        if not is_connected(visitor):
            raise CancelledError

    def step(label: str, function: Callable[..., T], /, *values: Any, **named: Any) -> T:
        return function(*values, **named | _declared(function, limits=APP_LIMITS, progress=go_on, run=step))

    def call() -> T:
        with (_SAMPLE_QUEUE if _is_public((*args, *kwargs.values())) else _UPLOAD_QUEUE).turn(go_on):
            return step("", job, *args, **kwargs)

    return call


def forget_results() -> None:
    """Free what this visitor computed on this page."""
    owner = current_visitor(), current_page().name
    RESULTS.drop(lambda key: (key.visitor, key.page) == owner)


def _run(label: str, job: Callable[..., T], args: tuple[Any, ...], kwargs: dict[str, Any], queued: bool) -> T:
    status = st.empty()  # also on a hit, so that what follows keeps its place and is not drawn anew
    kwargs = {name: value for name, value in kwargs.items() if name not in ("limits", "progress")}
    public = _is_public((*args, *kwargs.values()))
    key = CacheKey(None if public else current_visitor(), current_page().name, job, (args, tuple(kwargs.items())))
    if kept := RESULTS.get(key):
        return cast(T, kept.result)

    def waiting(ahead: int) -> None:
        status.info(f"Waiting for a turn: {ahead} {'job is' if ahead == 1 else 'jobs are'} ahead of yours.")

    try:
        with (_SAMPLE_QUEUE if public else _UPLOAD_QUEUE).turn(waiting) if queued else nullcontext():
            # Whoever was ahead may have computed the same sample.
            if not (kept := RESULTS.get(key)):
                with status.container(), st.spinner(label):
                    offered = _declared(job, limits=APP_LIMITS, progress=_progress_bar())
                    kept = RESULTS.put(key, job(*args, **kwargs, **offered))
            return cast(T, kept.result)
    finally:
        if queued and not public:
            host.release_memory_later()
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
    return isinstance(value, str | int | float | None) or RESULTS.is_shared(value)
