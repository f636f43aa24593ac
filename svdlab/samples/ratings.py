"""Ratings to open the Recommender page on."""

from dataclasses import replace

import numpy as np
import pandas as pd

from svdlab.samples import Sample, textbook

GENRES = ("Action", "Comedy", "Documentary", "Drama", "Horror", "Musical", "Romance", "Western")
USERS, FILMS_PER_GENRE = 500, 30


def _films() -> bytes:
    """Each user has a taste for each genre, which decides both what they watch and how they rate it."""
    rng = np.random.default_rng(0)
    genre = np.repeat(np.arange(len(GENRES)), FILMS_PER_GENRE)
    titles = np.array([f"{name} {number}" for name in GENRES for number in range(1, FILMS_PER_GENRE + 1)])
    taste = rng.standard_normal((USERS, len(GENRES)))[:, genre]
    quality, fame = rng.standard_normal((2, len(titles)))
    appeal = 1.5 * taste + 0.7 * fame + 0.3 * quality + rng.gumbel(size=taste.shape)
    watched = np.argsort(np.argsort(-appeal)) < rng.integers(12, 60, (USERS, 1))
    stars = 2.8 + 0.7 * taste + 0.4 * quality + rng.normal(0, 0.3, (USERS, 1)) + rng.normal(0, 0.5, taste.shape)
    users, films = np.nonzero(watched)
    days = np.datetime64("2024-01-01") + rng.integers(0, 730, len(users)).astype("timedelta64[D]")
    ratings = stars[watched].round().clip(1, 5).astype(int)
    table = pd.DataFrame({"user": users + 1, "film": titles[films], "rating": ratings, "date": days})
    return table.to_csv(index=False).encode()


FILMS = Sample(
    "Films (generated)",
    f"Generated: {USERS} users with random tastes for {len(GENRES)} genres rate films from 1 to 5.",
    "generated-films.csv",
    _films,
)
RATINGS = (
    FILMS,
    replace(textbook.RATINGS_11X11, title="Textbook dishes, 11 × 11"),
    replace(textbook.RATINGS_7X5, title="Textbook dishes, 7 × 5"),
)
