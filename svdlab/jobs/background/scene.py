"""Learn a clip's background from its samples, and stream frames through the model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import starmap

import cv2
import numpy as np

from svdlab.choices.background import BackgroundMethod
from svdlab.core.arrays import Array, eight_bit
from svdlab.core.background import robust
from svdlab.core.background.batches import BATCH, by_parts
from svdlab.core.background.centre import has_rests
from svdlab.core.background.frames import BackgroundModel
from svdlab.core.background.outlines import Outliner, learn_outlines
from svdlab.core.background.poses import coverage, rescaled, resized, resized_mask, warped
from svdlab.core.background.rpca import fit_rpca
from svdlab.core.background.textbook import fit_textbook
from svdlab.core.compress import LUMA
from svdlab.core.parallel import batched, mapped, single_threaded_blas
from svdlab.core.ranks import RankRule
from svdlab.core.yuv import Grid
from svdlab.errors import InputError
from svdlab.formats.images import Picture
from svdlab.formats.video.clip import Clip
from svdlab.formats.video.frames import Frame
from svdlab.jobs.background import photos
from svdlab.jobs.background.photos import Fills, MergedPhotos
from svdlab.jobs.background.sampling import WORKING_SIZES, Samples, at_export_size, export_grid
from svdlab.jobs.background.sampling import sample as sample
from svdlab.jobs.notes import lowered_rank
from svdlab.jobs.steps import StepRunner, run_directly
from svdlab.progress import Progress, silent, stage

# The full-size frames of one batch hold no more than this, unless it is a single frame.
BATCH_PIXELS = 9_000_000
# Neighbouring frames say much the same of how a scene varies, so a short clip needs fewer samples for that.
FRAMES_A_SAMPLE, FEWEST_SAMPLES = 8, 32

# A frame's index, the frame, and its vector at each size that is needed.
_Decoded = tuple[int, Frame, dict[Grid, Array]]

_RESTS = "Something rests for a long part of the clip. "
RESTS_UNCOVERED = (
    f"{_RESTS}Where the clip shows what lies behind it, the background takes the state that fits its surroundings: "
    "check that spot, and choose another time range if it is wrong."
)
RESTS_KEPT = f"{_RESTS}This method takes it for background; the adaptive one looks for what lies behind it."


@dataclass(frozen=True, eq=False)
class Scene:
    samples: Samples
    model: BackgroundModel
    notes: tuple[str, ...] = ()

    @property
    def clip(self) -> Clip:
        return self.samples.clip

    @property
    def grid(self) -> Grid:
        return self.samples.grid

    @cached_property
    def outliner(self) -> Outliner | None:
        if not (self.samples.full_size and isinstance(self.model, robust.RobustModel)):
            return None
        return learn_outlines(self.model, np.stack(self.samples.full_size), export_grid(self.clip))


@dataclass(frozen=True, eq=False)
class SeparatedFrame:
    """One frame's result. `vector`, `mask` and `pose` are at the working size, and all is in the frame's own view.

    `outlined` is the mask at the size of the exports, if that is much larger.
    """

    index: int
    frame: Frame
    vector: Array
    coordinates: Array
    mask: Array
    pose: Array | None = None
    outlined: Array | None = None


@dataclass(frozen=True, eq=False)
class Motion:
    """The share of each of these frames that is foreground."""

    indices: Array
    shares: Array


@dataclass(frozen=True)
class BackgroundSettings:
    """`rank` is the textbook method's. `start` and `end` are in seconds. `fill` is for photos."""

    method: BackgroundMethod = "robust"
    rank: int = 1
    sensitivity: float = 1.0
    start: float = 0.0
    end: float | None = None
    align: bool = True
    fill: Fills = ()


@dataclass(frozen=True, eq=False)
class Separation:
    """A learnt scene, the motion that it finds in the sampled frames, and for photos their merged picture."""

    scene: Scene
    settings: BackgroundSettings
    motion: Motion
    merged: MergedPhotos | None = None

    @property
    def notes(self) -> tuple[str, ...]:
        return *self.scene.samples.notes, *self.scene.notes, *(self.merged.notes if self.merged else ())


