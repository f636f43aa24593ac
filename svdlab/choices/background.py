"""The choices of the background models, with their defaults."""

from typing import Literal

BackgroundMethod = Literal["robust", "textbook", "rpca"]
