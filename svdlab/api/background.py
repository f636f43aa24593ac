"""`svdlab.background`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from svdlab.api.inputs import FilePath, is_path, picture_of, tell
from svdlab.api.results import Reportable
from svdlab.choices.background import BackgroundMethod
from svdlab.core.arrays import Array
from svdlab.errors import InputError
from svdlab.formats.bundles import sources_at
from svdlab.formats.images.deep import in_eight_bits
from svdlab.formats.outputs import Output, writing
from svdlab.formats.source import Source
from svdlab.formats.video import open_clip
from svdlab.formats.video.stills import clip_of_pictures
from svdlab.jobs.background import scene as job
from svdlab.jobs.background.exports import earlier_masks, write_folder

if TYPE_CHECKING:
    from svdlab.figures.content import Description


@dataclass(frozen=True, repr=False)
class SeparatedClip(Reportable):
    """A clip's learnt background. Frames are separated only as they are asked for."""

    _result: job.Separation
    _inputs: list[Source]
    _fps: float | None

    @cached_property
    def background(self) -> Array:
        """The clean background, h × w × 3, or h × w for the grey methods."""
        return job.clean_picture(self._result).as_array()

    @property
    def spots(self) -> list[tuple[int, int, int, int]]:
        """For photos, left, top, right and bottom of each spot in which no photo is clearly free."""
        return list(self._result.merged.spots) if self._result.merged else []

    def masks(self) -> Iterator[Array]:
        """Yield each frame's h × w mask, which is true for foreground."""
        scene = self._result.scene
        return (job.full_mask(frame, scene.clip) for frame in job.separate(scene, self._result.settings.sensitivity))

    def save(self, folder: FilePath, *, masks: bool = False, steadied: bool = False) -> None:
        """Write what `svdlab background` writes."""
        output = Output(Path(folder), is_folder=True, outdated=earlier_masks(Path(folder), masks))
        inputs = [source.content for source in self._inputs if isinstance(source.content, Path)]
        with writing([output], inputs) as (draft,):
            assert draft
            write_folder(self._result, draft, masks=masks, steadied=steadied)

    def _describe(self) -> "Description":
        from svdlab.figures.background import describe

        return describe(self._result, self._inputs, self._fps)


def background(
    video: Any,
    method: BackgroundMethod = "robust",
    *,
    rank: int = 1,
    sensitivity: float = 1.0,
    start: float = 0.0,
    end: float | None = None,
    fps: float | None = None,
    align: bool = True,
    fill: Mapping[int, int] | None = None,
) -> SeparatedClip:
    """Separate what moves from what stays.

    Parameters
    ----------
    video : path, list of paths, or frames
        A video, a folder or a zip of pictures; or arrays or Pillow images of one size.
    method : {"robust", "textbook", "rpca"}
    rank : int
        The textbook method's rank.
    sensitivity : float
        From 0.1 to 10. Twice the sensitivity halves the thresholds.
    start, end : float
        The time range, in seconds.
    fps : float, optional
        The rate of pictures. A video has its own timing.
    align : bool
        Whether to align the frames if the camera moves.
    fill : mapping, optional
        For photos, which photo fills which of the result's `spots`, both counted from 1.

    Returns
    -------
    SeparatedClip
    """
    if method not in get_args(BackgroundMethod):
        raise InputError(f"The method is one of {', '.join(get_args(BackgroundMethod))}, not “{method}”.")
    given = [video] if is_path(video) else list(video)
    inputs = [source for path in given if is_path(path) for source in sources_at(Path(path))]
    if inputs:
        clip = open_clip(inputs, fps)
    else:
        names = [f"frame {number}" for number in range(len(given))]
        clip = clip_of_pictures(names, lambda index: in_eight_bits(picture_of(given[index])[0].pixels), fps)
    settings = job.BackgroundSettings(method, rank, sensitivity, start, end, align, tuple((fill or {}).items()))
    result = job.analyse(clip, settings)
    tell(result.notes)
    return SeparatedClip(result, inputs, fps)
