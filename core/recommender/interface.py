"""What every recommender can do."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

from svdlab.core.arrays import Array, Matrix
from svdlab.progress import Progress, silent

ALL_ITEMS = slice(None)


class Estimates(NamedTuple):
    """What a method makes of some users. Each part is worked out only if it is called.

    `scores()` is a new users × items array that orders their lists. `ratings(rows, items)` predicts those pairs, where
    item −1 is an unknown one; it is None for a method that only makes lists. `repeat_scores()` orders lists that may
    hold what the user has had, where the method does that differently.
    """

    scores: Callable[[], Array]
    ratings: Callable[[Array, Array], Array] | None
    repeat_scores: Callable[[], Array] | None = None


class Predictor(Protocol):
    """A fitted method. It knows users only by their ratings, so a new user is served without fitting it again."""

    def estimate(self, histories: Matrix, progress: Progress = silent) -> Estimates:
        """Estimate for users, given as a CSR array with a row of ratings for each."""

    def item_affinity(self, items: Array, others: Array | slice) -> Array:
        """Return items × others: the weight that a rating of the one has in the score of the other."""
