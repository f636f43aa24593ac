"""Work on frames in batches."""

from collections.abc import Callable

import numpy as np

from svdlab.core.arrays import Array
from svdlab.core.parallel import mapped

# Enough frames to share Python's overhead, few enough to stay in the cache.
BATCH = 8


def by_parts(function: Callable[[slice], Array], length: int, size: int = BATCH) -> Array:
    """The function's results for consecutive slices, joined along the first axis."""
    return np.concatenate(list(mapped(function, (slice(start, start + size) for start in range(0, length, size)))))
