"""Latent semantic indexing and its rivals. Answering a query needs NumPy alone, so that a command starts quickly."""
