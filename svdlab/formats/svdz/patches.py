"""Method 2 of .svdz: tiles of patches, each in its own basis."""

import struct
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from math import prod

import numpy as np

from svdlab.core.arrays import Array
from svdlab.core.codec.basis import Rotation
from svdlab.core.codec.contexts import CoefficientScan, diagonals
from svdlab.core.codec.steps import COARSEST, step_at, step_index
from svdlab.core.codec.tiles import Plane, Tile, Window, blank, restore, windows
from svdlab.core.parallel import in_parallel
from svdlab.formats.svdz.entropy import TOKENS, Coder, Decoder, Encoder, ProbabilityModel, number, tokens_of
from svdlab.progress import Progress

# The bytes of the stream, the step's index, and whether the patches are lapped. A byte of smoothing a plane follows.
HEADER = struct.Struct("<IH?")
ROTATION_SIZES = np.array([64, 64, 128], np.int32)
MEAN_BITS = 12


def encode_stream(tile: Tile) -> bytes:
    """The bases and coefficients, which do not depend on the smoothing."""
    encoder = Encoder()
    _code_tile(encoder, tile)
    return encoder.finish()


def record(tile: Tile, stream: bytes) -> bytes:
    """One tile's part of the payload."""
    smoothing = bytes(plane.smoothing for plane in tile.planes)
    return HEADER.pack(len(stream), step_index(tile.step), tile.lapped) + smoothing + stream


def decode(payload: memoryview, shape: tuple[int, int, int], progress: Progress) -> Array:
    records = list(_records(payload, shape))
    pixels = np.empty(shape, np.uint8)

    def fill(item: tuple[Window, memoryview]) -> None:
        window, data = item
        pixels[window] = restore(read_tile(data, pixels[window].shape))

    in_parallel(fill, records, progress)
    return pixels


def read_tile(data: memoryview, shape: tuple[int, ...]) -> Tile:
    """Decode a tile from its record."""
    _, index, lapped = HEADER.unpack_from(data)
    if index > COARSEST:
        raise ValueError("no such step")
    smoothings, stream = data[HEADER.size :][: shape[2]], data[HEADER.size + shape[2] :]
    tile = _code_tile(Decoder(stream), blank(shape, step_at(index)))
    planes = (replace(plane, smoothing=amount) for plane, amount in zip(tile.planes, smoothings, strict=True))
    return replace(tile, lapped=lapped, planes=tuple(planes))


def _records(payload: memoryview, shape: tuple[int, int, int]) -> Iterator[tuple[Window, memoryview]]:
    end = 0
    for window in windows(*shape[:2]):
        start, end = end, end + HEADER.size + shape[2] + HEADER.unpack_from(payload, end)[0]
        yield window, payload[start:end]
    if end != len(payload):
        raise ValueError("tiles of the wrong length")


def _code_tile(coder: Coder, tile: Tile) -> Tile:
    """Write the tile, or read into a blank one."""
    models: dict[tuple[bool, bool], tuple[ProbabilityModel, ProbabilityModel]] = defaultdict(
        lambda: (ProbabilityModel(), ProbabilityModel())
    )
    colour, planes = _code_rotations(coder, tile.colour, len(tile.planes)), list[Plane]()
    for plane in tile.planes:
        rotations = _code_rotations(coder, plane.rotations, prod(plane.levels[0].shape[:2]))
        high, low = divmod(plane.mean + (1 << 23), 1 << MEAN_BITS)
        mean = (number(coder, high, MEAN_BITS) << MEAN_BITS) + number(coder, low, MEAN_BITS) - (1 << 23)
        for depth in reversed(range(len(plane.levels))):
            _code_level(coder, plane.levels[depth], models[not planes, not depth])
        planes.append(replace(plane, rotations=rotations, mean=mean))
    return replace(tile, colour=colour, planes=tuple(planes))


def _code_rotations(coder: Coder, rotations: tuple[Rotation, ...], size: int) -> tuple[Rotation, ...]:
    count = number(coder, len(rotations), 10)
    fields = coder.uniform(np.array(rotations, np.int32).ravel(), np.tile(ROTATION_SIZES, count)).reshape(-1, 3)
    if not all(first < second < size for first, second, _ in fields):
        raise ValueError("no such rotation")
    return tuple(Rotation(*rotation) for rotation in fields.tolist())


def _code_level(coder: Coder, level: Array, models: tuple[ProbabilityModel, ProbabilityModel]) -> None:
    """Write or read one level. The first diagonal has nothing before it to go by, so it has a model of its own."""
    peaks, order = np.maximum(level.max(axis=(2, 3)), -level.min(axis=(2, 3))), diagonals(*level.shape[:2])
    tops = tokens_of(np.array([peaks[diagonal].max() for diagonal in order], np.int32))
    count = number(coder, len(np.trim_zeros(tops, "b")), 4)
    tops = coder.uniform(np.maximum(tops[:count], 1), np.full(count, 32, np.int32))
    if count > len(order) or not all(0 < top < TOKENS for top in tops):
        raise ValueError("no such diagonal")
    scan = CoefficientScan(level)
    for index, top in enumerate(tops.tolist()):
        scan.diagonal(*order[index], partial(models[min(index, 1)].code, coder, top))
