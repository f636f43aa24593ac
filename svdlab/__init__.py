"""A workbench for the singular value decomposition. Its public names load when they are first used."""

from pathlib import Path

import lazy_loader

__version__ = "0.2.0"

# Git on Windows often checks the link to ../core out as a text file.
if not (Path(__file__).parent / "core").is_dir():
    __path__.append(str(Path(__file__).parents[1]))

# The names are listed in __init__.pyi, where type checkers and editors find them too.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
