"""The adaptive low-rank model: a stable median, the few ways in which the scene varies, and each pixel's own noise."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import cv2
import numpy as np

from svdlab.core.arrays import Array, eight_bit
from svdlab.core.background import morphology, resting
from svdlab.core.background.batches import BATCH, by_parts
from svdlab.core.background.frames import median
from svdlab.core.engine import svd
from svdlab.core.parallel import mapped, single_threaded_blas
from svdlab.core.sampling import sample_rows
from svdlab.core.yuv import BLACK, NEUTRAL, Grid
from svdlab.progress import Progress, silent

# Singular vectors beside the rows for light: at most 4, and each must rest on a dozen samples.
LEARNT_RANK, SAMPLES_A_VECTOR = 4, 12

# A dozen coordinates are well fixed by this many values.
FIT_SAMPLE_SIZE, FIT_STEPS = 2000, 4

# In levels, for luma and chroma: what compression alone does to a still scene.
NOISE_FLOOR = 3.0, 2.0

# In units of noise: a region is foreground where it is above WEAK, if ANCHORS of its pixels are above STRONG.
WEAK, STRONG, STRONG_PIXELS = 3, 12, 10

# In levels: a smaller step is no change, or a plain thing that passes would be calmer than a textured scene.
FLICKER = 6

# One wild pixel must not carry its eight neighbours past STRONG.
CAP = 20

# Scores are bytes, in quarters of the noise.
UNIT = 4

# As a share of the frame. A larger hole is scenery between things, and not a thing of the scenery's colour.
LARGEST_HOLE = 0.02

# Noise dims with the light, down to this gain; a frame below DARK, as in a fade, shows nothing to learn from.
DIM, DARK = 0.4, 0.15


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
        probes = _fit_sample(self.grid)
        values = frames.take(probes, 1) - _black(self.grid)[probes]
        return _robust_fit(values, *self._at_fit_sample, probes < self.grid.pixels)

    def backgrounds(self, coordinates: Array) -> Array:
        return eight_bit(self.grid.combine(coordinates, self.basis) + _black(self.grid))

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
        return self.basis.take(_fit_sample(self.grid), 1), self.noise[_fit_sample(self.grid)]

    @cached_property
    def _whitened(self) -> tuple[Array, Array]:
        return self.basis / self.noise, 1 / self.noise

    def _scores(self, frames: Array, coordinates: Array, sensitivity: float = 1) -> Array:
        """Score each pixel by ‖residual / noise‖. Luma counts half where it is darker by under half: a shadow."""
        grid, (basis, precision) = self.grid, self._whitened
        scores = np.empty((len(frames), grid.height, grid.width), np.uint8)
        scales, black = UNIT / 2 * sensitivity / _gain(coordinates), _black(grid)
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
        residuals: Array = frames - _black(self.grid)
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
    samples, lights = _lights(samples, grid)
    chosen = np.linspace(0, len(samples) - 1, min(most, len(samples))).round().astype(int)
    centre, spread, has_rests = _centre(samples, lights, grid, chosen)
    samples = samples[chosen]
    progress(1, 3)
    model = RobustModel(grid, _lighting_rows(centre, grid), np.hypot(spread, grid.filled(*NOISE_FLOOR)), has_rests)
    if rank := min(LEARNT_RANK, len(samples) // SAMPLES_A_VECTOR):
        model = replace(model, basis=np.vstack([model.basis, _variations(model, samples, rank, sensitivity)]))
    progress(2, 3)
    return replace(model, noise=np.hypot(_deviations(model, samples, sensitivity), grid.filled(*NOISE_FLOOR)))


def has_rests(samples: Array, grid: Grid) -> bool:
    """Tell whether something rests in the samples, without learning the whole model."""
    return _centre(*_lights(samples, grid), grid)[2]


def _lights(samples: Array, grid: Grid) -> tuple[Array, Array]:
    """The samples that are lit, and the light of each against the median picture, in `_surfaces`."""
    probes = _fit_sample(grid)[_fit_sample(grid) < grid.pixels]
    values = samples.take(probes, 1).astype(np.float32) - BLACK
    # A clip that is black for most of its length still has a scene, which the rest shows.
    showing = values[median(values) > 2 * NOISE_FLOOR[0]]
    gains = _median_ratios(values, median((showing if len(showing) >= max(len(values) / 8, 3) else values).T))
    lit = gains > DARK
    reference = median((values[lit] / gains[lit, None]).T)
    noise = np.full(len(probes), 2 * NOISE_FLOOR[0], np.float32)
    return samples[lit], _robust_fit(values[lit], _surfaces(grid).take(probes, 1) * reference, noise, probes >= 0)


def _centre(samples: Array, lights: Array, grid: Grid, chosen: Array | slice = np.s_[:]) -> tuple[Array, Array, bool]:
    """The scene above black, without the things that rest in it; its spread; and whether there are such things."""
    black, surfaces = _black(grid), _surfaces(grid)

    def evenly_lit(part: slice) -> Array:
        light, values = grid.combine(lights[part], surfaces), samples[part] - black
        values /= light.clip(DARK, np.inf, out=light)
        return cv2.add(values, np.tile(black, (len(values), 1)), dtype=cv2.CV_8U)

    even = by_parts(evenly_lit, len(samples))
    usual, spread = _stable_median(even[chosen], grid)
    centre, has_rests = resting.without_rests(even, usual, grid)
    return centre - black, spread * (centre == usual), has_rests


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


def _lighting_rows(centre: Array, grid: Grid) -> Array:
    """The centre under any smooth light, and under two casts of colour, as when a camera's white balance drifts."""
    casts = np.zeros((2, len(centre)), np.float32)
    grid.chroma(casts)[[0, 1], [0, 1]] = grid.luma(centre)[::2, ::2]
    return np.vstack([centre * _surfaces(grid), casts])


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


