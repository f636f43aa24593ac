"""Frames spread over a clip, in one view, for a model to learn from."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from svdlab.choices.background import BackgroundMethod
from svdlab.core.arrays import Array
from svdlab.core.background import alignment
from svdlab.core.background.alignment import Alignment
from svdlab.core.background.poses import displacement, rescaled, resized_frame, warped_frame
from svdlab.core.parallel import batched, mapped
from svdlab.core.yuv import Grid
from svdlab.formats.video.clip import Clip, require_frames
from svdlab.formats.video.frames import Frame
from svdlab.progress import Progress, silent, stage

# The most frames that a method learns from, and about how many pixels it gives to each.
WORKING_SIZES: dict[BackgroundMethod, tuple[int, int]] = {
    "robust": (64, 100_000),
    "textbook": (200, 100_000),
    "rpca": (200, 20_000),
}
# Corners are tracked at this size whatever the method.
TRACKED_PIXELS = 100_000
# A clip of over this many times the working size's pixels keeps some samples at full size, for exact outlines.
OUTLINED_FROM, FULL_SIZE_SAMPLES = 2, 6
# Many players refuse a video that is larger than 4K, so larger photos give videos of full HD.
PLAYABLE_PIXELS, HD_PIXELS = 4096 * 2304, 1920 * 1080
# A frame that shows less of the reference view than this has panned away.
SWAY_OVERLAP = 0.8
# Rather than decode more pixels than this, a range with enough key frames is learnt from those alone.
LONG_DECODE, FEWEST_KEYS = 2_000_000_000, 12
KEYS_A_DECODER = 8
# Sampling a short range decodes nearly all of it, so up to this many pixels are kept and not decoded again.
KEPT_PIXELS = 32_000_000


@dataclass(frozen=True, eq=False)
class Camera:
    """A moving camera. The alignment has a pose for each frame at `indices`."""

    alignment: Alignment
    indices: Array

    def steadied(self, index: int, tracked: Array, grid: Grid) -> tuple[Array | None, Array]:
        """Return the pose of a frame of the alignment's size, and the frame in the reference view, both on `grid`."""
        nearest, own = int(np.abs(self.indices - index).argmin()), self.alignment.grid
        is_sample = self.indices[nearest] == index
        pose = self.alignment.poses[nearest] if is_sample else self.alignment.pose(tracked, nearest)
        frame = resized_frame(self.alignment.steadied(tracked, pose), own, grid)
        return None if pose is None else pose_on(pose, own, grid), frame


@dataclass(frozen=True, eq=False)
class Samples:
    """The frames at `indices`, spread over `span`, as rows at the working size, and a few at `full_size`.

    With a `camera` they are in the reference view, into which `poses` brought them.
    """

    clip: Clip
    span: range
    method: BackgroundMethod
    grid: Grid
    indices: Array
    frames: Array
    full_size: list[Array]
    may_align: bool
    notes: tuple[str, ...]
    camera_moves: bool = False
    camera: Camera | None = None
    poses: tuple[Array, ...] = ()


