"""What the jobs on pictures share: opening, comparing and saving."""

from dataclasses import dataclass, replace

import numpy as np

from svdlab.core import fidelity
from svdlab.core.arrays import Array
from svdlab.core.compress import grey
from svdlab.formats import svdz
from svdlab.formats.images import Picture
from svdlab.formats.images.reading import read_image
from svdlab.formats.images.resizing import shrunk
from svdlab.formats.images.writing import preview_png
from svdlab.formats.limits import COMMAND_LIMITS, Limits
from svdlab.formats.source import Source
from svdlab.progress import Progress, silent

PREVIEW_SIDE = 1100


def open_picture(source: Source, *, limits: Limits = COMMAND_LIMITS, progress: Progress = silent) -> Picture:
    """An image file or a .svdz."""
    return svdz.read_svdz(source, limits, progress) if svdz.is_svdz(source) else read_image(source, limits)


def in_grey(picture: Picture) -> Picture:
    return replace(picture, pixels=grey(picture.pixels))


def preview(picture: Picture) -> Picture:
    alpha = None if picture.alpha is None else shrunk(picture.alpha, PREVIEW_SIDE)[..., 0]
    return Picture(shrunk(picture.pixels, PREVIEW_SIDE), alpha)


@dataclass(frozen=True, eq=False)
class Preview:
    """A picture that is small enough for the page, as the page gets it."""

    png: bytes
    aspect: float

    @classmethod
    def of(cls, picture: Picture) -> "Preview":
        small = preview(picture)
        return cls(preview_png(small.with_alpha()), small.width / small.height)


def similarity(original: Picture, result: Picture, *, progress: Progress = silent) -> float | None:
    """SSIM at full resolution."""
    return fidelity.ssim(original.pixels, result.pixels, progress=progress)


@dataclass(frozen=True, eq=False)
class ErrorMap:
    """The largest difference over the channels, as a preview in which white stands for `white` levels or more."""

    pixels: Array
    white: int


def error_map(original: Picture, result: Picture) -> ErrorMap:
    errors = np.maximum.reduce(list(np.moveaxis(fidelity.difference(original.pixels, result.pixels), 2, 0)))
    small = shrunk(errors, PREVIEW_SIDE)
    white = max(int(np.percentile(small, 99.5)), 1)
    return ErrorMap((small * (255 / white)).clip(0, 255).astype(np.uint8), white)
