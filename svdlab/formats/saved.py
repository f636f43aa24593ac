"""Saved models and indexes: an NPZ file of plain arrays, with a JSON header that names its kind and version."""

import io
import json
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from svdlab.core.arrays import Array
from svdlab.errors import InputError
from svdlab.formats.bundles import check_zip
from svdlab.formats.limits import Limits
from svdlab.formats.source import Source

HEADER = "svdlab"


@dataclass(frozen=True)
class SavedFormat:
    kind: str
    version: int

    def pack(self, details: Mapping[str, Any], arrays: Mapping[str, Array]) -> bytes:
        """Write the file. `details` is anything that JSON holds, such as settings and lists of names."""
        header = json.dumps({"kind": self.kind, "version": self.version, "details": details}, ensure_ascii=False)
        buffer = io.BytesIO()
        encoded = np.frombuffer(header.encode(errors="surrogatepass"), np.uint8)
        np.savez(buffer, allow_pickle=False, **{HEADER: encoded}, **arrays)
        return buffer.getvalue()

    @contextmanager
    def unpacked(self, source: Source, limits: Limits) -> Iterator[tuple[dict[str, Any], dict[str, Array]]]:
        """The details and the arrays. Whatever fails while they are put together counts as damage."""
        source.check(limits)
        with source.parsing(f"a svdlab {self.kind}"), source.open() as file:
            check_zip(source, limits)
            with np.load(file, allow_pickle=False) as archive:
                header = json.loads(archive[HEADER].tobytes())
                if header["kind"] != self.kind:
                    raise InputError(f"{source.name} is a saved {header['kind']}: choose a {self.kind} instead.")
                if header["version"] > self.version:
                    raise InputError(f"{source.name} was saved by a newer svdlab: upgrade to open it.")
                yield header["details"], {name: archive[name] for name in archive.files if name != HEADER}


def is_saved_file(source: Source) -> bool:
    """Whether svdlab saved this, as opposed to an NPZ file of the user's own arrays."""
    with source.open() as file:
        return zipfile.is_zipfile(file) and f"{HEADER}.npy" in zipfile.ZipFile(file).namelist()
