"""Many strings in one array, which is saved and loaded without making an object for each."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from svdlab.core.arrays import Array


@dataclass(frozen=True, eq=False)
class Strings:
    """A list of strings. String i is the UTF-8 in `data[starts[i]:starts[i + 1]]`."""

    data: Array
    starts: Array

    @classmethod
    def of(cls, strings: Iterable[str]) -> "Strings":
        data, starts = bytearray(), [0]
        for string in strings:
            data += string.encode(errors="replace")
            starts.append(len(data))
        return cls(np.frombuffer(data, np.uint8), np.array(starts, np.int64))

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, position: int) -> str:
        return str(self.data.data[self.starts[position] : self.starts[position + 1]], "utf-8", "replace")

    def __iter__(self) -> Iterator[str]:
        return map(self.__getitem__, range(len(self)))


@dataclass(frozen=True, eq=False)
class Categories:
    """A list of strings that repeat. String i is `values[codes[i]]`."""

    values: Strings
    codes: Array

    @classmethod
    def of(cls, strings: Iterable[str]) -> "Categories":
        numbers: dict[str, int] = {}
        codes = np.array([numbers.setdefault(string, len(numbers)) for string in strings], np.int32)
        return cls(Strings.of(numbers), codes)

    @cached_property
    def distinct(self) -> list[str]:
        return list(self.values)

    def __getitem__(self, position: int) -> str:
        return self.values[self.codes[position]]

    def where(self, holds: Callable[[str], bool]) -> Array:
        """Tell for each string whether it passes the test."""
        passes: Array = np.array(list(map(holds, self.distinct)))[self.codes]
        return passes
