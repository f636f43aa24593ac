"""Poses, and pictures warped by them. A pose is a 3 × 3 matrix from the reference view's pixels to a frame's."""

import cv2
import numpy as np

from svdlab.core.arrays import Array
from svdlab.core.yuv import Grid

IDENTITY = np.eye(3)
Shape = tuple[int, ...]


def rescaled(pose: Array, old: Shape, new: Shape) -> Array:
    """Return the same pose for pictures of another height and width."""
    down, across = new[0] / old[0], new[1] / old[1]
    scale = np.array([[across, 0, (across - 1) / 2], [0, down, (down - 1) / 2], [0, 0, 1]])
    result: Array = scale @ pose @ np.linalg.inv(scale)
    return result


def warped(picture: Array, pose: Array, interpolation: int = cv2.INTER_CUBIC) -> Array:
    """Bring a frame's picture into the reference view; the inverse pose takes it back. Edges repeat outwards."""
    if np.abs(pose - IDENTITY).max() < 1e-8:
        return picture
    size, flags = picture.shape[1::-1], interpolation | cv2.WARP_INVERSE_MAP
    return cv2.warpPerspective(picture, pose, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)


def warped_frame(frame: Array, pose: Array, grid: Grid, interpolation: int = cv2.INTER_CUBIC) -> Array:
    luma, chroma = grid.luma(frame), grid.chroma(frame)
    halved = rescaled(pose, luma.shape, chroma.shape[1:])
    planes = warped(luma, pose, interpolation), *(warped(plane, halved, cv2.INTER_LINEAR) for plane in chroma)
    return np.concatenate([plane.ravel() for plane in planes])


def coverage(pose: Array, shape: Shape) -> Array:
    """Mark the pixels of the reference view that a frame shows."""
    shown, fraction_bits = np.zeros(shape[:2], np.uint8), 4
    corners = cv2.perspectiveTransform(_corners((shape[0] - 1, shape[1] - 1)), np.linalg.inv(pose))
    outline = np.rint(corners.clip(-1e6, 1e6) * 2**fraction_bits).astype(np.int32)
    return cv2.fillConvexPoly(shown, outline, (1,), shift=fraction_bits).view(bool)


def displacement(pose: Array, shape: Shape) -> float:
    """Measure how far a pose moves the picture's corners on average, in pixels."""
    corners = _corners(shape)
    return float(np.linalg.norm(cv2.perspectiveTransform(corners, pose) - corners, axis=2).mean())


def resized(picture: Array, shape: Shape) -> Array:
    if picture.shape[:2] == shape[:2]:
        return picture
    method = cv2.INTER_AREA if shape[1] < picture.shape[1] else cv2.INTER_LINEAR
    return cv2.resize(picture, shape[1::-1], interpolation=method)


def resized_mask(mask: Array, shape: Shape) -> Array:
    return mask if mask.shape == shape else resized(mask.view(np.uint8) * 255, shape) > 127


def resized_frame(frame: Array, old: Grid, new: Grid) -> Array:
    planes = [resized(old.luma(frame), (new.height, new.width))]
    planes += [resized(plane, (new.height // 2, new.width // 2)) for plane in old.chroma(frame)]
    return np.concatenate([plane.ravel() for plane in planes])


def _corners(shape: Shape) -> Array:
    return np.array([[[0, 0], [shape[1], 0], [shape[1], shape[0]], [0, shape[0]]]], float)
