"""Independent pieces of array work on several cores."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from itertools import islice
from typing import TypeVar

from joblib import cpu_count
from threadpoolctl import OpenBLASController, get_cached_controller

from svdlab.progress import Progress, silent

T = TypeVar("T")
R = TypeVar("R")

# joblib counts within a container's quota. Each worker holds a piece in memory, and more than four would mostly wait.
WORKERS: int = min(cpu_count(), 4)


class _SingleThreadedBlas:
    """Holds BLAS to one thread, since its threads compete with ours and make the work up to three times as slow.

    The setting belongs to the whole process, so the first user to come lowers it and the last to go puts it back.
    threadpoolctl ignores all threads but the one that set it last, so each of those two takes control first.
    """

    def __init__(self) -> None:
        self._lock, self._users, self._undo = threading.Lock(), 0, ExitStack()

    @contextmanager
    def held(self) -> Iterator[None]:
        with self._lock:
            if not self._users:
                OpenBLASController.clear_controlling_thread(force=True)
                self._undo.enter_context(get_cached_controller().limit(limits=1, user_api="blas"))
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    OpenBLASController.clear_controlling_thread(force=True)
                    self._undo.close()


single_threaded_blas = _SingleThreadedBlas().held


def in_parallel(
    work: Callable[[T], R], pieces: Sequence[T], progress: Progress = silent, *, workers: int = WORKERS
) -> list[R]:
    """Map on threads, in order. Progress is reported from the caller's thread, so that it can cancel what is left."""
    progress(0, len(pieces))
    with single_threaded_blas():
        if len(pieces) == 1:
            return [work(pieces[0])]
        pool, results = ThreadPoolExecutor(workers), []
        try:
            for result in pool.map(work, pieces):
                results.append(result)
                progress(len(results), len(pieces))
        finally:
            pool.shutdown(cancel_futures=True)
        return results


def mapped(function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """`map` on threads, for a stream: in order, and reading only a little ahead."""
    with ThreadPoolExecutor(WORKERS) as pool:
        pending: deque[Future[R]] = deque()
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > WORKERS:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    items = iter(items)
    while batch := list(islice(items, size)):
        yield batch
