"""Living within the host's cores and memory."""

import ctypes
import gc
import os
import platform
import sys
import threading
from contextlib import suppress
from functools import cache
from pathlib import Path

from svdlab.stopping import WORKER_IDS

_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
M_ARENA_MAX = -8
CGROUP = Path("/sys/fs/cgroup")
LOAD_AVERAGE = Path("/proc/loadavg")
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

    # BLAS sizes its threads by the machine's cores, and stalls in a container whose quota is smaller.
    from joblib import cpu_count

    os.environ.setdefault("OMP_NUM_THREADS", str(cpu_count()))  # for the libraries that are yet to load
    reset_blas_threads()


def reset_blas_threads() -> None:
    """Give BLAS its threads back. Libraries lower the count for a while, and on several threads can leave it low."""
    from joblib import cpu_count
    from threadpoolctl import OpenBLASController, threadpool_limits

    OpenBLASController.clear_controlling_thread(force=True)  # or threadpoolctl would ignore this thread

    threadpool_limits(int(os.environ.get("OMP_NUM_THREADS", str(cpu_count())).split(",")[0]), "blas")
    OpenBLASController.clear_controlling_thread()


def configure_command() -> None:
    """Set up a command's process, before NumPy is loaded."""
    lift_pillow_limit()
    if "numpy" not in sys.modules and is_busy():
        os.environ.setdefault("OMP_NUM_THREADS", "1")


def is_busy() -> bool:
    """Tell whether other processes want every core now, after a minute of high load. Only Linux says.

    BLAS's threads then mostly wait for each other, and one thread is several times as fast.
    """
    if not LOAD_AVERAGE.is_file():
        return False
    last_minute, _, _, tasks, _ = LOAD_AVERAGE.read_text().split()
    cores, running = os.cpu_count() or 1, int(tasks.split("/")[0])
    return float(last_minute) > cores - 1 and running > cores and running - _own_running_threads() >= cores


def _own_running_threads() -> int:
    import psutil

    count = 0
    for thread in psutil.Process().threads():
        with suppress(psutil.NoSuchProcess):
            count += psutil.Process(thread.id).status() == psutil.STATUS_RUNNING
    return count


def memory_limit() -> int:
    """Return the bytes that this process may use: a container's limit, or else the machine's memory."""
    if given := os.environ.get("SVDLAB_MAX_MEMORY_BYTES"):
        return int(float(given))
    import psutil

    return min([int(psutil.virtual_memory().total), *_cgroup_numbers("memory.max", "memory/memory.limit_in_bytes")])


def memory_in_use() -> int:
    """Return the bytes that this process and its workers hold."""
    import psutil

    total = 0
    for pid in os.getpid(), *WORKER_IDS.copy():
        with suppress(psutil.NoSuchProcess):
            total += psutil.Process(pid).memory_info().rss
    return total


def _cgroup_numbers(*names: str) -> list[int]:
    """Read the numbers in these files of Linux's control groups. One that sets no limit has “max” or −1."""
    files = (CGROUP / name for name in names)
    return [int(word) for file in files if file.is_file() for word in file.read_text().split() if word.isdigit()]


def lift_pillow_limit() -> None:
    """Leave the limit on pixels to `Limits`. Only the app and the command may: it holds for the whole process."""
    from PIL import Image

    Image.MAX_IMAGE_PIXELS = None


def release_memory_later() -> None:
    """Give freed memory back to the system, after the page has been drawn and once for a burst of calls."""
    if _release_pending.acquire(blocking=False):
        timer = threading.Timer(RELEASE_DELAY_SECONDS, _release_now)
        timer.daemon = True
        timer.start()


def _release_now() -> None:
    _release_pending.release()
    release_memory()


def release_memory() -> None:
    gc.collect()
    if _glibc:
        _glibc.malloc_trim(0)
