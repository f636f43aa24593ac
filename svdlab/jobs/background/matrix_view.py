"""The clip as a matrix: M, its parts, and its singular vectors."""

from dataclasses import dataclass

import numpy as np

from svdlab.core.arrays import Array, eight_bit
from svdlab.core.background.batches import by_parts
from svdlab.core.engine import svd
from svdlab.core.ranks import Spectrum
from svdlab.formats.video.frames import Converter
from svdlab.jobs.background.sampling import Samples
from svdlab.jobs.background.scene import Scene

SHOWN_VALUES, SHOWN_VECTORS = 30, 4

# M is far too tall to show whole, so its picture holds some of its rows.
PICTURE_HEIGHT, PICTURE_WIDTH = 480, 400


@dataclass(frozen=True, eq=False)
class MatrixView:
    """`pictures` are the leading left singular vectors of M, and the rows of `curves` the right ones."""

    spectrum: Spectrum
    pictures: list[Array]
    curves: Array


def decompose_samples(samples: Samples, rank: int = SHOWN_VALUES) -> MatrixView:
    """The SVD of the grey samples, as far as `rank`."""
    matrix = samples.grid.grey(samples.frames).T
    factors = svd(matrix, rank, tol=1e-3)
    pictures = [_contrasted(vector) for vector in factors.u.T[:SHOWN_VECTORS]]
    return MatrixView(
        Spectrum.of(matrix, factors.s), list(samples.grid.luma(np.stack(pictures))), factors.vt[:SHOWN_VECTORS]
    )


def matrix_pictures(scene: Scene) -> tuple[Array, Array, Array]:
    """M, the model's low-rank part, and the size of the residual."""
    frames, model, grid = scene.samples.frames, scene.model, scene.grid
    backgrounds = by_parts(lambda part: model.backgrounds(model.fit(frames[part])), len(frames))
    # Neighbouring pixels make a passing thing one clear trace, so the rows are those of four whole picture columns.
    columns = np.linspace(0, grid.width, 6).astype(int)[1:-1]
    whole, low_rank = (
        grid.luma(grid.grey(rows))[..., columns].transpose(2, 1, 0).reshape(-1, len(frames))
        for rows in (frames, backgrounds)
    )
    return _shown(whole), _shown(low_rank), _shown(2 * np.abs(whole - low_rank))


def _shown(matrix: Array) -> Array:
    stretched = eight_bit(matrix)[:, np.arange(PICTURE_WIDTH) * matrix.shape[1] // PICTURE_WIDTH]
    return Converter().resized(stretched, PICTURE_HEIGHT, PICTURE_WIDTH)


def _contrasted(vector: Array) -> Array:
    """From black if it has one sign, and else with zero as grey."""
    largest = float(np.percentile(np.abs(vector), 99.8)) or 1
    return eight_bit(255 * vector / largest if vector.min() > -0.02 * largest else 127.5 * (1 + vector / largest))
