"""A user's file, wherever it lives."""

import hashlib
import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePosixPath

from svdlab.errors import InputError
from svdlab.formats.kinds import SIGNATURE_BYTES, Family, FileKind, identify
from svdlab.formats.limits import Limits


@dataclass(frozen=True, eq=False)
class Source:
    """A named file, in memory or on disk. Two are equal when their names and their SHA-256 are."""

    name: str
    content: bytes | Path = field(repr=False)
    is_sample: bool = False

    @classmethod
    def from_path(cls, path: str | Path) -> "Source":
        path = Path(path)
        if not path.is_file():
            raise InputError(f"{path} {'is not a file' if path.exists() else 'does not exist'}: check the path.")
        return cls(path.name, path)

    @classmethod
    def of(cls, file: "Source | str | os.PathLike[str]") -> "Source":
        """Take a source as it is, and open a path."""
        if isinstance(file, Source):
            return file
        if not isinstance(file, str | os.PathLike):
            raise InputError(f"A path is needed here, not a {type(file).__name__}.")
        return cls.from_path(Path(file))

    @property
    def stem(self) -> str:
        return self._unpacked_name.stem

    @property
    def suffix(self) -> str:
        """The name's ending in lower case, with its dot. That of table.csv.gz is .csv."""
        return self._unpacked_name.suffix.lower()

    @property
    def _unpacked_name(self) -> PurePosixPath:
        return PurePosixPath(re.sub(r"(?i)\.gz$", "", self.name))

    @property
    def size(self) -> int:
        return self.content.stat().st_size if isinstance(self.content, Path) else len(self.content)

    def check(self, limits: Limits) -> None:
        """Refuse a file that is empty or too large."""
        if not self.size:
            raise InputError(f"{self.name} is empty: save it again and retry.")
        limits.check("file_bytes", self.size, self.name)

    def open(self) -> io.BufferedReader | io.BytesIO:
        return self.content.open("rb") if isinstance(self.content, Path) else io.BytesIO(self.content)

    def read(self) -> bytes:
        return self.content.read_bytes() if isinstance(self.content, Path) else self.content

    def start(self, count: int = SIGNATURE_BYTES) -> bytes:
        with self.open() as file:
            return file.read(count)

    @cached_property
    def kind(self) -> FileKind | None:
        return None if isinstance(self.content, Path) and self.content.is_dir() else identify(self.start())

    def not_a(self, wanted: str) -> InputError:
        """Return the error for a file of another kind than the one wanted."""
        assert self.kind
        return InputError(f"{self.name} is {self.kind.title}, and cannot be read as {wanted}: choose such a file.")

    @contextmanager
    def parsing(self, wanted: str, *families: Family) -> Iterator[None]:
        """Turn what a parser raises into a message. `families` are those of the files that the parser is meant for."""
        try:
            yield
        except (InputError, MemoryError):
            raise
        except Exception as error:  # on input that they cannot read, parsers raise every kind of exception
            if self.kind and self.kind.family not in families:
                raise self.not_a(wanted) from error
            raise InputError(
                f"{self.name} cannot be read as {wanted}. It may be cut short, or of a kind that svdlab does not "
                "know: check that it opens elsewhere, and save it again from there."
            ) from error

    @cached_property
    def digest(self) -> str:
        with self.open() as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Source) and (self.name, self.digest) == (other.name, other.digest)

    def __hash__(self) -> int:
        return hash((self.name, self.digest))
