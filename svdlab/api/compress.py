"""`svdlab.compress`."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import numpy as np

from svdlab.api.inputs import FilePath, picture_of, tell
from svdlab.api.results import Reportable
from svdlab.choices import Colour
from svdlab.core.arrays import Array
from svdlab.core.ranks import one_rule
from svdlab.errors import InputError
from svdlab.formats.images import Picture
from svdlab.formats.images.deep import in_eight_bits
from svdlab.formats.images.reading import read_image
from svdlab.formats.images.writing import encode_image
from svdlab.formats.outputs import save
from svdlab.formats.source import Source
from svdlab.jobs import codec as codec_job
from svdlab.jobs import compress as job
from svdlab.jobs.codec import usual_formats
from svdlab.jobs.pictures import in_grey

if TYPE_CHECKING:
    from svdlab.figures.content import Description

# Saved under these, a .svdz result gives its decoded pixels exactly, as `svdlab decompress` does.
DECODED_SUFFIXES = (".png", ".tif", ".tiff", ".bmp")


@dataclass(frozen=True, repr=False)
class CompressedImage(Reportable):
    """A compressed picture: its 8-bit `pixels`, their `psnr` in decibels, and the bytes of its `file`."""

    pixels: Array
    psnr: float
    file: bytes
    format: str
    rank: int | None
    _encode: Callable[[str], bytes]
    _description: Callable[[], "Description"]

    @property
    def svdz(self) -> bytes:
        """The bytes of the .svdz file."""
        return self._file_ending(".svdz")

    def save(self, path: FilePath) -> None:
        """Write the format that the name's ending says. A size or a PSNR that was asked for holds in that format.

        Only as PNG, TIFF or BMP does a .svdz result give its own `pixels`, at whatever size they take.
        """
        save(path, self._file_ending(Path(path).suffix.lower()))

    def _file_ending(self, suffix: str) -> bytes:
        return self.file if suffix == f".{self.format}" else self._encode(suffix)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.pixels, dtype, copy=copy)

    def _describe(self) -> "Description":
        return self._description()


def compress(
    image: Any,
    rank: int | None = None,
    *,
    energy: float | None = None,
    psnr: float | None = None,
    bytes: int | None = None,
    colour: Colour = "channels",
    format: str = "svdz",
    shrink: bool = False,
) -> CompressedImage:
    """Compress a picture: to a rank, a quality or a size. Give one of the four.

    Parameters
    ----------
    image : path, Pillow image, or array of shape (h, w) or (h, w, channels)
    rank : int, optional
    energy : float, optional
        The share of Σσ² to keep.
    psnr : float, optional
        The quality to reach, in decibels.
    bytes : int, optional
        The size to stay within.
    colour : {"channels", "side-by-side", "grey"}
    format : {"svdz", "jpg", "webp", "avif", "png"}
        With `psnr` or `bytes`, the file that the result describes.
    shrink : bool
        With `bytes`, let a JPEG, WebP or AVIF have fewer pixels if they look better.

    Returns
    -------
    CompressedImage
    """
    if [rank, energy, psnr, bytes].count(None) != 3:
        raise InputError("Say how much to keep, with one of rank, energy, psnr and bytes.")
    if colour not in get_args(Colour):
        raise InputError(f"The colour is one of {', '.join(get_args(Colour))}, not “{colour}”.")
    if (format != "svdz" and psnr is None and bytes is None) or (shrink and bytes is None):
        raise InputError("format goes with psnr or bytes, and shrink with bytes.")
    given, inputs = picture_of(image)
    picture = Picture(
        in_eight_bits(given.pixels), None if given.alpha is None else in_eight_bits(given.alpha), given.notes
    )
    tell(picture.notes)
    if rule := one_rule({"fixed": rank, "energy": energy}):
        return _at_rank(job.compress(picture, rule, colour), inputs)
    picture, target = in_grey(picture) if colour == "grey" else picture, codec_job.Target(psnr, bytes)
    if format == "svdz":
        return _to_target(picture, target, shrink, inputs)
    return _as_usual_format(picture, target, f".{format.lstrip('.')}", shrink, inputs)


def _at_rank(result: job.Approximation, inputs: list[Source]) -> CompressedImage:
    def describe() -> "Description":
        from svdlab.figures.compress import describe

        return describe(result, inputs)

    return CompressedImage(
        result.picture.as_array(), result.psnr, result.svdz, "svdz", result.rank, result.file, describe
    )


def _to_target(picture: Picture, target: codec_job.Target, shrink: bool, inputs: list[Source]) -> CompressedImage:
    result = codec_job.compress(picture, target)

    def describe() -> "Description":
        from svdlab.figures.codec import describe

        return describe(picture, target, result, inputs)

    def encode(suffix: str) -> bytes:
        if suffix in DECODED_SUFFIXES:
            return encode_image(result.picture, suffix)
        return _exported(picture, target, suffix, shrink).content

    return CompressedImage(result.picture.as_array(), result.psnr, result.svdz, "svdz", None, encode, describe)


def _as_usual_format(
    picture: Picture, target: codec_job.Target, suffix: str, shrink: bool, inputs: list[Source]
) -> CompressedImage:
    file = _exported(picture, target, suffix, shrink)

    def describe() -> "Description":
        from svdlab.figures.codec import describe_file

        return describe_file(picture, target, file, inputs)

    def encode(other: str) -> bytes:
        if other == ".svdz":
            return codec_job.compress(picture, target).svdz
        return _exported(picture, target, other, shrink).content

    pixels = read_image(Source("The file", file.content)).as_array()
    return CompressedImage(pixels, file.psnr, file.content, file.suffix[1:], None, encode, describe)


def _exported(picture: Picture, target: codec_job.Target, suffix: str, shrink: bool) -> usual_formats.ImageFile:
    file = usual_formats.export(replace(picture, notes=()), usual_formats.format_of(suffix), target, shrink)
    tell(file.notes)
    return file
