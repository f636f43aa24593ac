"""The choices of the clustering, with their defaults."""

MOST_CLUSTERS = 200
