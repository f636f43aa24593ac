"""Generated clips: balls that cross a real photo, under changing light."""

import io
import zipfile
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from svdlab.core.arrays import Array, eight_bit
from svdlab.core.yuv import Grid
from svdlab.formats.images import Picture, encode_image, read_image
from svdlab.formats.video.frames import Converter
from svdlab.formats.video.writing import mp4_writer
from svdlab.samples import Sample
from svdlab.samples.photos import COFFEE

GRID, FRAMES, FPS = Grid(240, 360), 100, 25

# Colour, radius and the top of its bounce as shares of the height, and when it enters and leaves as shares of the clip.
BALLS = (
    ((0, 114, 178), 0.12, 0.25, -0.1, 0.45),
    ((86, 180, 233), 0.08, 0.15, 0.95, 0.5),
    ((0, 158, 115), 0.1, 0.45, 0.62, 1.05),
)

# The light at a time from 0 to 1, in columns from 0 to 1.
Light = Callable[[float, Array], Array]


def cloud(time: float, across: Array) -> Array:
    light: Array = 1 - 0.4 * np.exp(-(((across - 2 * time + 0.5) / 0.45) ** 2))
    return light


def switch(time: float, across: Array) -> Array:
    return np.full_like(across, 1 if time < 0.55 else 0.6)


def bouncing(light: Light, count: int = FRAMES, grid: Grid = GRID) -> Iterator[tuple[Array, Array]]:
    """Each frame as RGB, with its true mask."""
    photo = Converter().of_rgb(read_image(COFFEE.source).pixels).rgb(grid.height, grid.width).astype(np.float32)
    down, across = (np.arange(side, dtype=np.float32) / grid.height for side in (grid.height, grid.width))
    for time in np.arange(count) / count:
        frame, mask = photo.copy(), np.zeros(photo.shape[:2], bool)
        for colour, radius, top, enters, leaves in BALLS:
            way = float((time - enters) / (leaves - enters))
            x = way * (across[-1] + 2 * radius) - radius
            y = 1 - radius - (1 - radius - top) * abs(float(np.sin(7 * way)))
            distance = (((down - y) ** 2)[:, None] + (across - x) ** 2) / radius**2
            inside = distance < 1
            frame[inside] = np.outer(1.1 - 0.4 * distance[inside], colour)
            mask |= inside
        yield eight_bit(frame * light(float(time), across / across[-1])[:, None].repeat(3, axis=1)), mask


def film(light: Light, count: int = FRAMES, grid: Grid = GRID) -> bytes:
    file, converter = io.BytesIO(), Converter()
    with mp4_writer(file, grid) as write:
        for index, (frame, _) in enumerate(bouncing(light, count, grid)):
            write(converter.of_rgb(frame).vector(grid), index / FPS, (index + 1) / FPS)
    return file.getvalue()


def _photos() -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for index, (frame, _) in enumerate(bouncing(switch, 6, Grid(400, 600))):
            archive.writestr(f"photo{index + 1}.jpg", encode_image(Picture(frame), ".jpg"))
    return file.getvalue()


_ABOUT = "Generated: balls drawn over a photo by Rachel Michetti (CC0)"
CLIPS = (
    Sample("A passing cloud", f"{_ABOUT}, while a shade moves across it.", "cloud.mp4", partial(film, cloud)),
    Sample("A light goes out", f"{_ABOUT}, whose light drops by 40%.", "switch.mp4", partial(film, switch)),
    Sample("Six photos from a tripod", f"{_ABOUT}, in two exposures.", "tripod.zip", _photos),
)
