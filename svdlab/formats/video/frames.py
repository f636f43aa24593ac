"""Frames in any size and pixel format, converted by FFmpeg."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from av import VideoFrame
from av.video.reformatter import Interpolation, VideoReformatter

from svdlab.core.arrays import Array
from svdlab.core.yuv import Grid

# The matrix from RGB to luma and chroma. A clip keeps its own from reading to writing, which spares a conversion.
Colours = Literal["ITU601", "ITU709", "BT2020"]
COLOUR_TAGS: dict[Colours, int] = {"ITU601": 6, "ITU709": 1, "BT2020": 9}

# Without these, FFmpeg's RGB comes out over a level too dark.
EXACT_RGB = Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT


@dataclass(frozen=True, eq=False)
class Converter:
    """Converts frames, for one thread. It keeps FFmpeg's scalers, which take longer to set up than to run."""

    colours: Colours = "ITU601"
    _scalers: dict[tuple[object, ...], VideoReformatter] = field(default_factory=lambda: defaultdict(VideoReformatter))

    def of_rgb(self, pixels: Array) -> "Frame":
        return Frame(VideoFrame.from_numpy_buffer(np.ascontiguousarray(pixels), "rgb24"), self)

    def of_vector(self, vector: Array, grid: Grid) -> "Frame":
        return Frame(VideoFrame.from_numpy_buffer(vector.reshape(-1, grid.width), "yuv420p"), self)

    def resized(self, plane: Array, height: int, width: int) -> Array:
        """Resize one plane of bytes or of float32."""
        if plane.shape == (height, width):
            return plane
        kind = "gray" if plane.dtype == np.uint8 else "grayf32le"
        return self.convert(VideoFrame.from_ndarray(np.ascontiguousarray(plane), kind), height, width, kind)

    def convert(self, frame: VideoFrame, height: int, width: int, kind: str) -> Array:
        if (frame.height, frame.width, frame.format.name) == (height, width, kind) and kind == "rgb24":
            return frame.to_ndarray()
        scaler = self._scalers[frame.height, frame.width, frame.format.name, height, width, kind]
        method = Interpolation.AREA if width < frame.width else Interpolation.BILINEAR
        converted = scaler.reformat(
            frame,
            width,
            height,
            kind,
            src_colorspace=self.colours,  # type: ignore[arg-type]
            dst_colorspace=self.colours,  # type: ignore[arg-type]
            dst_color_range="MPEG" if kind == "yuv420p" else "JPEG",
            interpolation=method | EXACT_RGB if kind == "rgb24" else method,
            threads=1,
        )
        return converted.to_ndarray()


@dataclass(frozen=True, eq=False)
class Frame:
    """A decoded frame. `turns` are the quarter turns anticlockwise that bring it upright, before any mirroring."""

    raw: VideoFrame
    converter: Converter
    turns: int = 0
    is_mirrored: bool = False

    def rgb(self, height: int, width: int) -> Array:
        return self._upright(self._converted(height, width, "rgb24"))

    def vector(self, grid: Grid) -> Array:
        """Luma and chroma, scaled to the grid."""
        vector = self._converted(grid.height, grid.width, "yuv420p").ravel()
        if not (self.turns or self.is_mirrored):
            return vector
        lying = Grid(grid.width, grid.height) if self.turns % 2 else grid
        planes = lying.luma(vector), *lying.chroma(vector)
        return np.concatenate([self._upright(plane).ravel() for plane in planes])

    def padded(self, height: int, width: int) -> Array:
        """The vector at this size, with an odd side padded by a pixel: H.264 needs even ones."""
        frame = self
        if height % 2 or width % 2:
            margins = (0, height % 2), (0, width % 2), (0, 0)
            frame = self.converter.of_rgb(np.pad(self.rgb(height, width), margins, "edge"))
        return frame.vector(Grid.within(height, width))

    def _upright(self, pixels: Array) -> Array:
        return np.rot90(pixels, self.turns)[:, :: -1 if self.is_mirrored else 1]

    def _converted(self, height: int, width: int, kind: str) -> Array:
        height, width = (width, height) if self.turns % 2 else (height, width)
        return self.converter.convert(self.raw, height, width, kind)
