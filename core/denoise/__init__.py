"""Denoising by the SVD of patches. See docs/compress.md."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from svdlab.core.arrays import Array
from svdlab.core.denoise.group_wiener import group_wiener
from svdlab.core.denoise.local_shrinkage import PATCH_SIDES, STRIDE, TILE, local_shrinkage, patch_matrices, shrinkage
from svdlab.core.denoise.noise import FINE, unclipping_table
from svdlab.core.parallel import in_parallel, single_threaded_blas
from svdlab.progress import Progress, silent

PIECE = 10  # tiles a side that one thread takes at a time
SMALLEST_SIDE = 8


@dataclass(frozen=True, eq=False)
class TileSpectrum:
    """The singular values of one tile's patch matrix, in levels: pure noise would give values near its deviation."""

    values: Array
    shrunk: Array
    floor: float
    shape: tuple[int, int]


def denoise(pixels: Array, noise: float, *, progress: Progress = silent) -> Array:
    """Remove noise of the given deviation from h × w × c pixels, which are levels from 0 to 255."""
    height, width, channels = pixels.shape
    side = PATCH_SIDES[channels]
    margin, result = TILE + side - 1 - STRIDE, np.empty_like(pixels)
    high, wide = (_piece_side(length, PIECE * STRIDE - margin) for length in (height, width))
    unclipped = unclipping_table(noise)
    unclipped = (unclipped.round() if pixels.dtype == np.uint8 else unclipped).astype(pixels.dtype)

    def clean(corner: tuple[int, int]) -> None:
        top, left = corner
        target = result[top : top + high, left : left + wide]
        rows, columns = (
            _mirrored(start - margin, -(-(size + margin) // STRIDE) * STRIDE + margin, length)
            for start, size, length in zip(corner, target.shape, (height, width), strict=False)
        )
        noisy = _whitened(pixels[np.ix_(rows, columns)], noise)
        covering = np.s_[
            :, margin - side : margin + len(target) + side, margin - side : margin + target.shape[1] + side
        ]
        inner = group_wiener(noisy[covering], local_shrinkage(noisy)[covering], side)[:, side:-side, side:-side]
        target[:] = unclipped.take((np.moveaxis(inner, 0, 2) * (noise * FINE) + 0.5).astype(np.int32), mode="clip")

    in_parallel(clean, list(product(range(0, height, high), range(0, width, wide))), progress)
    return result


@single_threaded_blas()
def central_spectrum(pixels: Array, noise: float) -> TileSpectrum:
    height, width, channels = pixels.shape
    reach = TILE + PATCH_SIDES[channels] - 1
    rows, columns = (_mirrored((length - reach) // 2, reach, length) for length in (height, width))
    patches = patch_matrices(_whitened(pixels[np.ix_(rows, columns)], noise))[0]
    values = np.linalg.svd(patches - patches.mean(axis=1, keepdims=True), compute_uv=False) / TILE
    beta = len(patches) / TILE**2
    shrunk = values * shrinkage(values**2, beta)
    return TileSpectrum(noise * values, noise * shrunk, noise * (1 + beta**0.5), patches.shape)


def _piece_side(length: int, most: int) -> int:
    return -(-length // -(-length // most))


def _whitened(pixels: Array, noise: float) -> Array:
    return np.moveaxis(pixels, 2, 0).astype(np.float32, order="C") / np.float32(noise)


def _mirrored(start: int, count: int, length: int) -> Array:
    places = np.arange(start, start + count) % (2 * length)
    mirrored: Array = np.minimum(places, 2 * length - 1 - places)
    return mirrored
