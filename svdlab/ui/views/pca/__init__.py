"""The PCA page."""
