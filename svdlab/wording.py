"""Names, lists and numbers as they stand in messages."""

from collections import Counter
from collections.abc import Sequence

LISTED_NAMES, QUOTED_CHARACTERS = 8, 50


def quoted(text: str) -> str:
    return f"“{text if len(text) <= QUOTED_CHARACTERS else text[: QUOTED_CHARACTERS - 1] + '…'}”"


def listed(names: Sequence[str]) -> str:
    """Quote the first few names, and count the rest."""
    more = f" and {len(names) - LISTED_NAMES:,} more" if len(names) > LISTED_NAMES else ""
    return ", ".join(map(quoted, names[:LISTED_NAMES])) + more


def counted(count: int, noun: str) -> str:
    """Write “1 row” or “1,200 rows”."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def left_out(names: Sequence[str], reason: str) -> tuple[str, ...]:
    """Return the note on what was left out, or no note if nothing was."""
    return (f"Left out ({reason}): {listed(names)}.",) if len(names) else ()


def unique_names(names: Sequence[str]) -> list[str]:
    """Tell repeated names apart: the second “x” becomes “x (2)”, unless that name is in use."""
    taken, copies, unique = set(names), Counter[str](), []
    if len(taken) == len(names):
        return list(names)
    for name in names:
        copies[name] += 1
        while copies[name] > 1 and f"{name} ({copies[name]})" in taken:
            copies[name] += 1
        unique.append(name if copies[name] == 1 else f"{name} ({copies[name]})")
    return unique


def file_size(count: int) -> str:
    if count < 1000:
        return f"{count} bytes"
    return f"{count / 1e3:.3g} kB" if count < 999_500 else f"{count / 1e6:.3g} MB"


def dimensions(across: int, by: int) -> str:
    return f"{across} × {by}" if max(across, by) < 100_000 else f"{across:,} × {by:,}"
