"""The choices in preparing a table for PCA or clustering."""

from typing import Any, Literal

Method = Literal["pca", "ca", "mca", "famd"]
Normalisation = Literal["total", "median-ratio", "snv"]
Preset = Literal["counts", "spectra"]
Rotation = Literal["varimax"]
# To unit variance, not at all, or by the root of the standard deviation.
Scaling = bool | Literal["pareto"]

METHODS: dict[Method, str] = {
    "pca": "Principal component analysis",
    "ca": "Correspondence analysis",
    "mca": "Multiple correspondence analysis",
    "famd": "Factor analysis of mixed data",
}
PRESETS: dict[Preset, dict[str, Any]] = {
    "counts": {"normalise": "median-ratio", "min_mean": 10.0, "log": True, "top": 500, "scale": False},
    "spectra": {"normalise": "snv", "scale": False},
}
