"""Denoising by shrinking the singular values of each neighbourhood's patches. See docs/compress.md."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from svdlab.core.arrays import Array
from svdlab.core.parallel import in_parallel
from svdlab.core.patches.transform import cosines
from svdlab.progress import Progress, silent

PATCH_SIDES = {1: 6, 3: 4}  # by the number of channels
TILE = 32  # patches a side in one matrix
STRIDE = 28
PIECE = 10, 19  # tiles down and across that one thread takes at a time
SMALLEST_SIDE = 8

ROUNDING_NOISE = 12**-0.5  # what 8-bit pixels have at least
SAMPLED_TILES = 14  # a side, for the noise estimate
PLAINEST = 0.15  # the share of those that it rests on
PLATEAU = 0.06  # a tile with this share of its pixels at its least or greatest level is clipped or drawn
LOW_BIAS = 1.05  # makes up for taking the smallest values of the plainest tiles; found on pure noise
HALF_KEPT = 2.5  # the squared local energy, in noise variances, at which a coefficient is halved
FINE = 16  # entries a level in the table that undoes clipping

_TAPER = np.sin(np.pi * (np.arange(TILE, dtype=np.float32) + 0.5) / TILE)
_NEIGHBOURS = (np.abs(np.subtract.outer(np.arange(TILE), np.arange(TILE))) <= 1).astype(np.float32)
_NEIGHBOURS /= _NEIGHBOURS.sum(axis=1, keepdims=True)


@dataclass(frozen=True, eq=False)
class TileSpectrum:
    """The singular values of one tile's patch matrix, in levels: pure noise would give values near its deviation."""

    values: Array
    shrunk: Array
    floor: float
    shape: tuple[int, int]


