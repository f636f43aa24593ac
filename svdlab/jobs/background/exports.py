"""The separated clip as videos, masks and frames."""

import io
import zipfile
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, Literal

import numpy as np

from svdlab.core.arrays import Array
from svdlab.core.yuv import Grid
from svdlab.errors import InputError
from svdlab.formats.images import Picture
from svdlab.formats.images.writing import encode_image, preview_png
from svdlab.formats.limits import COMMAND_LIMITS, Limits
from svdlab.formats.video.clip import Clip
from svdlab.formats.video.writing import mp4_writer
from svdlab.jobs.background.photos import marked
from svdlab.jobs.background.scene import (
    Scene,
    SeparatedFrame,
    Separation,
    clean_picture,
    full_mask,
    separate,
    separated_samples,
)
from svdlab.jobs.background.views import Renderer, View
from svdlab.progress import Progress, silent, stage

VideoKind = Literal[View, "overview"]
# Written into each mask, so that a later run can tell it from the user's own files.
MASK_MARK = "svdlab mask"
TIME_LAPSE_FPS = 6


@dataclass(frozen=True)
class ExportSummary:
    frames: int
    foreground: float
    notes: tuple[str, ...]


def time_lapse(scene: Scene, sensitivity: float) -> bytes:
    """Make an overview of the samples alone, in the reference view. It needs no decoding, so any clip plays at once."""
    grid, renderer, file = scene.grid, Renderer(scene, full_size=False), io.BytesIO()
    with _writer(file, "overview", grid, scene.clip) as write:
        separated = zip(scene.samples.frames, *separated_samples(scene, sensitivity), strict=True)
        for number, (frame, coordinates, mask) in enumerate(separated):
            views = renderer.two_by_two(frame, scene.model.backgrounds(coordinates[None])[0], grid.spread(mask))
            write(views, number / TIME_LAPSE_FPS, (number + 1) / TIME_LAPSE_FPS)
    return file.getvalue()


def background_file(result: Separation, suffix: str = ".png", *, progress: Progress = silent) -> bytes:
    picture = clean_picture(result, progress=progress)
    return preview_png(picture.pixels) if suffix == ".png" else encode_image(picture, suffix)


def video(
    scene: Scene,
    sensitivity: float,
    kind: VideoKind,
    background_picture: Picture | None = None,
    *,
    limits: Limits = COMMAND_LIMITS,
    progress: Progress = silent,
) -> bytes:
    """An MP4 with the clip's timing: the overview, or one view at the clip's size, which may need the picture."""
    file, renderer = io.BytesIO(), Renderer(scene, background_picture, full_size=kind != "overview")
    for _ in _written(renderer, sensitivity, {kind: file}, progress):
        limits.check("file_bytes", file.tell(), "The video, as far as it was made,")
    return file.getvalue()


def frames_zip(
    scene: Scene,
    sensitivity: float,
    background_picture: Picture,
    *,
    limits: Limits = COMMAND_LIMITS,
    progress: Progress = silent,
) -> bytes:
    """For each frame its background as a JPEG, its foreground as a transparent PNG, and its mask."""
    clip, file = scene.clip, io.BytesIO()
    renderer = Renderer(scene, background_picture)
    with zipfile.ZipFile(file, "w") as archive:
        for result in separate(scene, sensitivity, progress=progress):
            mask, grid, name = full_mask(result, clip), renderer.grid, f"{result.index:06d}"
            behind = renderer.converter.of_vector(renderer.view(result, "background"), grid)
            pixels = behind.rgb(grid.height, grid.width)[: clip.height, : clip.width]
            cut_out = np.zeros((*mask.shape, 4), np.uint8)
            cut_out[mask] = np.insert(result.frame.rgb(*mask.shape)[mask], 3, 255, axis=1)
            archive.writestr(f"background/{name}.jpg", encode_image(Picture(pixels), ".jpg"))
            archive.writestr(f"foreground/{name}.png", preview_png(cut_out))
            archive.writestr(f"masks/{name}.png", preview_png(mask))
            limits.check("file_bytes", file.tell(), "The zip, as far as it was made,")
    return file.getvalue()


