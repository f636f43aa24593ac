"""Image files to upright 8-bit sRGB pictures, and back."""

import io
import re
import zlib
from dataclasses import dataclass, replace
from typing import Any, BinaryIO

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageCms, ImageOps, PngImagePlugin

from svdlab.core.arrays import Array
from svdlab.errors import InputError, LimitError
from svdlab.formats.bundles import gunzipped
from svdlab.formats.deep_images import Levels, black_and_white, in_eight_bits, is_tiff, read_deep_tiff, tiff_pages
from svdlab.formats.limits import COMMAND_LIMITS, Limits
from svdlab.formats.source import Source
from svdlab.stopping import stoppable

pillow_heif.register_heif_opener()
# Pillow opens more, but EPS, for one, would start Ghostscript.
READABLE = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF", "BMP", "GIF")
WRITABLE: dict[str, tuple[str, dict[str, Any]]] = {
    ".png": ("PNG", {"compress_level": 3}),
    ".jpg": ("JPEG", {"quality": 92}),
    ".jpeg": ("JPEG", {"quality": 92}),
    ".webp": ("WEBP", {"quality": 92, "method": 2}),
    ".avif": ("AVIF", {"quality": 85, "speed": 8}),
    ".tif": ("TIFF", {}),
    ".tiff": ("TIFF", {}),
    ".bmp": ("BMP", {}),
}
LONGEST_SIDE = {"WEBP": 16383, "JPEG": 65500, "AVIF": 32768}
# Above so many pixels, a decoder or an encoder takes over a second.
SLOW_TO_READ, SLOW_TO_WRITE = 25_000_000, 13_000_000
KIND = "a JPEG, PNG, WebP, AVIF, HEIC, TIFF, BMP or GIF picture"
DEPTH_LOST = "The picture has more than 8 bits a channel, and svdlab keeps 8: “exact” means those."
METADATA_BYTES = 4096
# Codes of ITU-T H.273: BT.709, unspecified and the two of BT.601; and the PQ and HLG curves.
SRGB_LIKE_PRIMARIES, HDR_TRANSFERS = (1, 2, 5, 6), (16, 18)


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


def read_image(source: Source, limits: Limits = COMMAND_LIMITS, page: int = 0, levels: Levels | None = None) -> Picture:
    """Read a picture as a viewer shows it. The content decides the format, not the name.

    A picture of more than 8 bits is scaled between `levels`, or else between those that its own values suggest.
    """
    source.check(limits)
    source = gunzipped(source, limits)
    with source.parsing(KIND, "picture"):
        if (values := read_deep_values(source, limits, page)) is not None:
            picture, pages = picture_from_values(values, levels), tiff_pages(source)
        else:
            picture, pages = _read_by_pillow(source, limits, page)
    return replace(
        picture, notes=(f"{source.name} holds several frames: this is the first.",) * (pages > 1) + picture.notes
    )


def _is_slow_to_read(source: Source, limits: Limits, page: int) -> bool:
    with source.open() as file:
        image = _opened(file, source.name)
        return image.format not in ("JPEG", "MPO") and SLOW_TO_READ < image.width * image.height <= limits.pixels


@stoppable(_is_slow_to_read)
def _read_by_pillow(source: Source, limits: Limits, page: int) -> tuple[Picture, int]:
    with source.open() as file:
        image = _opened(file, source.name)
        image.seek(page)
        limits.check("pixels", image.width * image.height, source.name)
        # A camera's MPO holds the photo and its previews, and is no animation.
        several = getattr(image, "is_animated", False) and image.format != "MPO"
        notes = _notes_on_colour(source, image)
        image.load()
        ImageOps.exif_transpose(image, in_place=True)
        picture = picture_from_pillow(image)
    return replace(picture, notes=picture.notes + notes), 1 + several


