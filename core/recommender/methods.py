"""All the methods by name, and the default one."""

from dataclasses import dataclass
from functools import partial
from typing import get_args

from svdlab.choices.recommender import FACTORS, RANKER_RANK, TEXTBOOK_ENERGY, RecommenderName, Similarity
from svdlab.core.arrays import Array, Matrix
from svdlab.core.ranks import RankRule
from svdlab.core.recommender.baselines import Biases, Popularity
from svdlab.core.recommender.blending import fit_blended
from svdlab.core.recommender.factors import LatentFactors
from svdlab.core.recommender.interface import Estimates, Predictor
from svdlab.core.recommender.neighbours import ItemBased, SvdSpace
from svdlab.core.recommender.ranker import Blend, SvdRanker
from svdlab.core.recommender.ratings import Ratings
from svdlab.core.recommender.threads import fit_both
from svdlab.errors import InputError
from svdlab.progress import Progress, silent

# Holds a vector for each item, and a spectrum.
ItemSpace = SvdRanker | SvdSpace

FOR_COUNTS: tuple[RecommenderName, ...] = ("latent", "popularity")
TEXTBOOK_RULE = RankRule("energy", TEXTBOOK_ENERGY)
MOST_FACTORS = 50


@dataclass(frozen=True)
class RecommenderMethod:
    """A method with its settings.

    `similarity` is for the two textbook methods, `rank` for `latent` and `svd-space`, and `factors` for `latent`.
    """

    name: RecommenderName = "latent"
    similarity: Similarity = "cosine"
    rank: RankRule | None = None
    factors: int = FACTORS

    def __post_init__(self) -> None:
        if self.name not in get_args(RecommenderName) or self.similarity not in get_args(Similarity):
            raise InputError(f"There is no method {self.name} with {self.similarity} similarity: check the names.")
        if not 1 <= self.factors <= MOST_FACTORS:
            raise InputError(f"The latent factors number 1 to {MOST_FACTORS}, not {self.factors}.")
        if self.rank and self.name != "svd-space" and (self.name, self.rank.kind) != ("latent", "fixed"):
            raise InputError(f"The method {self.name} does not choose a rank that way: leave the setting out.")

    @property
    def is_textbook(self) -> bool:
        return self.name in ("item-based", "svd-space")

    def fit(self, ratings: Ratings, progress: Progress = silent) -> Predictor:
        if ratings.are_counts and self.name not in FOR_COUNTS:
            raise InputError(f"The method {self.name} needs ratings, and this list has none: use latent or popularity.")
        match self.name:
            case "latent":
                rank = int(self.rank.value) if self.rank else RANKER_RANK
                if ratings.are_counts:
                    return fit_blended(ratings, rank, progress)
                return Latent.fit(ratings, rank, self.factors, progress)
            case "item-based":
                return ItemBased(ratings, self.similarity, Biases.fit(ratings))
            case "svd-space":
                return SvdSpace.fit(ratings, self.similarity, self.rank or TEXTBOOK_RULE, progress)
            case "biases":
                return Biases.fit(ratings)
            case "popularity":
                return Popularity(ratings)


@dataclass(frozen=True, eq=False)
class Latent:
    """The default method: one model for what a user will pick, and another for how they will rate it."""

    ranker: SvdRanker
    factors: LatentFactors

    @classmethod
    def fit(cls, ratings: Ratings, rank: int, factors: int, progress: Progress = silent) -> "Latent":
        fit_lists, fit_ratings = partial(fit_blended, ratings, rank), partial(LatentFactors.fit, ratings, factors)
        return cls(*fit_both(ratings, fit_lists, fit_ratings, 0.4, progress))

    def estimate(self, histories: Matrix, progress: Progress = silent) -> Estimates:
        return Estimates(self.ranker.estimate(histories).scores, self.factors.predictor(histories))

    def item_affinity(self, items: Array, others: Array | slice) -> Array:
        return self.ranker.item_affinity(items, others)


def space_of(recommender: Predictor) -> ItemSpace | None:
    part = recommender.ranker if isinstance(recommender, Latent) else recommender
    return part if isinstance(part, ItemSpace) else None


def blend_of(recommender: Predictor, repeats: bool) -> Blend | None:
    space = space_of(recommender)
    return space.blend(repeats) if isinstance(space, SvdRanker) else None


def factor_count(recommender: Predictor) -> int | None:
    return len(recommender.factors.items) - 1 if isinstance(recommender, Latent) else None
