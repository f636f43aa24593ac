"""Videos and sets of pictures to upright frames, and frames to MP4."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from PIL.GifImagePlugin import GifImageFile

from svdlab.errors import InputError
from svdlab.formats.bundles import unzipped
from svdlab.formats.images.deep import tiff_pages
from svdlab.formats.limits import COMMAND_LIMITS, Limits
from svdlab.formats.source import Source
from svdlab.formats.video.clip import Clip
from svdlab.formats.video.stills import is_picture, open_stills
from svdlab.formats.video.video_files import SUFFIXES, open_video
from svdlab.progress import Progress, silent


def open_clip(
    sources: Iterable[Source], fps: float | None = None, *, limits: Limits = COMMAND_LIMITS, progress: Progress = silent
) -> Clip:
    """One video, or many pictures, zipped or not. `fps` is the rate of pictures; a video keeps its own timing."""
    files = unzipped(sources, limits)
    if len(files) == 1 and (files[0].suffix == ".gif" or not is_picture(files[0])):
        return open_video(files[0], limits, progress)
    if not any(map(is_picture, files)):
        raise InputError(f"There are {len(files)} files and no pictures among them: give one video, or its frames.")
    return open_stills(files, fps, limits)


def by_clip(sources: Sequence[Source]) -> list[tuple[Source, ...]]:
    """Files that were given one after another, as clips in that order: each video or zip, and all loose pictures."""
    clips: dict[int | None, list[Source]] = {}
    for place, source in enumerate(sources):
        loose = is_picture(source) and not is_animated(source)
        # A stray file that came with the pictures stays with them, and is named in their note.
        alone = not loose and (is_picture(source) or source.suffix in (*SUFFIXES, ".zip"))
        key = place if alone else None
        files = clips.pop(key, [])  # so that the clip with the newest file comes last
        files.append(source)
        clips[key] = files
    return [tuple(files) for files in clips.values()]


def is_animated(source: Source) -> bool:
    with suppress(OSError, SyntaxError, InputError), source.open() as file:
        return tiff_pages(source) > 1 or (source.suffix == ".gif" and GifImageFile(file).is_animated)
    return False
