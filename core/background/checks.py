"""Whether a clip is of the kind that the models assume: a fixed camera, and things that keep moving."""

import numpy as np
from scipy import fft

from svdlab.core.arrays import Array
from svdlab.core.background import morphology
from svdlab.core.yuv import Grid

TILES, PAIRS = 3, 8

# A correlation peak counts from this many deviations above chance, and a shift from this many pixels.
CLEAR_PEAK, SHIFT = 8, 2

# In levels, a few times the noise; and the share of the frame from which a thing is worth a note.
UNCHANGED, SMALLEST = 10, 0.002


def camera_moves(samples: Array, grid: Grid) -> bool:
    """Whether most tiles shift between samples: near ones show a pan or a shake, and far ones a drift."""
    height, width = grid.height // TILES, grid.width // TILES
    if min(height, width) < 8 * SHIFT:
        return False
    tiles = grid.luma(samples)[:, : TILES * height, : TILES * width].reshape(-1, TILES, height, TILES, width)
    for lag in 1, len(samples) // 3:
        firsts = np.unique(np.linspace(0, len(samples) - lag - 1, PAIRS).astype(int))
        before, after = (_centred(tiles[at].swapaxes(2, 3)) for at in (firsts, firsts + lag))
        if np.mean(_shifted(before, after) | _unrelated(before, after)) >= 1 / 3:
            return True
    return False


def has_stationary_object(samples: Array, masks: Array, grid: Grid) -> bool:
    """Whether a region of foreground is still there, and unchanged, an eighth of the clip later.

    Then the scene has two lasting states, and nothing in the clip says which of them is the background.
    """
    lag, luma, masks = max(len(samples) // 8, 2), grid.luma(samples)[:, ::2, ::2].astype(np.int16), masks[:, ::2, ::2]
    labels, count = morphology.labelled(masks[lag:] | masks[:-lag])
    resting = masks[lag:] & masks[:-lag] & (np.abs(luma[lag:] - luma[:-lag]) < UNCHANGED)
    rests, sizes = np.bincount(labels[resting], minlength=count + 1), np.bincount(labels.ravel())
    return bool(np.any((rests > 0.8 * sizes) & (sizes > SMALLEST * masks[0].size)))


def _centred(tiles: Array) -> Array:
    centred: Array = tiles - tiles.mean(axis=(-2, -1), keepdims=True, dtype=np.float32)
    return centred


def _unrelated(before: Array, after: Array) -> Array:
    """Whether most tiles of each pair show something else altogether, as when the camera is carried about."""
    shared, first, second = (
        (a * b).mean(axis=(-2, -1)) for a, b in ((before, after), (before, before), (after, after))
    )
    changed = (np.minimum(first, second) > (UNCHANGED / 2) ** 2) & (shared < 0.3 * np.sqrt(first * second))
    most: Array = changed.mean(axis=(1, 2)) > 0.6
    return most


def _shifted(before: Array, after: Array) -> Array:
    """Whether more tiles of each pair clearly shifted than clearly did not, by phase correlation."""
    height, width = before.shape[-2:]
    window = np.outer(np.hanning(height), np.hanning(width)).astype(np.float32)
    first, second = fft.rfft2(before * window), fft.rfft2(after * window)
    cross = first * second.conj()
    # Only half whitened, or the codec's own fixed grid of blocks would make the peak.
    surface = fft.irfft2(cross / np.sqrt(np.abs(cross) + 1), (height, width)).reshape(len(before), TILES**2, -1)
    down, across = np.divmod(surface.argmax(axis=-1), width)
    far = np.hypot(np.minimum(down, height - down), np.minimum(across, width - across)) >= SHIFT
    clear = surface.max(axis=-1) > CLEAR_PEAK * surface.std(axis=-1)
    most: Array = (clear & far).sum(axis=1) > np.maximum((clear & ~far).sum(axis=1), TILES)
    return most
