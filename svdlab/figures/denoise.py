"""A denoised picture as headlines, pictures and charts."""

import math
from collections.abc import Callable, Sequence

from svdlab.core.denoise import TileSpectrum
from svdlab.core.ranks import Spectrum
from svdlab.figures import charts, pictures, references
from svdlab.figures.content import EXPLORER, Description, Headline, Section
from svdlab.figures.rank_explorer import RANK, energy_chart, error_chart
from svdlab.figures.recipe import Recipe, call, command, data_argument
from svdlab.formats.images import Picture
from svdlab.formats.source import Source
from svdlab.jobs.denoise import Denoised
from svdlab.jobs.steps import StepRunner
from svdlab.wording import dimensions


def describe(
    noisy: Picture, result: Denoised, inputs: Sequence[Source], gain: tuple[float, float] | None = None
) -> Description:
    """Describe the result. `gain` is the PSNR before and after, which is known if the noise was added on purpose."""
    headlines = first_headlines(noisy, result.noise)
    if gain:
        headlines += [
            Headline("PSNR before", pictures.decibels(gain[0]), "The noisy picture against the clean one."),
            Headline("PSNR after", pictures.decibels(gain[1]), "The denoised picture against the clean one."),
        ]
    sections: dict[str, Callable[[StepRunner], Section]] = {
        pictures.BEFORE_AND_AFTER: lambda run: pictures.side_by_side({"Noisy": noisy, "Denoised": result.picture}, run),
        EXPLORER: lambda run: explorer(result.spectrum),
    }
    structure = (
        "The noise was taken to be white."
        if result.is_white
        else "The noise's covariance over pixels and colours, and its variance at each brightness, were measured in "
        "the plainest tiles, and all patches were whitened by them."
    )
    methods = (
        f"Noise with a standard deviation of {result.noise:.1f} levels of 255 was removed from a picture of "
        f"{dimensions(noisy.width, noisy.height)} pixels. {structure} "
        "The singular values of neighbouring patches were shrunk "
        "(Gavish and Donoho, 2017), and similar patches were then grouped and Wiener-filtered in each group's singular "
        f"vectors. The pixels changed by {result.removed:.1f} levels (root mean square)."
    )
    options = {"noise": result.noise}
    recipe = Recipe(
        inputs,
        options,
        [command("denoise", [source.name], options | {"o": "denoised.png"}) for source in inputs],
        [f"result = {call('svdlab.denoise', *data_argument(inputs, 'image'), **options)}"],
    )
    cited = [references.GAVISH_DONOHO_2017]
    return Description("A denoised picture", headlines, result.notes, sections, methods, cited, recipe)


def first_headlines(noisy: Picture, noise: float) -> list[Headline]:
    """Return the headlines that are known before the work is done."""
    meaning = "Its standard deviation at a typical pixel, in levels of 255."
    return [pictures.size_headline(noisy), Headline("Noise removed, levels", f"{noise:.1f}", meaning)]


def explorer(tile: TileSpectrum) -> Section:
    kept, spectrum = int((tile.shrunk > 0).sum()), Spectrum(tile.values, math.hypot(*tile.values), tile.shape)
    traces = [
        charts.curve(tile.values, "With the noise", mode="lines+markers"),
        charts.curve(tile.shrunk[:kept], "Shrunk", mode="markers", marker={"symbol": "x"}),
        charts.curve([tile.floor] * 2, "Noise floor", [1, len(tile.values)], mode="lines", line={"dash": "dot"}),
    ]
    axis = {"type": "log", "dtick": "D2", "tickformat": ",~g"}
    values = charts.chart("Singular values", RANK, "σₖ / √n, levels", traces, yaxis=axis)
    return [
        [values, energy_chart(spectrum, max(kept, 1)), error_chart(spectrum, max(kept, 1))],
        f"These curves describe the patches at the picture's centre. {kept} of {len(tile.values)} singular values are "
        "above the noise floor.",
    ]
