"""Image files to pictures."""

import io
import re
from dataclasses import replace
from typing import BinaryIO

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageCms, ImageOps

from svdlab.core.arrays import Array
from svdlab.errors import LimitError
from svdlab.formats.bundles import gunzipped
from svdlab.formats.images import Picture
from svdlab.formats.images.deep import Levels, black_and_white, in_eight_bits, is_tiff, read_deep_tiff, tiff_pages
from svdlab.formats.limits import COMMAND_LIMITS, Limits
from svdlab.formats.source import Source
from svdlab.stopping import stoppable

pillow_heif.register_heif_opener()
# Pillow opens more, but EPS, for one, would start Ghostscript.
READABLE = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF", "BMP", "GIF")

# Above so many pixels, a decoder takes over a second.
SLOW_TO_READ = 25_000_000
KIND = "a JPEG, PNG, WebP, AVIF, HEIC, TIFF, BMP or GIF picture"
DEPTH_LOST = "The picture has more than 8 bits a channel, and svdlab keeps 8: “exact” means those."
METADATA_BYTES, PNG_DEPTH_BYTE = 4096, 24
# Codes of ITU-T H.273: BT.709, unspecified and the two of BT.601; and the PQ and HLG curves.
SRGB_LIKE_PRIMARIES, HDR_TRANSFERS = (1, 2, 5, 6), (16, 18)


def read_image(source: Source, limits: Limits = COMMAND_LIMITS, page: int = 0, levels: Levels | None = None) -> Picture:
    """Read a picture as a viewer shows it. The content decides the format, not the name.

    A picture of more than 8 bits is scaled between `levels`, or else between those that its own values suggest.
    """
    source.check(limits)
    source = gunzipped(source, limits)
    with source.parsing(KIND, "picture"):
        if (values := read_deep_values(source, limits, page)) is not None:
            picture, has_several = picture_from_values(values, levels), tiff_pages(source) > 1
        else:
            picture, has_several = _read_by_pillow(source, limits, page)
    if not has_several:
        return picture
    return replace(picture, notes=(f"{source.name} holds several frames: this is the first.", *picture.notes))


def _is_slow_to_read(source: Source, limits: Limits, page: int) -> bool:
    with source.open() as file:
        image = _opened(file, source.name)
        return image.format not in ("JPEG", "MPO") and SLOW_TO_READ < image.width * image.height <= limits.pixels


@stoppable(_is_slow_to_read)
def _read_by_pillow(source: Source, limits: Limits, page: int) -> tuple[Picture, bool]:
    """Return the picture, and whether the file holds several."""
    with source.open() as file:
        image = _opened(file, source.name)
        image.seek(page)
        limits.check("pixels", image.width * image.height, source.name)
        # A camera's MPO holds the photo and its previews, and is no animation.
        has_several = getattr(image, "is_animated", False) and image.format != "MPO"
        notes = _notes_on_colour(source, image)
        image.load()
        ImageOps.exif_transpose(image, in_place=True)
        picture = picture_from_pillow(image)
    return replace(picture, notes=picture.notes + notes), has_several


def _notes_on_colour(source: Source, image: Image.Image) -> tuple[str, ...]:
    """Say what Pillow loses without a word: depth in colour, and a gamut that is tagged and has no profile."""
    start, notes = source.start(METADATA_BYTES), []
    if _is_deep(image, start) and not image.mode.startswith(("I", "F")):
        notes.append(DEPTH_LOST)
    if not image.info.get("icc_profile") and (tag := re.search(rb"colrnclx\0(.)\0(.)|cICP(.)(.)", start, re.DOTALL)):
        primaries, transfer = (group[0] for group in tag.groups() if group)
        if primaries not in SRGB_LIKE_PRIMARIES or transfer in HDR_TRANSFERS:
            notes.append("The picture has a wide gamut or HDR, and is read as ordinary sRGB, so it looks paler.")
    return tuple(notes)