def write_folder(
    separation: Separation, folder: Path, *, masks: bool = False, steadied: bool = False, progress: Progress = silent
) -> ExportSummary:
    """Write background.png, background.mp4 and foreground.mp4, and what is asked for besides."""
    scene, sensitivity, notes = separation.scene, separation.settings.sensitivity, separation.notes
    background_picture = clean_picture(separation, progress=stage(progress, 0, 0.1))
    (folder / "masks" if masks else folder).mkdir(parents=True, exist_ok=True)
    if separation.merged and separation.merged.spots:
        (folder / "spots.png").write_bytes(preview_png(marked(background_picture, separation.merged.spots), MASK_MARK))
    wanted: dict[View, bool] = {"background": True, "foreground": True, "mask": masks, "steadied": steadied}
    count, moving = 0, 0
    with ExitStack() as stack:
        # A large PNG takes as long as the videos of a few photos, so the two are made side by side.
        png = stack.enter_context(ThreadPoolExecutor(1)).submit(preview_png, background_picture.pixels)
        files: dict[VideoKind, BinaryIO] = {
            view: stack.enter_context((folder / f"{view}.mp4").open("wb")) for view in wanted if wanted[view]
        }
        for result in _written(Renderer(scene, background_picture), sensitivity, files, stage(progress, 0.1, 1)):
            count, moving = count + 1, moving + int(np.count_nonzero(result.mask))
            if masks:
                (folder / f"masks/{result.index:06d}.png").write_bytes(
                    preview_png(full_mask(result, scene.clip), MASK_MARK)
                )
    (folder / "background.png").write_bytes(png.result())
    if lost := len(scene.samples.span) - count:
        notes += (f"{lost} of the frames of {scene.clip.name} cannot be decoded, and are left out.",)
    return ExportSummary(count, moving / (count * scene.grid.pixels), notes)


def earlier_masks(folder: Path, writes_masks: bool) -> list[Path]:
    """List the masks of an earlier run, which a new one outdates. Refuse to write over files of the user's own."""
    numbered = sorted(folder.glob(f"masks/{'[0-9]' * 6}.png"))
    own = [path for path in numbered if _is_marked(path)]
    if writes_masks and (others := set(numbered) - set(own)):
        raise InputError(f"The masks might replace {min(others)}: move that away, or choose another folder.")
    spots = [path for path in [folder / "spots.png"] if _is_marked(path)]
    return [*own, folder / "mask.mp4", *spots] if own else spots


def _is_marked(path: Path) -> bool:
    return path.is_file() and MASK_MARK.encode() in path.read_bytes()


def _writer(
    file: BinaryIO, kind: VideoKind, view: Grid, clip: Clip
) -> AbstractContextManager[Callable[[Array, float, float], None]]:
    grid = Grid(2 * view.height, 2 * view.width) if kind == "overview" else view
    return mp4_writer(file, grid, clip.colours, clip.pixel_aspect, quick=kind == "overview")


def _written(
    renderer: Renderer, sensitivity: float, files: Mapping[VideoKind, BinaryIO], progress: Progress
) -> Iterator[SeparatedFrame]:
    """Write the videos in one pass, and yield each frame's result on the way."""
    scene, clip = renderer.scene, renderer.scene.clip
    times = clip.times - clip.times[scene.samples.span.start]
    with ExitStack() as stack:
        writers = {kind: stack.enter_context(_writer(file, kind, renderer.grid, clip)) for kind, file in files.items()}
        for result in separate(scene, sensitivity, outlined=renderer.full_size, progress=progress):
            for kind, write in writers.items():
                frame = renderer.overview(result) if kind == "overview" else renderer.view(result, kind)
                write(frame, times[result.index], times[result.index + 1])
            yield result
