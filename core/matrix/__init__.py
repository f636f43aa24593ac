"""The SVD as books teach it, and what it solves. Only `exact` imports SymPy."""
