"""Living within the host's cores and memory."""

import ctypes
import gc
import os
import platform
import threading
from functools import cache

_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
M_ARENA_MAX = -8
TIDY_SECONDS = 2.0
_tidying = threading.Lock()


@cache
def fit_in() -> None:
    """Best called before any thread has started."""
    # Every rerun has a thread of its own, and these allocators would keep a pool of freed memory for each.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    if _glibc:
        _glibc.mallopt(M_ARENA_MAX, 1)

    import joblib
    from threadpoolctl import threadpool_limits

    # BLAS sizes its threads by the machine's cores, and stalls in a container whose quota is smaller.
    if (cores := joblib.cpu_count()) < (os.cpu_count() or 1) and "OMP_NUM_THREADS" not in os.environ:
        os.environ["OMP_NUM_THREADS"] = str(cores)  # for the libraries that are yet to load
        threadpool_limits(cores)


def tidy_soon() -> None:
    """Give freed memory back to the system, after the page has been drawn and once for a burst of calls."""
    if _tidying.acquire(blocking=False):
        timer = threading.Timer(TIDY_SECONDS, _tidy)
        timer.daemon = True
        timer.start()


def _tidy() -> None:
    _tidying.release()
    gc.collect()
    if _glibc:
        _glibc.malloc_trim(0)
