"""What the Matrix page opens on."""

from functools import cache, partial

import numpy as np
import pandas as pd

from svdlab.core.arrays import Array
from svdlab.formats.source import Source
from svdlab.samples import Sample, textbook

BLUR_SIDE = 48


def _csv(values: Array) -> bytes:
    return pd.DataFrame(values).to_csv(header=False, index=False).encode()


def _blur() -> Array:
    places = np.arange(BLUR_SIDE)
    weights: Array = np.exp(-(((places[:, None] - places) / 3) ** 2))
    weights /= weights[BLUR_SIDE // 2].sum()
    return weights


def _blurred_signal() -> Array:
    places = np.linspace(0, 1, BLUR_SIDE)
    signal = np.exp(-(((places - 0.3) / 0.1) ** 2)) + 0.6 * np.exp(-(((places - 0.7) / 0.06) ** 2))
    blurred: Array = _blur() @ signal + np.random.default_rng(0).normal(0, 0.005, BLUR_SIDE)
    return blurred


def _readings(empty: float = 0, wrong: float = 0) -> bytes:
    """Sensors that each mix three waves, with these shares of cells empty and ten times too large."""
    rng, hours = np.random.default_rng(0), np.arange(72)[:, None]
    values = 2 + np.sin(hours * [0.26, 0.11, 0.5]) @ rng.normal(0, 0.6, (3, 16)) + rng.normal(0, 0.03, (72, 16))
    values = np.where(rng.random(values.shape) < wrong, 10 * values, values)
    values[rng.random(values.shape) < empty] = np.nan
    names = [f"sensor {at + 1}" for at in range(values.shape[1])]
    return pd.DataFrame(values.round(2), columns=names).to_csv(index=False).encode()


@cache
def right_side(matrix: Source, rows: int) -> Sample:
    """An example of b for a sample matrix."""
    if matrix == BLUR.source:
        about = "Until you give one, b is two peaks, blurred and with noise."
        return Sample("b", about, "blurred.csv", lambda: _csv(_blurred_signal()))
    return Sample("b", "Until you give one, b is all ones.", "ones.csv", lambda: _csv(np.ones(rows)))


BLUR = Sample(
    "A blur to undo", "Generated: a Gaussian blur, which is ill-conditioned.", "blur.csv", lambda: _csv(_blur())
)
GAPS = Sample(
    "Readings with gaps", "Generated: 16 sensors, with a fifth of the cells empty.", "gaps.csv", partial(_readings, 0.2)
)
SLIPS = Sample(
    "Readings with gross errors",
    "Generated: 16 sensors, with a few decimal points in the wrong place.",
    "slips.csv",
    partial(_readings, wrong=0.008),
)
FULL_RANK = Sample(
    "2 × 2 of full rank", "A matrix whose singular values are √45 and √5.", "full_rank_2x2.csv", "3,0\n4,5\n".encode
)

MATRICES = (
    textbook.RATINGS_11X11,
    textbook.DIGIT,
    FULL_RANK,
    textbook.TWO_BY_TWO,
    textbook.BLOCKS,
    textbook.SIMILARITY,
    textbook.RATINGS_7X5,
    textbook.TERMS_5X4,
    textbook.TERMS_18X9,
    BLUR,
    GAPS,
    SLIPS,
)
