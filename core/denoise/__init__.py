"""Denoising by the SVD of patches. See docs/denoise.md."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from svdlab.core.arrays import Array
from svdlab.core.denoise.group_wiener import group_wiener
from svdlab.core.denoise.local_shrinkage import STRIDE, TILE, TRENDS, local_shrinkage, patch_matrices, shrinkage
from svdlab.core.denoise.model import Noise
from svdlab.core.denoise.noise import FINE, unclipping_table
from svdlab.core.parallel import in_parallel, single_threaded_blas
from svdlab.progress import Progress, silent

PIECE = 8  # tiles a side that one thread takes at a time
SMALLEST_SIDE = 8

Window = tuple[slice, slice]
WHOLE: Window = slice(None), slice(None)


@dataclass(frozen=True, eq=False)
class TileSpectrum:
    """The singular values of one tile's whitened patches, in levels: pure noise gives values near its deviation."""

    values: Array
    shrunk: Array
    floor: float
    shape: tuple[int, int]


def denoise(pixels: Array, noise: Noise, window: Window = WHOLE, *, progress: Progress = silent) -> Array:
    """Remove the noise from h × w × c levels from 0 to 255. A window gets the same pixels as it has in the whole."""
    (height, width, _), side = pixels.shape, noise.side
    margin = TILE + side - 1 - STRIDE
    high, wide = (_piece_side(length, PIECE * STRIDE - margin) for length in (height, width))
    down, across = range(height)[window[0]], range(width)[window[1]]
    tops, lefts = range(down[0] // high * high, down.stop, high), range(across[0] // wide * wide, across.stop, wide)
    result = np.empty_like(pixels[tops[0] : tops[-1] + high, lefts[0] : lefts[-1] + wide])
    # A camera clips its noise before smearing it, so only white noise is corrected for that.
    unclipped = unclipping_table(noise.deviation if noise.is_white else 0)
    unclipped = (unclipped.round() if pixels.dtype == np.uint8 else unclipped).astype(pixels.dtype)

    def clean(corner: tuple[int, int]) -> None:
        target = result[corner[0] - tops[0] :, corner[1] - lefts[0] :][:high, :wide]
        rows, columns = (
            _mirrored(start - margin, -(-(size + margin) // STRIDE) * STRIDE + margin, length)
            for start, size, length in zip(corner, target.shape, (height, width), strict=False)
        )
        noisy = _planes(pixels[np.ix_(rows, columns)])
        covering = np.s_[
            :, margin - side : margin + len(target) + side, margin - side : margin + target.shape[1] + side
        ]
        inner = group_wiener(noisy[covering], local_shrinkage(noisy, noise)[covering], noise)[:, side:-side, side:-side]
        target[:] = unclipped.take((np.moveaxis(inner, 0, 2) * FINE + 0.5).astype(np.int32), mode="clip")

    in_parallel(clean, list(product(tops, lefts)), progress)
    return result[down[0] - tops[0] : down.stop - tops[0], across[0] - lefts[0] : across.stop - lefts[0]]


@single_threaded_blas()
def central_spectrum(pixels: Array, noise: Noise) -> TileSpectrum:
    reach, level = TILE + noise.side - 1, noise.deviation
    rows, columns = (_mirrored((length - reach) // 2, reach, length) for length in pixels.shape[:2])
    patches = patch_matrices(_planes(pixels[np.ix_(rows, columns)]))[0]
    whitened = noise.whitening @ (patches - patches @ TRENDS.T @ TRENDS) / noise.gain_at(patches.mean())
    values, beta = np.linalg.svd(whitened, compute_uv=False) / TILE, len(patches) / TILE**2
    shrunk = values * shrinkage(values**2, beta)
    return TileSpectrum(level * values, level * shrunk, level * (1 + beta**0.5), patches.shape)


def _piece_side(length: int, most: int) -> int:
    return -(-length // -(-length // most))


def _planes(pixels: Array) -> Array:
    return np.moveaxis(pixels, 2, 0).astype(np.float32, order="C")


def _mirrored(start: int, count: int, length: int) -> Array:
    places = np.arange(start, start + count) % (2 * length)
    mirrored: Array = np.minimum(places, 2 * length - 1 - places)
    return mirrored
