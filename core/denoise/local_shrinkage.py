"""The first pass: shrink the singular values of the patches in each small tile."""

from itertools import product

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from svdlab.core.arrays import Array
from svdlab.core.denoise.model import Noise

TILE = 40  # patches a side in one matrix
STRIDE = 36
HALF_KEPT = 2.5  # the squared local energy, in noise variances, at which a coefficient is halved

_TAPER = np.sin(np.pi * (np.arange(TILE, dtype=np.float32) + 0.5) / TILE)
# Orthonormal rows for a level and two slopes. With the level alone, a gentle gradient would turn into steps.
TRENDS = np.vstack([np.ones(TILE**2), np.indices((TILE, TILE)).reshape(2, -1) - (TILE - 1) / 2]).astype(np.float32)
TRENDS /= np.linalg.norm(TRENDS, axis=1, keepdims=True)
_NEIGHBOURS = (np.abs(np.subtract.outer(np.arange(TILE), np.arange(TILE))) <= 1).astype(np.float32)
_NEIGHBOURS /= _NEIGHBOURS.sum(axis=1, keepdims=True)


def shrinkage(energies: Array, beta: float) -> Array:
    """Gavish and Donoho's (2017) optimal factor for singular values whose squares, in noise units, are `energies`."""
    edge = (1 + beta**0.5) ** 2
    above = np.maximum(energies, edge)
    return np.where(energies > edge, np.sqrt(np.maximum((above - beta - 1) ** 2 - 4 * beta, 0)) / above, 0)


def patch_matrices(band: Array) -> Array:
    """For each tile of a band one tile high, a matrix with a patch in each column."""
    tiles = sliding_window_view(band, band.shape[1], axis=2)[:, :, ::STRIDE].transpose(2, 0, 1, 3)
    return sliding_window_view(tiles, (TILE, TILE), axis=(2, 3)).reshape(len(tiles), -1, TILE**2)


def local_shrinkage(planes: Array, noise: Noise) -> Array:
    """Denoise c × h × w planes. A pixel is the mean of its estimates, tapered at each tile's edge."""
    side, total = noise.side, np.zeros_like(planes)
    reach = TILE + side - 1
    tops, lefts = (range(0, length - reach + 1, STRIDE) for length in planes.shape[1:])
    for top in tops:
        patches = _shrunk(patch_matrices(planes[:, top : top + reach]), noise)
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


def _shrunk(patches: Array, noise: Noise) -> Array:
    """Drop the singular vectors below the noise floor, and fade the rest wherever in the tile they hold only noise."""
    count, size, columns = patches.shape
    trends = patches @ TRENDS.T
    patches -= trends @ TRENDS
    gains = noise.gain_at(trends[..., :1].mean(axis=1, keepdims=True) / TILE)
    energies, vectors = np.linalg.eigh(
        noise.whitening @ (patches @ patches.mT / (columns * gains**2)) @ noise.whitening
    )
    factors = shrinkage(energies, size / columns)
    rank = max(int(np.count_nonzero(factors, axis=1).max()), 1)
    vectors, factors = np.ascontiguousarray(vectors[..., -rank:]), factors[:, -rank:, None]
    scores = (noise.whitening @ vectors / gains).mT @ patches
    local = (_NEIGHBOURS @ np.square(scores).reshape(-1, TILE, TILE)).reshape(-1, TILE) @ _NEIGHBOURS.T
    trust = np.square(local.reshape(count, rank, columns) + 1e-6)
    trust *= factors
    trust /= trust + HALF_KEPT
    scores *= trust
    scores *= (taper := np.outer(_TAPER, _TAPER).ravel())
    tapered: Array = np.concatenate([noise.colouring @ vectors * gains, trends], axis=2) @ np.concatenate(
        [scores, np.broadcast_to(TRENDS * taper, (count, *TRENDS.shape))], axis=1
    )
    return tapered
