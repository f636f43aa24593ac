"""A separated frame, drawn in each of its views."""

from functools import cached_property
from typing import Literal

import numpy as np

from svdlab.core.arrays import Array
from svdlab.core.background.poses import coverage, resized_mask, warped_frame
from svdlab.core.yuv import BLACK, NEUTRAL, WHITE
from svdlab.formats.images import Picture
from svdlab.formats.video.frames import Converter
from svdlab.jobs.background.sampling import at_export_size, export_grid, pose_on
from svdlab.jobs.background.scene import Scene, SeparatedFrame, separate

View = Literal["original", "background", "foreground", "mask", "steadied"]
VIEWS: tuple[View, ...] = ("original", "background", "foreground", "mask")


class Renderer:
    """Draws a frame's views as vectors. At `full_size`, a background needs the clean `background_picture`."""

    def __init__(self, scene: Scene, background_picture: Picture | None = None, *, full_size: bool = True) -> None:
        self.scene, self.background_picture, self.converter = scene, background_picture, Converter(scene.clip.colours)
        self.full_size = full_size
        self.grid = export_grid(scene.clip) if full_size else scene.grid
        self._black, self._white = (self.grid.filled(luma, NEUTRAL, np.uint8) for luma in (BLACK, WHITE))

    def view(self, result: SeparatedFrame, view: View) -> Array:
        if view == "original":
            return at_export_size(result.frame, self.scene.clip) if self.full_size else result.vector
        if view == "background":
            return self._in_own_view(result)
        if view == "steadied":
            return self._steadied(result)
        return self._cut_out(self._white if view == "mask" else self.view(result, "original"), self._mask(result))

    def overview(self, result: SeparatedFrame) -> Array:
        return self.two_by_two(self.view(result, "original"), self.view(result, "background"), self._mask(result))

    def two_by_two(self, original: Array, background: Array, mask: Array) -> Array:
        """Lay out the four views of a frame as one."""
        views = np.stack([original, background, self._cut_out(original, mask), self._cut_out(self._white, mask)])
        planes = self.grid.luma(views), *self.grid.chroma(views).swapaxes(0, 1)
        return np.concatenate([np.block([[a, b], [c, d]]).ravel() for a, b, c, d in planes])

    def _mask(self, result: SeparatedFrame) -> Array:
        return self.grid.spread(resized_mask(result.mask if result.outlined is None else result.outlined, self._shape))

    def _cut_out(self, shown: Array, mask: Array) -> Array:
        cut_out: Array = (shown - self._black) * mask + self._black
        return cut_out

    @property
    def _shape(self) -> tuple[int, int]:
        return self.grid.height, self.grid.width

    def _in_own_view(self, result: SeparatedFrame) -> Array:
        """Return the background as the frame sees it. Beyond the reference view, the frame is all that is known."""
        if result.pose is None:
            return self.view(result, "original") if self.scene.samples.camera else self._background(result)
        return self._over(self._background(result), np.linalg.inv(result.pose), self.view(result, "original"))

    def _steadied(self, result: SeparatedFrame) -> Array:
        """Return the frame in the reference view. The background fills what it does not show."""
        original = self.view(result, "original")
        return original if result.pose is None else self._over(original, result.pose, self._background(result))

    def _over(self, above: Array, pose: Array, below: Array) -> Array:
        pose = pose_on(pose, self.scene.grid, self.grid)
        return np.where(self.grid.spread(coverage(pose, self._shape)), warped_frame(above, pose, self.grid), below)

    def _background(self, result: SeparatedFrame) -> Array:
        """Combine the model's light for this frame with the clean background's detail, which the working size lacks."""
        small: Array = self.scene.model.backgrounds(result.coordinates[None])[0]
        if self.grid == self.scene.grid:
            return small
        detail, brightness = self._detail
        sixteenths = round(min(16 * self._brightness(small) / brightness, 64))
        sharp = detail * np.int16(sixteenths)
        sharp >>= 4
        sharp += self._enlarged(small)
        frame: Array = sharp.clip(0, 255, out=sharp).astype(np.uint8)
        return frame

    @cached_property
    def _detail(self) -> tuple[Array, float]:
        assert self.background_picture
        height, width = self.background_picture.height, self.background_picture.width
        frame = self.converter.of_rgb(np.broadcast_to(self.background_picture.pixels, (height, width, 3)))
        small = frame.vector(self.scene.grid)
        return at_export_size(frame, self.scene.clip).astype(np.int16) - self._enlarged(small), self._brightness(small)

    def _enlarged(self, small: Array) -> Array:
        return self.converter.of_vector(small, self.scene.grid).vector(self.grid)

    def _brightness(self, small: Array) -> float:
        return max(float(self.scene.grid.luma(small).mean()) - BLACK, 1)


def frame_views(scene: Scene, sensitivity: float, index: int) -> dict[View, Array]:
    """One frame's four views as RGB, at the working size; none if that frame is damaged."""
    renderer, grid = Renderer(scene, full_size=False), scene.grid
    return {
        view: renderer.converter.of_vector(renderer.view(result, view), grid).rgb(grid.height, grid.width)
        for result in separate(scene, sensitivity, [index])
        for view in VIEWS
    }
