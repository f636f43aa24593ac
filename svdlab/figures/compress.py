"""A picture at rank k as headlines, pictures and charts."""

from collections.abc import Callable, Sequence

import numpy as np

from svdlab.core import fidelity
from svdlab.core.compress import Layers, PictureSpectrum
from svdlab.core.ranks import stored_numbers
from svdlab.figures import pictures, references
from svdlab.figures.content import EXPLORER, Description, Headline, Illustration, Section
from svdlab.figures.rank_explorer import against_rank, energy_chart, error_chart, values_chart
from svdlab.figures.recipe import Recipe, call, command, data_argument
from svdlab.formats.images.resizing import shrunk_shape
from svdlab.formats.source import Source
from svdlab.jobs.compress import Approximation, PictureDecomposition
from svdlab.jobs.steps import StepRunner
from svdlab.wording import dimensions

THUMBNAIL_SIDE = 400
USUAL_RANKS = 1, 5, 20, 50
MEASURES = "PSNR", "RMSE", "MSE", "Relative error"


def describe(result: Approximation, inputs: Sequence[Source], measure: str = MEASURES[0]) -> Description:
    decomposition, rank, spectrum = result.decomposition, result.rank, result.decomposition.spectrum
    share, original = _stored_share(spectrum, rank), decomposition.original
    headlines = [
        pictures.size_headline(original),
        pictures.psnr_headline(result.psnr),
        _storage_headline(spectrum, rank),
        pictures.bytes_headline(".svdz", len(result.svdz), inputs),
    ]
    compared = {"Original": original, f"Rank {rank}": result.picture}
    sections: dict[str, Callable[[StepRunner], Section]] = {
        pictures.BEFORE_AND_AFTER: lambda run: pictures.side_by_side(compared, run),
        "Layers": lambda run: layers(decomposition),
        EXPLORER: lambda run: explorer(spectrum, rank, measure),
    }
    matrices = "a matrix for each colour channel" if len(spectrum.parts) > 1 else "one matrix"
    methods = (
        f"The picture of {dimensions(original.width, original.height)} pixels was taken as {matrices}, and replaced by "
        f"its best approximation of rank {rank} (Eckart and Young, 1936). The factors hold {share} as many numbers as "
        f"the picture. The peak signal-to-noise ratio is {pictures.decibels(result.psnr)}."
    )
    options = {"rank": rank, "colour": decomposition.colour}
    recipe = Recipe(
        inputs,
        options,
        [command("compress", [source.name], options | {"o": f"rank-{rank}.png"}) for source in inputs],
        [f"result = {call('svdlab.compress', *data_argument(inputs, 'image'), **options)}"],
    )
    title = f"A picture at rank {rank}"
    return Description(title, headlines, result.notes, sections, methods, [references.ECKART_YOUNG], recipe)


def forecast_headlines(spectrum: PictureSpectrum, ranks: Sequence[int]) -> list[list[tuple[str | None, str | None]]]:
    """For each rank, the labels and values that the spectrum predicts for the headlines. None leaves one as it is."""
    psnr = fidelity.decibels(np.where(spectrum.mse > 1e-6, spectrum.mse, 0))
    return [
        [(None, None), (None, f"≈ {pictures.decibels(psnr[k - 1])}"), _storage_headline(spectrum, k)[:2], (None, "…")]
        for k in ranks
    ]


def _storage_headline(spectrum: PictureSpectrum, rank: int) -> Headline:
    meaning = "The factors' k(m + n + 1), as a share of the picture's mn."
    return Headline(f"Stored numbers at rank {rank}", _stored_share(spectrum, rank), meaning)


def _stored_share(spectrum: PictureSpectrum, rank: int) -> str:
    return f"{len(spectrum.parts) * stored_numbers(spectrum.shape, rank) / spectrum.numbers:.1%}"


def explorer(spectrum: PictureSpectrum, rank: int, measure: str) -> Section:
    mse = np.where(spectrum.mse > 1e-6, spectrum.mse, np.nan)
    curves = {"PSNR": ("dB", fidelity.decibels(mse)), "RMSE": ("levels of 255", np.sqrt(mse)), "MSE": ("levels²", mse)}
    error = error_chart(spectrum, rank)
    if measure in curves:
        unit, values = curves[measure]
        error = against_rank("Reconstruction error", f"{measure}, {unit}", {measure: values}, rank)
    return [[values_chart(spectrum, rank), energy_chart(spectrum, rank), error]]


def several_ranks(decomposition: PictureDecomposition, ranks: Sequence[int]) -> Section:
    small, psnr = _thumbnails(decomposition), fidelity.decibels(decomposition.spectrum.mse)
    return [[Illustration(small.truncated(k).pixels(), f"Rank {k}, {min(psnr[k - 1], 99):.0f} dB") for k in ranks]]


def layers(decomposition: PictureDecomposition) -> Section:
    small, values = _thumbnails(decomposition), decomposition.spectrum.values
    first = range(min(small.rank, 5))
    return [
        [Illustration(small.layer(index), f"Layer {index + 1}, σ = {values[index]:,.0f}") for index in first],
        [Illustration(small.truncated(index + 1).pixels(), f"Sum of the first {index + 1}") for index in first],
        "Each layer is one column times one row. From the second on, grey is zero and the contrast is raised.",
    ]


def _thumbnails(decomposition: PictureDecomposition) -> Layers:
    return decomposition.small_layers.shrunk(*shrunk_shape(*decomposition.small_layers.shape[:2], THUMBNAIL_SIDE))
