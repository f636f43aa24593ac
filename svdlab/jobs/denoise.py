"""Taking the noise out of a picture."""

from dataclasses import dataclass, replace

import numpy as np

from svdlab.core import denoise as core
from svdlab.core import fidelity
from svdlab.core.denoise import SMALLEST_SIDE, TileSpectrum, Window
from svdlab.core.denoise.model import Noise
from svdlab.core.denoise.noise import ROUNDING_NOISE, measure_noise
from svdlab.errors import InputError
from svdlab.formats.images import Picture
from svdlab.formats.images.deep import black_and_white
from svdlab.progress import Progress, silent

MOST_NOISE = 128.0


@dataclass(frozen=True, eq=False)
class Denoised:
    """A denoised picture.

    `noise` is the deviation that was assumed, and `removed` the root mean square of the change; both in levels.
    `is_white` is false for a camera's noise, which is correlated and varies with brightness.
    """

    picture: Picture
    noise: float
    removed: float
    spectrum: TileSpectrum
    is_white: bool = True
    notes: tuple[str, ...] = ()


def estimate_noise(picture: Picture) -> float:
    return _assumed_noise(picture, None).deviation


def denoise(picture: Picture, noise: float | None = None, *, progress: Progress = silent) -> Denoised:
    """Remove noise of this deviation, or of the estimated one. Pixels of any type come back in their type and range."""
    if picture.pixels.dtype != np.uint8:
        return _denoise_deep(picture, noise, progress)
    return _denoise_levels(picture, noise, progress)


def denoise_crop(picture: Picture, noise: float, left: int, top: int, side: int) -> Picture:
    """Denoise one square of an 8-bit picture. It gets the pixels that `denoise` gives it, in a fraction of the time."""
    window: Window = np.s_[top : top + side, left : left + side]
    assumed, crop = _assumed_noise(picture, noise), picture.cropped(window)
    return replace(crop, pixels=core.denoise(picture.pixels, assumed, window)) if assumed.deviation else crop


def _assumed_noise(picture: Picture, level: float | None) -> Noise:
    """Measure the noise. A given level replaces the measured one and keeps its structure; 0 means nothing to do."""
    if level is not None and not 0 <= level <= MOST_NOISE:
        raise InputError(f"The noise is a number of levels from 0 to {MOST_NOISE:g}, such as 15, not {level:g}.")
    if _too_thin(picture):
        return Noise(0.0, picture.pixels.shape[2])
    measured = measure_noise(picture.pixels)
    level = measured.deviation if level is None else level
    return replace(measured, deviation=level if level > ROUNDING_NOISE else 0.0)


def _denoise_deep(picture: Picture, noise: float | None, progress: Progress) -> Denoised:
    black, white = black_and_white(picture.pixels)
    low, step = min(black, picture.pixels.min()), (white - black) / 255
    # Values that overshoot black or white were not clipped, so the levels are stretched to hold them.
    level = (max(white, picture.pixels.max()) - low) / 255
    levels = replace(picture, pixels=((picture.pixels.astype(float) - low) / level).astype(np.float32))
    result = _denoise_levels(levels, noise and noise * step / level, progress)
    values = result.picture.pixels.astype(float) * level + low
    values = (values if picture.pixels.dtype.kind == "f" else values.round()).astype(picture.pixels.dtype)
    return replace(result, picture=replace(picture, pixels=values), noise=result.noise * level / step)


def _denoise_levels(picture: Picture, noise: float | None, progress: Progress) -> Denoised:
    assumed = _assumed_noise(picture, noise)
    spectrum = core.central_spectrum(picture.pixels, replace(assumed, deviation=assumed.deviation or ROUNDING_NOISE))
    if not assumed.deviation:
        reason = f"is under {SMALLEST_SIDE} pixels on one side" if _too_thin(picture) else "has no noise to take out"
        notes = *picture.notes, f"This picture {reason}, so it is unchanged."
        return Denoised(picture, 0.0, 0.0, spectrum, notes=notes)
    pixels = core.denoise(picture.pixels, assumed, progress=progress)
    removed = fidelity.mse(picture.pixels, pixels) ** 0.5
    return Denoised(
        Picture(pixels, picture.alpha), assumed.deviation, removed, spectrum, assumed.is_white, picture.notes
    )


def add_noise(picture: Picture, noise: float, *, progress: Progress = silent) -> Picture:
    """Add Gaussian noise of this deviation, the same each time."""
    generator, pixels = np.random.default_rng(0), np.empty_like(picture.pixels)
    for top in range(0, picture.height, fidelity.BAND):
        progress(top, picture.height)
        band = picture.pixels[top : top + fidelity.BAND]
        pixels[top : top + fidelity.BAND] = np.rint(band + generator.normal(0, noise, band.shape)).clip(0, 255)
    return replace(picture, pixels=pixels)


def gain(clean: Picture, noisy: Picture, result: Picture) -> tuple[float, float]:
    """The PSNR before and after."""
    return fidelity.psnr(clean.pixels, noisy.pixels), fidelity.psnr(clean.pixels, result.pixels)


def _too_thin(picture: Picture) -> bool:
    return min(picture.height, picture.width) < SMALLEST_SIDE
