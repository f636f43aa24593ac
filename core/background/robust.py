"""The adaptive low-rank model: a stable median, the few ways in which the scene varies, and each pixel's own noise."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from svdlab.core.arrays import Array, eight_bit
from svdlab.core.background import morphology
from svdlab.core.background.batches import BATCH, by_parts
from svdlab.core.background.centre import find_centre
from svdlab.core.background.lighting import NOISE_FLOOR, black_frame, fit_sample, lighting_rows, lit_samples, robust_fit
from svdlab.core.engine import svd
from svdlab.core.parallel import mapped, single_threaded_blas
from svdlab.core.yuv import Grid
from svdlab.progress import Progress, silent

# Singular vectors beside the rows for light: at most 4, and each must rest on a dozen samples.
LEARNT_RANK, SAMPLES_A_VECTOR = 4, 12

# In units of noise: a region is foreground where it is above WEAK, if STRONG_PIXELS of its pixels are above STRONG.
WEAK, STRONG, STRONG_PIXELS = 3, 12, 10

# One wild pixel must not carry its eight neighbours past STRONG.
CAP = 20

# Scores are bytes, in quarters of the noise.
UNIT = 4

# As a share of the frame. A larger hole is scenery between things, and not a thing of the scenery's colour.
LARGEST_HOLE = 0.02

# Noise dims with the light, down to this gain.
DIM = 0.4


@dataclass(frozen=True, eq=False)
class RobustModel:
    """A model with frame − black ≈ coordinates · basis. Row 0 of `basis` is the median, so coordinate 0 is the gain."""

    grid: Grid
    basis: Array
    noise: Array
    has_rests: bool = False

    @property
    def rank(self) -> int:
        return len(self.basis)

    def fit(self, frames: Array) -> Array:
        probes = fit_sample(self.grid)
        values = frames.take(probes, 1) - black_frame(self.grid)[probes]
        return robust_fit(values, *self._at_fit_sample, probes < self.grid.pixels)

    def backgrounds(self, coordinates: Array) -> Array:
        return eight_bit(self.grid.combine(coordinates, self.basis) + black_frame(self.grid))

    def masks(self, frames: Array, coordinates: Array, sensitivity: float) -> Array:
        scores = self._scores(frames, coordinates, sensitivity)
        sums = _local_sums(scores)
        masks = morphology.hysteresis_threshold(sums > 9 * UNIT * WEAK, sums > 9 * UNIT * STRONG, STRONG_PIXELS)
        if masks.any():
            part = morphology.bounding_box(masks, 4)
            masks[part] = _cleaned_masks(masks[part], scores[part], LARGEST_HOLE * self.grid.pixels)
        return masks

    def shares(self, samples: Array) -> Array:
        """The mean of the samples that show the background, brought to the centre's light."""
        coordinates = self.fit(samples)
        weights = by_parts(lambda part: self._background_weights(samples[part], coordinates[part]), len(samples))
        lights = np.maximum(self.grid.luma(coordinates @ self.basis), 0) + 1
        weights *= (np.maximum(self.grid.luma(self.basis[0]), 0) + 1) / np.einsum("nhw,nhw->hw", weights, lights)
        return weights

    @cached_property
    def _at_fit_sample(self) -> tuple[Array, Array]:
        return self.basis.take(fit_sample(self.grid), 1), self.noise[fit_sample(self.grid)]

    @cached_property
    def _whitened(self) -> tuple[Array, Array]:
        return self.basis / self.noise, 1 / self.noise

    def _scores(self, frames: Array, coordinates: Array, sensitivity: float = 1) -> Array:
        """Score each pixel by ‖residual / noise‖. Luma counts half where it is darker by under half: a shadow."""
        grid, (basis, precision) = self.grid, self._whitened
        scores = np.empty((len(frames), grid.height, grid.width), np.uint8)
        scales, black = UNIT / 2 * sensitivity / _gain(coordinates), black_frame(grid)
        values = np.empty(frames.shape[1], np.float32)
        # A frame at a time and in place, which keeps the work in the cache.
        for frame, excess, scale, score in zip(frames, grid.combine(coordinates, basis), scales, scores, strict=True):
            luma, chroma = grid.luma(excess), grid.chroma(excess)
            values[:] = frame
            values -= black
            values *= precision
            excess -= values
            cv2.add(luma, luma, luma, ((luma <= 0) | (luma >= grid.luma(values))).view(np.uint8))
            np.square(excess, out=excess)
            luma += cv2.resize(4 * (chroma[0] + chroma[1]), luma.shape[::-1], interpolation=cv2.INTER_NEAREST)
            # Less a half, to round down.
            cv2.convertScaleAbs(cv2.sqrt(luma, luma), score, float(scale[0]), -0.499)
        return scores

    def _background_weights(self, frames: Array, coordinates: Array) -> Array:
        """Weigh each pixel: 1 well away from the foreground, and near 0 within it, by how badly it fits."""
        scores = self._scores(frames, coordinates)
        doubt = morphology.box(scores, 5, np.maximum).astype(np.float32)
        return np.where(_possible_foreground(scores), (1 + doubt) ** -4, 1)

    def _residuals(self, frames: Array, coordinates: Array, hidden: Array) -> Array:
        """Return the residuals at a gain of 1, with zero where `hidden`."""
        residuals: Array = frames - black_frame(self.grid)
        residuals -= self.grid.combine(coordinates, self.basis)
        residuals *= ~hidden
        residuals *= 1 / _gain(coordinates)
        return residuals


