import io

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageCms, ImageOps
from skimage import data

from svdlab.core.fidelity import psnr
from svdlab.errors import InputError, LimitError
from svdlab.formats.images import Picture
from svdlab.formats.images.reading import read_image
from svdlab.formats.images.writing import WRITABLE, encode_image
from svdlab.formats.limits import Limits
from svdlab.formats.source import Source

PIXELS = data.chelsea()[100:164, 100:196]
PHOTO = Image.fromarray(PIXELS)
RAMP = np.tile(np.arange(256, dtype=np.uint8), (3, 1))


def saved(image, kind, **options):
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return Source("picture.jpg", buffer.getvalue())


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF", "BMP", "GIF"])
def test_every_format_opens_whatever_its_name(kind):
    assert psnr(read_image(saved(PHOTO, kind)).pixels, PIXELS) > 27


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF"])
def test_a_turned_photo_is_upright(kind):
    exif = Image.Exif()
    exif[0x0112] = 6
    assert psnr(read_image(saved(PHOTO, kind, exif=exif.tobytes())).pixels, np.rot90(PIXELS, -1)) > 27


@pytest.mark.parametrize("values", [RAMP.astype(np.uint16) * 257, RAMP.astype(np.int32), RAMP / np.float32(255)])
def test_deep_grey_is_scaled(values):
    assert np.array_equal(read_image(saved(Image.fromarray(values), "TIFF")).pixels[..., 0], RAMP)


def test_twelve_bits_in_sixteen_are_stretched_with_a_note():
    picture = read_image(saved(Image.fromarray(np.rint(RAMP * (4095 / 255)).astype(np.uint16)), "PNG"))
    assert np.array_equal(picture.pixels[..., 0], RAMP)
    assert "4095" in picture.notes[0]


def test_floats_that_overshoot_a_little_are_clipped():
    pixels = read_image(saved(Image.fromarray((RAMP - np.float32(5)) / 245), "TIFF")).pixels[..., 0]
    assert np.abs(pixels - ((RAMP - 5.0) * 255 / 245).clip(0, 255)).max() <= 0.51


def test_a_tiff_whose_zero_is_white():
    file = io.BytesIO()
    tifffile.imwrite(file, RAMP.astype(np.uint16) * 257, photometric="miniswhite")
    assert np.array_equal(read_image(Source("x.tif", file.getvalue())).pixels[..., 0], 255 - RAMP)


def test_transparency_is_kept_and_an_opaque_channel_dropped():
    palette = PHOTO.quantize(8)
    assert np.array_equal(read_image(saved(palette, "PNG", transparency=0)).alpha == 0, np.asarray(palette) == 0)
    assert read_image(saved(PHOTO.convert("RGBA"), "PNG")).alpha is None


def test_a_profile_is_applied():
    """An sRGB profile whose red and blue primaries have changed places."""
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    profile = profile.replace(b"rXYZ", b"temp").replace(b"bXYZ", b"rXYZ").replace(b"temp", b"bXYZ")
    profile = profile.replace("sRGB".encode("utf-16-be"), "Swap".encode("utf-16-be"))
    assert psnr(read_image(saved(PHOTO, "PNG", icc_profile=profile)).pixels, PIXELS[..., ::-1]) > 45


def test_cmyk_becomes_rgb():
    assert psnr(read_image(saved(PHOTO.convert("CMYK"), "TIFF")).pixels, PIXELS) > 45


def test_an_animation_gets_a_note_and_a_cameras_mpo_none():
    more = {"save_all": True, "append_images": [PHOTO.rotate(180)]}
    assert "first" in read_image(saved(PHOTO, "GIF", **more)).notes[0]
    assert read_image(saved(PHOTO, "MPO", **more)).notes == ()


@pytest.mark.parametrize("content", [b"", b"no picture", saved(PHOTO, "JPEG").read()[:900], saved(PHOTO, "EPS").read()])
def test_a_bad_file_is_refused_by_name(content):
    with pytest.raises(InputError, match=r"holiday\.jpg"):
        read_image(Source("holiday.jpg", content))


def test_the_limit_holds_from_the_header():
    assert read_image(saved(PHOTO, "PNG"), Limits(pixels=64 * 96)).width == 96
    with pytest.raises(LimitError, match="6,143"):
        read_image(Source("cut.png", saved(PHOTO, "PNG").read()[:100]), Limits(pixels=64 * 96 - 1))


@pytest.mark.parametrize("suffix", WRITABLE)
def test_what_is_written_reads_back(suffix):
    assert psnr(read_image(Source("x", encode_image(Picture(PIXELS), suffix))).pixels, PIXELS) > 33


def test_jpeg_shows_transparency_on_white():
    hidden = Picture(PIXELS, np.zeros(PIXELS.shape[:2], np.uint8))
    assert read_image(Source("x", encode_image(hidden, ".jpg"))).pixels.min() > 250


@pytest.mark.parametrize(
    ("values", "layout"),
    [
        (np.moveaxis(PIXELS, 2, 0).astype(np.uint16) * 257, {"planarconfig": "separate"}),
        (PIXELS / np.float32(255), {}),
    ],
    ids=["planar", "float"],
)
def test_deep_colour_is_read_rightly_and_its_lost_depth_is_noted(values, layout):
    tifffile.imwrite(file := io.BytesIO(), values, photometric="rgb", **layout)
    picture = read_image(Source("deep.tif", file.getvalue()))
    assert np.array_equal(picture.pixels, PIXELS)
    assert "8" in picture.notes[0]


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_deep_tiff_is_turned_as_pillow_turns_a_plain_picture(orientation):
    file, plain = io.BytesIO(), PHOTO.copy()
    tifffile.imwrite(file, PIXELS.astype(np.uint16) * 257, extratags=[(274, "H", 1, orientation)])
    plain.getexif()[274] = orientation
    assert np.array_equal(read_image(Source("a.tif", file.getvalue())).pixels, ImageOps.exif_transpose(plain))