def _notes_on_colour(source: Source, image: Image.Image) -> tuple[str, ...]:
    """Say what Pillow loses without a word: depth in colour, and a gamut that is tagged and has no profile."""
    start, notes = source.start(METADATA_BYTES), []
    # In AVIF, the flag for a high bit depth; in TIFF, the bits of a sample; in PNG and HEIC, the bit depth.
    av1 = re.search(rb"av1C..([\x40-\x7f\xc0-\xff])", start, re.DOTALL) if image.format == "AVIF" else None
    bits = (
        start[24]
        if image.format == "PNG"
        else max(getattr(image, "tag_v2", {}).get(258, [image.info.get("bit_depth", 8)]))
    )
    if (av1 or bits > 8) and not image.mode.startswith(("I", "F")):
        notes.append(DEPTH_LOST)
    if not image.info.get("icc_profile") and (tag := re.search(rb"colrnclx\0(.)\0(.)|cICP(.)(.)", start, re.DOTALL)):
        primaries, transfer = (group[0] for group in tag.groups() if group)
        if primaries not in SRGB_LIKE_PRIMARIES or transfer in HDR_TRANSFERS:
            notes.append("The picture has a wide gamut or HDR, and is read as ordinary sRGB, so it looks paler.")
    return tuple(notes)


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


def _is_slow_to_write(picture: Picture, suffix: str, **options: Any) -> bool:
    return suffix.lower() in (".png", ".webp", ".avif") and picture.width * picture.height > SLOW_TO_WRITE


@stoppable(_is_slow_to_write)
def encode_image(picture: Picture, suffix: str, **options: Any) -> bytes:
    """A file of the kind that the suffix names. JPEG and BMP have no transparency, so it shows on white."""
    if suffix.lower() not in WRITABLE:
        raise InputError(f"svdlab cannot write a picture as '{suffix}': end the name in {', '.join(WRITABLE)}.")
    kind, defaults = WRITABLE[suffix.lower()]
    if not can_hold(picture, suffix):
        raise InputError(f"{kind} holds at most {LONGEST_SIDE[kind]} pixels a side: choose PNG.")
    shown = on_white(picture) if kind in ("JPEG", "BMP") else picture
    return _saved(_image(shown.with_alpha()), kind, **defaults | options)


def on_white(picture: Picture) -> Picture:
    """Return an opaque picture that looks as this one does on white."""
    if picture.alpha is None:
        return picture
    image = _image(picture.with_alpha()).convert("RGBA")
    shown = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
    return Picture(np.asarray(shown), notes=picture.notes)


def resized(picture: Picture, width: int, height: int) -> Picture:
    """Resample a picture with Lanczos' filter."""
    if (width, height) == (picture.width, picture.height):
        return picture

    def resample(values: Array) -> Array:
        return np.asarray(_image(values).resize((width, height), Image.Resampling.LANCZOS))

    return Picture(np.atleast_3d(resample(picture.pixels)), None if picture.alpha is None else resample(picture.alpha))


def can_hold(picture: Picture, suffix: str) -> bool:
    return max(picture.width, picture.height) <= LONGEST_SIDE.get(WRITABLE[suffix.lower()][0], np.inf)


def preview_png(pixels: Array, software: str = "") -> bytes:
    """Make a PNG quickly. `software` goes into its metadata."""
    facts = PngImagePlugin.PngInfo()
    if software:
        facts.add_text("Software", software)
    return _saved(_image(pixels), "PNG", compress_level=1, compress_type=zlib.Z_RLE, pnginfo=facts)


def shrunk(pixels: Array, longest: int) -> Array:
    """8-bit pixels averaged down, if need be, until no side is above `longest`."""
    height, width = shrunk_shape(pixels.shape[0], pixels.shape[1], longest)
    if (height, width) == pixels.shape[:2]:
        return np.atleast_3d(pixels)
    return np.atleast_3d(np.asarray(_image(pixels).resize((width, height), Image.Resampling.BOX)))


def shrunk_shape(height: int, width: int, longest: int) -> tuple[int, int]:
    scale = min(longest / max(height, width), 1)
    return max(round(height * scale), 1), max(round(width * scale), 1)


def _image(pixels: Array) -> Image.Image:
    return Image.fromarray(pixels[..., 0] if pixels.shape[2:] == (1,) else pixels)


def _saved(image: Image.Image, kind: str, **options: Any) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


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
