"""Rank-k compression of a whole picture."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from svdlab.choices import Colour
from svdlab.core import compress as core
from svdlab.core import fidelity
from svdlab.core.compress import Layers, PictureSpectrum
from svdlab.core.ranks import RankRule, break_even_rank, extend_to_rank, stored_numbers
from svdlab.formats import svdz
from svdlab.formats.images import Picture
from svdlab.formats.images.writing import encode_image
from svdlab.formats.limits import COMMAND_LIMITS, Limits
from svdlab.formats.svdz import factors
from svdlab.jobs.notes import lowered_rank
from svdlab.jobs.pictures import Preview, preview
from svdlab.jobs.steps import StepRunner, first_rank, run_directly
from svdlab.progress import Progress, silent

# Up to this side the whole decomposition takes a fraction of a second.
SMALL_SIDE = 800

# Where most photos start to look right. Energy misleads: 95% of it is often rank 3.
DEFAULT_PSNR = 30.0

# The most that are sent to the browser, where they take up to 13 kB each.
PREVIEW_LAYERS = SMALL_SIDE


@dataclass(frozen=True, eq=False)
class PictureDecomposition:
    """A picture's layers up to a ceiling. `original` is grey if they are."""

    original: Picture
    colour: Colour
    layers: Layers
    spectrum: PictureSpectrum

    @cached_property
    def small_original(self) -> Picture:
        return preview(self.original)

    @cached_property
    def small_layers(self) -> Layers:
        return self.layers.shrunk(self.small_original.height, self.small_original.width)

    def rule_for_psnr(self, decibels: float) -> RankRule:
        return RankRule("error", self.spectrum.error_for_psnr(decibels))

    @property
    def default_rank(self) -> int:
        """The rank that gives `DEFAULT_PSNR`, if that saves numbers and lies well below the ceiling."""
        pleasing = self.rule_for_psnr(DEFAULT_PSNR).rank(self.spectrum) or self.layers.rank
        return max(min(pleasing, break_even_rank(self.spectrum.shape) // 2, self.layers.rank * 3 // 5), 1)


@dataclass(frozen=True, eq=False)
class Approximation:
    """The picture at one rank and at full resolution, with its real error and its real file."""

    decomposition: PictureDecomposition
    picture: Picture
    rank: int
    energy: float
    mse: float
    numbers: int
    svdz: bytes
    notes: tuple[str, ...] = ()

    @property
    def psnr(self) -> float:
        return float(fidelity.decibels(self.mse))

    def file(self, suffix: str) -> bytes:
        return self.svdz if suffix.lower() == svdz.SUFFIX else encode_image(self.picture, suffix)


def compress(
    picture: Picture,
    rule: RankRule,
    colour: Colour = "channels",
    *,
    limits: Limits = COMMAND_LIMITS,
    progress: Progress = silent,
    run: StepRunner = run_directly,
) -> Approximation:
    """Approximate a picture at the rank that the rule chooses."""

    def up_to(ceiling: int) -> PictureDecomposition:
        return run("Decomposing the picture", decompose, picture, colour, ceiling, limits=limits, progress=progress)

    first = up_to(first_rank(rule, first_ceiling(picture, colour), run))
    result = run("Building the picture", approximate, *extend_to_rank(rule, up_to, first))
    return replace(result, notes=(*picture.notes, *lowered_rank(rule, result.rank)))


def first_ceiling(picture: Picture, colour: Colour) -> int:
    """Choose a rank that is high enough for a picture that looks right, and low enough for a quick first view."""
    side = min(core.matrix_shape(picture.pixels, colour))
    return side if side <= SMALL_SIDE else 200


def decompose(
    picture: Picture, colour: Colour, ceiling: int, *, limits: Limits = COMMAND_LIMITS, progress: Progress = silent
) -> PictureDecomposition:
    shape = core.matrix_shape(picture.pixels, colour)
    limits.check("cells", min(ceiling, *shape) * max(shape), f"This picture's decomposition up to rank {ceiling}")
    original = replace(picture, pixels=core.grey(picture.pixels)) if colour == "grey" else picture
    return PictureDecomposition(
        original, colour, *core.split_layers(original.pixels, colour, ceiling, progress=progress)
    )


def approximate(decomposition: PictureDecomposition, rank: int, *, progress: Progress = silent) -> Approximation:
    kept, spectrum, original = decomposition.layers.truncated(rank), decomposition.spectrum, decomposition.original
    picture = Picture(kept.pixels(progress=progress), original.alpha)
    mse = fidelity.mse(original.pixels, picture.pixels)
    return Approximation(
        decomposition,
        picture,
        rank,
        float(spectrum.energy[rank - 1]),
        mse,
        len(kept.factors) * stored_numbers(spectrum.shape, rank),
        svdz.pack(svdz.CodingMethod.RANK_K, picture, factors.encode(kept, mse)),
    )


def small_png(decomposition: PictureDecomposition, rank: int | None = None) -> Preview:
    """The preview at a rank, or of the original."""
    small = decomposition.small_original
    return Preview.of(replace(small, pixels=decomposition.small_layers.truncated(rank).pixels()) if rank else small)


def preview_factors(decomposition: PictureDecomposition) -> bytes:
    """Pack the preview's factors for the browser, little-endian.

    Four 32-bit integers give the height, width, channels and layers. Each channel's layers then have a 32-bit float
    weight, a column of 16-bit integers and a row of them, as three arrays. Any transparency follows, a byte a pixel.
    """
    layers, alpha = decomposition.small_layers.truncated(PREVIEW_LAYERS), decomposition.small_original.alpha
    planes = layers.planes()
    columns, rows = np.array([part.u.T for part in planes]), np.array([part.vt for part in planes])
    steps = [np.abs(vectors).max(axis=2, keepdims=True).clip(1e-12) / 32767 for vectors in (columns, rows)]
    weights = np.array([part.s for part in planes]) * (steps[0] * steps[1])[..., 0]
    parts = [np.array([*layers.shape, layers.rank], "<i4"), weights.astype("<f4")]
    parts += [np.rint(vectors / step).astype("<i2") for vectors, step in zip((columns, rows), steps, strict=True)]
    return b"".join(part.tobytes() for part in [*parts, *([] if alpha is None else [alpha])])


def whole_spectrum(decomposition: PictureDecomposition, *, progress: Progress = silent) -> PictureSpectrum:
    return core.whole_spectrum(decomposition.original.pixels, decomposition.colour, progress=progress)
