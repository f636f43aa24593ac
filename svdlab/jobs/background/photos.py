"""Photos without their passers-by, at full size."""

import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import IO

import cv2
import numpy as np

from svdlab.core.arrays import Array
from svdlab.core.background import photos as core
from svdlab.core.background.photos import CELL, OVERLAP, Box
from svdlab.core.background.poses import IDENTITY, coverage, displacement, rescaled, resized, resized_mask, warped
from svdlab.core.background.tracking import Tracker
from svdlab.core.parallel import mapped
from svdlab.errors import InputError
from svdlab.formats.images import Picture
from svdlab.formats.images.resizing import shrunk_shape
from svdlab.jobs.background.sampling import Samples
from svdlab.jobs.pictures import PREVIEW_SIDE
from svdlab.progress import Progress, silent, stage
from svdlab.wording import counted

TRACKED_SIDE, CORNERS_A_CELL = 1600, 40
# Of all photos together. The rest of them waits in a temporary file, so memory does not grow with their number.
TILE_PIXELS = 8_000_000
MOST_SPOTS = 20

# Pairs of a spot's number and a photo's, both counted from 1.
Fills = tuple[tuple[int, int], ...]


@dataclass(frozen=True, eq=False)
class AlignedPhoto:
    """What brings a photo into the reference's view and exposure, and a preview of it there."""

    pose: Array
    curves: Array
    preview: Picture

    def applied(self, pixels: Array) -> Array:
        return cv2.LUT(warped(pixels, self.pose), self.curves)


@dataclass(frozen=True, eq=False)
class MergedPhotos:
    """`photos` are by their index in the clip, the reference first. In the `spots` they disagree."""

    samples: Samples
    picture: Picture
    photos: Mapping[int, AlignedPhoto]
    spots: tuple[Box, ...]

    @property
    def notes(self) -> tuple[str, ...]:
        note = (
            f"In {counted(len(self.spots), 'spot')} no photo is clearly free, so somebody may be left there. "
            "You can choose which photo fills each."
        )
        return (note,) * bool(self.spots)


def merge(samples: Samples, *, progress: Progress = silent) -> MergedPhotos:
    """Merge the photos in the view and the exposure of the one whose brightness is the median."""
    clip, photos = samples.clip, {}
    shape = clip.height, clip.width
    with tempfile.TemporaryFile() as file:
        for index, photo, pixels in _aligned(samples):
            photos[index] = photo
            file.write(pixels.data)
            progress(0.6 * len(photos), len(samples.indices))
        pixels, disputed = _merged(file, list(photos.values()), shape, stage(progress, 0.6, 1))
    return MergedPhotos(samples, Picture(pixels), photos, tuple(core.disputed_spots(disputed, shape)[:MOST_SPOTS]))


def filled(merged: MergedPhotos, fills: Fills, *, progress: Progress = silent) -> Picture:
    """Return the picture with these spots taken from these photos."""
    check_fills(merged, fills)
    if not fills:
        return merged.picture
    clip, pixels = merged.samples.clip, merged.picture.pixels.copy()
    wanted = sorted({photo - 1 for _, photo in fills})
    for done, (index, frame) in enumerate(clip.frames(wanted)):
        photo = merged.photos[index]
        source, seen = photo.applied(frame.rgb(clip.height, clip.width)), coverage(photo.pose, pixels.shape)
        for left, top, right, bottom in (merged.spots[spot - 1] for spot, number in fills if number == index + 1):
            part = np.s_[top:bottom, left:right]
            pixels[part] = core.blended(pixels[part], source[part], seen[part])
        progress(done + 1, len(wanted))
    return Picture(pixels)


def check_fills(merged: MergedPhotos, fills: Fills) -> None:
    for spot, photo in fills:
        if not 1 <= spot <= len(merged.spots):
            raise InputError(
                f"There is no spot {spot} to fill: these photos have {counted(len(merged.spots), 'spot')}."
            )
        if photo - 1 not in merged.photos:
            numbers = ", ".join(str(index + 1) for index in sorted(merged.photos))
            raise InputError(f"Photo {photo} cannot fill a spot: choose one of {numbers}.")


def marked(picture: Picture, spots: tuple[Box, ...]) -> Array:
    """Return a preview with each spot framed and numbered."""
    preview = resized(picture.pixels, shrunk_shape(picture.height, picture.width, PREVIEW_SIDE)).copy()
    for number, box in enumerate(spots, 1):
        left, top, right, bottom = (round(edge * preview.shape[1] / picture.width) for edge in box)
        for colour, width in ((0, 0, 0), 4), ((255, 220, 0), 2):
            cv2.rectangle(preview, (left, top), (right, bottom), colour, width)
            cv2.putText(preview, str(number), (left, max(top - 6, 20)), cv2.FONT_HERSHEY_SIMPLEX, 0.7, colour, width)
    return preview


