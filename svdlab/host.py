"""Living within the host's cores and memory."""

import ctypes
import gc
import os
import platform
import threading
from functools import cache

_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
M_ARENA_MAX = -8
RELEASE_DELAY_SECONDS = 2.0
_release_pending = threading.Lock()


@cache
def configure_process() -> None:
    """Set up the app's process for many visitors. Best called before any thread has started."""
    lift_pillow_limit()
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


def lift_pillow_limit() -> None:
    """Leave the limit on pixels to `Limits`. Only the app and the command may: it holds for the whole process."""
    from PIL import Image

    Image.MAX_IMAGE_PIXELS = None


def release_memory_later() -> None:
    """Give freed memory back to the system, after the page has been drawn and once for a burst of calls."""
    if _release_pending.acquire(blocking=False):
        timer = threading.Timer(RELEASE_DELAY_SECONDS, _release_memory)
        timer.daemon = True
        timer.start()


def _release_memory() -> None:
    _release_pending.release()
    gc.collect()
    if _glibc:
        _glibc.malloc_trim(0)
