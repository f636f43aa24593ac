"""How much noise a picture has, and what clipping has done to it."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from svdlab.core.arrays import Array
from svdlab.core.codec.transform import cosines
from svdlab.core.denoise.camera_noise import camera_noise
from svdlab.core.denoise.model import Noise
from svdlab.core.parallel import single_threaded_blas

PATCH_SIDE, TILE = 6, 32
ROUNDING_NOISE = 12**-0.5  # what 8-bit pixels have at least
SAMPLED_TILES = 14  # a side, for the noise estimate
SMOOTHEST_SHARE = 0.15  # the share of those that it rests on
PLATEAU = 0.06  # a tile with this share of its pixels at its least or greatest level is clipped or drawn
LOW_BIAS = 1.05  # makes up for taking the smallest values of the plainest tiles; found on pure noise
# In a drawing most pixels equal their neighbours, as they may in a JPEG's smeared noise, and few differ faintly.
FLAT_SHARE, FAINT_SHARE, FAINT_STEP = 0.6, 0.05, 3
FINE = 16  # entries a level in the table that undoes clipping


@single_threaded_blas()
def measure_noise(pixels: Array) -> Noise:
    """Measure the noise as a camera's if it is smeared, and otherwise as white noise."""
    level = _white_level(pixels)
    return (camera_noise(pixels) if level else None) or Noise(level, pixels.shape[2])


def _white_level(pixels: Array) -> float:
    """White noise's deviation in levels, from the smallest singular values of the patches in the plainest tiles.

    It is the highest among brightness and the colour differences, and 0 for a drawing.
    """
    height, width, channels = pixels.shape
    side, high, wide = PATCH_SIDE, min(height, TILE), min(width, TILE)
    tops, lefts = (np.unique(np.linspace(0, room, SAMPLED_TILES, dtype=int)) for room in (height - high, width - wide))
    tiles = np.array([pixels[top : top + high, left : left + wide] for top in tops for left in lefts])
    extreme = (tiles == tiles.min(axis=(1, 2), keepdims=True)) | (tiles == tiles.max(axis=(1, 2), keepdims=True))
    telling = extreme.mean(axis=(1, 2, 3)) < PLATEAU
    planes = np.moveaxis((tiles[telling] if telling.mean() > SMOOTHEST_SHARE else tiles) @ cosines(channels).T, 3, 1)
    roughness = sum(np.square(np.diff(planes, axis=axis)).sum(axis=(1, 2, 3)) for axis in (2, 3))
    plainest = planes[np.argsort(roughness, kind="stable")[: int(SMOOTHEST_SHARE * len(planes)) + 1]].astype(float)
    steps = np.abs(np.diff(plainest)).max(axis=1)
    if np.mean(steps < 1e-3) > FLAT_SHARE and np.mean((steps > 1e-3) & (steps < FAINT_STEP)) < FAINT_SHARE:
        return 0.0
    patches = sliding_window_view(plainest.swapaxes(0, 1), (side, side), axis=(2, 3)).reshape(channels, -1, side**2)
    energies = np.linalg.eigvalsh(patches.mT @ patches / patches.shape[1])
    return max(LOW_BIAS * float(np.sqrt(energies[:, : side**2 // 3].mean(axis=1).clip(0).max())), ROUNDING_NOISE)


def unclipping_table(noise: float) -> Array:
    """The level behind each mean, in `FINE` steps.

    Noise that is cut off at 0 and 255 makes black lighter and white darker.
    """
    levels, offsets = np.arange(256), np.linspace(-4, 4, 201)
    means = np.average((levels[:, None] + noise * offsets).clip(0, 255), axis=1, weights=np.exp(-(offsets**2) / 2))
    table: Array = np.interp(np.arange(255 * FINE + 1) / FINE, means, levels)
    return table
