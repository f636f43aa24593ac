"""Recommenders. `methods` fits them, `lists` asks them, and `evaluation` scores them."""
