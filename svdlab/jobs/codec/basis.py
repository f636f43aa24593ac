"""The patch codec's basis, made visible."""

from dataclasses import dataclass

import numpy as np

from svdlab.core import svd
from svdlab.core.arrays import Array
from svdlab.core.codec import tiles, transform
from svdlab.core.ranks import Spectrum
from svdlab.formats.images import Picture
from svdlab.formats.svdz import patches
from svdlab.jobs.codec import Compressed

ZOOM, GAP = 6, 4


@dataclass(frozen=True, eq=False)
class Basis:
    """The basis of the middle tile's main colour component. `singular` and `stored` are pictures of patches."""

    singular: Array
    stored: Array
    spectrum: Spectrum
    rotations: int
    step: float
    lapped: bool
    kept: float


def basis(picture: Picture, result: Compressed) -> Basis:
    pixels = picture.pixels[tiles.windows(picture.height, picture.width)[result.tiles // 2]]
    tile = patches.read_tile(memoryview(result.middle_record), pixels.shape)
    coefficients = transform.forward(pixels @ tile.colours[0], lapped=False)
    high, wide = coefficients.shape[:2]
    matrix, cosines = coefficients.reshape(high * wide, -1), np.kron(transform.cosines(high), transform.cosines(wide))
    factors, levels = svd(matrix), [level for plane in tile.planes for level in plane.levels]
    return Basis(
        _sheet(factors.u.T @ cosines, high, wide),
        _sheet(tile.planes[0].basis @ cosines, high, wide),
        Spectrum.of(matrix, factors.s),
        len(tile.planes[0].rotations),
        tile.step,
        tile.lapped,
        sum(int(np.count_nonzero(level)) for level in levels) / pixels.size,
    )


def _sheet(vectors: Array, high: int, wide: int) -> Array:
    """Draw vectors as patches, `wide` to a row, each at full contrast about mid-grey."""
    cells = np.zeros((high * wide, high * ZOOM + GAP, wide * ZOOM + GAP, 2), np.uint8)
    levels = 127.5 + 127 * vectors / np.abs(vectors).max(axis=1, keepdims=True)
    cells[: len(vectors), :-GAP, :-GAP, 0] = np.kron(levels.reshape(-1, high, wide), np.ones((ZOOM, ZOOM)))
    cells[: len(vectors), :-GAP, :-GAP, 1] = 255
    return cells.reshape(high, wide, *cells.shape[1:]).swapaxes(1, 2).reshape(high * cells.shape[1], -1, 2)
