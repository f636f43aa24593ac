"""Pictures to image files."""

import io
import zlib
from typing import Any

import numpy as np
from PIL import Image, PngImagePlugin

from svdlab.core.arrays import Array
from svdlab.errors import InputError
from svdlab.formats.images import Picture, as_pillow
from svdlab.stopping import stoppable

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

# Above so many pixels, an encoder takes over a second.
SLOW_TO_WRITE = 13_000_000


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
    return _saved(as_pillow(shown.with_alpha()), kind, **defaults | options)


def can_hold(picture: Picture, suffix: str) -> bool:
    return max(picture.width, picture.height) <= LONGEST_SIDE.get(WRITABLE[suffix.lower()][0], np.inf)


def on_white(picture: Picture) -> Picture:
    """Return an opaque picture that looks as this one does on white."""
    if picture.alpha is None:
        return picture
    image = as_pillow(picture.with_alpha()).convert("RGBA")
    shown = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
    return Picture(np.asarray(shown), notes=picture.notes)


def preview_png(pixels: Array, software: str = "") -> bytes:
    """Make a PNG quickly. `software` goes into its metadata."""
    facts = PngImagePlugin.PngInfo()
    if software:
        facts.add_text("Software", software)
    return _saved(as_pillow(pixels), "PNG", compress_level=1, compress_type=zlib.Z_RLE, pnginfo=facts)


def _saved(image: Image.Image, kind: str, **options: Any) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()
