"""Sample a clip, learn its background, and stream frames through the model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from svdlab.choices.background import BackgroundMethod
from svdlab.core.arrays import Array, eight_bit
from svdlab.core.background import checks, robust
from svdlab.core.background.batches import BATCH, by_parts
from svdlab.core.background.frames import BackgroundModel
from svdlab.core.background.rpca import fit_rpca
from svdlab.core.background.textbook import fit_textbook
from svdlab.core.compress import LUMA
from svdlab.core.parallel import batched, mapped
from svdlab.core.ranks import RankRule
from svdlab.core.yuv import Grid
from svdlab.errors import InputError
from svdlab.formats.images import Picture
from svdlab.formats.video.clip import Clip, require_frames
from svdlab.formats.video.frames import Converter, Frame
from svdlab.jobs.notes import lowered_rank
from svdlab.jobs.steps import StepRunner, run_directly
from svdlab.progress import Progress, silent, stage

# The most frames that a method learns from, and about how many pixels it gives to each.
WORKING_SIZES: dict[BackgroundMethod, tuple[int, int]] = {
    "robust": (64, 100_000),
    "textbook": (200, 100_000),
    "rpca": (200, 20_000),
}

# The full-size frames of one batch hold no more than this, unless it is a single frame.
BATCH_PIXELS = 9_000_000


@dataclass(frozen=True, eq=False)
class Samples:
    """The frames at `indices`, spread over `span`, as rows at the working size."""

    clip: Clip
    span: range
    method: BackgroundMethod
    grid: Grid
    indices: Array
    frames: Array
    camera_moves: bool

    @property
    def notes(self) -> tuple[str, ...]:
        moved = "The camera moves, and these methods need a fixed one: parts of the scenery will count as foreground."
        return (*self.clip.notes, moved) if self.camera_moves else self.clip.notes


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


@dataclass(frozen=True, eq=False)
class SeparatedFrame:
    """One frame's result. All but `frame` are at the working size."""

    index: int
    frame: Frame
    vector: Array
    coordinates: Array
    mask: Array


@dataclass(frozen=True, eq=False)
class Motion:
    """The share of each of these frames that is foreground."""

    indices: Array
    shares: Array
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class BackgroundSettings:
    """`rank` is the textbook method's. `start` and `end` are in seconds."""

    method: BackgroundMethod = "robust"
    rank: int = 1
    sensitivity: float = 1.0
    start: float = 0.0
    end: float | None = None


@dataclass(frozen=True, eq=False)
class Separation:
    """A learnt scene, and the motion that it finds in the sampled frames."""

    scene: Scene
    settings: BackgroundSettings
    motion: Motion

    @property
    def notes(self) -> tuple[str, ...]:
        return *self.scene.samples.notes, *self.scene.notes, *self.motion.notes


def analyse(
    clip: Clip, settings: BackgroundSettings, *, progress: Progress = silent, run: StepRunner = run_directly
) -> Separation:
    """Sample a clip, learn its background, and find what moves in the samples."""
    method, sensitivity = settings.method, settings.sensitivity
    reading, learning = stage(progress, 0, 0.6), stage(progress, 0.6, 1)
    samples = run("Reading frames", sample, clip, method, settings.start, settings.end, progress=reading)
    learnt_at = sensitivity if method == "robust" else 1
    scene = run("Learning the background", learn, samples, settings.rank, learnt_at, progress=learning)
    return Separation(scene, settings, run("Finding what moves", sampled_motion, scene, sensitivity))


def sample(
    clip: Clip,
    method: BackgroundMethod = "robust",
    start: float = 0,
    end: float | None = None,
    *,
    progress: Progress = silent,
) -> Samples:
    """Frames spread evenly from `start` to `end`, in seconds."""
    span, (most, pixels) = clip.between(start, end), WORKING_SIZES[method]
    grid, wanted = Grid.within(clip.height, clip.width, pixels), _spread(span, most, clip.keys)
    found = {}
    for index, frame in clip.frames(wanted):
        found[index] = frame.vector(grid)
        progress(len(found), len(wanted))
    require_frames(len(found), f"What can be decoded of {clip.name}")
    frames = np.stack(list(found.values()))
    return Samples(clip, span, method, grid, np.array(list(found)), frames, checks.camera_moves(frames, grid))


def learn(samples: Samples, rank: int = 1, sensitivity: float = 1, *, progress: Progress = silent) -> Scene:
    """Learn the background from the samples.

    `rank` is the textbook method's; the others find their own. Only the robust model learns by `sensitivity`.
    """
    _check(sensitivity)
    match samples.method:
        case "robust":
            return Scene(samples, robust.learn(samples.frames, samples.grid, sensitivity, progress=progress))
        case "rpca":
            return Scene(samples, fit_rpca(samples.frames, samples.grid, progress=progress))
        case "textbook":
            rule, model = RankRule("fixed", rank), fit_textbook(samples.frames, samples.grid, rank)
            return Scene(samples, model, lowered_rank(rule, model.rank))