def spot_in_each(merged: MergedPhotos, spot: int) -> dict[int, Array]:
    """Return what each photo, by its number, shows in and around a spot."""
    views = {}
    for index, photo in sorted(merged.photos.items()):
        scale = photo.preview.width / merged.picture.width
        left, top, right, bottom = (round(edge * scale) for edge in merged.spots[spot - 1])
        views[index + 1] = photo.preview.pixels[max(top - 12, 0) : bottom + 12, max(left - 12, 0) : right + 12]
    return views


def _aligned(samples: Samples) -> Iterator[tuple[int, AlignedPhoto, Array]]:
    """Yield each photo in the reference's view and exposure, the reference first."""
    clip, grid, indices = samples.clip, samples.grid, samples.indices.tolist()
    shape, small_shape = (clip.height, clip.width), shrunk_shape(clip.height, clip.width, TRACKED_SIDE)
    first = int(np.argsort(np.median(grid.luma(samples.frames), axis=(1, 2)), kind="stable")[len(indices) // 2])
    rough = dict(zip(indices, samples.poses or [IDENTITY] * len(indices), strict=True))
    to_first, tracker, reference = np.linalg.inv(rough[indices[first]]), None, np.empty(0)
    for group in [indices.pop(first)], indices:
        for index, frame in clip.frames(group):
            pixels = frame.rgb(*shape)
            small = resized(pixels, small_shape)
            grey = cv2.cvtColor(small, cv2.COLOR_RGB2GRAY)
            if tracker is None:
                tracker, reference = Tracker(grey, CORNERS_A_CELL), small
            guess = rescaled(rough[index] @ to_first, (grid.height, grid.width), small_shape)
            found = tracker.search(grey, guess) if samples.may_align else None
            pose = guess if found is None else found
            if displacement(rescaled(pose, small_shape, shape), shape) < 0.3:
                pose = IDENTITY
            small = warped(small, pose)
            curves = core.exposure_curves(small, reference, coverage(pose, small_shape))
            preview = cv2.LUT(resized(small, shrunk_shape(*shape, PREVIEW_SIDE)), curves)
            photo = AlignedPhoto(rescaled(pose, small_shape, shape), curves, Picture(preview))
            yield index, photo, photo.applied(pixels)


def _merged(
    file: IO[bytes], photos: list[AlignedPhoto], shape: tuple[int, int], progress: Progress
) -> tuple[Array, Array]:
    """Merge the photos in the file in tiles of whole rows. Return the picture, and its disputed cells."""
    height, width = shape
    poses, whites = [photo.pose for photo in photos], np.stack([photo.curves[-1, 0] for photo in photos])
    cells = -(-height // CELL), -(-width // CELL)
    inset = np.ones((3, 3), np.uint8)
    seen = np.stack([cv2.erode(coverage(rescaled(p, shape, cells), cells).view(np.uint8), inset) > 0 for p in poses])
    previews = np.stack([photo.preview.pixels for photo in photos])
    seen_in_previews = np.stack([resized_mask(each, previews.shape[1:3]) for each in seen])
    given = core.moving_scenery(previews, seen_in_previews, stage(progress, 0, 0.2))
    given = cv2.resize(given, cells[::-1], interpolation=cv2.INTER_NEAREST)
    rows = max(TILE_PIXELS // (len(poses) * width * CELL) * CELL, 4 * OVERLAP)

    def read(top: int) -> tuple[int, int, Array]:
        start, stop = max(top - OVERLAP, 0), min(top + rows + OVERLAP, height)
        tile = np.empty((len(poses), stop - start, width, 3), np.uint8)
        for number, part in enumerate(tile):
            file.seek((number * height + start) * width * 3)
            part[:] = np.frombuffer(file.read(part.size), np.uint8).reshape(part.shape)
        return top, start, tile

    def merged(piece: tuple[int, int, Array]) -> tuple[int, Array, Array]:
        top, start, tile = piece
        band = slice(start // CELL, -(-(start + tile.shape[1]) // CELL))
        pixels, disputed = core.merge_tile(tile, seen[:, band], whites, given[band])
        return top, pixels[top - start :][:rows], disputed[(top - start) // CELL :][: rows // CELL]

    picture, disputes = np.empty((height, width, 3), np.uint8), []
    for top, pixels, disputed in mapped(merged, map(read, range(0, height, rows))):
        picture[top : top + rows] = pixels
        disputes.append(disputed)
        stage(progress, 0.2, 1)(top + rows, height)
    return picture, np.concatenate(disputes)
