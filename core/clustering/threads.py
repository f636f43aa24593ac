"""One thread for small work.

NumPy, SciPy and scikit-learn each have a pool of threads, which keep spinning for a while after a call. Clustering
takes turns between the three, so each would wait a tenth of a second for a core that another holds.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from threadpoolctl import get_cached_controller

from svdlab.core.parallel import single_threaded_blas

THREADED_WORK = 2e9  # multiplications


@contextmanager
def threads_for(multiplications: float) -> Iterator[None]:
    """Hold all pools to one thread, unless the work is large enough to gain from more."""
    if multiplications >= THREADED_WORK:
        yield
        return
    with single_threaded_blas(), get_cached_controller().select(user_api="openmp").limit(limits=1):
        yield
