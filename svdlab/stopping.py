"""Stopping a long call into a library, which reports no progress and cannot be interrupted on a thread.

Where a job may be cancelled, such a call runs in a process of its own, which is killed if it is.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from svdlab.errors import LimitError

P = ParamSpec("P")
T = TypeVar("T")

CHECK_SECONDS = 0.25
_WORKER = """
import sys
sys.path[:] = sys.argv[1:]
from svdlab import host, stopping
host.configure_command()
stopping.answer()
"""

# The processes that are at work now, whose memory counts as the app's.
WORKER_IDS: set[int] = set()

_check: ContextVar[Callable[[], object] | None] = ContextVar("raises to cancel", default=None)


@contextmanager
def stopped_by(check: Callable[[], object]) -> Iterator[None]:
    """Let `check` cancel this thread's stoppable calls, by raising."""
    token = _check.set(check)
    try:
        yield
    finally:
        _check.reset(token)


def stoppable(is_long: Callable[..., bool]) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Mark a module's function as stoppable when `is_long`, given the same arguments, says that it takes seconds."""

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        @wraps(function)
        def call(*args: P.args, **kwargs: P.kwargs) -> T:
            if (check := _check.get()) and is_long(*args, **kwargs):
                result: T = _in_worker((call, args, kwargs), check)
                return result
            return function(*args, **kwargs)

        return call

    return decorate


def answer() -> None:
    """In the worker, make the one call that comes in, and send back its result or its error."""
    results = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # libraries in C and Fortran print too
    function, args, kwargs = pickle.load(sys.stdin.buffer)
    outcome: tuple[object, Exception | None]
    try:
        outcome = function(*args, **kwargs), None
    except Exception as error:
        outcome = None, error
    with results:
        pickle.dump(outcome, results, pickle.HIGHEST_PROTOCOL)


def _in_worker(request: object, check: Callable[[], object]) -> Any:
    """Stream arrays through the pipes. A process pool would hold two more copies of each, and cannot kill one call."""
    worker = subprocess.Popen([sys.executable, "-c", _WORKER, *sys.path], stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def exchange() -> Any:
        assert worker.stdin and worker.stdout
        with worker.stdin:
            pickle.dump(request, worker.stdin, pickle.HIGHEST_PROTOCOL)
        return pickle.load(worker.stdout)

    with worker, ThreadPoolExecutor(1) as pool:
        try:
            WORKER_IDS.add(worker.pid)
            exchanged = pool.submit(exchange)
            while not wait([exchanged], CHECK_SECONDS).done:
                check()
        finally:
            worker.kill()
            WORKER_IDS.discard(worker.pid)
    try:
        result, error = exchanged.result()
    except (EOFError, OSError, pickle.UnpicklingError) as cut_off:
        raise LimitError(
            "The work ended early, most likely because the server ran out of memory: "
            "try again later, or use a smaller file."
        ) from cut_off
    if error:
        raise error
    return result