def _robust_fit(values: Array, basis: Array, noise: Array, is_luma: Array) -> Array:
    """Reweighted least squares from the median gain, with Geman and McClure's weights 1 / (1 + (r/2)²)²."""
    rank = len(basis)
    coordinates = np.zeros((len(values), rank), np.float32)
    coordinates[:, 0] = _median_ratios(values[:, is_luma], basis[0, is_luma])
    values, basis = values / noise, basis / noise
    products = (basis[:, None] * basis).reshape(rank * rank, -1)
    for _ in range(FIT_STEPS):
        residuals = values - coordinates @ basis
        weights = 1 / np.square(1 + np.square(residuals / 2))
        normal = (weights @ products.T).reshape(-1, rank, rank).astype(float)
        # Damping, since rows coincide in a scene that is flat or black.
        normal += np.eye(rank) * (1e-4 * normal + 1e-3)
        coordinates += np.linalg.solve(normal, ((weights * residuals) @ basis.T)[..., None])[..., 0]
    return coordinates


def _median_ratios(lumas: Array, reference: Array) -> Array:
    """Estimate each frame's gain, over the brighter half of the reference: black says nothing about the light."""
    bright = reference >= median(reference)
    if (lit := bright & (reference > 2 * NOISE_FLOOR[0])).any():
        return median(lumas[:, lit] / reference[lit])
    return np.ones(len(lumas), np.float32)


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


def _surfaces(grid: Grid) -> Array:
    """1, x, y, xy and two parabolas, laid out like frames. All but the first have a mean of 0."""
    y, x = np.meshgrid(*(np.linspace(-1, 1, n, dtype=np.float32) for n in (grid.height, grid.width)), indexing="ij")
    return grid.spread(np.stack([np.ones_like(x), x, y, x * y, x * x - 1 / 3, y * y - 1 / 3]))


@lru_cache(maxsize=4)
def _black(grid: Grid) -> Array:
    return grid.filled(BLACK, NEUTRAL)


@lru_cache(maxsize=4)
def _fit_sample(grid: Grid) -> Array:
    return sample_rows(grid.pixels * 3 // 2, FIT_SAMPLE_SIZE)
