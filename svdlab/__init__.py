"""A workbench for the singular value decomposition."""

from pathlib import Path

# Git on Windows often checks the link to ../core out as a text file.
if not (Path(__file__).parent / "core").is_dir():
    __path__.append(str(Path(__file__).parents[1]))
