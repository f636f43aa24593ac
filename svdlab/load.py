"""Whether other processes are using the host's cores."""

import os
from contextlib import suppress

LOAD_AVERAGE = "/proc/loadavg"


def is_busy() -> bool:
    """Tell whether other processes want every core now, after a minute of high load. Only Linux says.

    BLAS's threads then mostly wait for each other, and one thread is several times as fast.
    """
    if not os.access(LOAD_AVERAGE, os.R_OK):
        return False
    with open(LOAD_AVERAGE) as file:  # noqa: PTH123  (the core imports this module, and may not import pathlib)
        last_minute, _, _, tasks, _ = file.read().split()
    cores, running = os.cpu_count() or 1, int(tasks.split("/")[0])
    return float(last_minute) > cores - 1 and running > cores and running - _own_running_threads() >= cores


def _own_running_threads() -> int:
    import psutil

    count = 0
    for thread in psutil.Process().threads():
        with suppress(psutil.NoSuchProcess):
            count += psutil.Process(thread.id).status() == psutil.STATUS_RUNNING
    return count
