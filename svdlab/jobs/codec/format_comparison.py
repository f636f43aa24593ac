"""The patch codec against rank k and the usual formats, on one picture and by real bytes."""

import bisect
import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

import numpy as np

from svdlab.core import fidelity
from svdlab.core.compress import grey
from svdlab.core.parallel import WORKERS, in_parallel
from svdlab.formats.images import LONGEST_SIDE, Picture, encode_image, read_image
from svdlab.formats.source import Source
from svdlab.jobs import codec, compress
from svdlab.progress import Progress, silent, stage

PATCH_CODEC, RANK_K = "Patch codec", "Rank k"
SUFFIXES = {"JPEG": ".jpg", "WebP": ".webp", "AVIF": ".avif", "PNG": ".png", "Lossless WebP": ".webp"}
LOSSY = ("JPEG", "WebP", "AVIF")
QUALITIES = (5, 20, 40, 60, 75, 90, 97)
STEPS = (160, 90, 50, 28, 16, 9, 5)
RANKS = (3, 8, 20, 50, 100, 200)
FULL_CHROMA = 90  # above this quality, halving the colour's resolution would hold JPEG back

SAMPLE_PIXELS = 1_000_000
SAMPLE_SIDE = 192  # of the squares in a sample: a multiple of every format's block


@dataclass(frozen=True)
class EncodedFile:
    """One real file. `setting` is the format's quality, the rank or the step."""

    name: str
    setting: int
    size: int
    psnr: float


Curves = Mapping[str, tuple[EncodedFile, ...]]


@dataclass(frozen=True, eq=False)
class RateDistortionCurves:
    """Each method's files for one picture, from small to large."""

    picture: Picture
    curves: Curves


def encode(picture: Picture, name: str, quality: int) -> bytes:
    """Save a picture as Pillow does by default, but with optimised tables and full colour resolution, which help its
    PSNR.
    """
    chroma = {"subsampling": "4:4:4"} if quality > FULL_CHROMA else {}
    options: dict[str, dict[str, Any]] = {
        "JPEG": {"quality": quality, **chroma},
        "WebP": {"quality": quality, "method": 4, "exact": True},
        "AVIF": {"quality": quality, "speed": 6, "subsampling": "4:4:4"},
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
    """Read a file back in the colours of `like`: WebP has no grey."""
    pixels = read_image(Source("The file", file)).pixels
    return Picture(grey(pixels) if like.pixels.shape[2] == 1 else pixels, like.alpha)


def measure(picture: Picture, name: str, quality: int) -> EncodedFile:
    file = encode(picture, name, quality)
    return EncodedFile(name, quality, len(file), fidelity.psnr(picture.pixels, decode(file, picture).pixels))


def can_hold(name: str, picture: Picture) -> bool:
    fits = max(picture.width, picture.height) <= LONGEST_SIDE.get(name.split()[-1].upper(), math.inf)
    return fits and (picture.alpha is None or name != "JPEG")


def jpeg_within(picture: Picture, size: int, *, progress: Progress = silent) -> tuple[EncodedFile, Picture]:
    """The best JPEG of at most this size, or else the smallest that there is."""

    def size_at(quality: int) -> int:
        progress(0, 1)
        return len(encode(picture, "JPEG", quality))

    quality = max(bisect.bisect_right(range(1, 101), size, key=size_at), 1)
    file = encode(picture, "JPEG", quality)
    result = decode(file, picture)
    return EncodedFile("JPEG", quality, len(file), fidelity.psnr(picture.pixels, result.pixels)), result


def sample(picture: Picture) -> Picture:
    """Return the picture itself, or for a large one a mosaic of squares from all over it, at full resolution."""
    if picture.width * picture.height <= SAMPLE_PIXELS:
        return picture

    def places(length: int, across: int) -> list[int]:
        count = min(SAMPLE_PIXELS // (min(across, 5 * SAMPLE_SIDE) * SAMPLE_SIDE), 25, length // SAMPLE_SIDE)
        starts = ((np.arange(count) + 0.5) * (length // SAMPLE_SIDE) / count).astype(int) * SAMPLE_SIDE
        return [start + offset for start in starts for offset in range(SAMPLE_SIDE)] or list(range(length))

    chosen = np.ix_(places(picture.height, picture.width), places(picture.width, picture.height))
    return Picture(picture.pixels[chosen], None if picture.alpha is None else picture.alpha[chosen])


def rate_distortion(picture: Picture, *, progress: Progress = silent) -> RateDistortionCurves:
    entries = []
    for done, step in enumerate(STEPS):
        coded = codec.at_step(picture, step, progress=stage(progress, done / 30, (done + 1) / 30))
        entries.append(EncodedFile(PATCH_CODEC, step, len(coded.svdz), coded.psnr))
    decomposition = compress.decompose(picture, "channels", max(RANKS), progress=stage(progress, 0.25, 0.35))
    for rank in sorted({min(rank, decomposition.layers.rank) for rank in RANKS}):
        approximation = compress.approximate(decomposition, rank)
        entries.append(EncodedFile(RANK_K, rank, len(approximation.svdz), approximation.psnr))
    names = [name for name in SUFFIXES if can_hold(name, replace(picture, alpha=None))]
    trials = [(name, quality) for name in names for quality in (QUALITIES if name in LOSSY else (100,))]
    entries += in_parallel(
        lambda trial: measure(picture, *trial), trials, stage(progress, 0.4, 1), workers=_workers(picture)
    )
    curves = {name: tuple(entry for entry in entries if entry.name == name) for name in (PATCH_CODEC, RANK_K, *names)}
    return RateDistortionCurves(picture, curves)


def smallest_files(
    measured: RateDistortionCurves, whole: Picture, result: codec.Compressed, *, progress: Progress = silent
) -> list[EncodedFile]:
    """Find each format's smallest file that is as good as `result`, the smallest first."""
    ours = result if measured.picture is whole else codec.compress(measured.picture, codec.Target(result.psnr))
    others = [curve for name, curve in measured.curves.items() if name in SUFFIXES and can_hold(name, whole)]
    found = in_parallel(
        partial(_smallest, measured.picture, result.psnr),
        others,
        progress,
        workers=_workers(measured.picture),
    )
    entries = [*filter(None, found), EncodedFile(PATCH_CODEC, 0, len(ours.svdz), ours.psnr)]
    return sorted(entries, key=lambda entry: entry.size)


def _workers(picture: Picture) -> int:
    return WORKERS if picture.width * picture.height <= SAMPLE_PIXELS else 1  # for memory's sake


def _smallest(picture: Picture, psnr: float, curve: tuple[EncodedFile, ...]) -> EncodedFile | None:
    known = {entry.setting: entry for entry in curve}
    at = cache(lambda quality: known.get(quality) or measure(picture, curve[0].name, quality))
    high = min((quality for quality, entry in known.items() if entry.psnr >= psnr), default=100)
    low = max((quality for quality in known if quality < high), default=0) + 1 if curve[0].name in LOSSY else high
    if at(high).psnr < psnr:
        return None
    return at(bisect.bisect_left(range(high), True, low, key=lambda quality: at(quality).psnr >= psnr))
