"""MP4 files that browsers play: H.264 in yuv420p."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from typing import BinaryIO

import av

from svdlab.core.arrays import Array
from svdlab.core.parallel import WORKERS
from svdlab.core.yuv import Grid
from svdlab.formats.video.frames import COLOUR_TAGS, Colours

TICKS = 90_000

# Looking ahead is what takes an encoder's memory, and a fixed camera gains little from it.
ENCODING = {"preset": "superfast", "crf": "20", "x264-params": "bframes=0:sync-lookahead=0:keyint=100"}
# For a video that is only watched on the page.
QUICK_ENCODING = ENCODING | {"preset": "ultrafast", "crf": "22"}


@contextmanager
def mp4_writer(
    file: BinaryIO,
    grid: Grid,
    colours: Colours = "ITU601",
    pixel_aspect: Fraction = Fraction(1),
    *,
    quick: bool = False,
) -> Iterator[Callable[[Array, float, float], None]]:
    """Yields `write(frame, start, end)`, with the frame as a vector and its times in seconds."""
    with av.open(file, "w", format="mp4") as container:
        stream = container.add_stream("libx264", options=QUICK_ENCODING if quick else ENCODING)
        assert isinstance(stream, av.VideoStream)
        codec = stream.codec_context
        codec.width, codec.height, codec.pix_fmt = grid.width, grid.height, "yuv420p"
        codec.time_base = stream.time_base = Fraction(1, TICKS)
        codec.colorspace, codec.sample_aspect_ratio = COLOUR_TAGS[colours], pixel_aspect
        codec.thread_type, codec.thread_count = "FRAME", WORKERS
        durations: dict[int | None, int] = {}
        latest = -1

        def encode(frame: av.VideoFrame | None) -> None:
            for packet in stream.encode(frame):
                packet.duration = durations.pop(packet.pts)  # or the last frame would lose its own
                container.mux(packet)

        def write(vector: Array, start: float, end: float) -> None:
            nonlocal latest
            frame = av.VideoFrame.from_numpy_buffer(vector.reshape(-1, grid.width), "yuv420p")
            frame.pts = latest = max(round(start * TICKS), latest + 1)
            durations[latest] = max(round(end * TICKS) - latest, 1)
            encode(frame)

        yield write
        encode(None)
