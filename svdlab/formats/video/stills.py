"""A set of pictures as a clip."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import PurePosixPath

import numpy as np

from svdlab.core.arrays import Array
from svdlab.core.parallel import mapped
from svdlab.errors import InputError
from svdlab.formats.bundles import in_natural_order
from svdlab.formats.images import WRITABLE, read_image
from svdlab.formats.limits import Limits
from svdlab.formats.source import Source
from svdlab.formats.video.clip import FEWEST_FRAMES, Clip, require_frames
from svdlab.formats.video.frames import Converter, Frame

# Pictures have no timing. Less than a second's worth is taken for photos, and shown one a second.
USUAL_FPS = 25


def is_picture(source: Source) -> bool:
    return source.suffix in (*WRITABLE, ".heic", ".heif", ".gif", ".jfif")


def open_stills(files: Sequence[Source], fps: float | None, limits: Limits) -> Clip:
    pictures = in_natural_order(filter(is_picture, files))
    first, others = pictures[0], [file.name for file in files if not is_picture(file)]
    if len(pictures) == 1:
        raise InputError(
            f"{first.name} is the only picture, and of an animation only GIF is read: "
            f"give a video, or at least {FEWEST_FRAMES} pictures."
        )
    require_frames(len(pictures), f"The set of pictures that starts with {first.name}")
    limits.check("frames", len(pictures), f"The set of pictures that starts with {first.name}")
    folder = PurePosixPath(first.name).parent
    if stray := next((picture for picture in pictures if PurePosixPath(picture.name).parent != folder), None):
        raise InputError(f"{first.name} and {stray.name} are in different folders: give the frames of one clip.")
    if twice := next((a.name for a, b in pairwise(pictures) if a.name == b.name), None):
        raise InputError(f"Two pictures are called {twice}: give the frames of one clip, each once.")
    if fps is not None and not 0.001 <= fps <= 1000:
        raise InputError(f"The rate must be from 0.001 to 1000 frames a second, not {fps:g}.")
    limits = replace(limits, pixels=max(limits.pixels, limits.frame_pixels))
    height, width = _rgb(first, limits).shape[:2]
    limits.check("frame_pixels", height * width, first.name)

    def frames(indices: Sequence[int]) -> Iterator[tuple[int, Frame]]:
        converter = Converter()
        for index, pixels in zip(indices, mapped(lambda index: _rgb(pictures[index], limits), indices), strict=True):
            if pixels.shape[:2] != (height, width):
                raise InputError(
                    f"{pictures[index].name} is {pixels.shape[1]} × {pixels.shape[0]}, but {first.name} is "
                    f"{width} × {height}: give pictures of one size."
                )
            yield index, converter.of_rgb(pixels)

    times = np.arange(len(pictures) + 1) / (fps or (USUAL_FPS if len(pictures) >= USUAL_FPS else 1))
    notes = (f"Left out, as no pictures: {', '.join(others[:3])}{'…' * (len(others) > 3)}",) if others else ()
    return Clip(first.name, height, width, times, np.arange(len(pictures)), frames, notes=notes)


def _rgb(source: Source, limits: Limits) -> Array:
    pixels = read_image(source, limits).pixels
    return pixels.repeat(3, axis=2) if pixels.shape[2] == 1 else pixels
