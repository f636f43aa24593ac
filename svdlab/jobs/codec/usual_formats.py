"""A picture as a file that other programs open: the best within a size, or the smallest of a quality.

Every file is encoded from the original, and its size and PSNR are measured on the file itself.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from svdlab.core import fidelity
from svdlab.core.compress import grey
from svdlab.errors import InputError
from svdlab.formats.images import Picture
from svdlab.formats.images.reading import read_image
from svdlab.formats.images.resizing import resized
from svdlab.formats.images.writing import WRITABLE, can_hold, encode_image, on_white
from svdlab.formats.source import Source
from svdlab.jobs.codec import Target
from svdlab.progress import Progress, silent
from svdlab.wording import dimensions

SUFFIXES = {"JPEG": ".jpg", "WebP": ".webp", "AVIF": ".avif", "PNG": ".png", "Lossless WebP": ".webp"}
LOSSY = ("JPEG", "WebP", "AVIF")
FORMATS = (*LOSSY, "PNG")  # those to choose from: WebP is lossless where that is better
FULL_CHROMA = 90  # above this quality, halving the colour's resolution would hold JPEG back
AVIF_SPEED = 8  # libavif's default of 6 takes several times as long

SAMPLE_PIXELS, GLANCE_PIXELS = 1_000_000, 150_000  # in a mosaic for charts, and in one for a first guess
SAMPLE_SIDE = 192  # of the squares in a mosaic: a multiple of every format's block

USUAL_QUALITY = 50
SLOPE = 0.025  # about how much a step of quality adds to the logarithm of the size
DECIBELS_A_UNIT = 7  # about how much PSNR a unit of that logarithm buys
SLACK = 0.03  # a search ends this close inside its limit: 3% of the bytes, or 0.2 dB
SECANT_STEPS = 6  # after these it halves its range

SCALES = (2 / 3, 1 / 2, 1 / 3, 1 / 4, 1 / 6, 1 / 8, 1 / 12, 1 / 16, 1 / 32, 1 / 64)
LOW_QUALITY = 40  # only below this setting do fewer pixels look better
WORTH_SHRINKING = 0.1  # decibels


@dataclass(frozen=True, eq=False)
class ImageFile:
    """A real file. `quality` is its format's setting, and `psnr` is measured at the original's width and height."""

    name: str
    quality: int
    content: bytes
    psnr: float
    width: int
    height: int
    is_shrunk: bool = False
    notes: tuple[str, ...] = ()

    @property
    def size(self) -> int:
        return len(self.content)

    @property
    def suffix(self) -> str:
        return SUFFIXES[self.name]


def encode(picture: Picture, name: str, quality: int, avif_speed: int = AVIF_SPEED) -> bytes:
    """Save a picture with optimised tables and full colour resolution, where these help its PSNR."""
    chroma = {"subsampling": "4:4:4"} if quality > FULL_CHROMA else {}
    options: dict[str, dict[str, Any]] = {
        "JPEG": {"quality": quality, **chroma},
        "WebP": {"quality": quality, "method": 4, "exact": True},
        "AVIF": {"quality": quality, "speed": avif_speed, "subsampling": "4:4:4"},
        "PNG": {"compress_level": 6},
        "Lossless WebP": {"lossless": True, "quality": 50, "method": 3, "exact": True},
    }
    if name != "JPEG":
        return encode_image(picture, SUFFIXES[name], **options[name])
    opaque = replace(picture, alpha=None)
    try:
        return encode_image(opaque, ".jpg", **options[name], optimize=True)
    except OSError:  # Pillow optimises in a buffer of one or two bytes a pixel, which a grainy picture overflows
        return encode_image(opaque, ".jpg", **options[name])


def decode(file: bytes, like: Picture) -> Picture:
    """Read a file back at the size and in the colours of `like`: WebP has no grey."""
    read = read_image(Source("The file", file))
    return resized(
        Picture(grey(read.pixels) if like.pixels.shape[2] == 1 else read.pixels, read.alpha), like.width, like.height
    )


def sample(picture: Picture, pixels: int = SAMPLE_PIXELS) -> Picture:
    """Return the picture itself, or for a large one a mosaic of squares from all over it, at full resolution."""
    if picture.width * picture.height <= pixels:
        return picture
    squares = math.isqrt(pixels) // SAMPLE_SIDE

    def places(length: int, across: int) -> list[int]:
        count = min(pixels // (min(across, squares * SAMPLE_SIDE) * SAMPLE_SIDE), squares**2, length // SAMPLE_SIDE)
        starts = ((np.arange(count) + 0.5) * (length // SAMPLE_SIDE) / count).astype(int) * SAMPLE_SIDE
        return [start + offset for start in starts for offset in range(SAMPLE_SIDE)] or list(range(length))

    return picture.cropped(np.ix_(places(picture.height, picture.width), places(picture.width, picture.height)))


def format_of(suffix: str) -> str:
    """Name the format of a file's ending."""
    kind = WRITABLE.get(suffix.lower(), ("",))[0]
    if name := next((name for name in FORMATS if name.upper() == kind), None):
        return name
    raise InputError("A size or a PSNR is kept in .svdz, .jpg, .webp, .avif and .png: end the name in one of these.")


def export(
    picture: Picture, name: str, target: Target, shrink: bool = False, *, progress: Progress = silent
) -> ImageFile:
    """Make the one best file of a format, or say why there is none. It has fewer pixels only if `shrink` allows."""
    return chosen(candidates(picture, name, target, shrink, progress=progress), name, target, shrink)


