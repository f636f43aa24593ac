"""Finding items by id, by name, or by the words of a name."""

import csv
import re
from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from svdlab.core.arrays import Array
from svdlab.core.writing_systems import PLAIN_LETTERS
from svdlab.errors import InputError
from svdlab.formats.ratings.cells import plain_ids
from svdlab.formats.ratings.reading import NamedRatings
from svdlab.wording import listed, quoted

_folded_names: "WeakKeyDictionary[NamedRatings, pd.Index[str]]" = WeakKeyDictionary()


def search(data: NamedRatings, query: str) -> Array:
    """Find the items whose name or id has all the query's words, in any order and without accents.

    An exact id comes first, then names with the whole words, the shorter before the longer, then the more popular.
    """
    if data not in _folded_names:
        _folded_names[data] = _folded(data.items if data.titles is None else data.titles + " " + data.items)
    names, words = _folded_names[data], _folded(pd.Index([query], dtype="str"))[0].split()
    found = np.arange(len(names))
    for word in words:
        found = found[names[found].str.contains(word, regex=False)]
    names, popularity = names[found], data.ratings.item_counts[found]
    partial_words = sum((~names.str.contains(f" {word} ", regex=False) for word in words), np.zeros(len(found)))
    lengths = names.str.count(" ") if words else np.zeros(len(found))
    return found[np.lexsort([-popularity, lengths, partial_words, data.items[found] != query.strip()])]


def items_called(data: NamedRatings, names: Sequence[str]) -> Array:
    """Find each item by its id, its name, or words that fit no other. A text may list several, with commas."""
    found: list[int] = []
    for name in names:
        is_one = "," not in name or len(_exactly(data, name))
        parts = [name] if is_one else next(csv.reader([name], skipinitialspace=True))
        found += [_item_called(data, part.strip()) for part in parts if part.strip()]
    return np.array(list(dict.fromkeys(found)), int)


def _item_called(data: NamedRatings, name: str) -> int:
    found = _exactly(data, name)
    if not len(found) and data.titles is not None and re.search(r"[^\W\d]", name):  # a number is an id, or nothing
        found = search(data, name)
    if len(found) > 1:
        raise InputError(f"{quoted(name)} may be {listed(data.labels[found].tolist())}: give its id or its whole name.")
    if not len(found):
        raise InputError(f"The model has no item {quoted(name)}: give one of its ids, such as {quoted(data.items[0])}.")
    return int(found[0])


def _exactly(data: NamedRatings, name: str) -> Array:
    if name not in data.items:
        name = plain_ids(pd.Index([name], dtype="str"))[0]
    for names in data.items, data.labels:
        if name in names:
            return np.atleast_1d(np.arange(len(names))[names.get_loc(name)])
    return np.empty(0, int)


def _folded(texts: "pd.Index[str]") -> "pd.Index[str]":
    """Write texts as words in lower case and without accents, with a space on each side of each word."""
    texts = texts.str.normalize("NFKD").str.lower().str.replace("[\u0300-\u036f'’]", "", regex=True)
    for letter, plain in PLAIN_LETTERS.items():
        texts = texts.str.replace(letter, plain)
    return (" " + texts + " ").str.replace("[ -/:-@\\[-`{-~\u2010-\u2027]+", " ", regex=True)
