"""Tables for PCA and clustering: scikit-learn's, and generated points."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from svdlab.formats.tables import write_csv
from svdlab.samples import Sample


def _measured(loader: str, label: str) -> bytes:
    from sklearn import datasets

    bunch = getattr(datasets, loader)(as_frame=True)
    return write_csv(bunch.data.assign(**{label: bunch.target_names[bunch.target]}))


def _generated(make: Callable[[Any], tuple[Any, Any]]) -> bytes:
    from sklearn import datasets

    points, groups = make(datasets)
    return write_csv(pd.DataFrame(points.round(4), columns=["x", "y"]).assign(group=groups + 1))


def _blobs(count: int, each: int, datasets: Any) -> tuple[Any, Any]:
    """Centres on a sunflower's spiral, which spaces any number evenly."""
    turns = np.arange(count) + 0.5
    centres = 3.6 * np.sqrt(turns) * np.exp(1j * turns * np.pi * (3 - np.sqrt(5)))
    blobs: tuple[Any, Any] = datasets.make_blobs(
        count * each, centers=np.column_stack([centres.real, centres.imag]), cluster_std=0.6, random_state=0
    )
    return blobs


def _shape(title: str, about: str, make: Callable[[Any], tuple[Any, Any]]) -> Sample:
    return Sample(title, f"Generated: {about}.", f"{title.lower().replace(' ', '-')}.csv", partial(_generated, make))


WINE = Sample(
    "Wine",
    "13 chemical measures of 178 wines from three cultivars (Forina et al.), from scikit-learn.",
    "wine.csv",
    partial(_measured, "load_wine", "cultivar"),
)
IRIS = Sample(
    "Iris",
    "Four measures of 150 flowers of three species (Anderson and Fisher), from scikit-learn.",
    "iris.csv",
    partial(_measured, "load_iris", "species"),
)
TUMOURS = Sample(
    "Breast tumours",
    "30 measures of cell nuclei in 569 tumours (Wolberg, Street and Mangasarian), from scikit-learn.",
    "tumours.csv",
    partial(_measured, "load_breast_cancer", "diagnosis"),
)
MEASURED = WINE, IRIS, TUMOURS
SHAPES = (
    _shape("Moons", "two half circles that interlock", lambda sets: sets.make_moons(600, noise=0.07, random_state=0)),
    _shape("Rings", "one ring in another", lambda sets: sets.make_circles(800, noise=0.05, factor=0.5, random_state=0)),
    _shape("6 blobs", "six round groups", partial(_blobs, 6, 100)),
    _shape("31 blobs", "31 round groups", partial(_blobs, 31, 60)),
)
