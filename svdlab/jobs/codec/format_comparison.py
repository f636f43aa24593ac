"""The patch codec against rank k and the usual formats, on one picture and by real bytes."""

import bisect
from collections.abc import Mapping
from dataclasses import dataclass

from svdlab.core import fidelity
from svdlab.core.parallel import in_parallel
from svdlab.formats.images import Picture
from svdlab.formats.images.writing import can_hold
from svdlab.jobs import codec, compress
from svdlab.jobs.codec.usual_formats import LOSSY, SUFFIXES, decode, encode
from svdlab.progress import Progress, silent, stage

PATCH_CODEC, RANK_K = "Patch codec", "Rank k"
QUALITIES = (5, 20, 40, 60, 75, 90, 97)
STEPS = (160, 90, 50, 28, 16, 9, 5)
RANKS = (3, 8, 20, 50, 100, 200)


@dataclass(frozen=True)
class EncodedFile:
    """One real file. `setting` is the format's quality, the rank or the step."""

    name: str
    setting: int
    size: int
    psnr: float


Curves = Mapping[str, tuple[EncodedFile, ...]]


def measure(picture: Picture, name: str, quality: int) -> EncodedFile:
    file = encode(picture, name, quality)
    return EncodedFile(name, quality, len(file), fidelity.psnr(picture.pixels, decode(file, picture).pixels))


def jpeg_within(picture: Picture, size: int, *, progress: Progress = silent) -> tuple[EncodedFile, Picture]:
    """The best JPEG of at most this size, or else the smallest that there is."""

    def size_at(quality: int) -> int:
        progress(0, 1)
        return len(encode(picture, "JPEG", quality))

    quality = max(bisect.bisect_right(range(1, 101), size, key=size_at), 1)
    file = encode(picture, "JPEG", quality)
    result = decode(file, picture)
    return EncodedFile("JPEG", quality, len(file), fidelity.psnr(picture.pixels, result.pixels)), result


def rate_distortion(picture: Picture, *, progress: Progress = silent) -> Curves:
    """Make each method's files for a picture of about a megapixel at most, from small to large."""
    entries = []
    for done, step in enumerate(STEPS):
        coded = codec.at_step(picture, step, progress=stage(progress, done / 30, (done + 1) / 30))
        entries.append(EncodedFile(PATCH_CODEC, step, len(coded.svdz), coded.psnr))
    decomposition = compress.decompose(picture, "channels", max(RANKS), progress=stage(progress, 0.25, 0.35))
    for rank in sorted({min(rank, decomposition.layers.rank) for rank in RANKS}):
        approximation = compress.approximate(decomposition, rank)
        entries.append(EncodedFile(RANK_K, rank, len(approximation.svdz), approximation.psnr))
    names = [name for name in LOSSY if can_hold(picture, SUFFIXES[name])]
    trials = [(name, quality) for name in names for quality in QUALITIES]
    entries += in_parallel(lambda trial: measure(picture, *trial), trials, stage(progress, 0.4, 1))
    return {name: tuple(entry for entry in entries if entry.name == name) for name in (PATCH_CODEC, RANK_K, *names)}
