"""What every background model offers."""

from typing import Protocol

import numpy as np

from svdlab.core.arrays import Array


class BackgroundModel(Protocol):
    """A model of a scene. Frames are 8-bit, a row each, on the grid that the model was learnt on."""

    @property
    def rank(self) -> int: ...

    def fit(self, frames: Array) -> Array:
        """Each frame's coordinates in the model."""

    def backgrounds(self, coordinates: Array) -> Array:
        """Return the background that each row of coordinates stands for, as a frame."""

    def masks(self, frames: Array, coordinates: Array, sensitivity: float) -> Array:
        """Return n × h × w masks that are true for foreground. Twice the sensitivity halves the thresholds."""

    def shares(self, samples: Array) -> Array:
        """Weights, n × h × w, by which the frames that it was learnt on sum to the clean background."""


def median(values: Array) -> Array:
    """Take the median along the last axis. NumPy's sort is vectorised, and several times as fast as its median."""
    ordered, count = np.sort(values, axis=-1), values.shape[-1]
    middle: Array = np.add(ordered[..., (count - 1) // 2], ordered[..., count // 2], dtype=np.float32) / 2
    return middle


def median_where(values: Array, known: Array) -> Array:
    """Take the upper median of the bytes that are `known`, along the last axis."""
    ordered = np.sort(np.ascontiguousarray(np.where(known, values, np.int32(255))))
    return np.take_along_axis(ordered, known.sum(axis=-1, keepdims=True) // 2, axis=-1)[..., 0].astype(np.uint8)
