"""Spectral clustering: `graphs` joins the points, `modes` finds the graph's eigenvectors, `labels` groups them."""
