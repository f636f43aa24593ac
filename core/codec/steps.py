"""The quantiser's step sizes, and the search for the one that meets a limit on bytes or on error."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from svdlab.core.arrays import Array
from svdlab.core.codec.transform import SIDE, cosines, forward

OCTAVE = 2048  # indices from one step to its double
FINEST_STEP = 1 / 16
COARSEST = 24 * OCTAVE  # rounds every coefficient to zero

# Bytes, or the sum of the squared errors.
Measure = Literal["bytes", "error"]

# About how many times the measure doubles when the step does.
SLOPES: dict[Measure, float] = {"bytes": -1.1, "error": 1.4}
MOST_TRIES = 14
SAMPLED_PATCHES = 300


# The rate–distortion model, with coefficients squared and in units of the step. To fit it again, regress the bytes
# and the error of `jobs.codec.at_step` on photos against the sums in `RateDistortionModel.amount`.
CODED_ABOVE, CODING_OVERHEAD, BYTES_PER_BIT = 0.3, 3, 0.21
ROUNDED_ABOVE, ROUNDING_ERROR, ERROR_AFTER_SMOOTHING = 0.4, 0.085, 0.9
# The steps at which the search on the model starts, and between which the model holds.
USUAL_STEP, LEAST_STEP, MOST_STEP = 16, 0.25, 256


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
class RateDistortionModel:
    """Roughly what a step will give, from the squared cosine coefficients of a few of the patches."""

    squares: Array
    weights: Array

    @classmethod
    def of(cls, tiles: Sequence[Array]) -> "RateDistortionModel":
        squares = [_sampled_squares(tile) for tile in tiles]
        weights = [np.full(len(part), tile.size / len(part)) for tile, part in zip(tiles, squares, strict=True)]
        return cls(np.concatenate(squares), np.concatenate(weights).astype(np.float32))

    def amount(self, measure: Measure, index: int) -> float:
        """Estimate the bytes or the squared error at a step."""
        step = step_at(index)
        squares = self.squares / np.float32(step**2)
        if measure == "bytes":
            coded = squares > CODED_ABOVE
            return float(np.log2(CODING_OVERHEAD + squares[coded]) @ self.weights[coded]) * BYTES_PER_BIT
        errors = np.where(squares > ROUNDED_ABOVE, ROUNDING_ERROR, squares)
        return float(errors @ self.weights) * step**2 * ERROR_AFTER_SMOOTHING

    def index_for(self, measure: Measure, limit: float) -> int:
        found = search(lambda index: self.amount(measure, index), measure, limit, limit / 100, step_index(USUAL_STEP))
        return min(max(found or 0, step_index(LEAST_STEP)), step_index(MOST_STEP))


def _sampled_squares(pixels: Array) -> Array:
    """Square the coefficients of every n-th row and column of patches.

    A patch's mean counts as its difference from the next.
    """
    height, width, channels = pixels.shape
    stride = max(round(math.sqrt(height * width / SAMPLED_PATCHES) / SIDE), 1)
    rows, columns = (np.flatnonzero(np.arange(length) // SIDE % stride == 0) for length in (height, width))
    planes = np.moveaxis(pixels[rows][:, columns] @ cosines(channels).T, 2, 0)
    coefficients = np.array([forward(plane, lapped=False) for plane in planes])
    coefficients[:, 0, 0] = np.diff(coefficients[:, 0, 0], append=coefficients[:, 0, 0, :, -1:]) / (2 * stride)
    squares: Array = np.square(coefficients).ravel()
    return squares
