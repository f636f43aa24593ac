"""The .svdz file: a header, the transparency, one method's payload, and a checksum. See docs/svdz.md."""

import struct
import zlib
from enum import IntEnum

import numpy as np

from svdlab.errors import InputError
from svdlab.formats.images import Picture
from svdlab.formats.limits import COMMAND_LIMITS, Limits
from svdlab.formats.source import Source
from svdlab.formats.svdz import factors, patches
from svdlab.formats.svdz.streams import inflate
from svdlab.progress import Progress, silent

SUFFIX = ".svdz"
MAGIC = b"SVDZ"
VERSION = 1

# Magic, version, method, channels, height, width, and the bytes of the transparency.
HEADER = struct.Struct("<4sBBBIII")
CHECKSUM = struct.Struct("<I")


class CodingMethod(IntEnum):
    RANK_K = 1
    PATCHES = 2


DECODERS = {CodingMethod.RANK_K: factors.decode, CodingMethod.PATCHES: patches.decode}


def pack(method: CodingMethod, picture: Picture, payload: bytes) -> bytes:
    """Write the file. `picture` gives the shape, and the transparency, which is kept without loss."""
    alpha = b"" if picture.alpha is None else zlib.compress(np.diff(picture.alpha, prepend=np.uint8(0)).tobytes())
    header = HEADER.pack(MAGIC, VERSION, method, picture.pixels.shape[2], picture.height, picture.width, len(alpha))
    body = header + alpha + payload
    return body + CHECKSUM.pack(zlib.crc32(body))


def is_svdz(source: Source) -> bool:
    with source.open() as file:
        return file.read(len(MAGIC)) == MAGIC or source.suffix == SUFFIX


def read_svdz(source: Source, limits: Limits = COMMAND_LIMITS, progress: Progress = silent) -> Picture:
    source.check(limits)
    data = source.read()
    if not data.startswith(MAGIC):
        raise (
            source.not_a("a .svdz file")
            if source.kind
            else InputError(f"{source.name} is not a .svdz file: choose one that svdlab saved.")
        )
    body = memoryview(data)[: -CHECKSUM.size]
    if CHECKSUM.pack(zlib.crc32(body)) != data[-CHECKSUM.size :]:
        raise InputError(f"{source.name} is damaged or cut short (its checksum is wrong): get a fresh copy.")
    with source.parsing("a .svdz file", "picture"):
        _, version, method, channels, height, width, alpha_bytes = HEADER.unpack_from(body)
        if version > VERSION or method not in DECODERS:
            raise InputError(f"{source.name} was saved by a newer svdlab: upgrade to open it.")
        limits.check("pixels", height * width, source.name)
        if channels not in (1, 3) or not height * width:
            raise ValueError("no such shape")
        alpha, payload = None, HEADER.size + alpha_bytes
        if alpha_bytes:
            steps = inflate(body[HEADER.size : payload], height * width).reshape(height, width)
            alpha = np.cumsum(steps, axis=1, dtype=np.uint8)
        return Picture(DECODERS[method](body[payload:], (height, width, channels), progress), alpha)
