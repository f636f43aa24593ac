"""Which documents may be hits: those that pass the filter, hold the phrases, and lack the excluded words."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import accumulate

import numpy as np

from svdlab.core.arrays import Array
from svdlab.core.search.scoring import best
from svdlab.core.search.vocabulary import Phrase, Query
from svdlab.core.search.words import plain
from svdlab.errors import InputError
from svdlab.formats.search_index import Collection
from svdlab.progress import Progress
from svdlab.wording import listed, quoted

# A document with no word of the query and a lower score than this is there by rounding, or by the solver's tolerance.
LEAST_SCORE = 0.005
PHRASE_OVERLAP = 500  # characters of the next passage, into which a phrase may run
FIRST_CANDIDATES = 300


@dataclass(frozen=True)
class Filter:
    """A folder, with those within it; and pairs of a column and a value. Of one column's values, any will do."""

    folder: str | None = None
    where: tuple[tuple[str, str], ...] = ()

    def documents(self, collection: Collection) -> Array:
        """Tell for each document whether it passes."""
        passes = np.ones(len(collection.ids), bool)
        if self.folder:
            passes = _in_folder(collection, self.folder)
        for heading in dict(self.where):
            if (cells := collection.fields.get(heading)) is None:
                raise _unknown(f"column {quoted(heading)} to filter by", list(collection.fields))
            values = [value for name, value in self.where if name == heading]
            if missing := [value for value in values if value not in cells.distinct]:
                raise _unknown(f"value {quoted(missing[0])} in {quoted(heading)}", cells.distinct)
            passes &= cells.where(values.__contains__)
        return passes


NO_FILTER = Filter()


def folders_of(collection: Collection) -> list[str]:
    """List the folders that hold documents, and those above them."""
    paths = (accumulate(folder.split("/"), "{}/{}".format) for folder in collection.folders.distinct if folder)
    return sorted({folder for path in paths for folder in path})


def ranked_columns(
    collection: Collection, query: Query, scores: Array, passes: Array, progress: Progress
) -> Iterator[int]:
    """Yield the hits' columns, the best first: each document's best passage, or all if passages were asked for.

    The inverted index has no positions, so phrases are looked for in the texts, and only as far as hits are taken.
    """
    owners = collection.owners
    required, excluded = (
        [(phrase, _may_hold(collection, phrase)) for phrase in phrases] for phrases in (query.phrases, query.excluded)
    )
    for _, possible in required:
        passes = passes & collection.by_document(possible)
    for phrase, possible in excluded:
        passes = passes if phrase.pattern else passes & ~collection.by_document(possible)
    if required:  # a phrase of common words has no score, and is still found
        eligible = np.any([possible for _, possible in required], axis=0)
    else:
        eligible = scores >= LEAST_SCORE
        sharing = collection.postings.entries(query.rows)[1]
        eligible[sharing] = scores[sharing] > 0
    eligible &= passes[owners]

    def holds(document: int, phrase: Phrase, possible: Array) -> bool:
        own = collection.columns_of(document)
        columns = np.flatnonzero(possible[own.start : own.stop]) + own.start
        return any(_holds(collection, column, phrase) for column in columns.tolist())

    @cache
    def is_allowed(document: int) -> bool:
        return all(holds(document, *each) for each in required) and not any(holds(document, *each) for each in excluded)

    listed_documents, total = set[int](), int(eligible.sum())
    for done, column in enumerate(_descending(np.where(eligible, np.maximum(scores, 1e-30), 0))):
        if not done % 256:
            progress(done, total)
        if (document := int(owners[column])) in listed_documents:
            continue
        has_phrase = any(possible[column] and _holds(collection, column, phrase) for phrase, possible in required)
        if (has_phrase or not required) and is_allowed(document):
            yield column
            if not collection.passage_words:
                listed_documents.add(document)


def continuation(collection: Collection, column: int) -> str:
    """Return the start of the document's next passage, or nothing after its last."""
    owners = collection.owners
    is_last = column + 1 == len(owners) or owners[column + 1] != owners[column]
    return "" if is_last else " " + collection.texts[column + 1][:PHRASE_OVERLAP]


def _in_folder(collection: Collection, name: str) -> Array:
    """Mark the documents in the folder with this path, or if there is none, in any subfolder so named."""
    wanted = "/" + name.replace("\\", "/").removeprefix("./").strip("/") + "/"
    passes = collection.folders.where(lambda folder: f"/{folder}/".startswith(wanted))
    if not passes.any():
        passes = collection.folders.where(lambda folder: wanted in f"/{folder}/")
    if not passes.any():
        raise _unknown(f"folder {quoted(name)}", folders_of(collection))
    return passes


def _descending(scores: Array) -> Iterator[int]:
    """Yield the positions of the scores above 0. Most searches end before all of them need sorting."""
    yield from best(scores, FIRST_CANDIDATES).tolist()
    yield from best(scores, len(scores))[FIRST_CANDIDATES:].tolist()


def _may_hold(collection: Collection, phrase: Phrase) -> Array:
    """Tell for each column whether it has the phrase's terms, or shares them with the passage after it."""
    possible, goes_on = np.ones(len(collection.owners), bool), np.diff(collection.owners) == 0
    for row in phrase.rows.tolist():
        having = collection.postings.having(row)
        if phrase.pattern:
            having[:-1] |= having[1:] & goes_on
        possible &= having
    return possible


def _holds(collection: Collection, column: int, phrase: Phrase) -> bool:
    if not phrase.pattern:
        return True
    text = plain(collection.texts[column])
    found = phrase.pattern.search(text + plain(continuation(collection, column)))
    return found is not None and found.start() < len(text)


def _unknown(what: str, known: list[str]) -> InputError:
    return InputError(
        f"The index has no {what}: {f'choose from {listed(known)}' if known else 'leave the filter out'}."
    )
