"""What every recommender can do."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

from svdlab.core.arrays import Array, Matrix
from svdlab.progress import Progress, silent


class Estimates(NamedTuple):
    """What a method makes of some users. Each part is worked out only if it is called.

    `scores()` is a new users × items array that orders their lists. `ratings(rows, items)` predicts those pairs, where
    item −1 is an unknown one; it is None for a method that only makes lists.
    """

    scores: Callable[[], Array]
    ratings: Callable[[Array, Array], Array] | None


class Recommender(Protocol):
    """A method knows users only by their ratings, so a new user is served like any other, with no refit."""

    def estimate(self, histories: Matrix, progress: Progress = silent) -> Estimates:
        """`histories` is a CSR array with a row of ratings for each user."""

    def links(self, items: Array, others: Array) -> Array:
        """items × others: the weight that a rating of the one has in the score of the other."""
