"""More documents for an index."""

from collections.abc import Sequence
from itertools import pairwise

from svdlab.core.ranks import RankRule
from svdlab.errors import InputError
from svdlab.formats.documents.loading import DocumentOptions, read_documents
from svdlab.formats.limits import COMMAND_LIMITS, Limits
from svdlab.formats.search_index import Index
from svdlab.formats.source import Source
from svdlab.jobs.search.indexing import index_collection, usual_rank
from svdlab.jobs.search.reading import collection_of
from svdlab.progress import Progress, silent, stage


def add_documents(
    index: Index, sources: Sequence[Source], *, limits: Limits = COMMAND_LIMITS, progress: Progress = silent
) -> Index:
    """Index the saved texts again together with new documents, which replace any of the same id."""
    old, language = index.collection, index.collection.vocabulary.language
    if language is None:
        raise InputError("This index was made from a matrix, so it cannot take documents: index the new matrix.")
    found = read_documents(sources, DocumentOptions(), limits, stage(progress, 0, 0.2))
    kept = {
        name: [old.texts[at] for at in range(*span)] for name, span in zip(old.ids, pairwise(old.firsts), strict=True)
    }
    documents = kept | {name: [text] for name, text in zip(found.ids, found.texts, strict=True)}
    collection = collection_of(documents, language, found.notes, limits, stage(progress, 0.2, 0.5))
    has_own_rank = index.rank != usual_rank(old, index.method)
    rule = RankRule("fixed", index.rank) if has_own_rank else None
    return index_collection(collection, index.method, index.weighted.weighting, rule, progress=stage(progress, 0.5, 1))
