"""Taking the noise out of a picture."""

from dataclasses import dataclass, replace

import numpy as np

from svdlab.core import denoising, fidelity
from svdlab.core.denoising import SMALLEST_SIDE, TileSpectrum
from svdlab.core.denoising.noise import ROUNDING_NOISE, noise_level
from svdlab.errors import InputError
from svdlab.formats.images import Picture
from svdlab.progress import Progress, silent

MOST_NOISE = 128.0


@dataclass(frozen=True, eq=False)
class Denoised:
    """`noise` is the deviation that was assumed, and `removed` the root mean square of the change; both in levels."""

    picture: Picture
    noise: float
    removed: float
    spectrum: TileSpectrum
    notes: tuple[str, ...] = ()


def estimate_noise(picture: Picture) -> float:
    return 0.0 if _too_thin(picture) else noise_level(picture.pixels)


def denoise(picture: Picture, noise: float | None = None, *, progress: Progress = silent) -> Denoised:
    if noise is None:
        noise = estimate_noise(picture)
    elif not 0 <= noise <= MOST_NOISE:
        raise InputError(f"The noise is a number of levels from 0 to {MOST_NOISE:g}, such as 15, not {noise:g}.")
    spectrum = denoising.central_spectrum(picture.pixels, max(noise, ROUNDING_NOISE))
    if _too_thin(picture) or noise <= ROUNDING_NOISE:
        reason = f"is under {SMALLEST_SIDE} pixels on one side" if _too_thin(picture) else "has no noise to take out"
        return Denoised(picture, 0.0, 0.0, spectrum, (*picture.notes, f"This picture {reason}, so it is unchanged."))
    pixels = denoising.denoise(picture.pixels, noise, progress=progress)
    return Denoised(
        Picture(pixels, picture.alpha), noise, fidelity.mse(picture.pixels, pixels) ** 0.5, spectrum, picture.notes
    )


def add_noise(picture: Picture, noise: float, *, progress: Progress = silent) -> Picture:
    """Gaussian noise of this deviation, the same each time."""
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
