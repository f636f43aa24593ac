"""Latent semantic indexing and its alternatives. A query needs NumPy alone, so that a command starts quickly."""
