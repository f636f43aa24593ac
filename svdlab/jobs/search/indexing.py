"""A collection to an index."""

from dataclasses import replace

from svdlab.choices.search import SearchMethod, Weighting
from svdlab.core.ranks import RankRule, extend_to_rank
from svdlab.core.search.space import svd_space
from svdlab.core.search.weights import weigh
from svdlab.errors import LimitError
from svdlab.formats.limits import COMMAND_LIMITS, Limits
from svdlab.formats.search_index import Collection, Index
from svdlab.jobs.notes import lowered_rank
from svdlab.jobs.steps import StepRunner, run_directly
from svdlab.progress import Progress, silent

# The blend's highest rank, and the rank at which LSI alone has done best since Deerwester et al. (1990).
BLEND_RANK, LSI_RANK = 200, 100
# Up to this many columns, finding all topics takes little longer than finding some more, and serves every later rank.
FEW_COLUMNS = 1500


def usual_method(collection: Collection) -> SearchMethod:
    """Choose the default method. A ready matrix is most often a textbook's, so it gets the textbook's."""
    return "lsi" if collection.is_matrix else "blend"


def usual_weighting(collection: Collection) -> Weighting:
    return "counts" if collection.is_matrix else "log-entropy"


def usual_rank(collection: Collection, method: SearchMethod) -> int:
    """Choose the default rank.

    LSI alone takes at most half the full rank, since at full rank it is only term matching.
    """
    side = min(collection.postings.shape)
    return min(BLEND_RANK, side) if method == "blend" else min(LSI_RANK, max(side // 2, min(side, 2)))


def highest_rank(collection: Collection, *, limits: Limits = COMMAND_LIMITS) -> int:
    """Find the highest rank within the limits. The solver's memory grows with rank × documents, and with rank²."""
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
    """Index with topics enough for the blend, and for the rule. Without a rule, the usual method has its usual rank."""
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
    index, rank = extend_to_rank(wanted, up_to, first, most)
    rank = min(rank, index.space.rank)
    return replace(index, rank=rank, notes=lowered_rank(rule, rank) if rule else ())


def index_collection(
    collection: Collection,
    method: SearchMethod | None = None,
    weighting: Weighting | None = None,
    rule: RankRule | None = None,
    saved: Index | None = None,
    *,
    progress: Progress = silent,
    run: StepRunner = run_directly,
) -> Index:
    """Index a collection for a method, at the rule's rank. A `saved` index of it is used if it will do."""
    weighting = weighting or (saved.weighted.weighting if saved else usual_weighting(collection))
    index = saved if saved and saved.weighted.weighting == weighting else None
    index = index or run("Finding the topics", build_index, collection, weighting, progress=progress)
    if rule and not rule.rank(index.spectrum):
        terms, columns = collection.postings.shape
        more = RankRule("fixed", columns) if columns <= min(terms, FEW_COLUMNS) else rule
        index = run("Finding more topics", build_index, collection, weighting, more, progress=progress)
    return run("Choosing the rank", _at_rule, index, method or (saved or index).method, rule)


def _at_rule(index: Index, method: SearchMethod, rule: RankRule | None) -> Index:
    chosen = with_method(index, method, rule.rank(index.spectrum) if rule else None)
    return replace(chosen, notes=lowered_rank(rule, chosen.rank))


def with_method(index: Index, method: SearchMethod, rank: int | None = None) -> Index:
    """The index with another method and rank for its queries."""
    usual = index.rank if method == index.method else usual_rank(index.collection, method)
    return replace(index, method=method, rank=min(rank or usual, index.space.rank))
