"""A collection of documents, its index, and the file that holds both. docs/search.md specifies the file."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import get_args

import numpy as np

from svdlab.choices.search import SearchMethod
from svdlab.core.arrays import Array
from svdlab.core.ranks import Spectrum
from svdlab.core.search.postings import Postings
from svdlab.core.search.space import TopicSpace
from svdlab.core.search.strings import Strings
from svdlab.core.search.vocabulary import STOPPED, Vocabulary
from svdlab.core.search.weights import LOCAL, Weighted
from svdlab.formats.limits import COMMAND_LIMITS, Limits
from svdlab.formats.saved import SavedFormat
from svdlab.formats.source import Source

INDEX = SavedFormat("search index", 1)


@dataclass(frozen=True, eq=False)
class Collection:
    """Documents with their terms counted.

    The matrix has a column for each of `texts`, which are whole documents or their passages.

    Document i has the id `ids[i]` and the columns from `firsts[i]` up to `firsts[i + 1]`.
    """

    ids: Strings
    firsts: Array
    texts: Strings
    vocabulary: Vocabulary
    postings: Postings
    notes: tuple[str, ...] = ()

    @property
    def is_matrix(self) -> bool:
        return self.vocabulary.language is None

    def place(self, column: int) -> tuple[str, int | None]:
        """The document's id and, if it has several passages, this one's number."""
        document = int(np.searchsorted(self.firsts, column, "right")) - 1
        first, end = self.firsts[document : document + 2].tolist()
        return self.ids[document], column - first + 1 if end - first > 1 else None

    def label(self, column: int) -> str:
        name, passage = self.place(column)
        return f"{name}, passage {passage}" if passage else name

    def by_document(self, scores: Array) -> Array:
        """A document scores as its best passage does."""
        return scores if len(scores) == len(self.ids) else np.maximum.reduceat(scores, self.firsts[:-1])


@dataclass(frozen=True, eq=False)
class Index:
    """A collection with its topics.

    `method` and `rank` are what a query gets unless it asks for others. The space may have more topics.
    """

    collection: Collection
    weighted: Weighted
    space: TopicSpace
    spectrum: Spectrum
    method: SearchMethod
    rank: int
    notes: tuple[str, ...] = ()


def write_index(index: Index) -> bytes:
    details = {
        "language": index.collection.vocabulary.language,
        "weighting": index.weighted.weighting,
        "method": index.method,
        "rank": index.rank,
    }
    return INDEX.pack(details, _arrays(index))


def index_bytes(index: Index) -> int:
    """The size of the file, but for a few kilobytes of headers."""
    return sum(array.nbytes for array in _arrays(index).values())


def _arrays(index: Index) -> dict[str, Array]:
    collection, weighted = index.collection, index.weighted
    vocabulary, postings = collection.vocabulary, collection.postings
    arrays = {
        "firsts": collection.firsts,
        "key_rows": vocabulary.rows,
        "row_starts": postings.starts,
        "columns": postings.documents,
        "counts": postings.counts,
        "lengths": postings.lengths,
        "term_weights": weighted.term_weights,
        "scales": weighted.scales,
        "norms": weighted.norms,
        "coordinates": index.space.coordinates,
        "values": index.spectrum.values,
    }
    lists = {"ids": collection.ids, "texts": collection.texts, "keys": vocabulary.keys, "terms": vocabulary.spellings}
    for name, strings in lists.items():
        arrays |= {name: strings.data, f"{name}_starts": strings.starts}
    return arrays


def read_index(source: Source, *, limits: Limits = COMMAND_LIMITS) -> Index:
    with INDEX.unpacked(source, limits) as (details, arrays):
        _check(arrays)
        ids, texts, keys, terms = (
            Strings(arrays[name], arrays[f"{name}_starts"]) for name in ("ids", "texts", "keys", "terms")
        )
        limits.check("documents", len(texts), source.name)
        coordinates, values, norms = arrays["coordinates"], arrays["values"], arrays["norms"]
        language, weighting, method, rank = (details[name] for name in ("language", "weighting", "method", "rank"))
        _require(weighting in LOCAL and method in get_args(SearchMethod) and isinstance(language, str | None))
        _require(isinstance(rank, int) and 1 <= rank <= len(coordinates))
        postings = Postings(arrays["row_starts"], arrays["columns"], arrays["counts"], arrays["lengths"])
        return Index(
            Collection(ids, arrays["firsts"], texts, Vocabulary(keys, arrays["key_rows"], terms, language), postings),
            Weighted(postings, weighting, arrays["term_weights"], arrays["scales"], norms),
            TopicSpace(coordinates, norms, values[: len(coordinates)] ** 2),
            Spectrum(values, float(np.linalg.norm(norms)), postings.shape),
            method,
            rank,
        )


def _check(arrays: Mapping[str, Array]) -> None:
    """That the arrays fit one another, so that no query can fail on them later."""
    documents, columns, keys, terms = (len(arrays[f"{name}_starts"]) - 1 for name in ("ids", "texts", "keys", "terms"))
    entries, rank = len(arrays["columns"]), len(arrays["coordinates"])
    cuts = {f"{name}_starts": len(arrays[name]) for name in ("ids", "texts", "keys", "terms")}
    for name, end in (cuts | {"row_starts": entries, "firsts": columns}).items():
        starts = arrays[name]
        _require(starts.dtype.kind == "i" and starts.ndim == 1 and starts[0] == 0 and starts[-1] == end)
        _require(np.diff(starts).min() >= (name == "firsts"))
    for name in "ids", "texts", "keys", "terms":
        _require(arrays[name].dtype == np.uint8 and arrays[name].ndim == 1)
    for name, (size, lowest, end) in {"key_rows": (keys, STOPPED, terms), "columns": (entries, 0, columns)}.items():
        places = arrays[name]
        _require(places.dtype.kind == "i" and places.shape == (size,) and lowest <= places.min() <= places.max() < end)
    shapes = {"counts": (entries,), "term_weights": (terms,), "coordinates": (rank, columns)}
    shapes |= dict.fromkeys(("lengths", "scales", "norms"), (columns,)) | {"values": (len(arrays["values"]),)}
    for name, shape in shapes.items():
        _require(arrays[name].dtype.kind == "f" and arrays[name].shape == shape and np.isfinite(arrays[name].sum()))
    _require(len(arrays["row_starts"]) == terms + 1 and len(arrays["firsts"]) == documents + 1)
    _require(arrays["counts"].min() > 0 and arrays["values"][rank - 1] > 0)


def _require(holds: object) -> None:
    if not holds:
        raise ValueError("The arrays do not fit together.")
