"""A queue for threads."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

POLL_SECONDS = 0.1


class JobQueue:
    """Lets one job run at a time, first come first served: together they would be slower and take more memory."""

    def __init__(self) -> None:
        self._tickets: list[object] = []
        self._moved = threading.Condition()

    @contextmanager
    def turn(self, waiting: Callable[[int], object]) -> Iterator[None]:
        """`waiting(jobs ahead)` is called again and again until the turn comes, and may raise to give up."""
        ticket = object()
        try:
            with self._moved:
                self._tickets.append(ticket)
            while ahead := self._place(ticket):
                waiting(ahead)
            yield
        finally:
            with self._moved:
                self._tickets.remove(ticket)
                self._moved.notify_all()

    def _place(self, ticket: object) -> int:
        with self._moved:
            self._moved.wait_for(lambda: self._tickets[0] is ticket, POLL_SECONDS)
            return self._tickets.index(ticket)
