"""What the recommender's methods are called on pages and in reports."""

from svdlab.choices.recommender import RecommenderName
from svdlab.core.recommender.methods import RecommenderMethod

TITLES: dict[RecommenderName, str] = {
    "latent": "Latent factors",
    "item-based": "Item-based",
    "svd-space": "SVD space",
    "biases": "Mean plus biases",
    "popularity": "Popularity",
}


def method_title(method: RecommenderMethod) -> str:
    similarity = method.similarity if method.similarity == "cosine" else method.similarity.title()
    return TITLES[method.name] + (f", {similarity}" if method.is_textbook else "")
