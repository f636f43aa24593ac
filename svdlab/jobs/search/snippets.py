"""The part of a document that shows why it was found."""

import re
from collections.abc import Iterator, Set
from dataclasses import dataclass
from itertools import islice

from svdlab.core.search.words import chunks, is_unspaced, located_words, words

WIDTH, LEAD = 240, 50  # characters in all, and before the first match
ENOUGH_MATCHES = 60
BLOCK = 5000
_SPACE = re.compile(r"[\s。]")


@dataclass(frozen=True)
class Snippet:
    """Pieces of text, and whether each is a match."""

    pieces: tuple[tuple[str, bool], ...]

    def __str__(self) -> str:
        return "".join(text for text, _ in self.pieces)


def snippet(text: str, wanted: Set[str]) -> Snippet:
    """The stretch that has the most of the wanted words, among the first matches."""
    matches = list(islice(_matches(text, wanted), ENOUGH_MATCHES))
    if any(is_unspaced(word) and len(word) > 1 for *_, word in matches):  # then lone characters are mostly chance
        matches = [match for match in matches if len(match[2]) > 1 or not is_unspaced(match[2])]
    width = WIDTH // 2 if matches and is_unspaced(matches[0][2]) else WIDTH

    def variety(first: int) -> int:
        return len({word for start, end, word in matches if first <= start and end <= first + width - LEAD})

    first = max((start for start, *_ in matches), key=variety, default=0)
    opening = min(first - LEAD, len(text) - width)
    start = 0 if opening <= 0 else text.find(" ", opening, min(opening + LEAD, first)) + 1 or opening
    end = len(text) if len(text) <= start + width else max(text.rfind(" ", start, start + width), start + width - 20)
    pieces, at = [("… " if start else "", False)], start
    for low, high, _ in matches:
        if start <= low and at < high <= end:
            pieces += [(text[at:low], False), (text[max(at, low) : high], True)]
            at = high
    pieces.append((text[at:end].rstrip() + (" …" if end < len(text) else ""), False))
    return Snippet(tuple((re.sub(r"\s+", " ", piece), marked) for piece, marked in pieces if piece))


def _matches(text: str, wanted: Set[str]) -> Iterator[tuple[int, int, str]]:
    """Locate the wanted words. That is slow, so a long text's blocks are first checked for any of them."""
    start, dull = 0, set[bytes]()
    while start < len(text):
        end = space.end() if (space := _SPACE.search(text, start + BLOCK)) else len(text)
        fresh = set(chunks(text[start:end])) - dull if len(text) > BLOCK else None
        if fresh is None or any(not wanted.isdisjoint(words(piece.decode())) for piece in fresh):
            found = located_words(text[start:end])
            yield from ((start + low, start + high, word) for low, high, word in found if word in wanted)
        else:
            dull |= fresh
        start = end
