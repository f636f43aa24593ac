"""Work on a stream, on several cores and in bounded memory."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from typing import TypeVar

import numpy as np

from svdlab.core.arrays import Array

T = TypeVar("T")
R = TypeVar("R")

# More threads than this mostly wait for the decoder and the interpreter.
WORKERS = min(os.cpu_count() or 1, 4)

# Enough frames to share Python's overhead, few enough to stay in the cache.
BATCH = 8


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    items = iter(items)
    while batch := list(islice(items, size)):
        yield batch


def mapped(function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """`map` on threads, in order, and reading only a little ahead."""
    with ThreadPoolExecutor(WORKERS) as pool:
        pending: deque[Future[R]] = deque()
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > WORKERS:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def by_parts(function: Callable[[slice], Array], length: int, size: int = BATCH) -> Array:
    """The function's results for consecutive slices, joined along the first axis."""
    return np.concatenate(list(mapped(function, (slice(start, start + size) for start in range(0, length, size)))))
