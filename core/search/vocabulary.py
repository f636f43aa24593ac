"""From a query's words to rows of the term × document matrix."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from svdlab.core.arrays import Array
from svdlab.core.search.strings import Strings
from svdlab.core.search.words import folded, is_unspaced, located_words, stemmer, words

STEM, STOPPED = "~", -1
LONGEST_LABEL = 8  # words
_LABEL_PART = re.compile(r"[^\s,;，；、]+")


@dataclass(frozen=True, eq=False)
class Phrase:
    """What a document must hold, or must not: all of `rows`, and a match of `pattern` if there is one."""

    rows: Array
    pattern: re.Pattern[str] | None


@dataclass(frozen=True, eq=False)
class Query:
    """Distinct rows and how often each is asked for; and the words that were unknown, or ignored as too common.

    `phrases` and `excluded` choose among the documents, and leave their scores alone.
    """

    rows: Array
    counts: Array
    unknown: tuple[str, ...] = ()
    ignored: tuple[str, ...] = ()
    phrases: tuple[Phrase, ...] = ()
    excluded: tuple[Phrase, ...] = ()
    phrase_rows: tuple[int, ...] = ()  # the rows that are asked for only within phrases


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Sorted `keys` and their `rows`: each word of the collection, each stem after `STEM`, and the stop words.

    So a saved index depends on no list of stop words, and on the stemmer only for words that it has never seen.
    `spellings` has a word to show for each row. `language` is None for a matrix's labels, which match whole.
    """

    keys: Strings
    rows: Array
    spellings: Strings
    language: str | None

    @classmethod
    def of(cls, keys: Sequence[str], rows: Array, spellings: Sequence[str], language: str | None) -> "Vocabulary":
        order = sorted(range(len(keys)), key=keys.__getitem__)
        return cls(Strings.of(map(keys.__getitem__, order)), rows[order], Strings.of(spellings), language)

    @classmethod
    def of_labels(cls, labels: Sequence[str]) -> "Vocabulary":
        keys = [" ".join(_LABEL_PART.findall(folded(label))) for label in labels]
        return cls.of(keys, np.arange(len(labels)), labels, None)

    def query(self, text: str) -> Query:
        """Read plain text, in which quotes and minus signs mean nothing. `parse_query` reads those."""
        if self.language is None:
            return self._whole_labels(_LABEL_PART.findall(text))
        stem, asked = stemmer(self.language), words(text)
        found = {word: self._rows_of(word) or self._rows_of(STEM + stem(word)) for word in set(asked)}
        rows = [row for word in asked for row in found[word] if row != STOPPED]
        ignored = dict.fromkeys(word for word in asked if found[word] == [STOPPED])
        return _query(rows, _unknown(text, found), list(ignored))

    def words_of(self, rows: Array) -> set[str]:
        """Every form in which the collection has these terms."""
        wanted = np.zeros(len(self.spellings) + 1, bool)  # the last is for STOPPED
        wanted[rows] = True
        return {self.keys[key] for key in np.flatnonzero(wanted.take(self.rows)).tolist()}

    @cached_property
    def letter_sets(self) -> Array:
        """The bytes of each key as a set of 32 bits, by which similar spellings are found quickly."""
        sets: Array = np.bitwise_or.reduceat(letter_bits(np.pad(self.keys.data, (0, 1))), self.keys.starts[:-1])
        return sets

    def _rows_of(self, key: str) -> list[int]:
        first = bisect_left(self.keys, key)
        if first == len(self.keys) or self.keys[first] != key:
            return []
        last = first + 1 if self.language else bisect_right(self.keys, key, first)  # labels may repeat
        return list(self.rows[first:last].tolist())

    def _whole_labels(self, parts: list[str]) -> Query:
        """Match a query against a matrix's labels. A label may have several words: the longest that fits is taken."""
        rows, unknown, at = [], [], 0
        while at < len(parts):
            for stop in range(min(at + LONGEST_LABEL, len(parts)), at, -1):
                if found := self._rows_of(folded(" ".join(parts[at:stop]))):
                    rows += found
                    break
            else:
                unknown.append(parts[at])
            at = stop
        return _query(rows, unknown, [])


def letter_bits(data: Array) -> Array:
    bits: Array = np.uint32(1) << (data % 32).astype(np.uint32)
    return bits


def _query(rows: list[int], unknown: list[str], ignored: list[str]) -> Query:
    distinct, counts = np.unique(np.array(rows, int), return_counts=True)
    return Query(distinct, counts, tuple(dict.fromkeys(unknown)), tuple(ignored))


def _unknown(text: str, found: Mapping[str, list[int]]) -> list[str]:
    """List the unknown words as they were typed.

    In Chinese only unknown characters count, since most pairs are no words.
    """
    spans: list[tuple[int, int]] = []
    for start, end, word in located_words(text):
        if not found.get(word, True) and not (is_unspaced(word) and len(word) > 1):
            spans.append((spans.pop()[0] if spans and spans[-1][1] == start else start, end))
    return [text[start:end] for start, end in spans]
