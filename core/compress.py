"""A picture as a sum of rank-one layers: the textbook's image compression."""

from dataclasses import dataclass, replace

import numpy as np

from svdlab.choices import Colour
from svdlab.core.arrays import Array
from svdlab.core.engine import Svd, svd
from svdlab.core.ranks import Spectrum, frobenius_norm
from svdlab.progress import Progress, silent, stage
from svdlab.stopping import stoppable

TOLERANCE = 0.01  # moves a picture's PSNR by under 0.05 dB
LUMA = np.array([0.299, 0.587, 0.114], np.float32)
BAND = 256  # rows at a time, which stay in the processor's cache


@dataclass(frozen=True, eq=False)
class PictureSpectrum(Spectrum):
    """The spectrum of a picture's one or three matrices.

    A value is the root of the sum of their squares, so that energies come out right.
    """

    parts: Array

    @classmethod
    def joining(cls, matrices: list[Array], values: list[Array]) -> "PictureSpectrum":
        norm = float(np.linalg.norm([frobenius_norm(matrix) for matrix in matrices]))
        return cls(np.linalg.norm(values, axis=0), norm, matrices[0].shape, np.array(values))

    @property
    def plain_shares(self) -> Array:
        return Spectrum(self.parts.sum(axis=0), self.norm, self.shape).plain_shares

    @property
    def numbers(self) -> int:
        return len(self.parts) * self.shape[0] * self.shape[1]

    @property
    def mse(self) -> Array:
        """The mean squared error at k = 1, 2, …, before the pixels are clipped and rounded."""
        return (self.errors * self.norm) ** 2 / self.numbers

    def error_for_psnr(self, decibels: float) -> float:
        """The relative error that reaches a PSNR, leaving room for the 1/12 that rounding adds to the MSE."""
        mse = 255**2 / 10 ** (decibels / 10)
        return float(np.sqrt(max(mse - 1 / 12, min(mse, 1 / 48)) * self.numbers) / (self.norm or 1))


@dataclass(frozen=True, eq=False)
class Layers:
    """The factors of each matrix of a picture with so many `channels`."""

    factors: tuple[Svd, ...]
    channels: int

    @property
    def shape(self) -> tuple[int, int, int]:
        return len(self.factors[0].u), sum(part.vt.shape[1] for part in self.factors) // self.channels, self.channels

    @property
    def rank(self) -> int:
        return len(self.factors[0].s)

    def truncated(self, rank: int) -> "Layers":
        return replace(self, factors=tuple(part.truncated(rank) for part in self.factors))

    def pixels(self, rows: slice = slice(None), columns: slice = slice(None), progress: Progress = silent) -> Array:
        """The sum of the layers, clipped and rounded to 8 bits."""
        planes = [(part.u[rows] * part.s.astype(part.u.dtype), part.vt[:, columns]) for part in self.planes()]
        pixels = np.empty((len(planes[0][0]), planes[0][1].shape[1], self.channels), np.uint8)
        for top in range(0, len(pixels), BAND):
            progress(top, len(pixels))
            for channel, (left, right) in enumerate(planes):
                band = left[top : top + BAND] @ right
                pixels[top : top + BAND, :, channel] = np.rint(band, out=band).clip(0, 255, out=band)
        return pixels

    def layer(self, index: int) -> Array:
        """Draw one layer σuvᵀ. All but the first swing about zero, so they are stretched about mid-grey."""
        layer = np.dstack([part.s[index] * np.outer(part.u[:, index], part.vt[index]) for part in self.planes()])
        shown: Array = 127.5 + 127.5 * layer / (np.abs(layer).max() or 1) if index else layer
        return shown.clip(0, 255).round().astype(np.uint8)

    def shrunk(self, height: int, width: int) -> "Layers":
        """Shrink the picture by averaging its vectors, which gives the same result at a fraction of the cost."""
        factors = (Svd(_averaged(part.u, height), part.s, _averaged(part.vt.T, width).T) for part in self.planes())
        return replace(self, factors=tuple(factors))

    def planes(self) -> list[Svd]:
        """The factors of each channel."""
        split = self.channels // len(self.factors)
        return [replace(part, vt=vt) for part in self.factors for vt in np.hsplit(part.vt, split)]


def grey(pixels: Array) -> Array:
    """BT.601 luma, h × w × 1."""
    if pixels.shape[2] == 1:
        return pixels
    bands = (np.rint(pixels[top : top + BAND] @ LUMA).astype(np.uint8) for top in range(0, len(pixels), BAND))
    return np.concatenate(list(bands))[..., None]


def matrix_shape(pixels: Array, colour: Colour) -> tuple[int, int]:
    height, width, channels = pixels.shape
    return height, width * channels if colour == "side-by-side" else width


def split_layers(
    pixels: Array, colour: Colour, ceiling: int, *, progress: Progress = silent
) -> tuple[Layers, PictureSpectrum]:
    """The first `ceiling` layers of h × w × c pixels."""
    matrices, factors = _matrices(pixels, colour), []
    for index, matrix in enumerate(matrices):
        progress(index, len(matrices))
        step = stage(progress, index / len(matrices), (index + 1) / len(matrices))
        part = svd(matrix, ceiling, TOLERANCE, progress=step)
        factors.append(Svd(part.u.astype(np.float32, copy=False), part.s, part.vt.astype(np.float32, copy=False)))
    layers = Layers(tuple(factors), 1 if colour == "grey" else pixels.shape[2])
    return layers, PictureSpectrum.joining(matrices, [part.s for part in factors])


def whole_spectrum(pixels: Array, colour: Colour, *, progress: Progress = silent) -> PictureSpectrum:
    """Compute all singular values and no vectors from the Gram matrix, which 8-bit pixels give exactly in float64."""
    matrices, values = _matrices(pixels, colour), []
    for index, matrix in enumerate(matrices):
        tall = matrix if matrix.shape[0] > matrix.shape[1] else matrix.T
        gram = np.zeros((tall.shape[1],) * 2)
        for top in range(0, len(tall), 8 * BAND):
            progress(index + top / len(tall) / 2, len(matrices))
            band = tall[top : top + 8 * BAND].astype(float)
            gram += band.T @ band
        values.append(_roots_of_eigenvalues(gram))
    return PictureSpectrum.joining(matrices, values)


@stoppable(lambda gram: len(gram) > 3000)
def _roots_of_eigenvalues(gram: Array) -> Array:
    roots: Array = np.sqrt(np.linalg.eigvalsh(gram)[::-1].clip(0))
    return roots


def _matrices(pixels: Array, colour: Colour) -> list[Array]:
    planes = list(np.moveaxis(grey(pixels) if colour == "grey" else pixels, 2, 0))
    return [np.hstack(planes)] if colour == "side-by-side" else planes


def _averaged(rows: Array, count: int) -> Array:
    """`count` rows, each the mean of those whose centres fall within it, as in Pillow's box filter."""
    edges = np.floor(np.arange(count + 1) * len(rows) / count + 0.5).astype(int)
    means: Array = np.add.reduceat(rows, edges[:-1]) / np.diff(edges)[:, None].astype(rows.dtype)
    return means