@single_threaded_blas()
def learn(
    samples: Array, grid: Grid, sensitivity: float = 1, most: int = 64, *, progress: Progress = silent
) -> RobustModel:
    """Learn from frames spread over the clip, in order of time. What `sensitivity` finds is kept out of the model.

    All are searched for what lies behind resting things, and `most` of them serve for the rest.
    """
    samples, lights = lit_samples(samples, grid)
    chosen = np.linspace(0, len(samples) - 1, min(most, len(samples))).round().astype(int)
    centre, spread, has_rests = find_centre(samples, lights, grid, chosen)
    samples = samples[chosen]
    progress(1, 3)
    model = RobustModel(grid, lighting_rows(centre, grid), np.hypot(spread, grid.filled(*NOISE_FLOOR)), has_rests)
    if rank := min(LEARNT_RANK, len(samples) // SAMPLES_A_VECTOR):
        model = replace(model, basis=np.vstack([model.basis, _variations(model, samples, rank, sensitivity)]))
    progress(2, 3)
    return replace(model, noise=np.hypot(_deviations(model, samples, sensitivity), grid.filled(*NOISE_FLOOR)))


def _variations(model: RobustModel, samples: Array, rank: int, sensitivity: float) -> Array:
    """The leading singular vectors of what the model leaves, with the foreground taken out."""
    coordinates = model.fit(samples)

    def unexplained(part: slice) -> Array:
        hidden = model.grid.spread(_possible_foreground(model._scores(samples[part], coordinates[part], sensitivity)))
        return model._residuals(samples[part], coordinates[part], hidden)

    factors = svd(by_parts(unexplained, len(samples)), rank, tol=0.01)
    rows: Array = (factors.vt * factors.s[:, None] / len(samples) ** 0.5).astype(np.float32)
    return rows


def _deviations(model: RobustModel, samples: Array, sensitivity: float) -> Array:
    """The root mean square residual outside the foreground. Unlike a median, it counts a leaf's rare swings."""
    coordinates = model.fit(samples)

    def totals(start: int) -> Array:
        frames, fitted = samples[start : start + BATCH], coordinates[start : start + BATCH]
        hidden = model.grid.spread(morphology.dilate(model.masks(frames, fitted, sensitivity), 5))
        residuals = model._residuals(frames, fitted, hidden)
        return np.stack([np.einsum("nd,nd->d", residuals, residuals), (~hidden).sum(axis=0, dtype=np.uint8)])

    squares, counts = sum(mapped(totals, range(0, len(samples), BATCH)), np.zeros((2, 1), np.float32))
    deviations: Array = np.sqrt(squares / np.maximum(counts, 1))
    return deviations


def _cleaned_masks(masks: Array, scores: Array, largest_hole: float) -> Array:
    masks = morphology.fill_holes(morphology.close_gaps(morphology.majority(masks, 5), 7), largest_hole)
    # Blur spreads an outline; the true edge lies where the contrast falls to half.
    sharp = scores > morphology.box(scores, 5, np.maximum) >> 1
    trimmed: Array = masks & (sharp | morphology.box(masks, 3, np.logical_and))
    return trimmed


def _possible_foreground(scores: Array) -> Array:
    """Mark all that may be foreground, with a margin."""
    return morphology.dilate(morphology.majority(_local_sums(scores) > 9 * UNIT * WEAK, 5), 7)


def _local_sums(scores: Array) -> Array:
    return morphology.box(np.minimum(scores, np.full(scores.shape[1:], UNIT * CAP, np.uint8)).astype(np.uint16), 3)


def _gain(coordinates: Array) -> Array:
    return np.maximum(coordinates[:, :1], DIM)
