"""The choices that features share, by name. A feature's own are in the module of its name.

This package imports nothing heavy, so that the command line can offer the choices without loading the core.
"""

from typing import Literal

RuleKind = Literal["fixed", "energy", "error", "noise"]

# Each channel as a matrix of its own, the channels side by side as one h × 3w matrix, or their luma alone.
Colour = Literal["channels", "side-by-side", "grey"]

# What a table's column is for.
Role = Literal["measure", "name", "group", "time", "left-out"]


# The endings that each kind of output may have.
TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".parquet")
MATRIX_SUFFIXES = (".csv", ".xlsx", ".npz", ".mat")
IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".avif", ".tif", ".tiff", ".bmp")
