"""The results of jobs, kept apart by owner and together within one budget of memory."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np


class CacheKey(NamedTuple):
    """`visitor` is None for what is made of samples alone, which everybody shares."""

    visitor: str | None
    page: str
    job: Hashable
    arguments: Hashable


@dataclass(frozen=True)
class CacheEntry:
    result: Any
    buffers: dict[int, int]


class ResultCache:
    # Results kept of one job: a visitor moves on from old settings, while a class tries the same ones.
    OWN_DEPTH, SHARED_DEPTH = 4, 32

    def __init__(self, budget: int) -> None:
        self._budget = budget
        self._kept: OrderedDict[CacheKey, CacheEntry] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: CacheKey) -> CacheEntry | None:
        hash(key)  # a large file's digest takes a while, so not under the lock
        with self._lock:
            if kept := self._kept.get(key):
                self._kept.move_to_end(key)
            return kept

    def put(self, key: CacheKey, result: object) -> CacheEntry:
        """Past the budget, results of old settings go first, then the latest ones of other pages and visitors."""
        kept = CacheEntry(result, _buffers((key.arguments, result), {}))
        with self._lock:
            self._kept[key] = kept
            siblings = [other for other in self._kept if other[:3] == key[:3]]
            for old in siblings[: -(self.OWN_DEPTH if key.visitor else self.SHARED_DEPTH)]:
                del self._kept[old]
            latest = set({other[:3]: other for other in self._kept}.values())
            spare = [other for other in self._kept if other not in latest or other[:2] != key[:2]]
            for old in sorted(spare, key=latest.__contains__):
                if self._bytes() <= self._budget:
                    break
                del self._kept[old]
        return kept

    def drop(self, unwanted: Callable[[CacheKey], bool]) -> None:
        with self._lock:
            for key in list(filter(unwanted, self._kept)):
                del self._kept[key]

    def is_shared(self, value: object) -> bool:
        with self._lock:
            return any(kept.result is value and not key.visitor for key, kept in self._kept.items())

    def _bytes(self) -> int:
        return sum({buffer: size for kept in self._kept.values() for buffer, size in kept.buffers.items()}.values())


def _buffers(value: Any, found: dict[int, int]) -> dict[int, int]:
    """The bytes that a value keeps alive, by the identity of what holds them, since results share their arrays."""
    while isinstance(value, np.ndarray) and isinstance(value.base, np.ndarray):
        value = value.base
    if id(value) in found or callable(value) or isinstance(value, int | float | None):
        return found
    if isinstance(value, np.ndarray):
        found[id(value)] = value.nbytes
    elif isinstance(value, bytes | str):
        found[id(value)] = len(value)
    elif hasattr(value, "memory_usage"):
        found[id(value)] = int(np.sum(value.memory_usage()))
    elif isinstance(value, tuple | list) and len(value) > 100:  # names or texts: about fifty stand for all
        found[id(value)] = len(value) * (60 + sum(_buffers(value[:: len(value) // 50], {}).values()) // 50)
    else:
        parts = value if isinstance(value, tuple | list | dict) else getattr(value, "__dict__", ())
        if not isinstance(value, tuple | list):
            found[id(value)] = 0
        for part in parts.values() if isinstance(parts, dict) else parts:
            _buffers(part, found)
    return found
