"""How close two 8-bit pictures of one shape, h × w × c, are."""

import numpy as np
from numpy.typing import ArrayLike

from svdlab.core.arrays import Array
from svdlab.progress import Progress, silent

BAND = 128  # rows at a time, so that memory does not grow with the picture
WINDOW = 7


def difference(a: Array, b: Array) -> Array:
    """|a − b|, which plain subtraction of 8-bit values would wrap."""
    distance: Array = np.maximum(a, b) - np.minimum(a, b)
    return distance


def mse(a: Array, b: Array) -> float:
    bands = (difference(a[top : top + BAND], b[top : top + BAND]) for top in range(0, len(a), BAND))
    if a.dtype != np.uint8:
        return sum(float(np.square(band).sum(dtype=float)) for band in bands) / a.size
    return sum(int(np.square(band, dtype=np.uint16).sum(dtype=np.uint64)) for band in bands) / a.size


def decibels(mean_squared_error: ArrayLike) -> Array:
    """The PSNR of an MSE; infinite for none."""
    with np.errstate(divide="ignore"):
        return np.asarray(10 * np.log10(255**2 / np.asarray(mean_squared_error, float)))


def psnr(a: Array, b: Array) -> float:
    return float(decibels(mse(a, b)))


def ssim(a: Array, b: Array, *, progress: Progress = silent) -> float | None:
    """Wang et al.'s (2004) structural similarity over 7 × 7 windows; None for a picture smaller than one."""
    from skimage.metrics import structural_similarity

    if min(a.shape[:2]) < WINDOW:
        return None
    rows, total = len(a) - WINDOW + 1, 0.0
    for top in range(0, rows, BAND):
        progress(top, rows)
        first, second = (pixels[top : top + BAND + WINDOW - 1].astype(np.float32) for pixels in (a, b))
        score = structural_similarity(first, second, win_size=WINDOW, data_range=255, channel_axis=2)
        total += float(score) * min(BAND, rows - top)
    return total / rows