def _is_deep(image: Image.Image, start: bytes) -> bool:
    """Tell from a file's start and its tags whether it has more than 8 bits a channel."""
    if image.format == "PNG":
        return start[PNG_DEPTH_BYTE] > 8
    if image.format == "AVIF":  # the flag for a high bit depth, in the codec's configuration
        return bool(re.search(rb"av1C..[\x40-\x7f\xc0-\xff]", start, re.DOTALL))
    bits = getattr(image, "tag_v2", {}).get(ExifTags.Base.BitsPerSample, [image.info.get("bit_depth", 8)])
    return bool(max(bits) > 8)


def picture_from_values(values: Array, levels: Levels | None = None) -> Picture:
    """Make an 8-bit picture of h × w × channels values of any type. A second or fourth channel is transparency."""
    if values.shape[2] in (2, 4):
        alpha = in_eight_bits(values[..., -1])
        return replace(picture_from_values(values[..., :-1], levels), alpha=alpha if alpha.min() < 255 else None)
    if values.dtype == np.uint8:
        return Picture(values)
    black, white = levels or black_and_white(values)
    note = f"{DEPTH_LOST} Its values from {black:g} to {white:g} became 0 to 255."
    return Picture(in_eight_bits(values, (black, white)), notes=(note,))


def read_deep_values(source: Source, limits: Limits, page: int = 0) -> Array | None:
    """Return a picture's h × w × channels values if they have more than 8 bits and can be read in full."""
    if is_tiff(source) and (values := read_deep_tiff(source, limits, page)) is not None:
        return values
    with source.open() as file:
        image = _opened(file, source.name)
        image.seek(page)
        if not image.mode.startswith(("I", "F")):
            return None
        limits.check("pixels", image.width * image.height, source.name)
        values = np.asarray(ImageOps.exif_transpose(image))[..., None]
    hidden = values == image.info.get("transparency", np.nan)
    return np.dstack([values, np.iinfo(values.dtype).max * ~hidden]).astype(values.dtype) if hidden.any() else values


def picture_from_pillow(image: Image.Image) -> Picture:
    if image.getexif().get(ExifTags.Base.Orientation, 1) != 1:
        image = ImageOps.exif_transpose(image)
    if image.mode.startswith(("I", "F")):
        return picture_from_values(np.asarray(image)[..., None])
    colours, alpha = _split_alpha(image)
    return Picture(np.atleast_3d(np.asarray(_in_srgb(colours, image.info.get("icc_profile")))), alpha)


def _opened(file: BinaryIO, name: str) -> Image.Image:
    """Read the header. Within another program, Pillow's own limit on pixels stays in force."""
    try:
        return Image.open(file, formats=READABLE)
    except Image.DecompressionBombError as error:
        raise LimitError(f"{name} has more pixels than Pillow allows: raise PIL.Image.MAX_IMAGE_PIXELS.") from error


def _split_alpha(image: Image.Image) -> tuple[Image.Image, Array | None]:
    """The colours as L, RGB, CMYK or LAB, and the transparency if there is any."""
    plain = "L" if image.mode in ("1", "L", "LA", "La") else image.mode if image.mode in ("CMYK", "LAB") else "RGB"
    if not image.has_transparency_data:
        return image if image.mode == plain else image.convert(plain), None
    image = image.convert(plain + "A")
    alpha = np.asarray(image.getchannel("A"))
    return image.convert(plain), alpha if alpha.min() < 255 else None


def _in_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    if profile and image.mode != "L":
        try:
            source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
            if not ImageCms.getProfileDescription(source).startswith("sRGB"):
                return (
                    ImageCms.profileToProfile(image, source, ImageCms.createProfile("sRGB"), outputMode="RGB") or image
                )
        except (OSError, ImageCms.PyCMSError):  # viewers, too, ignore a profile that is broken or does not fit
            pass
    return image if image.mode in ("L", "RGB") else image.convert("RGB")
