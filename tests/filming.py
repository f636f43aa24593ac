"""Small clips for the tests, written and read with PyAV alone."""

import io
from fractions import Fraction

import av
import cv2
import numpy as np
from av.video.reformatter import Interpolation
from PIL import Image
from skimage import data

EXACT = Interpolation.BILINEAR | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT


def scenery(width=160, height=120):
    return np.asarray(Image.fromarray(data.chelsea()).resize((width, height)))


def crossing(count=30, width=160, height=120):
    """A blue square that crosses a photo: the frames, and their true masks."""
    frames, masks = np.repeat(scenery(width, height)[None], count, axis=0), np.zeros((count, height, width), bool)
    side = height // 4
    for mask, left in zip(masks, np.linspace(0, width - side, count).astype(int), strict=True):
        mask[side : 2 * side, left : left + side] = True
    frames[masks] = 20, 60, 250
    return frames, masks


def swayed(pictures, reach=0.02):
    """The pictures as a hand-held camera sees them, zoomed so that no border shows. The middle one is only zoomed."""
    height, width = pictures[0].shape[:2]
    views, is_mask = [], pictures[0].dtype == bool
    flags = cv2.WARP_INVERSE_MAP | (cv2.INTER_NEAREST if is_mask else cv2.INTER_CUBIC)
    for time, pixels in enumerate(pictures, -(len(pictures) // 2)):
        turn, across, down = reach * np.sin(np.array([0.5, 0.9, 0.7]) * time) * [0.7, width, height]
        a, b = np.cos(turn) / 1.15, np.sin(turn) / 1.15
        turning, centre = np.array([[a, b], [-b, a]]), np.array([width - 1, height - 1]) / 2
        pose = np.column_stack([turning, centre - turning @ centre + [across, down]])
        views.append(cv2.warpAffine(pixels.view(np.uint8), pose, (width, height), flags=flags))
    return np.stack(views).view(pictures[0].dtype)


def encoded(
    frames,
    kind="mp4",
    codec="libx264",
    *,
    milliseconds=None,
    rotation=0,
    mirrored=False,
    layout="yuv420p",
    tag=2,
    **options,
):
    file = io.BytesIO()
    with av.open(file, "w", format=kind) as container:
        stream = container.add_stream(codec, rate=25, options=options)
        (stream.height, stream.width), stream.pix_fmt, stream.bit_rate = frames[0].shape[:2], layout, 2_000_000
        stream.codec_context.colorspace = tag
        if milliseconds is not None:
            stream.codec_context.time_base = Fraction(1, 1000)
        if rotation or mirrored:
            stream.set_display_rotation(rotation, hflip=mirrored)
        for index, pixels in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), "rgb24")
            frame = frame.reformat(format=layout, dst_colorspace="ITU709" if tag == 1 else "ITU601")
            frame.pts = index if milliseconds is None else milliseconds[index]
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return file.getvalue()


def decoded(content):
    """A video's frames as RGB, and their times."""
    with av.open(io.BytesIO(content)) as container:
        frames = list(container.decode(video=0))
        pixels = [frame.to_ndarray(format="rgb24", interpolation=EXACT) for frame in frames]
        return np.stack(pixels), [frame.time for frame in frames]


def picture(pixels, kind="PNG", **options):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, kind, **options)
    return file.getvalue()


def distance(first, second):
    return np.abs(np.asarray(first, float) - second).mean()


def f_measure(found, truth):
    return 2 * (found & truth).sum() / (found.sum() + truth.sum())
