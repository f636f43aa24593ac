"""The methods and other choices by name, with their defaults.

This module imports nothing heavy, so that the command line can offer the choices without loading the core.
"""

from typing import Literal

RuleKind = Literal["fixed", "energy", "error", "noise"]

# Each channel as a matrix of its own, the channels side by side as one h × 3w matrix, or their luma alone.
Colour = Literal["channels", "side-by-side", "grey"]

# What a table's column is for.
Role = Literal["measure", "name", "group", "time", "left-out"]

BackgroundMethod = Literal["robust", "textbook", "rpca"]

MOST_CLUSTERS = 200

RecommenderName = Literal["latent", "item-based", "svd-space", "biases", "popularity"]
Similarity = Literal["cosine", "pearson", "euclidean"]
RatingsLayout = Literal["list", "grid"]
Meaning = Literal["ratings", "counts"]
FACTORS, RANKER_RANK, TEXTBOOK_ENERGY = 10, 128, 0.9

SearchMethod = Literal["blend", "lsi", "qr", "terms", "bm25"]
Weighting = Literal["log-entropy", "tf-idf", "counts", "binary"]
ENGLISH = "english"
RUN_DEPTH = 1000  # hits for each query, as at TREC


# The endings that each kind of output may have.
TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".parquet")
MATRIX_SUFFIXES = (".csv", ".xlsx", ".npz", ".mat")
IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".avif", ".tif", ".tiff", ".bmp")
