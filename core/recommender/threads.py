"""How fits share the cores."""

from collections.abc import Callable
from typing import Any, TypeVar

from svdlab.core.parallel import in_parallel
from svdlab.core.recommender.ratings import Ratings
from svdlab.progress import Progress, silent, stage

A = TypeVar("A")
B = TypeVar("B")

# From this many ratings on, one fit can use several cores.
THREAD_RATINGS = 200_000


def fit_both(
    ratings: Ratings, first: Callable[[Progress], A], second: Callable[[Progress], B], share: float, progress: Progress
) -> tuple[A, B]:
    """Run two fits: side by side if they are small, and else in turn, the first taking `share` of the progress."""
    if ratings.matrix.nnz >= THREAD_RATINGS:
        return first(stage(progress, 0, share)), second(stage(progress, share, 1))
    fits: list[Callable[[Progress], Any]] = [first, second]
    one, other = in_parallel(lambda fit: fit(silent), fits, progress)
    return one, other
