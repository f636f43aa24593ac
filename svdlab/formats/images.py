"""Image files to upright 8-bit sRGB pictures, and back."""

import io
import zlib
from dataclasses import dataclass, replace
from typing import Any, BinaryIO

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageCms, ImageOps, PngImagePlugin, TiffImagePlugin

from svdlab.core.arrays import Array, eight_bit
from svdlab.errors import InputError, LimitError
from svdlab.formats.limits import COMMAND_LIMITS, Limits
from svdlab.formats.source import Source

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

    def with_alpha(self) -> Array:
        return self.pixels if self.alpha is None else np.dstack([self.pixels, self.alpha])

    def as_array(self) -> Array:
        """Return the pixels as Pillow and scikit-image hold them: h × w if they are grey."""
        pixels = self.with_alpha()
        return pixels[..., 0] if pixels.shape[2] == 1 else pixels


def read_image(source: Source, limits: Limits = COMMAND_LIMITS) -> Picture:
    """The picture as a viewer shows it. The content decides the format, not the name."""
    source.check(limits)
    with source.parsing("a JPEG, PNG, WebP, AVIF, HEIC, TIFF, BMP or GIF picture"), source.open() as file:
        image = _opened(file, source.name)
        limits.check("pixels", image.width * image.height, source.name)
        # A camera's MPO holds the photo and its previews, and is no animation.
        several = getattr(image, "is_animated", False) and image.format != "MPO"
        image.load()
        ImageOps.exif_transpose(image, in_place=True)
        picture = picture_from_pillow(image)
    return replace(
        picture, notes=(f"{source.name} holds several frames: this is the first.",) * several + picture.notes
    )


def picture_from_pillow(image: Image.Image) -> Picture:
    if image.getexif().get(ExifTags.Base.Orientation, 1) != 1:
        image = ImageOps.exif_transpose(image)
    image, scaled = _shallow(image) if image.mode.startswith(("I", "F")) else (image, "")
    colours, alpha = _split_alpha(image)
    pixels = np.atleast_3d(np.asarray(_in_srgb(colours, image.info.get("icc_profile"))))
    return Picture(pixels, alpha, (scaled,) if scaled else ())


def in_eight_bits(values: Array) -> Array:
    if values.dtype == np.uint8:
        return values
    black, white = black_and_white(values)
    return eight_bit((values.astype(np.float32) - black) * (255 / (white - black)))


def _opened(file: BinaryIO, name: str) -> Image.Image:
    """Read the header. Within another program, Pillow's own limit on pixels stays in force."""
    try:
        return Image.open(file, formats=READABLE)
    except Image.DecompressionBombError as error:
        raise LimitError(f"{name} has more pixels than Pillow allows: raise PIL.Image.MAX_IMAGE_PIXELS.") from error


def encode_image(picture: Picture, suffix: str, **options: Any) -> bytes:
    """A file of the kind that the suffix names. JPEG and BMP have no transparency, so it shows on white."""
    if suffix.lower() not in WRITABLE:
        raise InputError(f"svdlab cannot write a picture as '{suffix}': end the name in {', '.join(WRITABLE)}.")
    kind, defaults = WRITABLE[suffix.lower()]
    if not can_hold(picture, suffix):
        raise InputError(f"{kind} holds at most {LONGEST_SIDE[kind]} pixels a side: choose PNG.")
    image = _image(picture.with_alpha())
    if picture.alpha is not None and kind in ("JPEG", "BMP"):
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA")).convert("RGB")
    return _saved(image, kind, **defaults | options)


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


def black_and_white(values: Array) -> tuple[float, float]:
    """Find the values that stand for black and for white in a picture of more than 8 bits."""
    low, high = float(values.min()), float(values.max())
    if not np.isfinite(high - low):
        raise InputError("The picture holds NaN or infinity: replace those pixels with numbers.")
    # Cameras store 8, 10 or 12 bits in 16, and floats overshoot their white a little after any filter.
    whites = (255, 1023, 4095, 65535) if values.dtype.itemsize == 2 else (1, 255, 65535)
    slack, least = (1, 0) if values.dtype.kind != "f" else (1.25, 0.1)
    white = next((white for white in whites if least * white <= high <= slack * white), high or 1)
    return low if low < -0.25 * white else 0, white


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


def _shallow(image: Image.Image) -> tuple[Image.Image, str]:
    """Deep grey in 8 bits, which Pillow's own conversion would clip to white; and a note on an unusual scale."""
    values = np.asarray(image)
    black, white = black_and_white(values)
    grey = np.rint((values.astype(np.float32) - black) * (255 / (white - black))).clip(0, 255).astype(np.uint8)
    if getattr(image, "tag_v2", {}).get(TiffImagePlugin.PHOTOMETRIC_INTERPRETATION) == 0:  # zero is white
        grey = 255 - grey
    hidden = values == image.info.get("transparency", np.nan)
    shallow = Image.fromarray(np.dstack([grey, np.uint8(255) * ~hidden]) if hidden.any() else grey)
    return shallow, "" if (black, white) == (
        0,
        65535,
    ) else f"The picture's levels from {black:g} to {white:g} became 0 to 255."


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
