"""A document opened at a hit. Only the part that is shown is decoded and marked, so its length costs nothing."""

import re
from collections.abc import Iterator, Set
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from svdlab.core.arrays import Array
from svdlab.core.search.scoring import Scorer
from svdlab.core.search.strings import Strings
from svdlab.core.search.vocabulary import Phrase, Query
from svdlab.formats.documents.pdf import PAGE_BREAK
from svdlab.formats.search_index import Collection
from svdlab.jobs.search.asking import RELATED_WORDS, marked_words, most_informative
from svdlab.jobs.search.filters import PHRASE_OVERLAP, continuation
from svdlab.jobs.search.snippets import phrase_matches, snippet, word_matches

LONGEST_BLOCK = 8000  # bytes
PART_BLOCKS = 15
_BLOCK_END = re.compile(rb"(?s).{0,200}?\s|[\x80-\xbf]*")  # a space, or else the end of a character


class Place(NamedTuple):
    """A block, and a position within its text."""

    block: int
    position: int


class Mark(NamedTuple):
    start: int
    end: int
    is_related: bool


class Span(NamedTuple):
    """Text to show, with its mark if it has one."""

    text: str
    place: Place
    mark: Mark | None


@dataclass(frozen=True, eq=False)
class Reader:
    """A document as `blocks`, which are its passages or pieces of them. It is shown in parts: a PDF's are its pages.

    `pages` has the page on which each block starts, and `candidates` the blocks that may hold a match.
    """

    blocks: Strings
    pages: Array
    candidates: Array
    words: Set[str]
    phrases: tuple[Phrase, ...]
    related: Set[str]
    related_terms: tuple[str, ...]
    start: Place = Place(0, 0)  # noqa: RUF009

    @property
    def has_pages(self) -> bool:
        return bool(self.pages[0])

    @property
    def parts(self) -> int:
        last = len(self.blocks) - 1
        return self.part_at(Place(last, len(self.blocks[last])))

    def part_at(self, place: Place) -> int:
        """Tell in which part a place lies, counted from 1."""
        if self.has_pages:
            return int(self.pages[place.block]) + self.blocks[place.block].count(PAGE_BREAK, 0, place.position)
        return place.block // PART_BLOCKS + 1

    def start_of(self, part: int) -> Place:
        if not self.has_pages or part == 1:
            return Place((part - 1) * PART_BLOCKS, 0)
        block = int(np.searchsorted(self.pages, part)) - 1
        breaks = [found.end() for found in re.finditer(PAGE_BREAK, self.blocks[block])]
        return Place(block, breaks[part - self.pages[block] - 1])

    def marks(self, text: str, following: str = "") -> list[Mark]:
        """Mark the matches and the related words. Those that overlap, as pairs of characters do, become one."""
        matches = [*phrase_matches(text, self.phrases, following), *word_matches(text, self.words)]
        found = [Mark(start, min(end, len(text)), False) for start, end, _ in matches]
        found += [Mark(start, end, True) for start, end, _ in word_matches(text, self.related)]
        marks: list[Mark] = []
        for mark in sorted(found):
            if marks and mark.start < marks[-1].end:
                last = marks.pop()
                mark = Mark(last.start, max(last.end, mark.end), last.is_related and mark.is_related)
            marks.append(mark)
        return marks

    def marks_of(self, block: int) -> list[Mark]:
        following = " " + self.blocks[block + 1][:PHRASE_OVERLAP] if block + 1 < len(self.blocks) else ""
        return self.marks(self.blocks[block], following)

    def next_match(self, place: Place, step: int) -> Place:
        """Find the match after a place, or with a step of -1 before it. After the last comes the first."""
        here = int(np.searchsorted(self.candidates, place.block))
        for block in (self.candidates[here:] if step > 0 else self.candidates[: here + 1][::-1]).tolist():
            for match in self._matches(block)[::step]:
                if match > place if step > 0 else match < place:
                    return match
        return next(
            (match for block in self.candidates[::step].tolist() for match in self._matches(block)[::step]), place
        )

    def spans(self, part: int) -> Iterator[Span]:
        """Yield the text of a part, cut at its marks."""
        first = self.start_of(part)
        end = self.start_of(part + 1) if part < self.parts else Place(len(self.blocks), 0)
        for block in range(first.block, end.block + bool(end.position)):
            text, at = self.blocks[block], first.position if block == first.block else 0
            stop = end.position if block == end.block else len(text)
            for mark in self.marks_of(block):
                if at < mark.end and mark.start < stop:
                    yield Span(text[at : mark.start], Place(block, at), None)
                    yield Span(text[max(at, mark.start) : min(mark.end, stop)], Place(block, mark.start), mark)
                    at = mark.end
            lost_space = stop == len(text) and "!" <= text[-1:] <= "~"  # version 1 stripped its passages
            yield Span(text[at:stop] + " " * lost_space, Place(block, at), None)

    def _matches(self, block: int) -> list[Place]:
        has_own = bool(self.words or self.phrases)
        return [Place(block, mark.start) for mark in self.marks_of(block) if not (mark.is_related and has_own)]


