"""Rank-k compression of a whole picture."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

from svdlab.core import fidelity, layers
from svdlab.core.layers import Colour, Layers, PictureSpectrum
from svdlab.core.ranks import RankRule, break_even_rank, reach, stored_numbers
from svdlab.formats import svdz
from svdlab.formats.images import Picture, encode_image
from svdlab.formats.limits import COMMAND_LIMITS, Limits
from svdlab.formats.svdz import factors
from svdlab.jobs.pictures import Preview, preview
from svdlab.progress import Progress, silent

# Up to this side the whole decomposition takes a fraction of a second.
SMALL_SIDE = 800

# Where most photos start to look right. Energy misleads: 95% of it is often rank 3.
PLEASING_PSNR = 30.0


@dataclass(frozen=True, eq=False)
class Decomposition:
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
        """Pleasing, if that saves numbers and leaves the slider some room below the ceiling."""
        pleasing = self.rule_for_psnr(PLEASING_PSNR).rank(self.spectrum) or self.layers.rank
        return max(min(pleasing, break_even_rank(self.spectrum.shape) // 2, self.layers.rank * 3 // 5), 1)


@dataclass(frozen=True, eq=False)
class Approximation:
    """The picture at one rank and at full resolution, with its real error and its real file."""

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
) -> Approximation:
    """The picture at the rank that the rule chooses."""
    up_to = partial(decompose, picture, colour, limits=limits, progress=progress)
    first = int(rule.value) if rule.kind == "fixed" else first_ceiling(picture, colour)
    result = approximate(*reach(rule, up_to, up_to(first)))
    return replace(result, notes=(*picture.notes, *rule.notes(result.rank)))


def first_ceiling(picture: Picture, colour: Colour) -> int:
    """High enough for a picture that looks right, low enough for a quick first view."""
    side = min(layers.matrix_shape(picture.pixels, colour))
    return side if side <= SMALL_SIDE else 200


def decompose(
    picture: Picture, colour: Colour, ceiling: int, *, limits: Limits = COMMAND_LIMITS, progress: Progress = silent
) -> Decomposition:
    shape = layers.matrix_shape(picture.pixels, colour)
    limits.check("cells", min(ceiling, *shape) * max(shape), f"This picture's decomposition up to rank {ceiling}")
    original = replace(picture, pixels=layers.grey(picture.pixels)) if colour == "grey" else picture
    return Decomposition(original, colour, *layers.split_layers(original.pixels, colour, ceiling, progress=progress))


def approximate(decomposition: Decomposition, rank: int) -> Approximation:
    kept, spectrum, original = decomposition.layers.truncated(rank), decomposition.spectrum, decomposition.original
    picture = Picture(kept.pixels(), original.alpha)
    mse = fidelity.mse(original.pixels, picture.pixels)
    return Approximation(
        picture,
        rank,
        float(spectrum.energy[rank - 1]),
        mse,
        len(kept.factors) * stored_numbers(spectrum.shape, rank),
        svdz.pack(svdz.Method.RANK_K, picture, factors.encode(kept, mse)),
    )


def small_png(decomposition: Decomposition, rank: int | None = None) -> Preview:
    """The preview at a rank, or of the original."""
    small = decomposition.small_original
    return Preview.of(replace(small, pixels=decomposition.small_layers.truncated(rank).pixels()) if rank else small)


def whole_spectrum(decomposition: Decomposition, *, progress: Progress = silent) -> PictureSpectrum:
    return layers.whole_spectrum(decomposition.original.pixels, decomposition.colour, progress=progress)