def estimate_noise(pixels: Array) -> float:
    """The noise's deviation in levels, from the smallest singular values of the patches in the plainest tiles.

    It is the highest among brightness and the colour differences, whose noise JPEG smears until it looks like detail.
    """
    height, width, channels = pixels.shape
    side, high, wide = PATCH_SIDES[1], min(height, TILE), min(width, TILE)
    tops, lefts = (np.unique(np.linspace(0, room, SAMPLED_TILES, dtype=int)) for room in (height - high, width - wide))
    tiles = np.array([pixels[top : top + high, left : left + wide] for top in tops for left in lefts])
    extreme = (tiles == tiles.min(axis=(1, 2), keepdims=True)) | (tiles == tiles.max(axis=(1, 2), keepdims=True))
    telling = extreme.mean(axis=(1, 2, 3)) < PLATEAU
    planes = _planes(tiles[telling] if telling.mean() > PLAINEST else tiles)
    roughness = sum(np.square(np.diff(planes, axis=axis)).sum(axis=(1, 2, 3)) for axis in (2, 3))
    plainest = planes[np.argsort(roughness, kind="stable")[: int(PLAINEST * len(planes)) + 1]].astype(float)
    patches = sliding_window_view(plainest.swapaxes(0, 1), (side, side), axis=(2, 3)).reshape(channels, -1, side**2)
    energies = np.linalg.eigvalsh(patches.mT @ patches / patches.shape[1])
    return max(LOW_BIAS * float(np.sqrt(energies[:, : side**2 // 3].mean(axis=1).clip(0).max())), ROUNDING_NOISE)


def shrinkage(energies: Array, beta: float) -> Array:
    """Gavish and Donoho's (2017) optimal factor for singular values whose squares, in noise units, are `energies`."""
    edge = (1 + beta**0.5) ** 2
    above = np.maximum(energies, edge)
    return np.where(energies > edge, np.sqrt(np.maximum((above - beta - 1) ** 2 - 4 * beta, 0)) / above, 0)


def denoise(pixels: Array, noise: float, *, progress: Progress = silent) -> Array:
    """h × w × c pixels, with noise of the given deviation."""
    height, width, channels = pixels.shape
    reach = TILE + PATCH_SIDES[channels] - 1
    margin, result = reach - STRIDE, np.empty_like(pixels)
    high, wide = (tiles * STRIDE - margin for tiles in PIECE)
    unclipped = _unclipped(noise)

    def clean(corner: tuple[int, int]) -> None:
        top, left = corner
        target = result[top : top + high, left : left + wide]
        rows, columns = (
            _mirrored(start - margin, -(-(size + margin) // STRIDE) * STRIDE + margin, length)
            for start, size, length in zip(corner, target.shape, (height, width), strict=False)
        )
        planes = _denoised(_whitened(pixels[np.ix_(rows, columns)], noise))
        inner = planes[:, margin:, margin:][:, : target.shape[0], : target.shape[1]]
        target[:] = unclipped.take((np.moveaxis(inner, 0, 2) * (noise * FINE) + 0.5).astype(np.int32), mode="clip")

    in_parallel(clean, list(product(range(0, height, high), range(0, width, wide))), progress)
    return result


def central_spectrum(pixels: Array, noise: float) -> TileSpectrum:
    height, width, channels = pixels.shape
    reach = TILE + PATCH_SIDES[channels] - 1
    rows, columns = (_mirrored((length - reach) // 2, reach, length) for length in (height, width))
    patches = _patch_matrices(_whitened(pixels[np.ix_(rows, columns)], noise))[0]
    values = np.linalg.svd(patches - patches.mean(axis=1, keepdims=True), compute_uv=False) / TILE
    beta = len(patches) / TILE**2
    shrunk = values * shrinkage(values**2, beta)
    return TileSpectrum(noise * values, noise * shrunk, noise * (1 + beta**0.5), patches.shape)


def _unclipped(noise: float) -> Array:
    """The level behind each mean. Noise that is cut off at 0 and 255 makes black lighter and white darker."""
    levels, offsets = np.arange(256), np.linspace(-4, 4, 201)
    means = np.average((levels[:, None] + noise * offsets).clip(0, 255), axis=1, weights=np.exp(-(offsets**2) / 2))
    table: Array = np.interp(np.arange(255 * FINE + 1) / FINE, means, levels).round().astype(np.uint8)
    return table


def _planes(pixels: Array) -> Array:
    """… × h × w × c pixels as … × c × h × w planes of brightness and colour differences."""
    return np.ascontiguousarray(np.moveaxis(pixels @ cosines(pixels.shape[-1]).T, -1, -3))


def _whitened(pixels: Array, noise: float) -> Array:
    return np.moveaxis(pixels, 2, 0).astype(np.float32, order="C") / np.float32(noise)


def _mirrored(start: int, count: int, length: int) -> Array:
    places = np.arange(start, start + count) % (2 * length)
    mirrored: Array = np.minimum(places, 2 * length - 1 - places)
    return mirrored


def _patch_matrices(band: Array) -> Array:
    """For each tile of a band one tile high, a matrix with a patch in each column."""
    tiles = sliding_window_view(band, band.shape[1], axis=2)[:, :, ::STRIDE].transpose(2, 0, 1, 3)
    return sliding_window_view(tiles, (TILE, TILE), axis=(2, 3)).reshape(len(tiles), -1, TILE**2)


def _denoised(planes: Array) -> Array:
    """Planes with noise of deviation 1. Each pixel is the mean of its estimates, tapered towards each tile's edge."""
    side, total = PATCH_SIDES[len(planes)], np.zeros_like(planes)
    reach = TILE + side - 1
    tops, lefts = (range(0, length - reach + 1, STRIDE) for length in planes.shape[1:])
    for top in tops:
        patches = _shrunk(_patch_matrices(planes[:, top : top + reach]))
        patches = patches.reshape(len(lefts), len(planes), side, side, TILE, TILE)
        tiles = np.zeros((len(lefts), len(planes), reach, reach), np.float32)
        for down, across in product(range(side), repeat=2):
            tiles[:, :, down : down + TILE, across : across + TILE] += patches[:, :, down, across]
        for left, tile in zip(lefts, tiles, strict=True):
            total[:, top : top + reach, left : left + reach] += tile
    weights, taper = [np.zeros(length, np.float32) for length in planes.shape[1:]], np.convolve(_TAPER, np.ones(side))
    for weight, starts in zip(weights, (tops, lefts), strict=True):
        for start in starts:
            weight[start : start + reach] += taper
    return total / np.outer(*weights)


def _shrunk(patches: Array) -> Array:
    """Drop the singular vectors below the noise floor, and fade the rest wherever in the tile they hold only noise."""
    count, size, columns = patches.shape
    means = patches.mean(axis=2, keepdims=True)
    patches = patches - means
    energies, vectors = np.linalg.eigh(patches @ patches.mT / columns)
    factors = shrinkage(energies, size / columns)
    rank = max(int(np.count_nonzero(factors, axis=1).max()), 1)
    vectors, factors = np.ascontiguousarray(vectors[..., -rank:]), factors[:, -rank:, None]
    scores = vectors.mT @ patches
    local = (_NEIGHBOURS @ np.square(scores).reshape(-1, TILE, TILE)).reshape(-1, TILE) @ _NEIGHBOURS.T
    trust = np.square(local.reshape(count, rank, columns) + 1e-6) * factors
    taper = np.outer(_TAPER, _TAPER).ravel()
    scores *= trust / (trust + HALF_KEPT) * taper
    tapered: Array = np.concatenate([vectors, means], axis=2) @ np.concatenate(
        [scores, np.broadcast_to(taper, (count, 1, columns))], axis=1
    )
    return tapered
