"""Tiles: the parts of a picture that are coded each by itself, so that memory does not grow with the picture."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from svdlab.core.arrays import Array
from svdlab.core.codec import transform
from svdlab.core.codec.basis import Rotation, jacobi, rotated
from svdlab.core.codec.contexts import LARGEST, around
from svdlab.core.codec.steps import FINEST_STEP
from svdlab.core.codec.transform import SIDE, Shape

TILE_SIDE = 1024
MID_GREY = 128

SMOOTHING_THRESHOLD = 1 / 3  # in steps
WHOLE_SMOOTHING = 16

# The rest steers the encoder alone.
ROTATION_PRICE = 40  # bits: a rotation is stored in 19, and saves less than Gaussian theory promises
FAINT = 0.1  # a variance, in steps², that is mostly rounded to zero
LAPPING_ALLOWANCE = 1.05  # lapped coefficients are larger, and their errors smaller, than `_cost` takes them for
ROUNDING = 0.45
# The least size that is not rounded to zero, by how many large coefficients are near: a lone ±1 is dear to code.
DEAD_ZONE = 0.55 + 0.9 / (2 + np.arange(32, dtype=np.float32))
LARGE = 0.75

Window = tuple[slice, slice]


def windows(height: int, width: int) -> list[Window]:
    """Nearly equal tiles of at most a megapixel, row by row."""

    def cuts(length: int, across: int) -> list[slice]:
        count = -(-length // max(TILE_SIDE, TILE_SIDE**2 // across))
        size = SIDE * -(-length // (SIDE * count))
        return [slice(start, min(start + size, length)) for start in range(0, length, size)]

    return [(rows, columns) for rows in cuts(height, width) for columns in cuts(width, height)]


@dataclass(frozen=True, eq=False)
class Plane:
    """One colour component. `levels` holds the coefficients of each shape of `transform.pyramid`.

    Each level's means are in the next, and the last one's is `mean`, in finest steps, so that flat colour stays exact.
    """

    rotations: tuple[Rotation, ...]
    levels: tuple[Array, ...]
    mean: int = 0
    smoothing: int = 0

    @property
    def basis(self) -> Array:
        """The basis in cosine coordinates, a vector a row."""
        return rotated(self.rotations, self.levels[0].shape[0] * self.levels[0].shape[1])


@dataclass(frozen=True, eq=False)
class Tile:
    """Coefficients, in units of `step`: real numbers from `analyse`, and integers from `quantise`."""

    shape: Shape
    step: float
    lapped: bool
    colour: tuple[Rotation, ...]
    planes: tuple[Plane, ...]

    @property
    def colours(self) -> Array:
        """The colour of each plane, as a row."""
        return _colour_basis(self.colour, len(self.planes))


def blank(shape: tuple[int, ...], step: float) -> Tile:
    """A mid-grey tile of h × w × c pixels."""
    height, width, channels = shape
    grids = [transform.grid(level) for level in transform.pyramid((height, width))]
    planes = (Plane((), tuple(np.zeros(grid, np.int32) for grid in grids)) for _ in range(channels))
    return Tile((height, width), step, False, (), tuple(planes))


def analyse(pixels: Array, step: float) -> Tile:
    """Find the bases of h × w × c pixels, as precisely as pays at about this step."""
    height, width, channels = pixels.shape
    flat = pixels.reshape(-1, channels).T.astype(np.float32, order="C") - MID_GREY
    colour = _colour_rotations(flat, step)
    components = (_colour_basis(colour, channels) @ flat).reshape(channels, height, width)
    lapped = _cost(components[0], True, step) <= LAPPING_ALLOWANCE * _cost(components[0], False, step)
    return Tile((height, width), 1.0, lapped, colour, tuple(_analysed(plane, lapped, step) for plane in components))


def quantise(tile: Tile, step: float) -> Tile:
    planes = (
        replace(plane, levels=tuple(_rounded(level * np.float32(tile.step / step)) for level in plane.levels))
        for plane in tile.planes
    )
    return replace(tile, step=step, planes=tuple(planes))


def restore(tile: Tile) -> Array:
    """The decoded pixels."""
    planes = [
        rough - _ringing(rough, tile.step) * (plane.smoothing / WHOLE_SMOOTHING) if plane.smoothing else rough
        for plane, rough in zip(tile.planes, _rough_planes(tile), strict=True)
    ]
    return _pixels(planes, tile.colours)


def tune_smoothing(tile: Tile, original: Array) -> tuple[Tile, Array]:
    """The tile with the smoothing that comes closest to the original, by least squares, and its decoded pixels."""
    targets = tile.colours @ (original.reshape(-1, len(tile.planes)).T.astype(np.float32, order="C") - MID_GREY)
    tuned, planes = [], []
    for plane, rough, target in zip(tile.planes, _rough_planes(tile), targets, strict=True):
        ringing = _ringing(rough, tile.step)
        share = np.einsum("ij,ij", ringing, rough - target.reshape(tile.shape)) / (np.square(ringing).sum() + 1)
        smoothing = int(np.clip(round(share * WHOLE_SMOOTHING), 0, 2 * WHOLE_SMOOTHING))
        tuned.append(replace(plane, smoothing=smoothing))
        planes.append(rough - ringing * (smoothing / WHOLE_SMOOTHING))
    return replace(tile, planes=tuple(tuned)), _pixels(planes, tile.colours)


def _colour_basis(rotations: tuple[Rotation, ...], channels: int) -> Array:
    basis: Array = rotated(rotations, channels) @ transform.cosines(channels)
    return basis


def _colour_rotations(flat: Array, step: float) -> tuple[Rotation, ...]:
    """Find the colours' rotations from differences between nearby pixels, since it is detail that takes the bytes."""
    if flat.shape[1] <= 2:
        return ()
    detail = transform.cosines(len(flat)) @ (flat[:, 2::5] - flat[:, :-2:5])
    return jacobi(detail, FAINT * step**2, ROTATION_PRICE)


