"""Pictures: upright, 8-bit and in sRGB."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image

from svdlab.core.arrays import Array


@dataclass(frozen=True, eq=False)
class Picture:
    """`pixels` is h × w × 1 or 3, and `alpha` h × w unless the picture is opaque; both are 8-bit."""

    pixels: Array
    alpha: Array | None = None
    notes: tuple[str, ...] = ()

    @property
    def height(self) -> int:
        return int(self.pixels.shape[0])

    @property
    def width(self) -> int:
        return int(self.pixels.shape[1])

    def cropped(self, window: tuple[Any, ...]) -> "Picture":
        """Return the rows and columns that an index, such as `np.s_[:8, :8]`, picks."""
        return Picture(self.pixels[window], None if self.alpha is None else self.alpha[window])

    def with_alpha(self) -> Array:
        return self.pixels if self.alpha is None else np.dstack([self.pixels, self.alpha])

    def as_array(self) -> Array:
        """Return the pixels as Pillow and scikit-image hold them: h × w if they are grey."""
        pixels = self.with_alpha()
        return pixels[..., 0] if pixels.shape[2] == 1 else pixels


def as_pillow(pixels: Array) -> Image.Image:
    return Image.fromarray(pixels[..., 0] if pixels.shape[2:] == (1,) else pixels)
