"""Taking the noise out of a picture."""

from dataclasses import dataclass, replace

import numpy as np

from svdlab.core import denoise as core
from svdlab.core import fidelity
from svdlab.core.denoise import SMALLEST_SIDE, TileSpectrum
from svdlab.core.denoise.noise import ROUNDING_NOISE, noise_level
from svdlab.errors import InputError
from svdlab.formats.deep_images import black_and_white
from svdlab.formats.images import Picture
from svdlab.progress import Progress, silent

MOST_NOISE = 128.0


@dataclass(frozen=True, eq=False)
class Denoised:
    """A denoised picture.

    `noise` is the deviation that was assumed, and `removed` the root mean square of the change; both in levels.
    """

    picture: Picture
    noise: float
    removed: float
    spectrum: TileSpectrum
    notes: tuple[str, ...] = ()


def estimate_noise(picture: Picture) -> float:
    return 0.0 if _too_thin(picture) else noise_level(picture.pixels)


def denoise(picture: Picture, noise: float | None = None, *, progress: Progress = silent) -> Denoised:
    """Remove noise of this deviation, or of the estimated one. Pixels of any type come back in their type and range."""
    if picture.pixels.dtype != np.uint8:
        return _denoise_deep(picture, noise, progress)
    return _denoise_levels(picture, noise, progress)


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
    if noise is None:
        noise = estimate_noise(picture)
    elif not 0 <= noise <= MOST_NOISE:
        raise InputError(f"The noise is a number of levels from 0 to {MOST_NOISE:g}, such as 15, not {noise:g}.")
    spectrum = core.central_spectrum(picture.pixels, max(noise, ROUNDING_NOISE))
    if _too_thin(picture) or noise <= ROUNDING_NOISE:
        reason = f"is under {SMALLEST_SIDE} pixels on one side" if _too_thin(picture) else "has no noise to take out"
        return Denoised(picture, 0.0, 0.0, spectrum, (*picture.notes, f"This picture {reason}, so it is unchanged."))
    pixels = core.denoise(picture.pixels, noise, progress=progress)
    return Denoised(
        Picture(pixels, picture.alpha), noise, fidelity.mse(picture.pixels, pixels) ** 0.5, spectrum, picture.notes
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
