"""What the hold-out found, in words."""

from svdlab.core.recommender.methods import blend_of
from svdlab.core.recommender.ratings import Ratings
from svdlab.formats.ratings.models import RecommenderModel

# From this share on, repeats are worth offering.
MANY_REPEATS = 0.15


def verdict(model: RecommenderModel, repeats: bool) -> tuple[str, ...]:
    """Say in one line how the default's lists did against the plain baseline. Other methods are not tested."""
    if not (blend := blend_of(model.recommender, repeats)):
        return ()
    baseline = baseline_name(model, repeats)
    if not blend.users:
        return (f"These lists are not tested against {baseline}: that takes more users, or fitting the model again.",)
    hidden = "On a hidden fifth" if model.data.ratings.times is None else "On the latest fifth"
    if blend.ndcg <= blend.baseline_ndcg:
        return (
            f"{hidden} of the data, nothing clearly beat {baseline} (NDCG {blend.ndcg:.3f}), so the lists follow that.",
        )
    return (
        f"{hidden} of the data, the lists beat {baseline}: NDCG {blend.ndcg:.3f} against {blend.baseline_ndcg:.3f}.",
    )


def repeats_hint(ratings: Ratings, repeats: bool) -> str:
    """Point out repeats where the data is full of them and the lists hold none."""
    if repeats or ratings.repeat_share < MANY_REPEATS:
        return ""
    return f"{ratings.repeat_share:.0%} of the lines are repeats, and these lists hold only what is new to each user."


def baseline_name(model: RecommenderModel, repeats: bool) -> str:
    return "buying the usual again" if repeats and model.data.ratings.are_counts else "popularity"
