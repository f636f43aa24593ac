"""Text to words. Saved indexes hold what `words` returns, so a change to it needs a new version of their format."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from operator import add

import Stemmer

from svdlab.choices.search import ENGLISH
from svdlab.core.writing_systems import PLAIN_LETTERS, UNSPACED
from svdlab.errors import InputError

NO_LANGUAGE = "none"
LANGUAGES = (ENGLISH, *(name for name in Stemmer.algorithms() if name != ENGLISH and "porter" not in name), NO_LANGUAGE)

_INVISIBLE = "\u00ad\u200c\u200d\u2060\ufeff"
_MARKS = "\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u065f\u0900-\u0963\u0981-\u0df3"  # which \w leaves out
_LETTER, _WITHIN_NUMBER = rf"[^\W_{UNSPACED}]", r"(?<=\d)(?:\.(?=\d)|,(?=\d{3}(?!\d)))"
_RUN = re.compile(rf"([{UNSPACED}]+)|({_LETTER}+(?:(?:[{_MARKS}{_INVISIBLE}]|{_WITHIN_NUMBER}){_LETTER}*)*)")
_UNSPACED = re.compile(f"[{UNSPACED}]")
_DROPPED = re.compile(f"[,{_INVISIBLE}]")
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u0652]")  # with Hebrew's and Arabic's vowels

_BREAKS = bytes(byte if byte > 127 or chr(byte).isalnum() or byte in b".," else 32 for byte in range(256)).lower()

# English function words, and what an apostrophe leaves of them.
_FUNCTION_WORDS = """
a about above across after again against all almost along already also although always am among an and another any
anyone anything are aren around as at be became because become becomes been before behind being below beside besides
between beyond both but by can cannot could couldn did didn do does doesn doing don done down during each eg either
else enough especially etc even ever every except few for from further get had hadn has hasn have haven having he hence
her here hers herself him himself his how however i ie if in indeed into is isn it its itself just least less ll many
may me might more moreover most mostly much must my myself namely neither never nevertheless no none nor not nothing now
of off often on once only onto or other others otherwise our ours ourselves out over own per perhaps please quite rather
re s same several shall she should shouldn since so some someone something sometimes still such t than that the their
theirs them themselves then there thereby therefore these they this those though through throughout thus to together too
toward towards under unless until up upon ve very via was wasn we well were weren what whatever when whenever where
whereas whereby whether which while who whom whose why will with within without would wouldn yet you your yours yourself
"""


def stop_words(language: str) -> list[str]:
    return _FUNCTION_WORDS.split() if language == ENGLISH else []


def folded(text: str) -> str:
    """Remove case, ligatures and full-width forms."""
    return unicodedata.normalize("NFKC", text).casefold()


def words(text: str) -> list[str]:
    """Folded words and numbers; in Chinese and the like, every character and every pair of neighbours."""
    if text.isascii() and text.isalnum():
        return [text.lower()]
    found: list[str] = []
    for characters, word in _RUN.findall(folded(text)):
        if word:
            found.append(_DROPPED.sub("", word))
        else:
            found += characters
            found += map(add, characters, characters[1:])
    return found


def chunks(text: str) -> list[bytes]:
    """A quick cut into pieces that no word crosses. Pieces repeat, so `words` need read each only once."""
    return text.encode(errors="replace").translate(_BREAKS).replace(b". ", b" ").replace(b", ", b" ").split()


def located_words(text: str) -> Iterator[tuple[int, int, str]]:
    """The words with their start and end in the text as it was written."""
    for run in _RUN.finditer(text):
        start, end = run.span()
        if run[2]:
            for word in words(run[2]):
                yield start, end, word
        else:
            for at in range(start, end):
                yield from ((at, stop, folded(text[at:stop])) for stop in (at + 1, at + 2) if stop <= end)


def plain(text: str) -> str:
    """Remove case, accents and invisible characters, as for comparing phrases."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", _unaccented(re.sub(f"[{_INVISIBLE}]", "", folded(text))))


def phrase_pattern(phrase: str) -> re.Pattern[str]:
    """Match the phrase's words in `plain` text, in their order, with any spaces or punctuation between them."""
    parts = []
    for characters, word in _RUN.findall(plain(phrase)):
        if characters:
            parts.append(r"\s*".join(characters))
        else:
            word = word.replace(",", "")
            start = word[0] if word[0].isdigit() else word  # a number may have a comma before any later digit
            rest = "".join(",?" * sign.isdigit() + re.escape(sign) for sign in word[len(start) :])
            # A pattern that begins with plain text is found several times as fast, so it looks behind only after that.
            parts.append(f"{re.escape(start)}(?<!{_LETTER}.{{{len(start)}}}){rest}(?!{_LETTER})")
    return re.compile(r"[\W_]*".join(parts))


def is_unspaced(word: str) -> bool:
    return _UNSPACED.match(word) is not None


def stemmer(language: str) -> Callable[[str], str]:
    """Snowball's stem, without accents. Each thread needs a stemmer of its own."""
    if language not in LANGUAGES:
        raise InputError(f"There is no stemmer for “{language}”: choose from {', '.join(LANGUAGES)}.")
    if language == NO_LANGUAGE:
        return _unaccented
    stem = Stemmer.Stemmer(language, 0).stemWord
    # English has accents only in borrowed words, while other languages' rules depend on theirs.
    return (lambda word: stem(_unaccented(word))) if language == ENGLISH else lambda word: _unaccented(stem(word))


def _unaccented(word: str) -> str:
    if word.isascii():
        return word
    word = _ACCENTS.sub("", unicodedata.normalize("NFD", word))
    for letter, replacement in PLAIN_LETTERS.items():  # on a whole passage, far quicker than str.translate
        word = word.replace(letter, replacement)
    return word
