"""The choices of the recommender, with their defaults."""

from typing import Literal

RecommenderName = Literal["latent", "item-based", "svd-space", "biases", "popularity"]
Similarity = Literal["cosine", "pearson", "euclidean"]
RatingsLayout = Literal["list", "grid", "baskets"]
Meaning = Literal["ratings", "counts"]
RelatedBy = Literal["orders", "users"]
SplitKind = Literal["random", "time"]
FACTORS, RANKER_RANK, TEXTBOOK_ENERGY = 10, 128, 0.9