def chosen(files: Iterable[ImageFile], name: str, target: Target, shrink: bool) -> ImageFile:
    """Choose among one format's `candidates`, as `export` does."""
    if best := next((file for file in ranked(files, target) if shrink or not file.is_shrunk), None):
        return best
    if target.bytes is None:
        raise InputError(f"{name} cannot hold this picture at {target.psnr:g} dB: ask for less, or use PNG.")
    remedy = "" if shrink or name not in LOSSY else ", or let it shrink to fewer pixels (--shrink)"
    raise InputError(f"{name} cannot hold this picture in {target.bytes:,} bytes: ask for more{remedy}.")


def ranked(files: Iterable[ImageFile], target: Target) -> list[ImageFile]:
    """Put the best first: the closest to the original within a size, and the smallest at a quality."""
    return sorted(files, key=lambda file: (-file.psnr if target.bytes else 0, file.size))


def candidates(
    picture: Picture, name: str, target: Target, shrink: bool = True, *, progress: Progress = silent
) -> tuple[ImageFile, ...]:
    """Find a format's files that keep the target: one with all the pixels, and one with fewer if that is better."""
    notes = picture.notes
    if name == "JPEG" and picture.alpha is not None:
        picture, notes = on_white(picture), (*notes, "JPEG has no transparency, so the picture is on white.")
    whole = _lossy(picture, picture, name, target, progress) if name in LOSSY else None
    if name in ("PNG", "WebP"):
        room = target.bytes or (whole.size if whole else math.inf)
        whole = _lossless(picture, "PNG" if name == "PNG" else "Lossless WebP", room) or whole
    is_starved = target.bytes and name in LOSSY and (not whole or whole.quality < LOW_QUALITY)
    smaller = _shrunk(picture, name, target, whole, progress) if shrink and is_starved else None
    return tuple(replace(file, notes=(*notes, *file.notes)) for file in (whole, smaller) if file)


def _lossless(picture: Picture, name: str, room: float) -> ImageFile | None:
    if not can_hold(picture, SUFFIXES[name]):
        return None
    glance = sample(picture, GLANCE_PIXELS)
    if glance is not picture and room < len(encode(glance, name, 100)) * picture.pixels.size / glance.pixels.size / 4:
        return None  # hopeless, and slow to prove
    content = encode(picture, name, 100)
    return ImageFile(name, 100, content, math.inf, picture.width, picture.height) if len(content) <= room else None


def _shrunk(
    picture: Picture, name: str, target: Target, whole: ImageFile | None, progress: Progress
) -> ImageFile | None:
    """Try fewer and fewer pixels, for as long as the file, enlarged again, comes closer to the original."""
    best = whole
    for scale in SCALES:
        smaller = resized(picture, max(round(picture.width * scale), 1), max(round(picture.height * scale), 1))
        file = _lossy(smaller, picture, name, target, progress)
        if best and (not file or file.psnr < best.psnr + WORTH_SHRINKING):
            break
        best = file
        if best and best.quality >= LOW_QUALITY:
            break
    if not best or best is whole:
        return None
    reason = f"it is {best.psnr - whole.psnr:.1f} dB closer to the original" if whole else "all of them do not fit"
    note = (
        f"This {name} has {dimensions(best.width, best.height)} pixels in place of "
        f"{dimensions(picture.width, picture.height)}, since at this size {reason}."
    )
    return replace(best, is_shrunk=True, notes=(note,))


def _lossy(picture: Picture, original: Picture, name: str, target: Target, progress: Progress) -> ImageFile | None:
    """Search the format's qualities. A mosaic tells where to start, and only real files decide."""
    if not can_hold(picture, SUFFIXES[name]):
        return None
    start, glance = USUAL_QUALITY, sample(picture, GLANCE_PIXELS)
    if picture.width * picture.height > SAMPLE_PIXELS and glance.pixels.size < picture.pixels.size / 4:
        share = glance.pixels.size / picture.pixels.size
        scaled = Target(bytes=math.ceil(target.bytes * share)) if target.bytes else target
        guess = _lossy(glance, glance, name, scaled, progress)
        start = guess.quality if guess else 1 if target.bytes else 100

    @cache
    def content(quality: int) -> bytes:
        progress(content.cache_info().currsize, SECANT_STEPS)
        return encode(picture, name, quality)

    @cache
    def psnr(quality: int) -> float:
        return fidelity.psnr(original.pixels, decode(content(quality), original).pixels)

    if limit := target.bytes:
        quality = _highest_within(lambda quality: math.log(len(content(quality)) / limit), start)
    else:  # counted down from the top, the highest setting within the limit is the lowest quality
        wanted = min(target.psnr or 0, 999)
        below = _highest_within(lambda step: (wanted - min(psnr(101 - step), 999)) / DECIBELS_A_UNIT, 101 - start)
        quality = below and 101 - below
    return ImageFile(name, quality, content(quality), psnr(quality), picture.width, picture.height) if quality else None


def _highest_within(excess: Callable[[int], float], start: int) -> int:
    """Find the highest setting from 1 to 100 whose rising `excess` is at most 0, or one within `SLACK`; else 0."""
    low, high, setting, slope = 0, 101, start, SLOPE
    tried: list[tuple[int, float]] = []
    while high - low > 1:
        value = excess(setting)
        if -SLACK <= value <= 0:
            return setting
        low, high = (setting, high) if value <= 0 else (low, setting)
        if tried and (secant := (value - tried[-1][1]) / (setting - tried[-1][0])) > 0:
            slope = secant
        tried.append((setting, value))
        guess = round(setting - (value + SLACK / 2) / slope) if len(tried) < SECANT_STEPS else (low + high) // 2
        setting = min(max(guess, low + 1), high - 1)
    return low
