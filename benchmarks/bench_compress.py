"""A picture at rank k, beside the textbook's few lines of NumPy."""

from functools import partial

import numpy as np
from PIL import Image
from skimage import data as photos

import svdlab
from benchmarks.harness import Row, timed
from svdlab.core import fidelity

RANK = 50


def by_numpy(pixels):
    u, s, vt = np.linalg.svd(np.moveaxis(pixels, 2, 0).astype(np.float32), full_matrices=False)
    planes = (u[..., :RANK] * s[:, None, :RANK]) @ vt[:, :RANK]
    return np.moveaxis(planes, 0, 2).round().clip(0, 255).astype(np.uint8)


def run(data):
    for size in (600, 400), (3000, 2000):
        pixels = np.asarray(Image.fromarray(photos.coffee()).resize(size))
        (seconds, ours), (peer, theirs) = (
            timed(partial(svdlab.compress, pixels, RANK)),
            timed(partial(by_numpy, pixels)),
        )
        remark = f"{ours.psnr:.2f} dB, its {fidelity.psnr(pixels, theirs):.2f}"
        yield Row(f"Rank {RANK} of {size[0]} × {size[1]}", seconds, "numpy.linalg.svd", peer, remark)
