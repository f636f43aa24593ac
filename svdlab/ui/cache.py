"""The results of jobs, kept apart by owner and together within one budget of memory."""

import math
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np


class CacheKey(NamedTuple):
    """`visitor` is None for what is made of samples alone, which everybody shares."""

    visitor: str | None
    page: str
    job: Hashable
    arguments: Hashable


@dataclass
class CacheEntry:
    result: Any
    buffers: dict[int, int]
    used: float = field(default_factory=time.monotonic)


class ResultCache:
    # Results kept of one job: a visitor moves on from old settings, while a class tries the same ones.
    OWN_DEPTH, SHARED_DEPTH = 4, 32

    def __init__(self, budget: int) -> None:
        self._budget = budget
        self._entries: OrderedDict[CacheKey, CacheEntry] = OrderedDict()
        self._lock = threading.Lock()
        self._run_starts: dict[str | None, float] = {}

    def start_run(self, visitor: str) -> None:
        """Note that a visitor's page is drawn anew. It shows the results that are used from now on."""
        self._run_starts[visitor] = time.monotonic()

    def get(self, key: CacheKey) -> CacheEntry | None:
        hash(key)  # a large file's digest takes a while, so not under the lock
        with self._lock:
            if entry := self._entries.get(key):
                self._entries.move_to_end(key)
                entry.used = time.monotonic()
            return entry

    def put(self, key: CacheKey, result: object) -> CacheEntry:
        """Keep a result. Past the budget, those that no page shows go, the oldest first."""
        entry = CacheEntry(result, _buffers((key.arguments, result), {}))
        with self._lock:
            self._entries[key] = entry
            siblings = [other for other in self._entries if other[:3] == key[:3]]  # all but the arguments
            for old in siblings[: -(self.OWN_DEPTH if key.visitor else self.SHARED_DEPTH)]:
                del self._entries[old]
            for old in self._spare():
                if _total(self._entries.values()) <= self._budget:
                    break
                if old != key:
                    del self._entries[old]
        return entry

    def drop_spare(self) -> bool:
        """Drop the visitors' results that no page shows, and tell whether there were any."""
        with self._lock:
            spare = [key for key in self._spare() if key.visitor]
            for key in spare:
                del self._entries[key]
        return bool(spare)

    def shown_bytes(self, visitor: str) -> int:
        with self._lock:
            return _total(entry for key, entry in self._entries.items() if key.visitor == visitor)

    def forget_visitor(self, visitor: str) -> None:
        self.drop(lambda key: key.visitor == visitor)
        self._run_starts.pop(visitor, None)

    def drop(self, unwanted: Callable[[CacheKey], bool]) -> None:
        with self._lock:
            for key in list(filter(unwanted, self._entries)):
                del self._entries[key]

    def is_shared(self, value: object) -> bool:
        """Tell whether a value is a result that all visitors share, or a part of one."""
        with self._lock:
            return any(id(value) in entry.buffers and not key.visitor for key, entry in self._entries.items())

    def _spare(self) -> list[CacheKey]:
        return [key for key, entry in self._entries.items() if entry.used < self._run_starts.get(key.visitor, math.inf)]


def held_bytes(value: object) -> int:
    return sum(_buffers(value, {}).values())


def _total(entries: Iterable[CacheEntry]) -> int:
    return sum({buffer: size for entry in entries for buffer, size in entry.buffers.items()}.values())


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
