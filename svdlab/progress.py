"""How long loops report, and how they are cancelled: `progress(done, total)` may raise."""

from collections.abc import Callable

Progress = Callable[[float, float], None]


def silent(done: float, total: float) -> None:
    """Report to nobody."""


def stage(progress: Progress, start: float, end: float) -> Progress:
    """Progress for a step that fills the part from `start` to `end` of a job of length 1."""
    return lambda done, total: progress(start + (end - start) * min(done / (total or 1), 1), 1)
