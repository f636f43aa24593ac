"""The part of a document that shows why it was found."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from itertools import islice

from svdlab.core.search.vocabulary import Phrase
from svdlab.core.search.words import chunks, is_unspaced, located_words, plain, words

WIDTH, LEAD = 240, 50  # characters in all, and before the first match
ENOUGH_MATCHES = 60
BLOCK = 5000
_SPACE = re.compile(r"[\s。]")

# A start, an end, and the word or phrase between them.
Match = tuple[int, int, str]


@dataclass(frozen=True)
class Snippet:
    """Pieces of text, and whether each is a match. `position` is where the first match stands in the whole text."""

    pieces: tuple[tuple[str, bool], ...]
    position: int = 0

    def __str__(self) -> str:
        return "".join(text for text, _ in self.pieces)


def snippet(text: str, wanted: Set[str], phrases: Sequence[Phrase] = (), following: str = "") -> Snippet:
    """Cut out the part that has a phrase, if any, and the most wanted words. Only the first matches are considered."""
    of_phrases = list(islice(phrase_matches(text, phrases, following), ENOUGH_MATCHES))
    if of_phrases and max(end for _, end, _ in of_phrases) > len(text):
        text += following
    matches = sorted([*of_phrases, *word_matches(text, wanted, ENOUGH_MATCHES)])
    width = WIDTH // 2 if matches and is_unspaced(matches[0][2]) else WIDTH

    def variety(first: int) -> int:
        return len({word for start, end, word in matches if first <= start and end <= first + width - LEAD})

    first = max((start for start, *_ in of_phrases or matches), key=variety, default=0)
    opening = min(first - LEAD, len(text) - width)
    start = 0 if opening <= 0 else text.find(" ", opening, min(opening + LEAD, first)) + 1 or opening
    end = len(text) if len(text) <= start + width else max(text.rfind(" ", start, start + width), start + width - 20)
    pieces, at = [("… " if start else "", False)], start
    for low, high, _ in matches:
        if start <= low < end and at < high:
            pieces += [(text[at:low], False), (text[max(at, low) : high], True)]
            at, end = high, max(end, high)
    pieces.append((text[at:end].rstrip() + (" …" if end < len(text) else ""), False))
    return Snippet(tuple((re.sub(r"\s+", " ", piece), marked) for piece, marked in pieces if piece), first)


def word_matches(text: str, wanted: Set[str], most: int | None = None) -> list[Match]:
    matches = list(islice(_matches(text, wanted), most)) if wanted else []
    if any(is_unspaced(word) and len(word) > 1 for *_, word in matches):  # then lone characters are mostly chance
        return [match for match in matches if len(match[2]) > 1 or not is_unspaced(match[2])]
    return matches


def phrase_matches(text: str, phrases: Sequence[Phrase], following: str = "") -> Iterator[Match]:
    """Locate the phrases that start in the text. They may run on into what is `following`."""
    if not (patterns := [phrase.pattern for phrase in phrases if phrase.pattern]):
        return
    whole = text + following
    compared = plain(whole)

    def as_written(position: int) -> int:
        if len(compared) == len(whole):
            return position
        return bisect_right(range(len(whole) + 1), position, key=lambda end: len(plain(whole[:end]))) - 1

    for pattern in patterns:
        for found in pattern.finditer(compared):
            if (start := as_written(found.start())) < len(text):
                yield start, as_written(found.end()), found[0]


def _matches(text: str, wanted: Set[str]) -> Iterator[Match]:
    """Locate the wanted words. That is slow, so a long text's blocks are first checked for any of them."""
    start, unwanted = 0, set[bytes]()
    while start < len(text):
        end = space.end() if (space := _SPACE.search(text, start + BLOCK)) else len(text)
        unseen = set(chunks(text[start:end])) - unwanted if len(text) > BLOCK else None
        if unseen is None or any(not wanted.isdisjoint(words(piece.decode())) for piece in unseen):
            found = located_words(text[start:end])
            yield from ((start + low, start + high, word) for low, high, word in found if word in wanted)
        else:
            unwanted |= unseen
        start = end
