"""Whether other processes are using the host's cores."""

import os
from contextlib import suppress
from pathlib import Path

LOAD_AVERAGE = Path("/proc/loadavg")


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
