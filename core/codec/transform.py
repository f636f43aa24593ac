"""A plane as the lapped cosine coefficients of its patches, indexed [u, v, patch row, patch column]."""

from functools import cache

import numpy as np

from svdlab.core.arrays import Array

SIDE = 8
HALF = SIDE // 2
LAPPING = 1.35  # Tran's scale: higher lets a patch fade further into its neighbours

Shape = tuple[int, int]


@cache
def cosines(size: int) -> Array:
    """The orthonormal DCT-II, a vector a row."""
    matrix = np.cos(np.pi * np.outer(np.arange(size), np.arange(size) + 0.5) / size)
    unit: Array = matrix / np.linalg.norm(matrix, axis=1, keepdims=True)
    return unit.astype(np.float32)


def _border_filter() -> Array:
    """The pre-filter of Tran, Liang and Tu's (2003) time-domain lapped transform, for the 8 samples at a border."""
    same, mirror, centres = np.eye(HALF), np.eye(HALF)[::-1], np.arange(HALF) + 0.5
    fourth = np.sqrt(2 / HALF) * np.cos(np.pi * np.outer(centres, centres) / HALF)
    butterfly, middle = np.block([[same, mirror], [mirror, -same]]), np.eye(SIDE)
    middle[HALF:, HALF:] = mirror @ cosines(HALF).T @ np.diag([LAPPING, 1, 1, 1]) @ fourth @ mirror
    matrix: Array = butterfly @ middle @ butterfly / 2
    return matrix


SHARPEN = _border_filter().astype(np.float32)
BLEND = np.linalg.inv(_border_filter()).astype(np.float32)


def grid(shape: Shape) -> tuple[int, int, int, int]:
    """The shape of a plane's coefficients. A plane thinner than a patch has thinner patches."""
    height, width = shape
    return min(height, SIDE), min(width, SIDE), -(-height // SIDE), -(-width // SIDE)


def pyramid(shape: Shape) -> list[Shape]:
    """The shapes of a plane, of its patches' means, of their patches' means, and so on up to a single patch."""
    means = grid(shape)[2:]
    return [shape] if means == (1, 1) else [shape, *pyramid(means)]


def forward(plane: Array, lapped: bool) -> Array:
    high, wide, rows, columns = grid(plane.shape)
    plane = np.pad(plane, ((0, rows * high - plane.shape[0]), (0, columns * wide - plane.shape[1])), "edge")
    if lapped:
        _filter_borders(plane, SHARPEN)
    down = (cosines(high) @ plane.reshape(rows, high, -1)).reshape(rows, high, columns, wide)
    coefficients: Array = cosines(wide) @ down.transpose(1, 0, 2, 3).reshape(high, -1, wide).mT
    return coefficients.reshape(high, wide, rows, columns)


def inverse(coefficients: Array, shape: Shape, lapped: bool) -> Array:
    high, wide, rows, _ = coefficients.shape
    across = (coefficients.reshape(high, wide, -1).mT @ cosines(wide)).reshape(high, rows, -1)
    plane: Array = (cosines(high).T @ across.transpose(1, 0, 2)).reshape(rows * high, -1)
    if lapped:
        _filter_borders(plane, BLEND)
    return plane[: shape[0], : shape[1]]


def _filter_borders(plane: Array, matrix: Array) -> None:
    height, width = plane.shape
    if height > SIDE:
        plane[HALF:-HALF] = (matrix @ plane[HALF:-HALF].reshape(-1, SIDE, width)).reshape(-1, width)
    if width > SIDE:
        plane[:, HALF:-HALF] = (plane[:, HALF:-HALF].reshape(-1, SIDE) @ matrix.T).reshape(height, -1)


# Offsets of the patch grid, down and across, none of which shares a border with the codec's own.
SHIFTS = ((2, 6), (4, 4), (6, 2))


def ringing(plane: Array, threshold: float) -> Array:
    """What the small coefficients of shifted patches hold, on average: real detail stays large under a shift.

    The split is continuous, so that a machine that rounds differently gets nearly the same pixels.
    """
    height, width = plane.shape
    padded = np.pad(plane, ((SIDE, SIDE + -height % SIDE), (SIDE, SIDE + -width % SIDE)), "edge")
    rows, columns = padded.shape[0] - SIDE, padded.shape[1] - SIDE
    total, matrix = np.zeros_like(plane), cosines(SIDE)
    for top, left in SHIFTS:
        window = padded[top : top + rows, left : left + columns].reshape(-1, SIDE, columns)
        spectra = (matrix @ window).reshape(-1, SIDE) @ np.ascontiguousarray(matrix.T)
        divisor = spectra * np.float32(1 / threshold)
        divisor *= divisor
        divisor += 1e-12  # or flat areas fill with subnormal numbers, which are many times as slow
        divisor *= divisor
        divisor += 1
        spectra /= divisor
        spectra.reshape(-1, SIDE, columns)[:, 0, ::SIDE] = 0
        small = (matrix.T @ (spectra @ matrix).reshape(-1, SIDE, columns)).reshape(rows, columns)
        total += small[SIDE - top :, SIDE - left :][:height, :width]
    return total / len(SHIFTS)