def sample(
    clip: Clip,
    method: BackgroundMethod = "robust",
    start: float = 0,
    end: float | None = None,
    align: bool = True,
    *,
    progress: Progress = silent,
) -> Samples:
    """Take frames spread evenly from `start` to `end`, in seconds, and align them if the camera moves."""
    span, (most, pixels) = clip.between(start, end), WORKING_SIZES[method]
    clip = clip.in_memory(span) if len(span) * clip.height * clip.width <= KEPT_PIXELS else clip
    grid, tracked = (Grid.within(clip.height, clip.width, size) for size in (pixels, TRACKED_PIXELS))
    wanted, found, full_size = _spread(span, most, clip), {}, {}
    is_outlined = method == "robust" and clip.height * clip.width > OUTLINED_FROM * grid.pixels
    kept_whole = wanted[:: -(-len(wanted) // FULL_SIZE_SAMPLES)] if is_outlined else []

    def read(indices: list[int]) -> Iterator[tuple[int, Array, Array | None]]:
        for index, frame in clip.frames(indices):
            yield index, frame.vector(tracked), at_export_size(frame, clip) if index in kept_whole else None

    # A decoder's own threads work on neighbouring frames, so key frames far apart need a decoder for each core.
    are_apart = np.isin(wanted, clip.keys).all() and len(clip.keys) < len(clip)
    parts = mapped(lambda part: list(read(part)), batched(wanted, KEYS_A_DECODER)) if are_apart else [read(wanted)]
    for index, vector, whole in chain.from_iterable(parts):
        found[index] = vector
        if whole is not None:
            full_size[index] = whole
        progress(0.8 * len(found), len(wanted))
    require_frames(len(found), f"What can be decoded of {clip.name}")
    indices, frames = np.array(list(found)), np.stack(list(found.values()))
    small = frames if grid == tracked else np.stack([resized_frame(frame, tracked, grid) for frame in frames])
    samples = Samples(clip, span, method, grid, indices, small, list(full_size.values()), align, clip.notes)
    if not alignment.camera_moves(frames, tracked):
        return samples
    if align and (aligned := alignment.align(frames, tracked, progress=stage(progress, 0.8, 1))):
        # A scene that was only hidden or dark for a while is no reason to align.
        shifts = [displacement(pose, (tracked.height, tracked.width)) for pose in aligned.poses if pose is not None]
        if max(shifts) < alignment.STILL and not clip.is_photos:
            return samples
        return _in_one_view(samples, Camera(aligned, indices), frames, full_size)
    cause = "no scene stays in view long enough to align the frames" if align else "the frames are not aligned"
    note = f"The camera moves, and {cause}: parts of the scenery will count as foreground."
    return replace(samples, camera_moves=True, notes=(*clip.notes, note))


def export_grid(clip: Clip) -> Grid:
    """Return the size of the videos that are made of a clip."""
    is_reduced = clip.is_photos and clip.height * clip.width > PLAYABLE_PIXELS
    return Grid.within(clip.height, clip.width, HD_PIXELS if is_reduced else np.inf)


def at_export_size(frame: Frame, clip: Clip) -> Array:
    grid = export_grid(clip)
    return frame.vector(grid) if grid.width < clip.width else frame.padded(clip.height, clip.width)


def pose_on(pose: Array, old: Grid, new: Grid) -> Array:
    return rescaled(pose, (old.height, old.width), (new.height, new.width))


def _in_one_view(samples: Samples, camera: Camera, tracked: Array, full_size: dict[int, Array]) -> Samples:
    """Bring the samples into the reference view, and leave out those that show too little of it."""
    overlaps = camera.alignment.overlaps
    in_view, grid, large = overlaps >= alignment.LEAST_OVERLAP, samples.grid, export_grid(samples.clip)
    indices = samples.indices[in_view].tolist()
    steadied = list(mapped(lambda pair: camera.steadied(*pair, grid), zip(indices, tracked[in_view], strict=True)))
    poses = {index: pose for index, (pose, _) in zip(indices, steadied, strict=True) if pose is not None}
    whole = [warped_frame(full_size[at], pose_on(poses[at], grid, large), large) for at in full_size if at in poses]
    return replace(
        samples,
        indices=samples.indices[in_view],
        frames=np.stack([frame for _, frame in steadied]),
        full_size=whole,
        notes=samples.notes + _out_of_view(samples, overlaps),
        camera_moves=True,
        camera=camera,
        poses=tuple(poses.values()),
    )


def _out_of_view(samples: Samples, overlaps: Array) -> tuple[str, ...]:
    if samples.clip.is_photos:
        return tuple(
            f"Photo {index + 1} shows too little of the others' scene, and is left out."
            for index in samples.indices[overlaps < alignment.LEAST_OVERLAP]
        )
    # A few samples are lost to blur, or to somebody who passes close to the lens.
    if (in_view := overlaps >= min(SWAY_OVERLAP, overlaps.max())).mean() > 0.9:
        return ()
    runs = np.split(samples.indices, np.flatnonzero(np.diff(in_view)) + 1)  # in view and out of it by turns
    longest = max(runs[0 if in_view[0] else 1 :: 2], key=len)
    start, end = samples.clip.times[longest[[0, -1]]]
    return (
        f"The camera pans away from the scene for {1 - in_view.mean():.0%} of the clip, and nothing is found outside "
        f"the clean background's view. It stays on the scene from {start:.1f} to {end:.1f} s: choose that time range.",
    )


def _spread(span: range, most: int, clip: Clip) -> list[int]:
    """Choose the frames to sample.

    A key frame near a sample's place stands in for it, so that a long clip is not decoded from end to end.
    """
    if len(span) <= most:
        return list(span)
    keys = clip.keys
    within = keys[(keys >= span.start) & (keys < span.stop)]
    if len(span) * clip.height * clip.width > LONG_DECODE:
        if FEWEST_KEYS <= len(within) <= most:
            return [int(index) for index in within]
        most = most * 3 // 4  # each sample then costs a seek and a large frame
    edges = np.linspace(span.start, span.stop, most + 1).astype(int)
    # Without some jitter, anything that repeats in step with the samples would seem to stand still.
    places = np.random.default_rng(0).integers(edges[:-1], edges[1:])
    before = keys[keys.searchsorted(places, "right") - 1]
    last = keys[keys.searchsorted(edges[1:]) - 1]
    return [int(index) for index in np.select([before >= edges[:-1], last >= edges[:-1]], [before, last], places)]