def open_document(collection: Collection, scorer: Scorer, query: Query, column: int) -> Reader:
    """Open a column's document at that column's best match. Without any match, related words take their place."""
    vocabulary, own = collection.vocabulary, collection.columns_of(collection.owners[column])
    rows = next(scorer.related_rows(query, np.array([column]), 3 * RELATED_WORDS + len(query.rows)))
    rows = most_informative(collection, rows[~np.isin(rows, query.rows)])
    blocks, columns, pages = _blocks(collection, own)
    having = np.isin(columns, collection.postings.entries(query.rows)[1])
    if query.phrases and not len(query.rows):
        having[:] = True
    elif query.phrases:
        having[:-1] |= having[1:]
    if has_matches := having.any():
        words, phrases = marked_words(collection, query), query.phrases
    else:
        words, phrases, having = set(), (), np.isin(columns, collection.postings.entries(rows)[1])
    terms = tuple(vocabulary.spellings[row] for row in rows)
    reader = Reader(blocks, pages, np.flatnonzero(having), words, phrases, vocabulary.words_of(rows), terms)
    text, first = collection.texts[column], int(np.searchsorted(columns, column))
    shares = has_matches and having[first]
    position = snippet(text, words if shares else reader.related, phrases, continuation(collection, column)).position
    offset = blocks.starts[first] + len(text[:position].encode())
    block = max(int(np.searchsorted(blocks.starts[:-1], offset, "right")) - 1, first)
    before = blocks.data[blocks.starts[block] : offset].tobytes().decode(errors="replace")
    return replace(reader, start=Place(block, len(before)))


def _blocks(collection: Collection, own: range) -> tuple[Strings, Array, Array]:
    """Cut a document's long columns further, without copying them. Return the blocks, their columns and their pages."""
    data, starts = collection.texts.data, collection.texts.starts[own.start : own.stop + 1]
    columns, pages = np.arange(own.start, own.stop), collection.pages[own.start : own.stop]
    places, cuts, cut_pages = [], [], []
    for at in np.flatnonzero(np.diff(starts) > 2 * LONGEST_BLOCK).tolist():
        last, page = int(starts[at]), int(pages[at])
        for due in range(last + LONGEST_BLOCK, int(starts[at + 1]) - LONGEST_BLOCK, LONGEST_BLOCK):
            cut = found.end() if (found := _BLOCK_END.match(data.data, due)) else due
            page += page and data[last:cut].tobytes().count(PAGE_BREAK.encode())
            places.append(at + 1)
            cuts.append(last := cut)
            cut_pages.append(page)
    after = np.array(places, int)
    blocks = Strings(data, np.insert(starts, after, cuts))
    return blocks, np.insert(columns, after, columns[after - 1]), np.insert(pages, after, cut_pages)
