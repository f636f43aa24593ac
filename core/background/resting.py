"""Things that rest. Of a region's two lasting states, the background is the one that continues its surroundings."""

import cv2
import numpy as np

from svdlab.core.arrays import Array, eight_bit
from svdlab.core.background import morphology
from svdlab.core.background.frames import median_where
from svdlab.core.yuv import Grid

# In levels: a change that is clearly a thing, and one that is a few times the noise.
CHANGED, UNCHANGED = 16, 10
# The share of the frame from which a region counts, and the share of a region that must stay as it is.
SMALLEST, STEADY = 0.002, 0.8
# A state is the background if the edges along the region's border are this much weaker in it than in the other.
WEAKER = 0.7
# The share of the samples that a thing must cover to have rested, and not only to have passed slowly.
LONG = 0.4


def without_rests(samples: Array, centre: Array, grid: Grid) -> tuple[Array, bool]:
    """Correct the `centre` of evenly lit samples wherever they show what lies behind a thing that is part of it.

    Also tell whether anything rests. Regions are compared at half size.
    """
    pictures, usual = _halved(samples, grid), _halved(eight_bit(centre[None]), grid)
    changed, smallest = _changed(pictures, usual), max(SMALLEST * grid.pixels / 4, 9)
    uncovered, has_rests = _uncovered(pictures, usual, changed, smallest)
    if (showing := uncovered.any(axis=(1, 2))).any():
        # Where a region mostly differs from the centre, the centre's thing only passed.
        rested = uncovered.any(axis=0) & (changed.mean(axis=0) < 1 - LONG)
        has_rests |= int(morphology.box(rested[None], 3, np.logical_and).sum()) > smallest / 2
        shown = grid.spread(morphology.doubled(morphology.dilate(uncovered[showing], 5)))
        places, centre = np.flatnonzero(shown.any(axis=0)), centre.copy()
        centre[places] = median_where(samples[showing][:, places].T, shown[:, places].T)
        changed = _changed(pictures, _halved(eight_bit(centre[None]), grid))
    return centre, bool(has_rests or _stays(pictures, changed, smallest))


def _changed(pictures: Array, usual: Array) -> Array:
    return morphology.majority(_distance(pictures, usual) > CHANGED, 3)


def _uncovered(pictures: Array, usual: Array, changed: Array, smallest: float) -> tuple[Array, bool]:
    """Mark the steady regions that fit their surroundings better than `usual` does.

    Also tell whether the clip starts or ends on one that fits about as well, so that either might be the background.
    """
    steady = changed[1:] & changed[:-1] & (_distance(pictures[1:], pictures[:-1]) < UNCHANGED)
    uncovered, is_undecided = np.zeros_like(changed), False
    for at in np.flatnonzero(np.count_nonzero(steady, axis=(1, 2)) > STEADY * smallest):
        count, labels, boxes, _ = cv2.connectedComponentsWithStats((changed[at] | changed[at + 1]).view(np.uint8))
        sizes, stays = boxes[:, cv2.CC_STAT_AREA], np.bincount(labels[steady[at]], minlength=count)
        for label in np.flatnonzero((sizes > smallest) & (stays > STEADY * sizes)):
            left, top, width, height, _ = boxes[label]
            part = np.s_[..., max(top - 2, 0) : top + height + 2, max(left - 2, 0) : left + width + 2]
            region, near = labels[part] == label, pictures[part]
            own, other = (_border_strength(picture, region) for picture in (near[at], usual[0][part]))
            # What looks the same before and after has more likely been visited than taken away and put back.
            comes_back = (_distance(near[[0, -1]], near[at][None])[:, region] < UNCHANGED).mean(axis=1).min() > STEADY
            if own < other * (1 if comes_back else WEAKER):
                uncovered[at : at + 2][part] |= region
            else:
                is_undecided |= own * WEAKER < other and at in (0, len(steady) - 1)
    return uncovered, is_undecided


def _stays(pictures: Array, changed: Array, smallest: float) -> bool:
    """Tell whether a changed region is still there, and the same, an eighth of the clip later."""
    # The rim is left out: in aligned frames it is often filled in, and then differs steadily under uneven light.
    rows, columns = (slice(side // 20, side - side // 20) for side in changed.shape[1:])
    pictures, changed, lag = pictures[..., rows, columns], changed[:, rows, columns], max(len(pictures) // 8, 2)
    steady = changed[lag:] & changed[:-lag] & (_distance(pictures[lag:], pictures[:-lag]) < UNCHANGED)
    likely = np.count_nonzero(steady, axis=(1, 2)) > STEADY * smallest
    if not likely.any():
        return False
    labels, count = morphology.labelled((changed[lag:] | changed[:-lag])[likely])
    stays, sizes = np.bincount(labels[steady[likely]], minlength=count + 1), np.bincount(labels.ravel())
    return bool(np.any((stays > STEADY * sizes) & (sizes > smallest)))


def _halved(frames: Array, grid: Grid) -> Array:
    """Return n × 3 × h/2 × w/2."""
    luma = cv2.resize(grid.luma(frames).reshape(-1, grid.width), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return np.concatenate([luma.reshape(len(frames), 1, grid.height // 2, -1), grid.chroma(frames)], axis=1)


def _distance(first: Array, second: Array) -> Array:
    largest: Array = (np.maximum(first, second) - np.minimum(first, second)).max(axis=1)
    return largest


def _border_strength(picture: Array, region: Array) -> float:
    border = morphology.dilate(region[None], 3)[0] & morphology.dilate(~region[None], 3)[0]
    edges = morphology.box(picture, 3, np.maximum) - morphology.box(picture, 3, np.minimum)
    return float(edges.max(axis=0)[border].mean()) if border.any() else 0
