"""How good a ranking is, by trec_eval's definitions."""

from dataclasses import dataclass

import numpy as np

from svdlab.core.arrays import Array

RECALLS = np.arange(11) / 10
CUTOFF = 10


@dataclass(frozen=True, eq=False)
class Measures:
    """The scores of a ranking. `precisions` is interpolated, at each of `RECALLS`."""

    average_precision: float
    ndcg: float
    precisions: Array


def measure(grades: Array, judged: Array) -> Measures:
    """Score a ranking from the `grades` of the documents found and all that are `judged`. 1 or more is relevant."""
    if not (relevant := np.count_nonzero(judged >= 1)):
        return Measures(0.0, 0.0, np.zeros(len(RECALLS)))
    places = np.flatnonzero(grades >= 1) + 1
    precisions = np.arange(1, len(places) + 1) / places
    best_from_here = np.maximum.accumulate(np.append(precisions, 0)[::-1])[::-1]
    needed = (RECALLS * relevant + 0.9).astype(int)
    return Measures(
        float(precisions.sum() / relevant),
        _discounted_gain(grades) / _discounted_gain(np.sort(judged)[::-1]),
        best_from_here[np.clip(needed - 1, 0, len(places))],
    )


def _discounted_gain(grades: Array) -> float:
    gains = np.maximum(grades[:CUTOFF], 0)
    return float(np.sum(gains / np.log2(np.arange(len(gains)) + 2)))
