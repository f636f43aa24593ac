"""The mathematics of the patch codec: a tile of pixels to integers and their contexts, and back. See docs/svdz.md."""
