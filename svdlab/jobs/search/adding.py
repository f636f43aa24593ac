"""More documents for an index."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from svdlab.core.ranks import RankRule
from svdlab.errors import InputError
from svdlab.formats.documents.loading import DocumentOptions, read_documents
from svdlab.formats.documents.records import Origin
from svdlab.formats.limits import COMMAND_LIMITS, Limits
from svdlab.formats.saved import is_saved_file
from svdlab.formats.search_index import Collection, Index
from svdlab.formats.source import Source
from svdlab.jobs.search.indexing import index_collection, usual_rank
from svdlab.jobs.search.reading import Document, collection_of, documents_of, split_document
from svdlab.progress import Progress, silent, stage
from svdlab.wording import counted, listed

REPLACED = "in place of"


def separate_index(sources: Sequence[Source]) -> tuple[Source | None, tuple[Source, ...]]:
    """Tell a saved index from the documents beside it."""
    saved = [source for source in sources if source.suffix == ".npz" and is_saved_file(source)]
    if len(saved) > 1:
        raise InputError(f"{listed([each.name for each in saved])} are saved files: give one index, with documents.")
    return next(iter(saved), None), tuple(source for source in sources if source not in saved)


def next_number(collection: Collection) -> int:
    """Find the first number after all ids that are numbers."""
    return max((int(name) for name in collection.ids if name.isdecimal() and len(name) < 19), default=-1) + 1


def add_documents(
    index: Index,
    sources: Sequence[Source],
    reading: DocumentOptions = DocumentOptions(),  # noqa: B008
    *,
    are_files: bool = True,
    limits: Limits = COMMAND_LIMITS,
    progress: Progress = silent,
) -> Index:
    """Index the saved texts again together with new documents, so that the result is a fresh index of them all.

    A new document replaces one with its id, and a changed file replaces all that came from its old version.
    """
    old, language = index.collection, index.collection.vocabulary.language
    if language is None:
        raise InputError("This index was made from a matrix, so it cannot take documents: index the new matrix.")
    kept, reading_progress = _documents(old), stage(progress, 0, 0.2)
    if are_files:
        named = _as_named_before(sources, kept)
        found = read_documents(named, reading, limits, reading_progress, other_files=set(old.files.distinct))
    else:
        found = read_documents(sources, reading, limits, reading_progress, first_row=next_number(old))
    new = documents_of(found, old.passage_words, stage(progress, 0.2, 0.25))
    # A table with a known name but only new ids, such as next month's export, is a new table and replaces nothing.
    pairs = zip(found.ids, found.origins, strict=True) if are_files else ()
    changed = {origin.file for name, origin in pairs if name in kept or name.startswith(origin.file)}
    replaced = [name for name, document in kept.items() if name in new or document.origin.file in changed]
    documents = {name: each for name, each in kept.items() if name in new or each.origin.file not in changed} | new
    size = sum(len(part.encode(errors="replace")) for document in documents.values() for part in document.passages)
    limits.check("text_bytes", size, "With the new documents, the collection")
    note = f"Added {counted(len(new), 'document')}" + (f", {REPLACED} {listed(replaced)}." if replaced else ".")
    notes = note, *found.notes
    collection = collection_of(documents, language, old.passage_words, notes, limits, stage(progress, 0.25, 0.5))
    rule = RankRule("fixed", index.rank) if _has_own_rank(index) else None
    return index_collection(collection, index.method, index.weighted.weighting, rule, progress=stage(progress, 0.5, 1))


def _has_own_rank(index: Index) -> bool:
    """Tell whether the rank was chosen. The usual one grows with the collection."""
    return index.rank != min(usual_rank(index.collection, index.method), index.space.rank)


def _documents(collection: Collection) -> dict[str, Document]:
    documents = {}
    for at, name in enumerate(collection.ids):
        columns = collection.columns_of(at)
        texts, pages = [collection.texts[column] for column in columns], [int(collection.pages[c]) for c in columns]
        origin = Origin(collection.files[at], collection.folders[at], pages[0] > 0)
        cells = {heading: values[at] for heading, values in collection.fields.items()}
        if len(texts) > 1:
            documents[name] = Document(texts, pages, origin, cells)
        else:  # version 1 kept long documents whole
            documents[name] = split_document(texts[0], collection.passage_words, origin, cells)
    return documents


def _as_named_before(sources: Sequence[Source], documents: dict[str, Document]) -> list[Source]:
    """Give a file its old name, if it was indexed as part of a folder and now comes by another path."""
    origins = {document.origin for document in documents.values() if document.origin.folder}
    names = {PurePosixPath(origin.folder, PurePosixPath(origin.file).name).parts: origin.file for origin in origins}

    def name_of(source: Source) -> str:
        parts = source.content.absolute().parts if isinstance(source.content, Path) else ()
        return next((names[parts[at:]] for at in range(len(parts)) if parts[at:] in names), source.name)

    return [replace(source, name=name_of(source)) for source in sources]