def analyse(
    clip: Clip, settings: BackgroundSettings, *, progress: Progress = silent, run: StepRunner = run_directly
) -> Separation:
    """Sample a clip, learn its background, and find what moves in the samples."""
    method, sensitivity = settings.method, settings.sensitivity
    reading, learning = stage(progress, 0, 0.5), stage(progress, 0.5, 0.6 if clip.is_photos else 1)
    chosen = method, settings.start, settings.end, settings.align
    samples = run("Reading frames", sample, clip, *chosen, progress=reading)
    learnt_at = sensitivity if method == "robust" else 1  # the others need not learn again when it changes
    scene = run("Learning the background", learn, samples, settings.rank, learnt_at, progress=learning)
    merged = None
    if _is_merged(samples):
        merged = run("Merging the photos", photos.merge, samples, progress=stage(progress, 0.6, 1))
        photos.check_fills(merged, settings.fill)
    elif settings.fill:
        raise InputError("Only photos have spots to fill, and only by the adaptive method: leave that setting out.")
    return Separation(scene, settings, run("Finding what moves", sampled_motion, scene, sensitivity), merged)


def learn(samples: Samples, rank: int = 1, sensitivity: float = 1, *, progress: Progress = silent) -> Scene:
    """Learn the background from the samples.

    `rank` is the textbook method's; the others find their own. Only the robust model learns by `sensitivity`.
    """
    _check(sensitivity)
    frames, grid = samples.frames, samples.grid
    # Photos have spots instead, and scenery that is not aligned would pass for things that rest.
    may_rest = not samples.clip.is_photos and bool(samples.camera or not samples.camera_moves)
    if samples.method == "robust":
        most = max(FEWEST_SAMPLES, len(samples.span) // FRAMES_A_SAMPLE)
        model = robust.learn(frames, grid, sensitivity, most, progress=progress)
        return Scene(samples, model, (RESTS_UNCOVERED,) * (may_rest and model.has_rests))
    few = frames[:: -(-len(frames) // WORKING_SIZES["robust"][0])]
    notes = (RESTS_KEPT,) * (may_rest and has_rests(few, grid))
    if samples.method == "rpca":
        return Scene(samples, fit_rpca(frames, grid, progress=progress), notes)
    textbook = fit_textbook(frames, grid, rank)
    return Scene(samples, textbook, (*lowered_rank(RankRule("fixed", rank), textbook.rank), *notes))


def separate(
    scene: Scene,
    sensitivity: float = 1,
    indices: Sequence[int] | None = None,
    *,
    outlined: bool = True,
    progress: Progress = silent,
) -> Iterator[SeparatedFrame]:
    """Separate every frame of the range, or those at `indices`, a few at a time. Previews need not be `outlined`."""
    _check(sensitivity)
    samples, model = scene.samples, scene.model
    clip, grid, camera = samples.clip, samples.grid, samples.camera
    indices = samples.span if indices is None else indices
    outliner = scene.outliner if outlined else None
    grids = {grid, camera.alignment.grid} if camera else {grid}
    steadied_samples: dict[int, tuple[Array, Array]] = dict(
        zip(samples.indices.tolist(), zip(samples.poses, samples.frames, strict=False), strict=False)
    )

    def read(index: int, frame: Frame) -> _Decoded:
        sizes = {size: frame.vector(size) for size in grids}
        return index, frame, sizes | ({outliner.grid: at_export_size(frame, clip)} if outliner else {})

    def steadied(index: int, _: Frame, sizes: dict[Grid, Array]) -> tuple[Array | None, Array]:
        if index in steadied_samples:
            return steadied_samples[index]
        return camera.steadied(index, sizes[camera.alignment.grid], grid) if camera else (None, sizes[grid])

    def finished(decoded: _Decoded, pose: Array | None, coordinates: Array, mask: Array) -> SeparatedFrame:
        index, frame, sizes = decoded
        exact = None
        if pose is not None:
            mask = warped(mask.view(np.uint8) * 255, np.linalg.inv(pose), cv2.INTER_LINEAR) > 127
        if outliner and (pose is not None or not camera):
            exact = outliner.mask(sizes[outliner.grid], coordinates, mask, pose, sensitivity)
        return SeparatedFrame(index, frame, sizes[grid], coordinates, mask, pose, exact)

    @single_threaded_blas()
    def apply(batch: list[_Decoded]) -> list[SeparatedFrame]:
        poses, rows = zip(*(steadied(*decoded) for decoded in batch), strict=True)
        coordinates = model.fit(vectors := np.stack(rows))
        return list(map(finished, batch, poses, coordinates, model.masks(vectors, coordinates, sensitivity)))

    size = min(max(BATCH_PIXELS // (clip.height * clip.width), 1), BATCH)
    for done, results in enumerate(mapped(apply, batched(starmap(read, clip.frames(indices)), size))):
        progress(done * size, len(indices))
        yield from results


def full_mask(result: SeparatedFrame, clip: Clip) -> Array:
    """The mask at the clip's size."""
    mask = result.mask if result.outlined is None else result.outlined[: clip.height, : clip.width]
    return resized_mask(mask, (clip.height, clip.width))


@single_threaded_blas()
def separated_samples(scene: Scene, sensitivity: float) -> tuple[Array, Array]:
    """Return the samples' coordinates and masks, which needs no decoding."""
    _check(sensitivity)
    frames, model = scene.samples.frames, scene.model
    coordinates = by_parts(lambda part: model.fit(frames[part]), len(frames))
    return coordinates, by_parts(lambda part: model.masks(frames[part], coordinates[part], sensitivity), len(frames))


def sampled_motion(scene: Scene, sensitivity: float = 1) -> Motion:
    """Motion in the samples alone."""
    _, masks = separated_samples(scene, sensitivity)
    return Motion(scene.samples.indices, np.count_nonzero(masks, axis=(1, 2)) / scene.grid.pixels)


def motion(scene: Scene, sensitivity: float = 1, *, progress: Progress = silent) -> Motion:
    """Motion in every frame."""
    results = separate(scene, sensitivity, outlined=False, progress=progress)
    counts = {each.index: np.count_nonzero(each.mask) for each in results}
    return Motion(np.array(list(counts)), np.array(list(counts.values())) / scene.grid.pixels)


def clean_picture(result: Separation, *, progress: Progress = silent) -> Picture:
    """Return the clean background, with the spots filled as the settings say."""
    if result.merged:
        return photos.filled(result.merged, result.settings.fill, progress=progress)
    return clean_background(result.scene, progress=progress)


def clean_background(scene: Scene, *, progress: Progress = silent) -> Picture:
    """Build the background at full size: the samples are read again, and summed with the model's weights."""
    clip, samples = scene.clip, scene.samples
    if _is_merged(samples):
        return photos.merge(samples, progress=progress).picture
    shape, small = (clip.height, clip.width), (scene.grid.height, scene.grid.width)
    shares = scene.model.shares(samples.frames)
    if samples.poses:
        # What a sample does not show is made up by the others.
        shown = shares * np.stack([coverage(pose, small) for pose in samples.poses])
        shares = shown * (shares.sum(axis=0) / np.maximum(shown.sum(axis=0), 1e-12))
    total = np.zeros((3, *shape), np.float32)
    for done, (share, (_, frame)) in enumerate(zip(shares, clip.frames(samples.indices.tolist()), strict=False)):
        weights, pixels = share if share.size == 1 else resized(share, shape), frame.rgb(*shape)
        if samples.poses:
            pixels = warped(pixels, rescaled(samples.poses[done], small, shape))
        for channel, plane in zip(total, pixels.transpose(2, 0, 1), strict=True):
            channel += plane * weights
        progress(done, len(shares))
    if samples.method != "robust":
        total = np.tensordot(LUMA[None], total, 1)
    return Picture(np.dstack([eight_bit(channel) for channel in total]))


def _is_merged(samples: Samples) -> bool:
    return samples.clip.is_photos and samples.method == "robust"


def _check(sensitivity: float) -> None:
    if not 0.1 <= sensitivity <= 10:
        raise InputError(f"The sensitivity must be from 0.1 to 10, not {sensitivity:g}.")
