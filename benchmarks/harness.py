"""Timing and memory for the benchmarks. Each benchmark module has `run(data) -> Iterator[Row]`."""

import _thread
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import psutil

from tests.browser.driving import served

T = TypeVar("T")
SVDLAB = Path(sys.executable).with_name("svdlab")


@dataclass(frozen=True)
class Row:
    """One measurement. `remark` holds quality and memory."""

    task: str
    seconds: float | None = None
    peer: str = ""
    peer_seconds: float | None = None
    remark: str = ""

    def __str__(self) -> str:
        ratio = f"{self.peer_seconds / self.seconds:.2f}×" if self.seconds and self.peer_seconds else ""
        cells = self.task, _duration(self.seconds), self.peer, _duration(self.peer_seconds), ratio, self.remark
        return f"| {' | '.join(cells)} |"


def timed(call: Callable[[], T], repeats: int = 3) -> tuple[float, T]:
    """The best of several runs, and the result. One run is enough once it takes seconds."""
    best = float("inf")
    for _ in range(repeats):
        start = time.perf_counter()
        result = call()
        best = min(best, time.perf_counter() - start)
        if best > 3:
            break
    return best, result


def command(*args: object, program: object = SVDLAB) -> tuple[float, float]:
    """Seconds and peak megabytes of a process of its own."""
    start, peak = time.perf_counter(), 0.0
    with psutil.Popen([str(program), *map(str, args)], stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, megabytes(process.pid))
            time.sleep(0.01)
    if process.returncode:
        raise RuntimeError(f"{args} ended with status {process.returncode}")
    return time.perf_counter() - start, peak


@contextmanager
def capped_server(cap: float) -> Iterator[tuple[str, Callable[[], float]]]:
    """Serve the app with `cap` megabytes, and kill it past them as a container would. Yields its URL and its peak."""
    seen = [0.0]

    def watch() -> None:
        while server.poll() is None:
            seen[0] = max(seen[0], megabytes(server.pid))
            if seen[0] > cap:
                server.kill()
                print(f"The server was killed at {seen[0]:.0f} MB.", file=sys.stderr)
                _thread.interrupt_main()
                return
            time.sleep(0.01)

    with served(SVDLAB_MAX_MEMORY_BYTES=str(cap * 1e6)) as (server, url):
        threading.Thread(target=watch, daemon=True).start()
        yield url, lambda: seen[0]


def megabytes(pid: int) -> float:
    """What a process and its workers hold."""
    total = 0.0
    with suppress(psutil.NoSuchProcess):
        for process in (server := psutil.Process(pid)), *server.children():
            total += process.memory_info().rss / 1e6
    return total


def _duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"
