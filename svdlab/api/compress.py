"""`svdlab.compress`."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import numpy as np

from svdlab.api.inputs import FilePath, picture_of, tell
from svdlab.api.results import Reportable
from svdlab.choices import Colour
from svdlab.core.arrays import Array
from svdlab.core.ranks import one_rule
from svdlab.errors import InputError
from svdlab.formats.deep_images import in_eight_bits
from svdlab.formats.images import Picture, encode_image
from svdlab.formats.outputs import save
from svdlab.formats.source import Source
from svdlab.jobs import codec as codec_job
from svdlab.jobs import compress as job
from svdlab.jobs.pictures import in_grey

if TYPE_CHECKING:
    from svdlab.figures.content import Description


@dataclass(frozen=True, repr=False)
class CompressedImage(Reportable):
    """A compressed picture: its 8-bit `pixels`, their `psnr` in decibels, and the bytes of its `svdz` file."""

    pixels: Array
    psnr: float
    svdz: bytes
    rank: int | None
    _picture: Picture
    _description: Callable[[], "Description"]

    def save(self, path: FilePath) -> None:
        """Write a .svdz file, or an image in the format that the name's ending says."""
        suffix = Path(path).suffix.lower()
        save(path, self.svdz if suffix == ".svdz" else encode_image(self._picture, suffix))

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
) -> CompressedImage:
    """Compress a picture: to a rank, or with the patch codec to a quality or a size. Give one of the four.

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

    Returns
    -------
    CompressedImage
    """
    if [rank, energy, psnr, bytes].count(None) != 3:
        raise InputError("Say how much to keep, with one of rank, energy, psnr and bytes.")
    if colour not in get_args(Colour):
        raise InputError(f"The colour is one of {', '.join(get_args(Colour))}, not “{colour}”.")
    given, inputs = picture_of(image)
    picture = Picture(
        in_eight_bits(given.pixels), None if given.alpha is None else in_eight_bits(given.alpha), given.notes
    )
    tell(picture.notes)
    if rule := one_rule({"fixed": rank, "energy": energy}):
        return _at_rank(job.compress(picture, rule, colour), inputs)
    return _to_target(in_grey(picture) if colour == "grey" else picture, codec_job.Target(psnr, bytes), inputs)


def _at_rank(result: job.Approximation, inputs: list[Source]) -> CompressedImage:
    def describe() -> "Description":
        from svdlab.figures.compress import describe

        return describe(result, inputs)

    return CompressedImage(result.picture.as_array(), result.psnr, result.svdz, result.rank, result.picture, describe)


def _to_target(picture: Picture, target: codec_job.Target, inputs: list[Source]) -> CompressedImage:
    result = codec_job.compress(picture, target)

    def describe() -> "Description":
        from svdlab.figures.codec import describe

        return describe(picture, target, result, inputs)

    return CompressedImage(result.picture.as_array(), result.psnr, result.svdz, None, result.picture, describe)
