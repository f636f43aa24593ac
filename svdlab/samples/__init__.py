"""What each page opens on. Samples are files like any upload, and come from the dependencies or are generated."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from svdlab.formats.source import Source


@dataclass(frozen=True)
class Sample:
    """A sample file. `about` says where the data comes from, or that it is generated."""

    title: str
    about: str
    file_name: str
    make: Callable[[], bytes]

    @cached_property
    def source(self) -> Source:
        return Source(self.file_name, self.make(), is_sample=True)
