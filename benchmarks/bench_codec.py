"""The patch codec against JPEG, WebP and AVIF: bytes at equal PSNR and SSIM, then time and memory."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.interpolate import PchipInterpolator

from benchmarks.harness import Row, command, timed
from svdlab.core import fidelity
from svdlab.core.parallel import in_parallel
from svdlab.formats.images import Picture
from svdlab.formats.images.reading import read_image
from svdlab.formats.images.writing import encode_image
from svdlab.formats.source import Source
from svdlab.formats.svdz import read_svdz
from svdlab.jobs import codec
from svdlab.jobs.codec import usual_formats
from svdlab.samples.photos import PHOTOS

STEPS = (90, 50, 28, 14)
AVIF_SPEED = 6  # libavif's default
QUALITIES = {"JPEG": (15, 35, 65, 88), "WebP": (8, 40, 75, 92), "AVIF": (25, 42, 60, 78)}


def photos(data: Path | None) -> list[Picture]:
    sources = map(Source.from_path, sorted(data.glob("images/*.png"))) if data else (p.source for p in PHOTOS)
    return [read_image(source) for source in sources]


def collage(pictures: list[Picture], height: int, width: int) -> Picture:
    cells = [picture.pixels[:300, :400] for picture in pictures]
    rows = [[cells[(7 * row + column) % len(cells)] for column in range(width // 400)] for row in range(height // 300)]
    return Picture(np.vstack([np.hstack(row) for row in rows]))


def curves(picture: Picture) -> dict[str, np.ndarray]:
    """For each format, rows of log bytes, PSNR, and SSIM in decibels; all from really decoded files."""

    def point(file: bytes, decoded: Picture) -> tuple[float, float, float]:
        pair = picture.pixels, decoded.pixels
        return np.log(len(file)), fidelity.psnr(*pair), -10 * np.log10(1 - fidelity.ssim(*pair))

    ours = [codec.at_step(picture, step).svdz for step in STEPS]
    found = {"svdlab": np.array([point(file, read_svdz(Source("a.svdz", file))) for file in ours])}
    for name, qualities in QUALITIES.items():
        files = [usual_formats.encode(picture, name, quality, AVIF_SPEED) for quality in qualities]
        found[name] = np.array([point(file, usual_formats.decode(file, picture)) for file in files])
    return found


def bd_rate(ours: np.ndarray, theirs: np.ndarray, column: int) -> float:
    """Bjøntegaard's mean difference in bytes, over the qualities that both reach."""
    low, high = max(ours[0, column], theirs[0, column]), min(ours[-1, column], theirs[-1, column])
    first, second = (PchipInterpolator(rows[:, column], rows[:, 0]).integrate(low, high) for rows in (ours, theirs))
    return float(np.expm1((first - second) / (high - low)))


def sizes(pictures: list[Picture]) -> Iterator[Row]:
    measured = in_parallel(curves, pictures)
    for name in QUALITIES:
        psnr, ssim = ([bd_rate(found["svdlab"], found[name], column) for found in measured] for column in (1, 2))
        remark = f"{np.mean(psnr):+.1%} by PSNR (worst {max(psnr):+.1%}), {np.mean(ssim):+.1%} by SSIM"
        yield Row(f"BD-rate on {len(pictures)} photos", peer=name, remark=remark)


def speeds(picture: Picture, peers: tuple[str, ...]) -> Iterator[Row]:
    """Ours searches for the PSNR that the peer reached, and the peer is told its setting."""
    size = f"{picture.width * picture.height / 1e6:.2g} MP"
    for name in peers:
        there, file = timed(lambda name=name: usual_formats.encode(picture, name, QUALITIES[name][2], AVIF_SPEED))
        back, decoded = timed(lambda file=file: usual_formats.decode(file, picture))
        target = codec.Target(fidelity.psnr(picture.pixels, decoded.pixels))
        seconds, result = timed(lambda target=target: codec.compress(picture, target))
        remark = f"{len(result.svdz) / len(file):.2f} of its bytes"
        yield Row(f"Compress {size} to {target.psnr:.1f} dB", seconds, name, there, remark)
        yield Row(f"Decompress {size}", timed(lambda r=result: read_svdz(Source("a.svdz", r.svdz)))[0], name, back)


def commands(picture: Picture) -> Iterator[Row]:
    megapixels = picture.width * picture.height / 1e6
    with tempfile.TemporaryDirectory() as folder:
        photo, packed, unpacked = (Path(folder, name) for name in ("photo.jpg", "photo.svdz", "photo.bmp"))
        photo.write_bytes(encode_image(picture, ".jpg"))
        for name, *arguments in (
            ("compress", photo, "-o", packed, "--bytes", round(megapixels * 80_000)),
            ("decompress", packed, "-o", unpacked),
        ):
            seconds, megabytes = command(name, *arguments)
            yield Row(f"`svdlab {name}`, {megapixels:.0f} MP", seconds, remark=f"{megabytes:.0f} MB")


def run(data: Path | None) -> Iterator[Row]:
    pictures = photos(data)
    yield from sizes(pictures)
    yield from speeds(pictures[0], usual_formats.LOSSY)
    yield from speeds(collage(pictures, 3000, 4000), ("WebP",))
    for height, width in (3000, 4000), (6000, 8400):
        yield from commands(collage(pictures, height, width))
