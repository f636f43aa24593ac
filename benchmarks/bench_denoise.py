"""Patch denoising, which estimates the noise, against non-local means and CBM3D, which are told it."""

import tempfile
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from skimage.restoration import denoise_nl_means

from benchmarks.bench_codec import collage, photos
from benchmarks.harness import Row, command, timed
from svdlab.core import fidelity
from svdlab.formats.images import Picture
from svdlab.formats.images.writing import encode_image
from svdlab.formats.source import Source
from svdlab.jobs.denoise import add_noise, denoise
from svdlab.jobs.pictures import in_grey, open_picture

NOISES = (10, 25, 40)
CBM3D_NOISE = 10  # it assumes white noise, so it is told more than a camera's 4 levels


def non_local_means(picture: Picture, noise: float) -> np.ndarray:
    """With the fast settings of scikit-image's own example."""
    colour = {"channel_axis": 2, "h": 0.6 * noise} if picture.pixels.shape[2] == 3 else {"h": 0.8 * noise}
    pixels = picture.pixels.squeeze().astype(np.float32)
    result = denoise_nl_means(pixels, patch_size=5, patch_distance=6, sigma=noise, **colour)
    return np.atleast_3d(result).round().clip(0, 255).astype(np.uint8)


def compared(task: str, pictures: list[Picture], noise: float) -> Row:
    rows = []
    for clean in pictures:
        noisy = add_noise(clean, noise)
        seconds, ours = timed(partial(denoise, noisy), 1)
        peer_seconds, theirs = timed(partial(non_local_means, noisy, noise), 1)
        psnr = fidelity.psnr(clean.pixels, ours.picture.pixels)
        rows.append((seconds, peer_seconds, psnr, psnr - fidelity.psnr(clean.pixels, theirs)))
    seconds, peer_seconds, psnr, gain = np.mean(rows, axis=0)
    remark = f"{psnr:.2f} dB, {gain:+.2f} on the peer (least {min(row[3] for row in rows):+.2f})"
    return Row(f"{task}, noise {noise}", seconds, "non-local means", peer_seconds, remark)


def cbm3d(picture: Picture) -> np.ndarray:
    from bm3d import bm3d_rgb  # not among the extras, since its licence is not an open one

    return (255 * bm3d_rgb(picture.pixels / 255, CBM3D_NOISE / 255)).round().clip(0, 255).astype(np.uint8)


def camera_shots(shots: list[Path]) -> Row:
    """Each shot is judged against the mean of many, which lies beside it."""
    rows = []
    for path in shots:
        mean_path = path.with_name(path.name.replace("_noisy", "_mean"))
        noisy, mean = (open_picture(Source.from_path(each)) for each in (path, mean_path))
        seconds, ours = timed(partial(denoise, noisy), 1)
        peer_seconds, theirs = timed(partial(cbm3d, noisy), 1)
        psnrs = [fidelity.psnr(mean.pixels, pixels) for pixels in (noisy.pixels, ours.picture.pixels, theirs)]
        rows.append((seconds, peer_seconds, *psnrs))
    seconds, peer_seconds, before, after, peer = np.mean(rows, axis=0)
    remark = f"from {before:.2f} to {after:.2f} dB; the peer {peer:.2f}"
    return Row(f"{len(shots)} cameras' shots, each", seconds, "CBM3D", peer_seconds, remark)


def run(data: Path | None) -> Iterator[Row]:
    if data and find_spec("bm3d") and (shots := sorted(data.glob("noise/*_noisy.*"))):
        yield camera_shots(shots[::3])  # CBM3D takes many seconds a shot
    pictures = photos(data)
    some = pictures[1::3] if data else pictures
    for kind, chosen in ("grey", list(map(in_grey, some))), ("colour", some):
        for noise in NOISES:
            yield compared(f"{len(chosen)} {kind} photos, each", chosen, noise)
    large = collage(pictures, 3000, 4000)
    yield compared("12 MP in colour", [large], 25)
    with tempfile.TemporaryDirectory() as folder:
        photo = Path(folder, "noisy.bmp")
        photo.write_bytes(encode_image(add_noise(large, 25), ".bmp"))
        seconds, megabytes = command("denoise", photo, "-o", Path(folder, "clean.bmp"))
        yield Row("`svdlab denoise`, 12 MP", seconds, remark=f"{megabytes:.0f} MB")
