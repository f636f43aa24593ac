"""Texts to a vocabulary and a matrix of counts."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import count
from typing import TypeVar

import numpy as np
from scipy import sparse

from svdlab.choices.search import ENGLISH
from svdlab.core.arrays import Array, Matrix
from svdlab.core.search.postings import Postings
from svdlab.core.search.vocabulary import STEM, STOPPED, Vocabulary
from svdlab.core.search.words import chunks, is_unspaced, stemmer, stop_words, words
from svdlab.progress import Progress, silent, stage

T = TypeVar("T")
Part = TypeVar("Part")


def count_terms(
    texts: Sequence[str], language: str = ENGLISH, *, progress: Progress = silent
) -> tuple[Vocabulary, Postings]:
    """Count terms as the product of texts × chunks, chunks × words and words × terms. So each word is stemmed once."""
    stem = stemmer(language)
    pieces, in_texts = _tally(texts, chunks, stage(progress, 0, 0.6))
    seen, in_pieces = _tally(pieces, lambda piece: words(piece.decode()), stage(progress, 0.6, 0.9))
    del pieces
    vocabulary, rows = _vocabulary(seen, stem, language)
    del seen  # in Chinese, millions of strings
    kept = np.flatnonzero(rows != STOPPED).astype(np.int32)
    in_words = sparse.csr_array(
        (np.ones(len(kept), np.float32), (kept, rows[kept])), (len(rows), len(vocabulary.spellings))
    )
    in_pieces = in_pieces @ in_words
    progress(0.95, 1)
    return vocabulary, Postings.of((in_texts @ in_pieces).T)


def _tally(wholes: Sequence[T], split: Callable[[T], Iterable[Part]], progress: Progress) -> tuple[list[Part], Matrix]:
    """The distinct parts, and the wholes × parts matrix of their counts."""
    numbers: defaultdict[Part, int] = defaultdict(count().__next__)
    number, found, starts = numbers.__getitem__, array("i"), [0]
    for done, whole in enumerate(wholes):
        if not done % 256:
            progress(done, len(wholes))
        found.fromlist(list(map(number, split(whole))))
        starts.append(len(found))
    edges = np.array(starts, np.int32 if len(found) < 2**31 else np.int64)
    entries = np.ones(len(found), np.float32), np.frombuffer(found, np.int32), edges
    return list(numbers), sparse.csr_array(entries, (len(wholes), len(numbers)))


def _vocabulary(seen: list[str], stem: Callable[[str], str], language: str) -> tuple[Vocabulary, Array]:
    """Build the vocabulary, and find each word's row. A term is spelled as the shortest of its words."""
    stopped = dict.fromkeys(stop_words(language), STOPPED)
    stems: dict[str, int] = {}
    spellings: list[str] = []
    rows = []
    for word in seen:
        row = len(spellings)
        if not is_unspaced(word):
            row = stopped.get(word) or stems.setdefault(STEM + stem(word), row)
        if row == len(spellings):
            spellings.append(word)
        elif row != STOPPED and len(word) < len(spellings[row]):
            spellings[row] = word
        rows.append(row)
    others = stems | stopped
    every_row = np.array([*rows, *others.values()], np.int32)
    return Vocabulary.of([*seen, *others], every_row, spellings, language), every_row[: len(seen)]
