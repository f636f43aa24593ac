"""Work on frames in batches."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TypeVar

import numpy as np

from svdlab.core.arrays import Array
from svdlab.core.parallel import mapped

T = TypeVar("T")

# Enough frames to share Python's overhead, few enough to stay in the cache.
BATCH = 8


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    items = iter(items)
    while batch := list(islice(items, size)):
        yield batch


def by_parts(function: Callable[[slice], Array], length: int, size: int = BATCH) -> Array:
    """The function's results for consecutive slices, joined along the first axis."""
    return np.concatenate(list(mapped(function, (slice(start, start + size) for start in range(0, length, size)))))
