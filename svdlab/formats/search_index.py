"""A collection of documents, its index, and the file that holds both. docs/search.md specifies the file."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, get_args

import numpy as np

from svdlab.choices.search import SearchMethod
from svdlab.core.arrays import Array
from svdlab.core.ranks import Spectrum
from svdlab.core.search.passages import count_words
from svdlab.core.search.postings import Postings
from svdlab.core.search.space import TopicSpace
from svdlab.core.search.strings import Categories, Strings
from svdlab.core.search.vocabulary import STOPPED, Vocabulary
from svdlab.core.search.weights import LOCAL, Weighted
from svdlab.formats.limits import COMMAND_LIMITS, Limits
from svdlab.formats.saved import SavedFormat
from svdlab.formats.source import Source

INDEX = SavedFormat("search index", 2)
_LISTS = "ids", "texts", "keys", "terms"


@dataclass(frozen=True, eq=False)
class Collection:
    """Documents with their terms counted.

    The matrix has a column for each of `texts`, which are whole documents or their passages.

    Document i has the id `ids[i]` and the columns from `firsts[i]` up to `firsts[i + 1]`. It has an entry in
    `files`, `folders` and each of `fields`. `pages` has the page on which each column starts, or 0 outside a PDF.

    `passage_words` is the length that was asked for, and then hits are passages. With 0 nothing is split, and with
    None long documents are.
    """

    ids: Strings
    firsts: Array
    texts: Strings
    vocabulary: Vocabulary
    postings: Postings
    pages: Array
    files: Categories
    folders: Categories
    fields: Mapping[str, Categories] = field(default_factory=dict)
    passage_words: int | None = None
    notes: tuple[str, ...] = ()

    @property
    def is_matrix(self) -> bool:
        return self.vocabulary.language is None

    @cached_property
    def owners(self) -> Array:
        """The document of each column."""
        return np.repeat(np.arange(len(self.ids)), np.diff(self.firsts))

    def columns_of(self, document: int) -> range:
        return range(*self.firsts[document : document + 2].tolist())

    def place(self, column: int) -> tuple[str, int | None]:
        """The document's id and, if it has several passages, this one's number."""
        columns = self.columns_of(document := self.owners[column])
        return self.ids[document], column - columns.start + 1 if len(columns) > 1 else None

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
        "passage_words": index.collection.passage_words,
        "fields": list(index.collection.fields),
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
        "pages": collection.pages,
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
    categories = [collection.files, collection.folders, *collection.fields.values()]
    for name, strings in lists.items():
        arrays |= _string_arrays(name, strings)
    for name, each in zip(_category_names(len(collection.fields)), categories, strict=True):
        arrays |= _category_arrays(name, each)
    return arrays


def _string_arrays(name: str, strings: Strings) -> dict[str, Array]:
    return {name: strings.data, f"{name}_starts": strings.starts}


def _category_arrays(name: str, categories: Categories) -> dict[str, Array]:
    return _string_arrays(name, categories.values) | {f"{name}_codes": categories.codes}


def _category_names(fields: int) -> list[str]:
    return ["files", "folders", *(f"field{number}" for number in range(fields))]


def _strings(arrays: Mapping[str, Array], name: str) -> Strings:
    return Strings(arrays[name], arrays[f"{name}_starts"])


def _upgrade_version_1(details: dict[str, Any], arrays: dict[str, Array]) -> None:
    """Add what version 1 lacks. Files and folders are inferred from the ids, and the passage length from the texts."""
    ids, texts, sizes = list(_strings(arrays, "ids")), _strings(arrays, "texts"), np.diff(arrays["firsts"])
    lengths = [count_words(texts[column]) for column in np.flatnonzero(np.repeat(sizes > 1, sizes))[:100]]
    details |= {"fields": [], "passage_words": max(int(np.median(lengths)), 1) if lengths else None}
    arrays["pages"] = np.zeros(len(texts), np.int32)
    arrays |= _category_arrays("files", Categories.of(re.sub(r":\d+$", "", name) for name in ids))
    arrays |= _category_arrays("folders", Categories.of(name.rpartition("/")[0] for name in ids))


def read_index(source: Source, *, limits: Limits = COMMAND_LIMITS) -> Index:
    with INDEX.unpacked(source, limits) as (details, arrays):
        if "fields" not in details:
            _upgrade_version_1(details, arrays)
        names, length = _category_names(len(details["fields"])), details["passage_words"]
        _check(arrays, names)
        _require(all(isinstance(name, str) for name in details["fields"]))
        _require(length is None or (isinstance(length, int) and length >= 0))
        ids, texts, keys, terms = (_strings(arrays, name) for name in _LISTS)
        files, folders, *others = (Categories(_strings(arrays, name), arrays[f"{name}_codes"]) for name in names)
        fields = dict(zip(details["fields"], others, strict=True))
        limits.check("documents", len(ids), source.name)
        coordinates, values, norms = arrays["coordinates"], arrays["values"], arrays["norms"]
        language, weighting, method, rank = (details[name] for name in ("language", "weighting", "method", "rank"))
        _require(weighting in LOCAL and method in get_args(SearchMethod) and isinstance(language, str | None))
        _require(isinstance(rank, int) and 1 <= rank <= len(coordinates))
        postings = Postings(arrays["row_starts"], arrays["columns"], arrays["counts"], arrays["lengths"])
        vocabulary = Vocabulary(keys, arrays["key_rows"], terms, language)
        firsts, pages = arrays["firsts"], arrays["pages"]
        return Index(
            Collection(ids, firsts, texts, vocabulary, postings, pages, files, folders, fields, length),
            Weighted(postings, weighting, arrays["term_weights"], arrays["scales"], norms),
            TopicSpace(coordinates, norms, values[: len(coordinates)] ** 2),
            Spectrum(values, float(np.linalg.norm(norms)), postings.shape),
            method,
            rank,
        )


def _check(arrays: Mapping[str, Array], categories: list[str]) -> None:
    """Check that the arrays fit one another, so that no query can fail on them later."""
    documents, columns, keys, terms = (len(arrays[f"{name}_starts"]) - 1 for name in _LISTS)
    entries, rank = len(arrays["columns"]), len(arrays["coordinates"])
    cuts = {f"{name}_starts": len(arrays[name]) for name in (*_LISTS, *categories)}
    for name, end in (cuts | {"row_starts": entries, "firsts": columns}).items():
        starts = arrays[name]
        _require(starts.dtype.kind == "i" and starts.ndim == 1 and starts[0] == 0 and starts[-1] == end)
        _require(np.diff(starts).min() >= (name == "firsts"))
    for name in *_LISTS, *categories:
        _require(arrays[name].dtype == np.uint8 and arrays[name].ndim == 1)
    ranges = {"key_rows": (keys, STOPPED, terms), "columns": (entries, 0, columns), "pages": (columns, 0, 2**31)}
    ranges |= {f"{name}_codes": (documents, 0, len(arrays[f"{name}_starts"]) - 1) for name in categories}
    for name, (size, lowest, end) in ranges.items():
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
