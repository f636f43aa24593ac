"""Masks at a clip's own size: exact outlines, and things too small for the working size."""

from dataclasses import dataclass

import cv2
import numpy as np

from svdlab.core.arrays import Array
from svdlab.core.background.poses import rescaled, resized, resized_frame, resized_mask, warped_frame
from svdlab.core.background.robust import RobustModel
from svdlab.core.yuv import Grid

# A small thing differs by this many times the noise, over SMALL_SIDE × SMALL_SIDE pixels, plus a share of the scene's
# own contrast there, since sharp edges flicker. It covers at most SMALL_AREA pixels of the working size.
SMALL_SCORE, SMALL_SIDE, EDGE_SHARE, SMALL_AREA = 8, 5, 0.4, 60
# In levels: an outline is not moved by a smaller difference, and a sample within it shows the background.
FAINT = 12


@dataclass(frozen=True, eq=False)
class Outliner:
    """`detail`, around 128, is what the background has at `grid`'s size and lacks at the model's."""

    model: RobustModel
    grid: Grid
    detail: Array
    thresholds: Array

    def mask(self, frame: Array, coordinates: Array, rough: Array, pose: Array | None, sensitivity: float) -> Array:
        """Refine the `rough` mask of a full-size frame. Both are in the frame's own view."""
        shape, thresholds = (self.grid.height, self.grid.width), self.thresholds
        expected = resized_frame(self.model.backgrounds(coordinates[None])[0], self.model.grid, self.grid)
        rows = expected.reshape(-1, self.grid.width)
        cv2.addWeighted(rows, 1, self.detail.reshape(rows.shape), float(coordinates[0]), -128.0 * coordinates[0], rows)
        if pose is not None:
            back = np.linalg.inv(rescaled(pose, rough.shape, shape))
            expected = warped_frame(expected, back, self.grid, cv2.INTER_LINEAR)
            thresholds = cv2.warpPerspective(thresholds, np.linalg.inv(back), shape[::-1], borderValue=(255,))
        difference = _difference(frame, expected, self.grid)
        clear = cv2.compare(cv2.blur(difference, (SMALL_SIDE,) * 2), _scaled(thresholds, 1 / sensitivity), cv2.CMP_GT)
        rough = rough | _small_things(clear, rough)
        return _outlined(rough, difference) if rough.any() else np.zeros(shape, bool)


def learn_outlines(model: RobustModel, frames: Array, grid: Grid) -> Outliner:
    """Learn the background's detail from a few full-size frames in the reference view, wherever they show it."""
    small, shape = np.stack([resized_frame(frame, grid, model.grid) for frame in frames]), (grid.height, grid.width)
    backgrounds = model.backgrounds(model.fit(small))
    total, counts = np.zeros(frames.shape[1], np.int16), np.zeros(frames.shape[1], np.uint8)
    for frame, own, background in zip(frames, small, backgrounds, strict=True):
        free = cv2.dilate(_difference(own, background, model.grid), _square(3)) < FAINT
        free = grid.spread(resized_mask(free, shape))
        total += (frame.astype(np.int16) - resized_frame(own, model.grid, grid)) * free
        counts += free
    detail = (total // np.maximum(counts, 1) + 128).clip(0, 255).astype(np.uint8)
    # The opening removes the trail that a small thing itself leaves in the noise.
    noise = cv2.dilate(cv2.morphologyEx(model.grid.luma(model.noise), cv2.MORPH_OPEN, _square(5)), _square(9))
    scene = cv2.addWeighted(resized(model.grid.luma(backgrounds[0]), shape), 1, grid.luma(detail), 1, -128)
    edges = cv2.morphologyEx(scene, cv2.MORPH_GRADIENT, _square(3))
    thresholds = cv2.addWeighted(resized(_scaled(noise, SMALL_SCORE), shape), 1, edges, EDGE_SHARE, 0)
    return Outliner(model, grid, detail, thresholds)


def _difference(first: Array, second: Array, grid: Grid) -> Array:
    """Return each pixel's largest difference, with chroma weighted as the model's noise floors weigh it."""
    planes = cv2.absdiff(first.reshape(-1, grid.width), second.reshape(-1, grid.width)).ravel()
    chroma = _scaled(cv2.max(*grid.chroma(planes)), 1.5)
    return cv2.max(grid.luma(planes), resized(chroma, (grid.height, grid.width)))


def _small_things(clear: Array, rough: Array) -> Array:
    """Return, at the working size, the small regions that clearly differ and lie apart from what is found already."""
    marks = np.zeros(rough.shape, np.uint8)
    rows, columns = np.divmod(np.flatnonzero(clear.view(bool)), clear.shape[1])
    marks[rows * rough.shape[0] // clear.shape[0], columns * rough.shape[1] // clear.shape[1]] = 1
    _, labels, statistics, _ = cv2.connectedComponentsWithStats(marks)
    kept = statistics[:, cv2.CC_STAT_AREA] <= SMALL_AREA
    kept[0] = kept[labels[cv2.dilate(rough.view(np.uint8), _square(7)).view(bool)]] = False
    small: Array = kept.take(labels.astype(np.intp))
    return small


def _outlined(rough: Array, difference: Array) -> Array:
    """Near the rough outline, put it where the contrast falls to half."""
    shape, plain = difference.shape, rough.view(np.uint8) * 255
    side = 4 * int(np.ceil(shape[1] / rough.shape[1])) + 1
    outer = resized(cv2.dilate(plain, _square(3)), shape)
    left, top, width, height = cv2.boundingRect(outer)
    part = np.s_[top : top + height, left : left + width]
    inner, enlarged = (resized(mask, shape)[part] > 127 for mask in (cv2.erode(plain, _square(5)), plain))
    peaks = cv2.dilate(difference[part], _square(side))
    sharp = np.where(peaks > 2 * FAINT, difference[part] > peaks // 2, enlarged)
    result = np.zeros(shape, bool)
    result[part] = cv2.medianBlur((inner | (sharp & (outer[part] > 127))).view(np.uint8), 3).view(bool)
    return result


def _scaled(picture: Array, factor: float) -> Array:
    return cv2.convertScaleAbs(picture, alpha=factor)


def _square(side: int) -> Array:
    return np.ones((side, side), np.uint8)
