"""A camera's noise, which processing has smeared over pixels and colours, measured in a picture's plainest tiles."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from svdlab.core.arrays import Array
from svdlab.core.denoise.model import PATCH_SIDES, Noise

TILE, SAMPLED_TILES = 32, 32  # pixels a side in a tile, and the most tiles a side
CLIPPED_SHARE = 0.06  # of a tile's values at 0 or 255, above which it hides its noise
BANDS, BAND_TILES = 5, 12  # ranges of brightness, and the fewest tiles in one
MOST_VARIANCE_RATIO = 4  # between two of those ranges; more is texture
PLAIN_TILES = 64  # the most that the covariance is taken from
WHITE_SPREAD, TEXTURED_SPREAD, SMEARED_SPREAD = 1.6, 4, 16  # a median eigenvalue over a small one
SMEARED_BIAS = 2.5  # smeared noise varies more from tile to tile, so the plainest understate its variance by this
BLOTCHES = 0.3  # the variance of colour noise that is wider than a tile's surface lets through, as a share of the whole
EIGENVALUE_FLOOR = 0.5  # as a share of the mean: cameras smooth plain areas most, and leave finer noise near edges
HIDDEN_DEVIATION = 3.0  # levels that a camera has smoothed out of plain areas, and left elsewhere
SAFE_DEVIATION = 4.5  # levels that can be taken out of texture without visible loss


def camera_noise(pixels: Array) -> Noise | None:
    """Measure the noise in h × w × c pixels. Return None if it is white, or if no tile shows it."""
    channels = pixels.shape[2]
    brightness, residuals = _tiles(pixels)
    if not len(residuals):
        return None
    energies = np.square(residuals).mean(axis=(1, 2, 3))
    centres, ratios = _variance_by_brightness(brightness, energies)
    relative = np.interp(brightness, centres, ratios)
    chosen = np.flatnonzero(energies / relative <= 2 * np.quantile(energies / relative, 0.02))
    chosen = chosen[:: len(chosen) // PLAIN_TILES + 1]
    plain = residuals[chosen] / np.sqrt(relative[chosen])[:, None, None, None]

    covariance = _patch_covariance(plain)
    values = np.linalg.eigvalsh(covariance).clip(1e-6)
    finest = np.quantile(values, 0.1)
    spread = np.median(values) / finest
    # Smearing leaves little in the finest directions, so much there is white noise, even if texture adds to the spread.
    if spread < (TEXTURED_SPREAD if finest > SAFE_DEVIATION**2 else WHITE_SPREAD):
        return None
    # Up to a safe level the estimate is generous. Beyond it, it is close to the measurement, and must look like noise.
    smear = np.interp(spread, (WHITE_SPREAD, SMEARED_SPREAD), (0, 1))
    generous = np.sqrt(values.mean() * ratios * SMEARED_BIAS**smear + (smear * HIDDEN_DEVIATION) ** 2)
    measured = np.sqrt(values.mean() * np.sqrt(ratios * SMEARED_BIAS**smear))
    deviations = np.maximum(np.minimum(generous, SAFE_DEVIATION), _confidence(plain) * measured)
    typical = float(np.interp(np.median(brightness), centres, deviations))
    correlation = _widened(covariance / values.mean(), channels)
    return Noise(typical, channels, correlation, tuple(centres), tuple(deviations / typical))


def _tiles(pixels: Array) -> tuple[Array, Array]:
    """Sample unclipped tiles. Return each one's brightness, and its c × h × w values less a quadratic surface."""
    high, wide = (min(length, TILE) for length in pixels.shape[:2])
    tops, lefts = (
        np.linspace(0, length - side, min(4 * length // (3 * side), SAMPLED_TILES), dtype=int)
        for length, side in zip(pixels.shape, (high, wide), strict=False)
    )
    tiles = sliding_window_view(pixels, (high, wide), axis=(0, 1))[np.ix_(tops, lefts)]
    tiles = tiles.reshape(-1, pixels.shape[2], high * wide).astype(np.float32)
    unclipped = np.mean((tiles <= 0) | (tiles >= 255), axis=(1, 2)) < CLIPPED_SHARE
    tiles = tiles[unclipped & np.ptp(tiles, axis=2).any(axis=1)]  # a tile of one colour is drawn, as a border is
    y, x = np.indices((high, wide)).reshape(2, -1) / TILE
    surfaces = np.linalg.qr(np.stack([x**0, x, y, x * x, x * y, y * y], axis=1))[0].astype(np.float32)
    residuals = tiles - tiles @ surfaces @ surfaces.T
    return tiles.mean(axis=(1, 2)), residuals.reshape(-1, pixels.shape[2], high, wide)


def _variance_by_brightness(brightness: Array, energies: Array) -> tuple[Array, Array]:
    """Return the centres of some ranges of brightness, and the noise's variance in each over the least."""
    bands = np.array_split(np.argsort(brightness), np.clip(len(energies) // BAND_TILES, 1, BANDS))
    variances = np.array([np.quantile(energies[band], 0.05) for band in bands]) + 1e-6
    ratios = np.minimum(variances / variances.min(), MOST_VARIANCE_RATIO)
    return np.array([brightness[band].mean() for band in bands]), ratios


def _patch_covariance(tiles: Array) -> Array:
    channels, side = tiles.shape[1], PATCH_SIDES[tiles.shape[1]]
    patches = np.moveaxis(sliding_window_view(tiles, (side, side), axis=(2, 3)), 1, 3).reshape(-1, channels * side**2)
    covariance: Array = patches.T @ patches / len(patches)
    return covariance


def _confidence(tiles: Array) -> float:
    """Judge from 0 to 1 whether tiles hold noise, which is coloured or Gaussian. Texture is mostly neither."""
    luma = tiles.mean(axis=1)
    colour_share = 1 - np.square(luma).mean() / (np.square(tiles).mean() + 1e-12)
    squares = np.square(np.diff(luma, axis=1)) + 1e-6
    kurtosis = np.median(np.square(squares).mean(axis=(1, 2)) / squares.mean(axis=(1, 2)) ** 2)  # 3 if Gaussian
    return float(max(np.interp(colour_share, (0.1, 0.25), (0, 1)), np.interp(kurtosis, (3.3, 3.8), (1, 0))))


def _widened(correlation: Array, channels: int) -> Array:
    """Add the noise that plain tiles do not show: wide blotches of colour, and the fine grain near edges."""
    area = len(correlation) // channels
    blotches = np.kron(np.eye(channels) - 1 / channels, np.ones((area, area)))
    values, vectors = np.linalg.eigh(correlation + BLOTCHES * blotches)
    widened: Array = (vectors * values.clip(EIGENVALUE_FLOOR)) @ vectors.T
    return widened
