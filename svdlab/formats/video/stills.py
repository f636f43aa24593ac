"""A set of pictures as a clip."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import PurePosixPath

import numpy as np

from svdlab.core.arrays import Array
from svdlab.core.parallel import mapped
from svdlab.errors import InputError
from svdlab.formats.bundles import in_natural_order
from svdlab.formats.images.deep import Levels, black_and_white, tiff_pages
from svdlab.formats.images.reading import DEPTH_LOST, read_deep_values, read_image
from svdlab.formats.images.writing import WRITABLE
from svdlab.formats.limits import COMMAND_LIMITS, Limits
from svdlab.formats.source import Source
from svdlab.formats.video.clip import FEWEST_FRAMES, Clip, require_frames
from svdlab.formats.video.frames import Converter, Frame
from svdlab.wording import left_out

# Pictures have no timing. Less than a second's worth is taken for photos, and shown one a second.
USUAL_FPS = 25
# Up to this many pictures without a rate are photos, which may be as large as any picture.
MOST_PHOTOS = 30
LEVEL_SAMPLES, HOT_SHARE = 8, 1e-3


def is_picture(source: Source) -> bool:
    return source.suffix in (*WRITABLE, ".heic", ".heif", ".gif", ".jfif")


def open_stills(files: Sequence[Source], fps: float | None, limits: Limits) -> Clip:
    pictures = in_natural_order(filter(is_picture, files))
    first, others = pictures[0], [file.name for file in files if not is_picture(file)]
    pages = (
        [(first, page) for page in range(tiff_pages(first))] if len(pictures) == 1 else [(file, 0) for file in pictures]
    )
    if len(pages) == 1:
        raise InputError(
            f"{first.name} is the only picture, and only GIF and TIFF are read as frames: "
            f"give a video, or at least {FEWEST_FRAMES} pictures."
        )
    folder = PurePosixPath(first.name).parent
    if stray := next((picture for picture in pictures if PurePosixPath(picture.name).parent != folder), None):
        raise InputError(f"{first.name} and {stray.name} are in different folders: give the frames of one clip.")
    if twice := next((a.name for a, b in pairwise(pictures) if a.name == b.name), None):
        raise InputError(f"Two pictures are called {twice}: give the frames of one clip, each once.")
    readable = replace(limits, pixels=max(limits.pixels, limits.frame_pixels))
    levels = _common_levels(pages, readable)

    def read(index: int) -> Array:
        return read_image(pages[index][0], readable, pages[index][1], levels).pixels

    clip = clip_of_pictures([file.name for file, _ in pages], read, fps, limits)
    notes = left_out(others, "not pictures") + (DEPTH_LOST,) * bool(levels)
    return replace(clip, notes=notes, is_photos=clip.is_photos and len(pictures) > 1)


def _common_levels(pages: Sequence[tuple[Source, int]], limits: Limits) -> Levels | None:
    """Choose one black and white for all frames of more than 8 bits, which a few hot pixels do not move."""
    extremes = []
    for source, page in pages[:: len(pages) // LEVEL_SAMPLES + 1]:
        with source.parsing("a picture", "picture"):
            if (values := read_deep_values(source, limits, page)) is None:
                return None
        extremes.append(np.quantile(values[..., :3], [HOT_SHARE, 1 - HOT_SHARE], method="nearest"))
    return black_and_white(np.array(extremes))


def clip_of_pictures(
    names: Sequence[str], read: Callable[[int], Array], fps: float | None, limits: Limits = COMMAND_LIMITS
) -> Clip:
    """Make a clip of pictures, each of which `read` gives as 8-bit pixels when it is needed."""
    subject = f"The set of pictures that starts with {names[0]}" if names else "The set of pictures"
    require_frames(len(names), subject)
    limits.check("frames", len(names), subject)
    if fps is not None and not 0.001 <= fps <= 1000:
        raise InputError(f"The rate must be from 0.001 to 1000 frames a second, not {fps:g}.")
    height, width = read(0).shape[:2]
    is_photos = len(names) <= MOST_PHOTOS and fps is None
    limits.check("pixels" if is_photos else "frame_pixels", height * width, names[0])

    def frames(indices: Sequence[int]) -> Iterator[tuple[int, Frame]]:
        converter = Converter()
        for index, pixels in zip(indices, mapped(read, indices), strict=True):
            if pixels.shape[:2] != (height, width):
                raise InputError(
                    f"{names[index]} is {pixels.shape[1]} × {pixels.shape[0]}, but {names[0]} is "
                    f"{width} × {height}: give pictures of one size."
                )
            yield index, converter.of_rgb(pixels.repeat(3, axis=2) if pixels.shape[2] == 1 else pixels)

    times = np.arange(len(names) + 1) / (fps or (USUAL_FPS if len(names) >= USUAL_FPS else 1))
    return Clip(names[0], height, width, times, np.arange(len(names)), frames, is_photos=is_photos)
