"""Running Dask's work with progress, on local threads or on a cluster."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import count
from typing import Any

from dask.callbacks import Callback
from distributed import Client, wait
from threadpoolctl import threadpool_limits

from svdlab.core.parallel import WORKERS
from svdlab.errors import InputError
from svdlab.progress import Progress

MOST_THREADS = 3  # each holds a part in memory
WORKER_WAIT_SECONDS = 20  # long enough for a worker that died to be started again

Compute = Callable[[Any, Progress], Any]


@contextmanager
def connected(scheduler: str) -> Iterator[Compute]:
    """Yield a function that computes a Dask collection. `scheduler` is “local” or an address."""
    if scheduler == "local":
        with threadpool_limits(1):
            yield _compute_here
        return
    try:
        client = Client(scheduler, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {scheduler}: check the address, or say local.") from error
    with client:
        yield partial(_compute_on, client)


def _compute_here(collection: Any, progress: Progress) -> Any:
    done = count(1)

    def finished(key: object, result: object, graph: dict[object, object], state: dict[str, Any], _: object) -> None:
        progress(number := next(done), number + sum(len(state[tasks]) for tasks in ("ready", "waiting", "running")))

    with Callback(posttask=finished):
        return collection.compute(scheduler="threads", num_workers=min(WORKERS, MOST_THREADS))


def _compute_on(client: Client, collection: Any, progress: Progress) -> Any:
    """Compute on a cluster. The bar follows the tasks that the scheduler still has to run."""
    future, most, last_worker = client.compute(collection), 1, time.monotonic()
    while not future.done():
        last_worker = time.monotonic() if client.nthreads() else last_worker
        if time.monotonic() - last_worker > WORKER_WAIT_SECONDS:
            raise InputError(f"The Dask cluster has had no worker for {WORKER_WAIT_SECONDS} s: start one, and retry.")
        left = client.run_on_scheduler(_unfinished)
        most = max(most, left)
        progress(most - left, most)
        with suppress(TimeoutError):
            wait(future, timeout=0.3)
    return future.result()


def _unfinished(dask_scheduler: Any) -> int:
    groups = dask_scheduler.task_groups.values()
    return sum(group.states[state] for group in groups for state in ("waiting", "queued", "processing"))
