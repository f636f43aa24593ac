"""Many files at once: folders and zips."""

import gzip
import io
import re
import zipfile
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path, PurePosixPath

from svdlab.errors import InputError
from svdlab.formats.limits import Limits
from svdlab.formats.source import Source
from svdlab.formats.text import read_text

ENCRYPTED, IN_UTF8 = 0x1, 0x800
GZIP, GZIP_BLOCK = b"\x1f\x8b\x08", 1 << 22


def sources_at(path: Path) -> list[Source]:
    """The file itself, or a folder's files under their relative names, in natural order."""
    if not path.is_dir():
        return [Source.from_path(path)]
    files = (Source(file.relative_to(path).as_posix(), file) for file in path.rglob("*") if file.is_file())
    return in_natural_order(file for file in files if not _is_hidden(file.name))


def unzipped(sources: Iterable[Source], limits: Limits) -> list[Source]:
    """The sources, with each .zip replaced by its files. The limits hold for all of them together."""
    files: list[Source] = []
    unpacked = 0
    for source in sources:
        if source.suffix != ".zip":
            files.append(gunzipped(source, limits))
            continue
        with source.parsing("a zip", "zip"), source.open() as file, zipfile.ZipFile(file) as archive:
            members = [member for member in archive.infolist() if not (member.is_dir() or _is_hidden(member.filename))]
            unpacked += sum(member.file_size for member in members)
            limits.check("files", len(files) + len(members), source.name)
            limits.check("unpacked_bytes", unpacked, source.name)
            if any(member.flag_bits & ENCRYPTED for member in members):
                raise InputError(f"{source.name} has a password: unpack it, and give its files or a zip without one.")
            contents = (_read(archive, member) for member in members)
            files += in_natural_order(map(Source, _names(members, source), contents))
    limits.check("files", len(files), "The collection")
    return files


def gunzipped(source: Source, limits: Limits) -> Source:
    """Unpack a file that is packed with gzip. Any other comes back as it is."""
    if not source.size or source.start(3) != GZIP:
        return source
    content = io.BytesIO()
    with source.parsing("a gzip file"), source.open() as file, gzip.open(file) as packed:
        while content.write(packed.read(GZIP_BLOCK)):
            limits.check("unpacked_bytes", content.tell(), f"{source.name}, as far as it was read,")
            limits.check("file_bytes", content.tell(), f"{source.name}, as far as it was unpacked,")
    return replace(source, name=re.sub(r"(?i)\.gz(ip)?$", "", source.name), content=content.getvalue())


def check_zip(source: Source, limits: Limits) -> None:
    """Refuse, from its directory, a zip (XLSX, ODS, DOCX, NPZ) that unpacks past the limit."""
    with source.open() as file, zipfile.ZipFile(file) as archive:
        limits.check("unpacked_bytes", sum(member.file_size for member in archive.infolist()), source.name)


def in_natural_order(sources: Iterable[Source]) -> list[Source]:
    """Sort by name, with frame2 before frame10."""
    return sorted(sources, key=lambda source: re.sub(r"\d+", lambda digits: digits[0].zfill(20), source.name.lower()))


def _names(members: list[zipfile.ZipInfo], source: Source) -> list[str]:
    """Decode the names. One that is not marked as UTF-8 is in its maker's encoding, which zipfile takes for cp437."""
    unmarked = b"\n".join(member.filename.encode("cp437") for member in members if not member.flag_bits & IN_UTF8)
    try:
        names = iter(read_text(Source(source.name, unmarked)).split("\n"))
    except InputError:
        return [member.filename for member in members]
    return [member.filename if member.flag_bits & IN_UTF8 else next(names) for member in members]


def _read(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    # A read of the declared size never inflates more than that, whatever the member really holds.
    with archive.open(member) as file:
        return file.read(member.file_size)


def _is_hidden(name: str) -> bool:
    """Tell whether a file is one that systems leave in folders, or a lock file of Office."""
    litter = ".", "~$", "__MACOSX", "Thumbs.db", "desktop.ini"
    return any(part.startswith(litter) and part != ".." for part in PurePosixPath(name).parts)
