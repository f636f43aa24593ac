"""Queries as people type them: with phrases, words to leave out, and misspellings."""

import re
from dataclasses import replace
from difflib import SequenceMatcher

import numpy as np

from svdlab.core.arrays import Array
from svdlab.core.search.vocabulary import STEM, STOPPED, Phrase, Query, Vocabulary, letter_bits
from svdlab.core.search.words import folded, is_unspaced, phrase_pattern, words

_QUOTES = '"“”„«»「」『』＂'
# A minus counts only at the start of a word, so "well-known", "-40" and "--help" are plain words.
_OPERATOR = re.compile(
    rf"(?P<minus>(?<![^\s，、；])[-−－])?(?:[{_QUOTES}](?P<phrase>[^{_QUOTES}]*)[{_QUOTES}]"
    rf"|(?(minus)(?P<word>[^\W\d_][^\s，、；]*)|(?!)))"
)
# Of the keys with the most similar letters, this many are compared in full. A likeness of 0.75 admits “haet”.
COMPARED_KEYS, LEAST_LIKENESS = 150, 0.75


def parse_query(vocabulary: Vocabulary, text: str) -> Query:
    """Read a query in which "a phrase" must occur, and a -word or -"a phrase" must not."""
    phrases, excluded, quoted = [], [], []

    def take(operator: re.Match[str]) -> str:
        inner = operator["word"] or operator["phrase"]
        is_label = vocabulary.language is None and not vocabulary.query(operator[0]).unknown
        if is_label or not words(inner):
            return operator[0]
        phrase = _phrase(vocabulary, inner, any_form=bool(operator["word"]))
        if operator["minus"]:
            excluded.append(phrase)
        else:
            phrases.append(phrase)
            quoted.append(inner)
        return " "

    loose = _OPERATOR.sub(take, text)
    query = vocabulary.query(" ".join([loose, *quoted]))
    if not (phrases or excluded):
        return query
    within = np.setdiff1d(query.rows, vocabulary.query(loose).rows).tolist() if vocabulary.language else []
    return replace(query, phrases=tuple(phrases), excluded=tuple(excluded), phrase_rows=tuple(within))


def nearest_spellings(vocabulary: Vocabulary, frequencies: Array, word: str, most: int = 3) -> list[str]:
    """Find the known words that are spelled most like this one: one for each term, and the commoner of two as near."""
    word = folded(word)
    if is_unspaced(word) or not word[:1].isalpha():
        return []
    keys, data = vocabulary.keys, np.frombuffer(word.encode(errors="replace"), np.uint8)
    differing = np.bitwise_count(vocabulary.letter_sets ^ np.bitwise_or.reduce(letter_bits(data)))
    near = np.flatnonzero(differing <= 4)
    near = near[(vocabulary.rows[near] != STOPPED) & (keys.data.take(keys.starts[near], mode="clip") != ord(STEM))]
    distances = differing[near] + np.abs(keys.starts[near + 1] - keys.starts[near] - len(data))
    matcher, found = SequenceMatcher(b=word), []
    for key in near[np.argsort(distances, kind="stable")[:COMPARED_KEYS]].tolist():
        matcher.set_seq1(keys[key])
        if matcher.quick_ratio() >= LEAST_LIKENESS and (likeness := matcher.ratio()) >= LEAST_LIKENESS:
            found.append((-likeness, -int(frequencies[vocabulary.rows[key]]), key))
    by_row: dict[int, str] = {}
    for *_, key in sorted(found):
        by_row.setdefault(int(vocabulary.rows[key]), keys[key])
    return list(by_row.values())[:most]


def _phrase(vocabulary: Vocabulary, text: str, any_form: bool) -> Phrase:
    """Make a phrase. With `any_form`, a single word stands for all words with its stem."""
    if vocabulary.language is None:
        query = vocabulary.query(text)
    else:  # without pairs of characters, since a line may end between the two
        query = vocabulary.query(" ".join(word for word in words(text) if len(word) == 1 or not is_unspaced(word)))
    if query.unknown:
        return Phrase(np.array([STOPPED]), None)
    is_term = vocabulary.language is None or (any_form and len(words(text)) == len(query.rows) == 1)
    return Phrase(query.rows, None if is_term else phrase_pattern(text))
