"""Background removal beside OpenCV's KNN and MOG2, robust PCA beside pyrpca, and the command's time and memory."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from pyrpca import rpca_pcp_ialm

from benchmarks.harness import Row, command, timed
from svdlab.core.arrays import Array
from svdlab.core.rpca import TOLERANCE, robust_pca
from svdlab.core.yuv import Grid
from svdlab.formats.source import Source
from svdlab.formats.video import open_clip
from svdlab.jobs.background.scene import full_mask, learn, sample, separate
from svdlab.samples.clips import cloud, make_video, walking

PEERS = {"KNN": cv2.createBackgroundSubtractorKNN, "MOG2": cv2.createBackgroundSubtractorMOG2}
HD, SMALL = Grid(1080, 1920), Grid(240, 320)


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
