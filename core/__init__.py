"""The mathematics: arrays in, frozen dataclasses out."""

from svdlab.core.engine import Svd, svd

__all__ = ["Svd", "svd"]
