"""Generated clips: people who walk along a drawn street, under changing light."""

import io
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

import cv2
import numpy as np
from PIL import Image, ImageDraw

from svdlab.core.arrays import Array, eight_bit
from svdlab.core.yuv import Grid
from svdlab.formats.images import Picture
from svdlab.formats.images.writing import encode_image
from svdlab.formats.video.frames import Converter
from svdlab.formats.video.writing import mp4_writer
from svdlab.samples import Sample

GRID, FRAMES, FPS = Grid(240, 360), 100, 25

# Each walker's coat, their height and that of their feet as shares of the picture's, and when they enter and leave.
WALKERS = (
    ((200, 30, 45), 0.42, 0.93, -0.15, 0.5),
    ((0, 100, 190), 0.3, 0.76, 0.9, 0.25),
    ((240, 170, 0), 0.36, 0.85, 0.5, 1.15),
)
HOUSES = (205, 175, 140), (170, 110, 95), (215, 205, 180), (140, 160, 170), (190, 150, 120)

# The light at a time from 0 to 1, in columns from 0 to 1.
Light = Callable[[float, Array], Array]


def cloud(time: float, across: Array) -> Array:
    light: Array = 1 - 0.4 * np.exp(-(((across - 2 * time + 0.5) / 0.45) ** 2))
    return light


def switch(time: float, across: Array) -> Array:
    return np.full_like(across, 1 if time < 0.55 else 0.6)


def walking(light: Light, count: int = FRAMES, grid: Grid = GRID) -> Iterator[tuple[Array, Array]]:
    """Yield each frame as RGB, with its true mask."""
    street, across = _street(grid), np.linspace(0, 1, grid.width, dtype=np.float32)
    for time in np.arange(count) / count:
        people = Image.new("RGBA", street.size)
        for coat, height, ground, enters, leaves in sorted(WALKERS, key=lambda walker: walker[2]):
            way = (time - enters) / (leaves - enters)
            _draw_walker(people, coat, (1.2 * way - 0.1) * grid.width, ground * grid.height, height * grid.height, way)
        frame = np.asarray(Image.alpha_composite(street, people))[..., :3]
        yield eight_bit(frame * light(float(time), across)[:, None]), np.asarray(people)[..., 3] > 0


def _street(grid: Grid) -> Image.Image:
    """Draw at a fixed size, and scale to the grid."""
    street, rng = Image.new("RGB", (900, 600), (165, 200, 230)), np.random.default_rng(0)
    pen = ImageDraw.Draw(street)
    for left, wall in zip(range(0, 900, 180), HOUSES, strict=True):
        top = int(rng.integers(50, 130))
        pen.rectangle((left, top, left + 178, 400), wall)
        pen.polygon([(left - 4, top), (left + 89, top - 42), (left + 182, top)], (115, 75, 65))
        pen.rectangle((left + 68, 318, left + 110, 400), (95, 70, 55))
        for x, y in product((18, 72, 126), range(top + 22, 270, 70)):
            pen.rectangle((left + x, y, left + x + 34, y + 44), (90, 115, 140), (240, 238, 230), 4)
    pen.rectangle((0, 400, 900, 600), (178, 174, 166))
    for at in range(-10, 20):
        pen.line((90 * at, 400, 150 * at - 300, 600), (155, 151, 144), 3)
    for y in 422, 452, 492, 542:
        pen.line((0, y, 900, y), (155, 151, 144), 3)
    for x in 180, 720:
        pen.rectangle((x - 8, 320, x + 8, 416), (100, 80, 60))
        pen.ellipse((x - 58, 220, x + 58, 345), (85, 135, 75))
    pixels = np.asarray(street.resize((grid.width, grid.height), Image.Resampling.LANCZOS))
    return Image.fromarray(eight_bit(pixels + rng.normal(0, 2, (*pixels.shape[:2], 1)))).convert("RGBA")


def _draw_walker(layer: Image.Image, coat: tuple[int, ...], x: float, ground: float, height: float, way: float) -> None:
    pen, swing = ImageDraw.Draw(layer), 0.16 * float(np.sin(30 * way))

    def limb(start: float, end: tuple[float, float], width: float, colour: tuple[int, ...]) -> None:
        ends = x, ground - start * height, x + end[0] * height, ground - end[1] * height
        pen.line(ends, colour, max(round(width * height), 1))

    for side in -1, 1:
        limb(0.48, (side * swing, 0), 0.1, (30, 35, 70))
        limb(0.8, (-side * swing, 0.46), 0.08, coat)
    limb(0.84, (0, 0.42), 0.2, coat)
    pen.circle((x, ground - 0.91 * height), 0.085 * height, (70, 40, 25))


def swayed(frame: Array, seconds: float) -> Array:
    """Show a frame as a hand-held camera would, zoomed in so that no border shows."""
    height, width = frame.shape[:2]
    turn, across, down = np.sin(np.array([2.3, 3.1, 4.3]) * seconds + [0, 1, 2])
    pose = cv2.getRotationMatrix2D((width / 2, height / 2), turn, 1.1)
    pose[:, 2] += 0.015 * width * np.array([across, down])
    return cv2.warpAffine(frame, pose, (width, height), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)


def make_video(light: Light, count: int = FRAMES, grid: Grid = GRID, *, hand_held: bool = False) -> bytes:
    file, converter = io.BytesIO(), Converter()
    with mp4_writer(file, grid) as write:
        for index, (frame, _) in enumerate(walking(light, count, grid)):
            seen = swayed(frame, index / FPS) if hand_held else frame
            write(converter.of_rgb(seen).vector(grid), index / FPS, (index + 1) / FPS)
    return file.getvalue()


def _photos() -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for index, (frame, _) in enumerate(walking(switch, 6, Grid(600, 900))):
            archive.writestr(f"photo{index + 1}.jpg", encode_image(Picture(swayed(frame, index)), ".jpg"))
    return file.getvalue()


_ABOUT = "Generated: three people walk along a drawn street"
CLIPS = (
    Sample("A passing cloud", f"{_ABOUT}, while a shadow passes over it.", "cloud.mp4", partial(make_video, cloud)),
    Sample("A light goes out", f"{_ABOUT}, whose light drops by 40%.", "switch.mp4", partial(make_video, switch)),
    Sample(
        "A hand-held phone", f"{_ABOUT}, and the camera sways.", "phone.mp4", partial(make_video, cloud, hand_held=True)
    ),
    Sample("Six hand-held photos", f"{_ABOUT}, in two exposures.", "photos.zip", _photos),
)
