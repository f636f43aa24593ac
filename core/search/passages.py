"""Long texts cut into passages."""

import re
from itertools import pairwise

from svdlab.core.writing_systems import UNSPACED

# A text longer than any abstract has several subjects, and is cut into passages of a paragraph or two.
LONG_WORDS, PASSAGE_WORDS = 1000, 200
SAMPLES, SAMPLE_CHARACTERS = 10, 1000
_WORD = re.compile(f"[{UNSPACED}]{{1,2}}|[^\\s{UNSPACED}]+")
# Where to cut, the best first: after a sentence, at a space, or between other words.
_CUTS = [re.compile(pattern) for pattern in (r"[.!?]\s|[。！？]", r"\s", f"[{UNSPACED};|/]|,(?!\\d)")]


def count_words(text: str) -> int:
    """Count words, of which a Chinese one is two characters. In a long text the count is estimated from samples."""
    if len(text) <= SAMPLES * SAMPLE_CHARACTERS:
        return len(_WORD.findall(text))
    starts = (part * len(text) // SAMPLES for part in range(SAMPLES))
    sampled = sum(len(_WORD.findall(text, start, start + SAMPLE_CHARACTERS)) for start in starts)
    return sampled * len(text) // (SAMPLES * SAMPLE_CHARACTERS)


def passages(text: str, length: int | None) -> list[str]:
    """Cut a text into even parts of about `length` words, which together are the text.

    With 0 it stays whole, and with None it does unless it is long.
    """
    if length == 0 or len(text) < 2 * (length or LONG_WORDS):
        return [text]
    words = count_words(text)
    if length is None and words <= LONG_WORDS:
        return [text]
    count, cuts = round(words / (length or PASSAGE_WORDS)), [0]
    for part in range(1, count):
        due, reach = part * len(text) // count, len(text) // count // 4 + 1
        for pattern in _CUTS:
            if ends := [found.end() for found in pattern.finditer(text, due - reach, due + reach)]:
                cuts.append(min((abs(end - due), end) for end in ends)[1])
                break
    return [text[start:end] for start, end in pairwise(sorted({*cuts, len(text)}))]
