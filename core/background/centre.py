"""The centre of a clip's samples: the scene in even light, without what passes or rests in it."""

import cv2
import numpy as np

from svdlab.core.arrays import Array
from svdlab.core.background import morphology, resting
from svdlab.core.background.batches import by_parts
from svdlab.core.background.frames import median
from svdlab.core.background.lighting import black_frame, evenly_lit, lit_samples
from svdlab.core.yuv import Grid

# In levels: a smaller step is no change, or a plain thing that passes would be calmer than a textured scene.
FLICKER = 6


def find_centre(
    samples: Array, lights: Array, grid: Grid, chosen: Array | slice = np.s_[:]
) -> tuple[Array, Array, bool]:
    """Return the centre less black, each value's spread about it, and whether anything rests in the scene."""
    even = evenly_lit(samples, lights, grid)
    usual, spread = _stable_median(even[chosen], grid)
    centre, anything_rests = resting.without_rests(even, usual, grid)
    return centre - black_frame(grid), spread * (centre == usual), anything_rests


def has_rests(samples: Array, grid: Grid) -> bool:
    """Tell whether something rests in the samples, without learning the whole model."""
    return find_centre(*lit_samples(samples, grid), grid)[2]


def _stable_median(even: Array, grid: Grid) -> tuple[Array, Array]:
    """Each value's median over the quarter of the samples in which its surroundings change least, and its spread.

    A plain median fails wherever the traffic covers the road for half of the time.
    """
    calmest = max(len(even) // 4, min(len(even), 8))
    pictures = even[:, : grid.pixels]
    steps = cv2.subtract(cv2.absdiff(pictures[1:], pictures[:-1]), np.full_like(pictures[1:], FLICKER))
    steps = morphology.box(grid.luma(steps).astype(np.uint16), 11)
    changes = grid.spread(np.concatenate([steps[:1], steps]) + np.concatenate([steps, steps[-1:]]))

    def statistics(part: slice) -> Array:
        values = even[:, part].T.astype(np.int32, order="C")
        # Of equally calm samples the usual one wins. The value rides in the key's low byte, which spares an argsort.
        unusual = np.abs(values - median(values).astype(np.int32)[:, None])
        keys = (changes[:, part].T.astype(np.int32, order="C") + 4 * unusual) << 8 | values
        calm = np.sort(keys)[:, :calmest] & 255
        centre = median(calm)[:, None]
        every, still = (median(np.abs(group.astype(np.float32) - centre)) for group in (values, calm))
        return np.column_stack([centre, 1.4826 * np.minimum(every, 3 * still)])

    centre, spread = by_parts(statistics, even.shape[1], 4096).T
    return centre, spread
