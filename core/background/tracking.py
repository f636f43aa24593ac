"""A picture's pose against a reference: corners tracked by Lucas and Kanade's method, and a fit by RANSAC."""

from functools import cached_property

import cv2
import numpy as np

from svdlab.core.arrays import Array
from svdlab.core.background.poses import IDENTITY, coverage, warped

# Corners are taken evenly from CELLS × CELLS parts, and those that agree on a pose must lie in FEWEST_CELLS of them.
# Otherwise one richly textured thing that moves would pass for the scene.
CELLS, FEWEST_CELLS = 4, 5
FEWEST_CORNERS, LEAST_AGREEMENT, SMALLEST_SIDE = 12, 0.25, 48
# In pixels: how far a corner may lie from where the pose puts it.
TOLERANCE = 0.7
# A homography follows perspective, but also noise, so it must explain this many times the corners of a similarity.
PERSPECTIVE_GAIN = 1.1
# A turn or zoom under this share does not bend a corner's window enough to matter.
SLIGHT_TURN = 0.02


class Tracker:
    """Finds the poses of grey pictures of the reference's size."""

    def __init__(self, reference: Array, corners_a_cell: int = 8) -> None:
        self.reference = _evenly_lit(reference)
        self.corners = self._find_corners(corners_a_cell)

    @property
    def has_texture(self) -> bool:
        return self._is_spread(self.corners)

    def track(self, picture: Array, guess: Array = IDENTITY) -> Array | None:
        """Return the pose, if it is within some tens of pixels of `guess`."""
        if not self.has_texture:
            return None
        near = warped(_evenly_lit(picture), guess, cv2.INTER_LINEAR)
        stop = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 12, 0.03
        found, status, _ = cv2.calcOpticalFlowPyrLK(
            self.reference, near, self.corners, self.corners.copy(), winSize=(16, 16), maxLevel=3, criteria=stop
        )
        columns, rows = self.corners.astype(int).T
        visible = coverage(guess, near.shape)[rows, columns]
        kept = visible & (status.ravel() > 0)
        step = self._fit(self.corners[kept], found[kept], TOLERANCE, LEAST_AGREEMENT * visible.sum())
        return None if step is None else guess @ step

    def search(self, picture: Array, guess: Array = IDENTITY) -> Array | None:
        """Return the pose however far it is from `guess`, by matching ORB features where tracking fails."""
        pose = self.track(picture, guess)
        if pose is not None and np.abs(pose - guess)[:2, :2].max() < SLIGHT_TURN:
            return pose
        if pose is None and self.has_texture:
            (places, known), (others, seen) = self._features, _orb_features(_evenly_lit(picture))
            if len(places) and len(others):
                matches = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True).match(known, seen)
                pairs = places[[m.queryIdx for m in matches]], others[[m.trainIdx for m in matches]]
                pose = self._fit(*pairs, 4 * TOLERANCE, 0)
        # Tracking is more exact once the picture is turned and scaled like the reference.
        return None if pose is None else self.track(picture, pose)

    @cached_property
    def _features(self) -> tuple[Array, Array]:
        return _orb_features(self.reference)

    def _find_corners(self, most: int) -> Array:
        if min(self.reference.shape) < SMALLEST_SIDE:
            return np.empty((0, 2), np.float32)
        found = cv2.goodFeaturesToTrack(self.reference, 0, 0.02, max(self.reference.shape) / 50, blockSize=5)
        corners = np.empty((0, 2), np.float32) if found is None else found.reshape(-1, 2)
        cells = self._cells(corners)
        return np.concatenate([corners[cells == cell][:most] for cell in range(CELLS**2)])

    def _cells(self, points: Array) -> Array:
        cells: Array = (points * CELLS // self.reference.shape[::-1]).astype(int) @ [1, CELLS]
        return cells

    def _is_spread(self, points: Array) -> bool:
        return len(points) >= FEWEST_CORNERS and len(set(self._cells(points).tolist())) >= FEWEST_CELLS

    def _fit(self, before: Array, after: Array, tolerance: float, fewest: float) -> Array | None:
        if len(before) < FEWEST_CORNERS:
            return None
        similarity, agree = cv2.estimateAffinePartial2D(before, after, ransacReprojThreshold=tolerance)
        if similarity is None:
            return None
        pose: Array = np.vstack([similarity, IDENTITY[2]])
        if PERSPECTIVE_GAIN * agree.sum() < len(before):
            homography, more = cv2.findHomography(before, after, cv2.USAC_FAST, tolerance, maxIters=200)
            if homography is not None and more.sum() > PERSPECTIVE_GAIN * agree.sum():
                pose, agree = homography, more
        is_plausible = 0.25 < np.linalg.det(pose[:2, :2]) < 4
        return pose if is_plausible and agree.sum() >= fewest and self._is_spread(before[agree.ravel() > 0]) else None


def _evenly_lit(grey: Array) -> Array:
    """Divide by the local brightness, since tracking assumes that a corner keeps its own."""
    side = max(grey.shape) // 16 * 2 + 1
    return cv2.divide(grey, np.maximum(cv2.blur(grey, (side, side)), 1), scale=110)


def _orb_features(grey: Array) -> tuple[Array, Array]:
    points, descriptors = cv2.ORB.create(1000, edgeThreshold=15, fastThreshold=8).detectAndCompute(grey, None)
    return np.array([point.pt for point in points], np.float32), descriptors
