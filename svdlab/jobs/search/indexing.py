"""A collection to an index."""

from dataclasses import replace

from svdlab.core.ranks import RankRule, reach
from svdlab.core.search.index import Collection, Index
from svdlab.core.search.scoring import Method
from svdlab.core.search.space import svd_space
from svdlab.core.search.weights import Weighting, weigh
from svdlab.errors import LimitError
from svdlab.formats.limits import COMMAND_LIMITS, Limits
from svdlab.progress import Progress, silent

# The blend's highest rank, and the rank at which LSI alone has done best since Deerwester et al. (1990).
BLEND_RANK, LSI_RANK = 200, 100


def usual_method(collection: Collection) -> Method:
    """A ready matrix is most often a textbook's, so it gets the textbook's method and weights."""
    return "lsi" if collection.is_matrix else "blend"


def usual_weighting(collection: Collection) -> Weighting:
    return "counts" if collection.is_matrix else "log-entropy"


def usual_rank(collection: Collection, method: Method) -> int:
    """LSI alone takes at most half the full rank, where it would be no more than term matching."""
    side = min(collection.postings.shape)
    return min(BLEND_RANK, side) if method == "blend" else min(LSI_RANK, max(side // 2, min(side, 2)))


def highest_rank(collection: Collection, *, limits: Limits = COMMAND_LIMITS) -> int:
    """The solver's memory grows with rank × documents, and with the square of the rank."""
    shape = collection.postings.shape
    return min(max(BLEND_RANK, min(limits.cells // shape[1], int((limits.cells / 8) ** 0.5))), *shape)


def build_index(
    collection: Collection,
    weighting: Weighting | None = None,
    rule: RankRule | None = None,
    *,
    limits: Limits = COMMAND_LIMITS,
    progress: Progress = silent,
) -> Index:
    """With topics enough for the blend, and for the rule. Without a rule, the usual method has its usual rank."""
    weighted = weigh(collection.postings, weighting or usual_weighting(collection))
    method, most = usual_method(collection), highest_rank(collection, limits=limits)
    wanted = rule or RankRule("fixed", usual_rank(collection, method))

    def up_to(ceiling: int) -> Index:
        if most < min(ceiling, *collection.postings.shape):
            raise LimitError(
                f"That needs a rank above {most}, the highest for so many documents: "
                "ask for a lower rank or less energy, or raise SVDLAB_MAX_CELLS."
            )
        space, spectrum = svd_space(weighted, ceiling, progress=progress)
        return Index(collection, weighted, space, spectrum, method, space.rank)

    first = up_to(max(BLEND_RANK, int(wanted.value) if wanted.kind == "fixed" else 0))
    index, rank = reach(wanted, up_to, first, most)
    rank = min(rank, index.space.rank)
    return replace(index, rank=rank, notes=rule.notes(rank) if rule else ())


def with_method(index: Index, method: Method, rank: int | None = None) -> Index:
    """The index with another method and rank for its queries."""
    usual = index.rank if method == index.method else usual_rank(index.collection, method)
    return replace(index, method=method, rank=min(rank or usual, index.space.rank))