def separate(
    scene: Scene, sensitivity: float = 1, indices: Sequence[int] | None = None, *, progress: Progress = silent
) -> Iterator[SeparatedFrame]:
    """Separate every frame of the range, or those at `indices`, a few at a time."""
    _check(sensitivity)
    clip, model = scene.clip, scene.model
    indices = scene.samples.span if indices is None else indices

    def apply(batch: list[tuple[int, Frame, Array]]) -> list[SeparatedFrame]:
        vectors = np.stack([vector for _, _, vector in batch])
        coordinates = model.fit(vectors)
        results = zip(batch, coordinates, model.masks(vectors, coordinates, sensitivity), strict=True)
        return [SeparatedFrame(*read, fitted, mask) for read, fitted, mask in results]

    frames = ((index, frame, frame.vector(scene.grid)) for index, frame in clip.frames(indices))
    size = min(max(BATCH_PIXELS // (clip.height * clip.width), 1), BATCH)
    for done, results in enumerate(mapped(apply, batched(frames, size))):
        progress(done * size, len(indices))
        yield from results


def full_mask(result: SeparatedFrame, clip: Clip) -> Array:
    """The mask at the clip's size."""
    return result.frame.converter.resized(result.mask.view(np.uint8) * 255, clip.height, clip.width) > 127


def sampled_motion(scene: Scene, sensitivity: float = 1) -> Motion:
    """Motion in the samples alone, which needs no decoding, and a note if something stands still among them."""
    _check(sensitivity)
    samples, model = scene.samples, scene.model
    frames = samples.frames
    masks = by_parts(lambda part: model.masks(frames[part], model.fit(frames[part]), sensitivity), len(frames))
    # The grey models leave ghosts, which would pass for things that stand still.
    is_stationary = (
        samples.method == "robust"
        and not samples.camera_moves
        and checks.has_stationary_object(frames, masks, scene.grid)
    )
    note = (
        "Something stands still for a long part of the clip. The method does not apply there: what stays longest "
        "passes for background. A time range in which it moves, or is away, avoids that."
    )
    return Motion(samples.indices, np.count_nonzero(masks, axis=(1, 2)) / scene.grid.pixels, (note,) * is_stationary)


def motion(scene: Scene, sensitivity: float = 1, *, progress: Progress = silent) -> Motion:
    """Motion in every frame."""
    counts = {each.index: np.count_nonzero(each.mask) for each in separate(scene, sensitivity, progress=progress)}
    return Motion(np.array(list(counts)), np.array(list(counts.values())) / scene.grid.pixels)


def clean_background(scene: Scene, *, progress: Progress = silent) -> Picture:
    """Build the background at full size: the samples are read again, and summed with the model's weights."""
    clip, samples = scene.clip, scene.samples
    shares = scene.model.shares(samples.frames)
    total, converter = np.zeros((3, clip.height, clip.width), np.float32), Converter()
    for done, (share, (_, frame)) in enumerate(zip(shares, clip.frames(samples.indices.tolist()), strict=False)):
        weights = share if share.size == 1 else converter.resized(share, clip.height, clip.width)
        for channel, plane in zip(total, frame.rgb(clip.height, clip.width).transpose(2, 0, 1), strict=True):
            channel += plane * weights
        progress(done, len(shares))
    if samples.method != "robust":
        total = np.tensordot(LUMA[None], total, 1)
    return Picture(np.dstack([eight_bit(channel) for channel in total]))


def _spread(span: range, most: int, keys: Array) -> list[int]:
    """Choose the frames to sample.

    A key frame near a sample's place stands in for it, so that a long clip is not decoded from end to end.
    """
    if len(span) <= most:
        return list(span)
    edges = np.linspace(span.start, span.stop, most + 1).astype(int)
    # Without some jitter, anything that repeats in step with the samples would seem to stand still.
    places = np.random.default_rng(0).integers(edges[:-1], edges[1:])
    before = keys[keys.searchsorted(places, "right") - 1]
    last = keys[keys.searchsorted(edges[1:]) - 1]
    return [int(index) for index in np.select([before >= edges[:-1], last >= edges[:-1]], [before, last], places)]


def _check(sensitivity: float) -> None:
    if not 0.1 <= sensitivity <= 10:
        raise InputError(f"The sensitivity must be from 0.1 to 10, not {sensitivity:g}.")
