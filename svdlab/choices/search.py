"""The choices of the search, with their defaults."""

from typing import Literal

SearchMethod = Literal["blend", "lsi", "qr", "terms", "bm25"]
Weighting = Literal["log-entropy", "tf-idf", "counts", "binary"]
ENGLISH = "english"
RUN_DEPTH = 1000  # hits for each query, as at TREC