def _cost(plane: Array, lapped: bool, step: float) -> float:
    """Estimate a number that grows with the bytes. Lapping helps photos, and blurs the sharp edges of drawings."""
    return float(np.log1p(np.square(transform.forward(plane, lapped) * (2 / step))).sum())


def _analysed(plane: Array, lapped: bool, step: float) -> Plane:
    levels = [transform.forward(plane, lapped)]
    for _ in transform.pyramid(plane.shape)[1:]:
        levels.append(transform.forward(levels[-1][0, 0], lapped))
    mean = round(levels[-1][0, 0, 0, 0] / FINEST_STEP)
    for level in levels:
        level[0, 0] = 0
    patches = levels[0].reshape(-1, levels[0][0, 0].size)
    # The entropy coder adapts to each patch's contrast, so strong patches must not outweigh the rest.
    contrast = np.sqrt(np.einsum("ij,ij->j", patches, patches) / len(patches) + 2 * FAINT * step**2)
    rotations = jacobi(patches / contrast, FAINT, ROTATION_PRICE)
    levels[0] = (rotated(rotations, len(patches)) @ patches).reshape(levels[0].shape)
    return Plane(rotations, tuple(levels), mean)


def _rounded(values: Array) -> Array:
    sizes = np.abs(values)
    large = (sizes > LARGE).view(np.uint8)
    company = around(large) + 2 * around(large.transpose(2, 3, 0, 1)).transpose(2, 3, 0, 1)
    company += around(company) >> 2
    kept = sizes > DEAD_ZONE.take(company)
    sizes += ROUNDING
    sizes *= kept
    whole: Array = np.copysign(np.minimum(sizes, LARGEST, out=sizes), values, out=sizes).astype(np.int32)
    return whole


def _rough_planes(tile: Tile) -> Iterator[Array]:
    for plane in tile.planes:
        means = np.full((1, 1), plane.mean * FINEST_STEP, np.float32)
        for shape, level in reversed(list(zip(transform.pyramid(tile.shape), plane.levels, strict=True))):
            values = level.astype(np.float32) * np.float32(tile.step)
            if shape == tile.shape and plane.rotations:
                values = (plane.basis.T @ values.reshape(-1, level[0, 0].size)).reshape(level.shape)
            values[0, 0] = means
            means = transform.inverse(values, shape, tile.lapped)
        yield means


def _ringing(rough: Array, step: float) -> Array:
    return transform.ringing(rough, SMOOTHING_THRESHOLD * step)


def _pixels(planes: list[Array], colours: Array) -> Array:
    mixed: Array = np.reshape(planes, (len(planes), -1)).T @ colours
    mixed += MID_GREY + 0.5
    return mixed.clip(0, 255, out=mixed).astype(np.uint8).reshape(*planes[0].shape, -1)
