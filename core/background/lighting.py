"""The light on a scene, as a smooth surface, fitted so that what moves does not pull at it."""

from functools import lru_cache

import cv2
import numpy as np

from svdlab.core.arrays import Array
from svdlab.core.background.batches import by_parts
from svdlab.core.background.frames import median
from svdlab.core.sampling import sample_rows
from svdlab.core.yuv import BLACK, NEUTRAL, Grid

# A dozen coordinates are well fixed by this many values.
FIT_SAMPLE_SIZE, FIT_STEPS = 2000, 4

# In levels, for luma and chroma: what compression alone does to a still scene.
NOISE_FLOOR = 3.0, 2.0

# A frame below this gain, as in a fade, shows nothing to learn from.
DARK = 0.15


def lit_samples(samples: Array, grid: Grid) -> tuple[Array, Array]:
    """Return the samples that are not dark, and each one's light: its weights on `_surfaces` times the median."""
    probes = fit_sample(grid)[fit_sample(grid) < grid.pixels]
    values = samples.take(probes, 1).astype(np.float32) - BLACK
    # A clip that is black for most of its length still has a scene, which the rest shows.
    showing = values[median(values) > 2 * NOISE_FLOOR[0]]
    typical = showing if len(showing) >= max(len(values) / 8, 3) else values
    gains = _median_ratios(values, median(typical.T))
    lit = gains > DARK
    reference = median((values[lit] / gains[lit, None]).T)
    noise = np.full(len(probes), 2 * NOISE_FLOOR[0], np.float32)
    is_luma = np.ones(len(probes), bool)
    return samples[lit], robust_fit(values[lit], _surfaces(grid).take(probes, 1) * reference, noise, is_luma)


def evenly_lit(samples: Array, lights: Array, grid: Grid) -> Array:
    """Divide each sample by its light."""
    black, surfaces = black_frame(grid), _surfaces(grid)

    def divided(part: slice) -> Array:
        light, values = grid.combine(lights[part], surfaces), samples[part] - black
        values /= light.clip(DARK, np.inf, out=light)
        return cv2.add(values, np.tile(black, (len(values), 1)), dtype=cv2.CV_8U)

    return by_parts(divided, len(samples))


def lighting_rows(centre: Array, grid: Grid) -> Array:
    """The centre under any smooth light, and under two casts of colour, as when a camera's white balance drifts."""
    casts = np.zeros((2, len(centre)), np.float32)
    grid.chroma(casts)[[0, 1], [0, 1]] = grid.luma(centre)[::2, ::2]
    return np.vstack([centre * _surfaces(grid), casts])


def robust_fit(values: Array, basis: Array, noise: Array, is_luma: Array) -> Array:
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


@lru_cache(maxsize=4)
def black_frame(grid: Grid) -> Array:
    return grid.filled(BLACK, NEUTRAL)


@lru_cache(maxsize=4)
def fit_sample(grid: Grid) -> Array:
    """Return the places in a frame at which its coordinates are fitted."""
    return sample_rows(grid.pixels * 3 // 2, FIT_SAMPLE_SIZE)


def _median_ratios(lumas: Array, reference: Array) -> Array:
    """Estimate each frame's gain, over the brighter half of the reference: black says nothing about the light."""
    bright = reference >= median(reference)
    if (lit := bright & (reference > 2 * NOISE_FLOOR[0])).any():
        return median(lumas[:, lit] / reference[lit])
    return np.ones(len(lumas), np.float32)


def _surfaces(grid: Grid) -> Array:
    """1, x, y, xy and two parabolas, laid out like frames. All but the first have a mean of 0."""
    y, x = np.meshgrid(*(np.linspace(-1, 1, n, dtype=np.float32) for n in (grid.height, grid.width)), indexing="ij")
    return grid.spread(np.stack([np.ones_like(x), x, y, x * y, x * x - 1 / 3, y * y - 1 / 3]))
