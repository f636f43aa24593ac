"""Videos and sets of pictures to upright frames, and frames to MP4."""

from collections.abc import Iterable

from svdlab.errors import InputError
from svdlab.formats.bundles import unzipped
from svdlab.formats.limits import COMMAND_LIMITS, Limits
from svdlab.formats.source import Source
from svdlab.formats.video.clip import Clip
from svdlab.formats.video.films import open_film
from svdlab.formats.video.stills import is_picture, open_stills
from svdlab.progress import Progress, silent


def open_clip(
    sources: Iterable[Source], fps: float | None = None, *, limits: Limits = COMMAND_LIMITS, progress: Progress = silent
) -> Clip:
    """One video, or many pictures, zipped or not. `fps` is the rate of pictures; a video keeps its own timing."""
    files = unzipped(sources, limits)
    if len(files) == 1 and (files[0].suffix == ".gif" or not is_picture(files[0])):
        return open_film(files[0], limits, progress)
    if not any(map(is_picture, files)):
        raise InputError(f"There are {len(files)} files and no pictures among them: give one video, or its frames.")
    return open_stills(files, fps, limits)
