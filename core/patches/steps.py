"""The quantiser's step sizes, and the search for the one that meets a limit on bytes or on error."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from svdlab.core.arrays import Array
from svdlab.core.patches.transform import SIDE, cosines, forward

OCTAVE = 2048  # indices from one step to its double
FINEST_STEP = 1 / 16
COARSEST = 24 * OCTAVE  # rounds every coefficient to zero

# Bytes, or the sum of the squared errors.
Measure = Literal["bytes", "error"]

# About how many times the measure doubles when the step does.
SLOPES: dict[Measure, float] = {"bytes": -1.1, "error": 1.4}
MOST_TRIES = 14
SAMPLED_PATCHES = 300


def step_at(index: int) -> float:
    return float(FINEST_STEP * 2 ** (index / OCTAVE))


def step_index(step: float) -> int:
    return round(math.log2(step / FINEST_STEP) * OCTAVE)


def search(amount_at: Callable[[int], float], measure: Measure, limit: float, slack: float, start: int) -> int | None:
    """An index whose amount is within the limit, and within `slack` of it if there is one; None if none is found.

    A secant search on logarithms, which falls back on halving: flat pictures and rounding make the amount jump.
    """
    slope, aim = SLOPES[measure] / OCTAVE, math.log2(max(limit - slack / 2, 0) + 0.5)
    safer = -1 if slope > 0 else 1
    index, within, beyond, last, tries = start, None, None, None, 0
    while True:
        amount, tries = amount_at(index), tries + 1
        if amount <= limit:
            within = index
            if 0 < limit - slack <= amount:
                return index
        else:
            beyond = index
        miss = math.log2(amount + 0.5) - aim
        if last is not None:
            secant = (miss - last[1]) / (index - last[0])
            slope = secant if secant / slope > 0.25 else slope / 4
        last = index, miss
        if within is not None and beyond is not None:
            low, high = sorted((within, beyond))
            if high - low <= (2 if limit else OCTAVE // 4) or tries >= MOST_TRIES:
                return within
            index = round(index - miss / slope)
            index = index if low < index < high and limit and tries % 5 else (low + high) // 2
        else:
            stride = round(min(max(abs(miss / slope), 2**tries), 4 * OCTAVE)) if limit else tries * OCTAVE // 2
            index = min(max(index + stride * (safer if within is None else -safer), 0), COARSEST)
            if index == last[0]:
                return within


@dataclass(frozen=True, eq=False)
class Forecast:
    """Roughly what a step will give, from the squared cosine coefficients of a few of the patches."""

    squares: Array
    weights: Array

    @classmethod
    def of(cls, tiles: Sequence[Array]) -> "Forecast":
        squares = [_sampled_squares(tile) for tile in tiles]
        weights = [np.full(len(part), tile.size / len(part)) for tile, part in zip(tiles, squares, strict=True)]
        return cls(np.concatenate(squares), np.concatenate(weights).astype(np.float32))

    def amount(self, measure: Measure, index: int) -> float:
        """The constants are fitted to photos."""
        step = step_at(index)
        squares = self.squares / np.float32(step**2)
        if measure == "bytes":
            return float(np.log2(3 + squares[squares > 0.3]) @ self.weights[squares > 0.3]) * 0.21
        return float(np.where(squares > 0.4, 0.085, squares) @ self.weights) * step**2 * 0.9

    def index_for(self, measure: Measure, limit: float) -> int:
        found = search(lambda index: self.amount(measure, index), measure, limit, limit / 100, step_index(16))
        return min(max(found or 0, step_index(0.25)), step_index(256))


def _sampled_squares(pixels: Array) -> Array:
    """Patches in every n-th row and column of them. A patch's mean counts as its difference from the next."""
    height, width, channels = pixels.shape
    stride = max(round(math.sqrt(height * width / SAMPLED_PATCHES) / SIDE), 1)
    rows, columns = (np.flatnonzero(np.arange(length) // SIDE % stride == 0) for length in (height, width))
    planes = np.moveaxis(pixels[rows][:, columns] @ cosines(channels).T, 2, 0)
    coefficients = np.array([forward(plane, lapped=False) for plane in planes])
    coefficients[:, 0, 0] = np.diff(coefficients[:, 0, 0], append=coefficients[:, 0, 0, :, -1:]) / (2 * stride)
    squares: Array = np.square(coefficients).ravel()
    return squares
