"""Pictures of more than 8 bits a channel, and TIFF files of many pages."""

from itertools import takewhile

import numpy as np
import tifffile

from svdlab.core.arrays import Array, eight_bit
from svdlab.errors import InputError
from svdlab.formats.limits import Limits
from svdlab.formats.source import Source

# The values that stand for black and for white.
Levels = tuple[float, float]


def black_and_white(values: Array) -> tuple[float, float]:
    """Find the values that stand for black and for white in a picture of more than 8 bits."""
    low, high = float(values.min()), float(values.max())
    if not np.isfinite(high - low):
        raise InputError("The picture holds NaN or infinity: replace those pixels with numbers.")
    # Cameras store 8, 10 or 12 bits in 16, and floats overshoot their white a little after any filter.
    whites = (255, 1023, 4095, 16383, 65535) if values.dtype.itemsize == 2 else (1, 255, 65535)
    slack, least = (1, 0) if values.dtype.kind != "f" else (1.25, 0.1)
    white = next((white for white in whites if least * white <= high <= slack * white), high or 1)
    is_signed = low < -0.25 * white or (low < 0 and values.dtype.kind == "i")
    return (low, max(high, 0) if values.dtype.kind == "i" else white) if is_signed else (0, white)


def in_eight_bits(values: Array, levels: Levels | None = None) -> Array:
    if values.dtype == np.uint8:
        return values
    black, white = levels or black_and_white(values)
    return eight_bit((values.astype(np.float32) - black) * (255 / (white - black)))


def is_tiff(source: Source) -> bool:
    return source.start(2) in (b"II", b"MM") and source.kind is not None


def tiff_pages(source: Source) -> int:
    """Count the pages of a TIFF that have the first one's size. Any other picture has one."""
    if not is_tiff(source):
        return 1
    with source.parsing("a TIFF picture", "picture"), source.open() as file, tifffile.TiffFile(file) as tiff:
        return sum(1 for _ in takewhile(lambda page: page.shape == tiff.pages.first.shape, tiff.pages))


def read_deep_tiff(source: Source, limits: Limits, index: int) -> Array | None:
    """Read a deep page, whose signed, planar and float colour Pillow would misread. None leaves a page to Pillow."""
    with source.open() as file, tifffile.TiffFile(file) as tiff:
        page = tiff.pages[index].aspage()
        if page.bitspersample <= 8 and page.sampleformat != tifffile.SAMPLEFORMAT.INT:
            return None
        if page.photometric not in (0, 1, 2) or page.samplesperpixel > 4 or page.imagedepth > 1:
            return None
        limits.check("pixels", page.imagewidth * page.imagelength, source.name)
        try:
            values = page.asarray()
        except (ValueError, NotImplementedError):  # a compression, such as LZW, that tifffile has no decoder for
            return None
        values = np.moveaxis(values, 0, 2) if page.axes[0] == "S" else np.atleast_3d(values)
        orientation = int(page.tags.valueof("Orientation", 1))
    if page.photometric == tifffile.PHOTOMETRIC.MINISWHITE:
        values = (sum(black_and_white(values)) - values.astype(float)).astype(values.dtype)
    values = values.swapaxes(0, 1) if orientation > 4 else values
    return values[:: -1 if orientation in (3, 4, 7, 8) else 1, :: -1 if orientation in (2, 3, 6, 7) else 1]
