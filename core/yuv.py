"""Video frames as vectors of luma and chroma, the form in which codecs hold them."""

from dataclasses import dataclass

import numpy as np

from svdlab.core.arrays import Array, eight_bit

# Video levels: luma runs from 16 to 235, and chroma is colourless at 128.
BLACK, WHITE, NEUTRAL = 16, 235, 128


@dataclass(frozen=True)
class Grid:
    """An even frame size. A frame is a vector as codecs hold it: luma, then two chroma planes at half the size."""

    height: int
    width: int

    @classmethod
    def within(cls, height: int, width: int, pixels: float = np.inf) -> "Grid":
        """The given size made even, and scaled down if it has more than about `pixels`."""
        scale = min((pixels / (height * width)) ** 0.5, 1)
        return cls(*(2 * int(np.ceil(side * scale / 2)) for side in (height, width)))

    @property
    def pixels(self) -> int:
        return self.height * self.width

    def luma(self, frames: Array) -> Array:
        """Return a view of the luma, … × h × w."""
        return frames[..., : self.pixels].reshape(*frames.shape[:-1], self.height, self.width)

    def chroma(self, frames: Array) -> Array:
        """Return a view of the chroma, … × 2 × h/2 × w/2."""
        return frames[..., self.pixels :].reshape(*frames.shape[:-1], 2, self.height // 2, self.width // 2)

    def filled(self, luma: float, chroma: float, dtype: type = np.float32) -> Array:
        return np.repeat(np.array([luma, chroma], dtype), [self.pixels, self.pixels // 2])

    def spread(self, planes: Array) -> Array:
        """Lay out one value a pixel, … × h × w, like frames."""
        half = planes[..., ::2, ::2].reshape(*planes.shape[:-2], -1)
        return np.concatenate([planes.reshape(*planes.shape[:-2], -1), half, half], axis=-1)

    def combine(self, coordinates: Array, basis: Array) -> Array:
        """Return coordinates · basis."""
        frames = np.empty((len(coordinates), basis.shape[1]), np.float32)
        np.matmul(coordinates, self._strips(basis), out=self._strips(frames))
        return frames

    def project(self, rows: Array, basis: Array) -> Array:
        """Return rows · basisᵀ."""
        coordinates: Array = (self._strips(rows) @ self._strips(basis).swapaxes(1, 2)).sum(axis=0)
        return coordinates

    def _strips(self, rows: Array) -> Array:
        """Split rows into one matrix for each picture row.

        BLAS starts no threads for products this small, and the frames have their own.
        """
        return rows.reshape(len(rows), rows.shape[1] // self.width, self.width).swapaxes(0, 1)

    def grey(self, frames: Array) -> Array:
        """Brightness from 0 to 255, a row a frame."""
        return (frames[..., : self.pixels].astype(np.float32) - BLACK) * (255 / (WHITE - BLACK))

    def from_grey(self, grey: Array) -> Array:
        frames = np.full((*grey.shape[:-1], self.pixels * 3 // 2), NEUTRAL, np.uint8)
        frames[..., : self.pixels] = eight_bit(grey * ((WHITE - BLACK) / 255) + BLACK)
        return frames
