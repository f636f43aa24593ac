"""Frames of a moving camera, brought into the view of one of them."""

from dataclasses import dataclass

import cv2
import numpy as np

from svdlab.core.arrays import Array, eight_bit
from svdlab.core.background.frames import median_where
from svdlab.core.background.poses import IDENTITY, coverage, displacement, warped_frame
from svdlab.core.background.tracking import Tracker
from svdlab.core.parallel import mapped
from svdlab.core.yuv import BLACK, NEUTRAL, Grid
from svdlab.progress import Progress, silent

# A camera moves if a quarter of this many samples are displaced by more than STILL pixels, or one by more than JOLT.
PROBES, STILL, JOLT = 6, 1.0, 2.5
# A frame that shows less of the reference view than this is not learnt from.
LEAST_OVERLAP = 0.6
MEDIAN_SAMPLES = 15
# In levels: a picture with a lower deviation is blank, so that nothing can be said of its pose.
BLANK = 5


@dataclass(frozen=True, eq=False)
class Alignment:
    """The samples' poses, None where the scene is lost, and `scenery`, their median in the reference view."""

    grid: Grid
    poses: list[Array | None]
    scenery: Array
    tracker: Tracker

    @property
    def overlaps(self) -> Array:
        """The share of the reference view that each sample shows."""
        shape = self.grid.height, self.grid.width
        return np.array([0 if pose is None else coverage(pose, shape).mean() for pose in self.poses])

    def pose(self, frame: Array, nearest_sample: int) -> Array | None:
        """Find any frame's pose. One that is blurred or mostly hidden takes that of the sample nearest in time."""
        luma, guess = self.grid.luma(frame), self.poses[nearest_sample]
        if guess is None:
            return self.tracker.search(luma)
        found = self.tracker.track(luma, guess)
        found = self.tracker.search(luma) if found is None else found
        return guess if found is None else found

    def steadied(self, frame: Array, pose: Array | None) -> Array:
        """Return a frame in the reference view. The scenery, in the frame's light, fills what it does not show."""
        if pose is None:
            return self.scenery
        grid = self.grid
        result, seen = warped_frame(frame, pose, grid), coverage(pose, (grid.height, grid.width))
        own, usual = (cv2.mean(grid.luma(each), seen.view(np.uint8))[0] - BLACK for each in (result, self.scenery))
        gain, unseen = own / max(usual, 1), np.flatnonzero(grid.spread(~seen))
        black = np.where(unseen < grid.pixels, BLACK, NEUTRAL)
        result[unseen] = eight_bit((self.scenery[unseen] - black) * gain + black)
        return result


def camera_moves(samples: Array, grid: Grid) -> bool:
    """Tell from a few samples, so that a fixed camera pays little."""
    probes = samples[np.unique(np.linspace(0, len(samples) - 1, PROBES + 1).astype(int))]
    lumas = [luma for luma in grid.luma(probes) if luma[::4, ::4].std() > BLANK]
    if len(lumas) < 2 or not (tracker := Tracker(lumas.pop(len(lumas) // 2), 5)).has_texture:
        return False
    poses = [tracker.track(luma) for luma in lumas]
    shifts = np.array([displacement(pose, lumas[0].shape) for pose in poses if pose is not None])
    lost = len(poses) - len(shifts)
    return bool(np.any(shifts > JOLT) or np.sum(shifts > STILL) >= len(poses) / 4 or lost >= len(poses) / 3)


def align(samples: Array, grid: Grid, *, progress: Progress = silent) -> Alignment | None:
    """Align the samples to the most central one, and then to their median, in which nothing moves.

    Return None if no scene lasts for three samples, as when the camera is carried about.
    """
    lumas, shape = grid.luma(samples), (grid.height, grid.width)
    few = np.unique(np.linspace(0, len(samples) - 1, MEDIAN_SAMPLES).astype(int))
    rough: list[Array | None] = []
    for anchor in len(few) // 2, len(few) // 6, len(few) * 5 // 6:
        rough = max(rough, _chained(lumas[few], anchor), key=lambda poses: sum(pose is not None for pose in poses))
        if len(found := {at: pose for at, pose in zip(few, rough, strict=True) if pose is not None}) > len(few) / 2:
            break
    if not found:
        return None
    centres = np.array([pose[:2] @ [grid.width / 2, grid.height / 2, 1] for pose in found.values()])
    central = list(found)[int(np.abs(centres - np.median(centres, axis=0)).sum(axis=1).argmin())]
    found = {at: pose @ np.linalg.inv(found[central]) for at, pose in found.items()}
    scenery = _median_view(samples[list(found)], list(found.values()), grid)
    tracker = Tracker(grid.luma(scenery))

    def refined(at: int) -> Array | None:
        return tracker.search(lumas[at], found[min(found, key=lambda other: abs(other - at))])

    poses = []
    for pose in mapped(refined, range(len(samples))):
        poses.append(pose if pose is None or displacement(pose, shape) > 0.1 else IDENTITY)
        progress(len(poses), len(samples))
    alignment = Alignment(grid, poses, scenery, tracker)
    return alignment if np.sum(alignment.overlaps >= LEAST_OVERLAP) >= 3 else None


def _chained(lumas: Array, anchor: int) -> list[Array | None]:
    """Find poses against one picture, going outwards from it, each from the one before."""
    tracker, poses = Tracker(lumas[anchor]), dict[int, Array | None]()
    for order in range(anchor, len(lumas)), range(anchor - 1, -1, -1):
        guess = IDENTITY
        for at in order:
            pose = poses[at] = tracker.search(lumas[at], guess)
            guess = guess if pose is None else pose
    return [poses[at] for at in range(len(lumas))]


def _median_view(frames: Array, poses: list[Array], grid: Grid) -> Array:
    """Take each value's median over the frames that show it."""
    seen = np.stack([grid.spread(coverage(pose, (grid.height, grid.width))) for pose in poses], axis=1)
    values = np.stack([warped_frame(frame, pose, grid) for frame, pose in zip(frames, poses, strict=True)], axis=1)
    return median_where(values, seen)
