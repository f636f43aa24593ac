"""Background removal beside OpenCV's KNN and MOG2, robust PCA beside pyrpca, and the command's time and memory."""

import io
import tempfile
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from itertools import islice, product
from pathlib import Path

import av
import cv2
import numpy as np
from pyrpca import rpca_pcp_ialm

from benchmarks.harness import Row, command, timed
from svdlab.core.arrays import Array
from svdlab.core.rpca import TOLERANCE, robust_pca
from svdlab.core.yuv import Grid
from svdlab.formats.images import Picture
from svdlab.formats.images.writing import encode_image
from svdlab.formats.source import Source
from svdlab.formats.video import open_clip
from svdlab.jobs.background.exports import time_lapse
from svdlab.jobs.background.scene import BackgroundSettings, analyse, full_mask, learn, sample, separate
from svdlab.samples.clips import cloud, make_video, swayed, switch, walking

PEERS = {"KNN": cv2.createBackgroundSubtractorKNN, "MOG2": cv2.createBackgroundSubtractorMOG2}
HD, SMALL = Grid(1080, 1920), Grid(240, 320)
PHOTOS = (5, Grid(4000, 6000)), (30, Grid(3000, 4000)), (3, Grid(6224, 8300))


def run(data: Path | None) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        short, long, hd = (Path(scratch, f"{name}.mp4") for name in ("short", "long", "hd"))
        for path, count, grid in (short, 400, SMALL), (long, 4000, SMALL), (hd, 60, HD):
            path.write_bytes(make_video(cloud, count, grid))
        clips = sorted(data.glob("video/*/video.mp4")) if data else []
        for clip in clips:
            truth = np.load(clip.with_name("truth.npz"))
            yield from masks(clip.parent.name, clip, dict(zip(truth["frames"], truth["masks"], strict=True)))
        yield from masks("generated, full HD", hd, dict(enumerate(mask for _, mask in walking(cloud, 60, HD))))
        yield fit_rpca(clips[0] if clips else short)
        yield first_preview(clips[0] if clips else hd)
        for count, size in PHOTOS:
            yield merging(count, size, Path(scratch, f"{count} photos"))
        for name, path in {"400 frames": short, "4,000 frames": long, "60 frames of full HD": hd}.items():
            seconds, megabytes = command("background", path, "-o", Path(scratch, "out"))
            yield Row(f"`svdlab background`, {name}", seconds, remark=f"{megabytes:.0f} MB")


def masks(name: str, path: Path, truth: dict[int, Array]) -> Iterator[Row]:
    """A peer is timed on one pass, but scored on a second, once it has seen the whole clip as svdlab has."""
    seconds, found = timed(partial(_our_masks, path), 2)
    for peer, make in PEERS.items():
        peer_seconds, (subtractor, _) = timed(partial(_peer_masks, path, make), 2)
        _, warm = _peer_masks(path, lambda learnt=subtractor: learnt)
        remark = f"F {_f_measure(found, truth):.3f} against {_f_measure(warm, truth):.3f}"
        yield Row(f"File to masks, {name}", seconds, f"OpenCV {peer}", peer_seconds, remark)


def fit_rpca(path: Path) -> Row:
    """Both stop at the same tolerance."""
    samples = sample(open_clip([Source.from_path(path)]), "rpca")
    matrix = samples.grid.grey(samples.frames).T
    seconds, ours = timed(partial(robust_pca, matrix))
    peer = partial(rpca_pcp_ialm, matrix.astype(float), len(matrix) ** -0.5, tol=TOLERANCE, verbose=False)
    peer_seconds, (theirs, _) = timed(peer, 1)
    remark = f"L differs by {np.linalg.norm(ours - theirs) / np.linalg.norm(theirs):.1e}"
    return Row(f"Robust PCA, {matrix.shape[0]:,} × {matrix.shape[1]}", seconds, "pyrpca", peer_seconds, remark)


def first_preview(path: Path) -> Row:
    """From the file's bytes to the time-lapse that the page plays."""
    source = Source("long.mp4", _two_minutes_of_hd(path))
    seconds, _ = timed(lambda: time_lapse(analyse(open_clip([source]), BackgroundSettings()).scene, 1))
    return Row(f"To the preview of two minutes of full HD, {source.size / 1e6:.0f} MB", seconds)


def merging(count: int, size: Grid, folder: Path) -> Row:
    folder.mkdir()
    for index, (frame, _) in enumerate(walking(switch, count, size)):
        (folder / f"IMG_{7 * index}.jpg").write_bytes(encode_image(Picture(swayed(frame, index)), ".jpg"))
    seconds, megabytes = command("background", folder, "-o", folder.with_name("merged"))
    return Row(
        f"`svdlab background`, {count} photos of {size.pixels / 1e6:.0f} MP", seconds, remark=f"{megabytes:.0f} MB"
    )


def _two_minutes_of_hd(path: Path) -> bytes:
    """A clip's first second, enlarged and encoded as by a phone, 120 times over."""
    file = io.BytesIO()
    with av.open(path) as given, av.open(file, "w", format="mp4") as container:
        stream = container.add_stream(
            "libx264", 30, {"b": "8M", "preset": "veryfast"}, width=HD.width, height=HD.height
        )
        frames = [frame.reformat(HD.width, HD.height) for frame in islice(given.decode(video=0), 30)]
        for index, frame in enumerate(frames):
            frame.pts, frame.time_base = index, Fraction(1, 30)
        packets = [packet for frame in [*frames, None] for packet in stream.encode(frame)]
        for second, packet in product(range(120), packets):
            copy = av.Packet(bytes(packet))
            copy.pts, copy.dts = packet.pts + 30 * second, packet.dts + 30 * second
            copy.stream, copy.time_base, copy.is_keyframe = stream, packet.time_base, packet.is_keyframe
            container.mux(copy)
    return file.getvalue()


def _our_masks(path: Path) -> list[Array]:
    clip = open_clip([Source.from_path(path)])
    return [full_mask(result, clip) for result in separate(learn(sample(clip)))]


def _peer_masks(path: Path, make: Callable[[], cv2.BackgroundSubtractor]) -> tuple[object, list[Array]]:
    """Shadows count as background, and the masks get svdlab's majority filter and closing."""
    subtractor, capture, found = make(), cv2.VideoCapture(str(path)), []
    while (read := capture.read())[0]:
        mask = cv2.medianBlur((subtractor.apply(read[1]) == 255).view(np.uint8), 5)
        found.append(cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((7, 7), np.uint8)).view(bool))
    return subtractor, found


def _f_measure(found: list[Array], truth: dict[int, Array]) -> float:
    """Labels are 0 for background, 1 for foreground, and 2 for pixels that are not scored."""
    hits = sum(np.count_nonzero(found[index] & (labels == 1)) for index, labels in truth.items())
    errors = sum(np.count_nonzero((found[index] != labels) & (labels < 2)) for index, labels in truth.items())
    return 2 * hits / (2 * hits + errors)
