"""Pictures at another size."""

import numpy as np
from PIL import Image

from svdlab.core.arrays import Array
from svdlab.formats.images import Picture, as_pillow


def resized(picture: Picture, width: int, height: int) -> Picture:
    """Resample a picture with Lanczos' filter."""
    if (width, height) == (picture.width, picture.height):
        return picture

    def resample(values: Array) -> Array:
        return np.asarray(as_pillow(values).resize((width, height), Image.Resampling.LANCZOS))

    return Picture(np.atleast_3d(resample(picture.pixels)), None if picture.alpha is None else resample(picture.alpha))


def shrunk(pixels: Array, longest: int) -> Array:
    """8-bit pixels averaged down, if need be, until no side is above `longest`."""
    height, width = shrunk_shape(pixels.shape[0], pixels.shape[1], longest)
    if (height, width) == pixels.shape[:2]:
        return np.atleast_3d(pixels)
    return np.atleast_3d(np.asarray(as_pillow(pixels).resize((width, height), Image.Resampling.BOX)))


def shrunk_shape(height: int, width: int, longest: int) -> tuple[int, int]:
    scale = min(longest / max(height, width), 1)
    return max(round(height * scale), 1), max(round(width * scale), 1)
