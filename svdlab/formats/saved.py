"""Saved models and indexes: an NPZ file of plain arrays, with a JSON header that names its kind and version."""

import io
import json
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import IO, Any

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
        if not is_saved_file(source):
            raise InputError(f"{source.name} is not a saved {self.kind}: choose one that svdlab saved.")
        try:
            check_zip(source, limits)
            with source.open() as file, zipfile.ZipFile(file) as archive:
                # Each member is read to its end, since only then is its checksum verified.
                arrays = {name.removesuffix(".npy"): _array(archive.open(name)) for name in archive.namelist()}
            header = json.loads(arrays.pop(HEADER).tobytes())
            if header["kind"] != self.kind:
                raise InputError(f"{source.name} is a saved {header['kind']}: choose a {self.kind} instead.")
            if header["version"] > self.version:
                raise InputError(f"{source.name} was saved by a newer svdlab: upgrade to open it.")
            yield header["details"], arrays
        except InputError:
            raise
        except Exception as error:
            raise InputError(f"{source.name} is a damaged or incomplete {self.kind}: get a fresh copy.") from error


def is_saved_file(source: Source) -> bool:
    """Tell whether svdlab saved this. A cut file has lost its directory, but still starts with its header's name."""
    if f"{HEADER}.npy".encode() in source.start(64):
        return True
    with source.open() as file, suppress(zipfile.BadZipFile):
        return f"{HEADER}.npy" in zipfile.ZipFile(file).namelist()
    return False


def _array(member: IO[bytes]) -> Array:
    array: Array = np.lib.format.read_array(member, allow_pickle=False)
    if member.read(1):
        raise ValueError("more bytes than the array's header declares")
    return array
