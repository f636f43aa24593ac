"""The one budget of memory, and the queue of jobs that do not fit into it yet."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from svdlab import host
from svdlab.formats.limits import FULL_MEMORY, IDLE_MEMORY, MB, app_limits

MEMORY_LIMIT = host.memory_limit()
APP_LIMITS = app_limits(MEMORY_LIMIT)
# The rest is for what cannot be counted beforehand, such as uploads on their way.
BUDGET = int(0.85 * MEMORY_LIMIT)
# What the heaviest jobs take at the app's limits, and below what a job never waits for others.
LARGEST_JOB, SMALL_JOB = int(0.45 * (min(MEMORY_LIMIT, FULL_MEMORY) - IDLE_MEMORY / 2)), 40 * MB
# With more large jobs at once, each is slower and none is done sooner.
MOST_LARGE_JOBS = 3
# A waiting job wakes when another ends, and otherwise this often, to see whether its visitor is still there.
POLL_SECONDS = 1.0


@dataclass(eq=False)
class Turn:
    """One page run's or download's claim on memory. Earlier ones go first, so that work that has begun is finished."""

    since: float = field(default_factory=time.monotonic)
    reserved: int = 0
    is_waiting: bool = False


class JobQueue:
    """Lets jobs run side by side, sharing the cores, as far as the budget holds them.

    `in_use` measures the process. `make_room` frees something that can be spared, and tells whether it could.
    """

    def __init__(self, budget: int, in_use: Callable[[], int], make_room: Callable[[], bool]) -> None:
        self._budget, self._in_use, self._make_room = budget, in_use, make_room
        self._turns: set[Turn] = set()
        self._changed = threading.Condition()

    def reserve(self, turn: Turn, needed: int, waiting: Callable[[int], object]) -> None:
        """Wait until `needed` bytes are free. `waiting(jobs ahead)` is called meanwhile, and may raise to give up."""
        if needed <= max(SMALL_JOB, turn.reserved):
            return
        with self._changed:
            turn.is_waiting = True
            self._turns.add(turn)
        try:
            while (ahead := self._try(turn, needed)) is not None:
                waiting(ahead)
        finally:
            turn.is_waiting = False

    def release(self, turn: Turn) -> None:
        with self._changed:
            turn.reserved = 0
            self._turns.discard(turn)
            self._changed.notify_all()

    def has_room(self) -> bool:
        """Tell whether what the server holds now leaves room for a job. Frees what it can to that end."""
        while self._in_use() + (0 if self._turns else LARGEST_JOB / 2) > self._budget:
            if not self._make_room():
                return False
        return True

    def _try(self, turn: Turn, needed: int) -> int | None:
        """Reserve the bytes and return None, or else return the number of jobs ahead."""
        with self._changed:
            earlier = [other for other in self._turns if other.is_waiting and other.since < turn.since]
            running = [other for other in self._turns if not other.is_waiting]
            is_next = not earlier and len(running) < MOST_LARGE_JOBS
            fits = self._in_use() + sum(other.reserved for other in running) + needed <= self._budget
        # A job that has the server to itself runs even if its estimate does not fit: the limits on input bound it.
        if is_next and (fits or (not running and not self._make_room())):
            with self._changed:
                turn.reserved, turn.is_waiting = needed, False
            return None
        with self._changed:
            self._changed.wait(POLL_SECONDS if running else POLL_SECONDS / 10)
        return len(earlier) + len(running)
