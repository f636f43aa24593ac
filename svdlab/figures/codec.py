"""The patch codec's result as headlines, pictures and charts."""

import math
from collections.abc import Callable, Sequence

import plotly.graph_objects as go

from svdlab.figures import charts, pictures, references
from svdlab.figures.content import EXPLORER, Description, Illustration, Section
from svdlab.figures.rank_explorer import rank_explorer
from svdlab.figures.recipe import Recipe, call, command, data_argument
from svdlab.formats.images import Picture
from svdlab.formats.source import Source
from svdlab.jobs.codec import Compressed, Target
from svdlab.jobs.codec.basis import Basis, basis
from svdlab.jobs.codec.format_comparison import LOSSY, PATCH_CODEC, RANK_K, EncodedFile, RateDistortionCurves
from svdlab.jobs.steps import StepRunner
from svdlab.wording import counted, dimensions


def describe(original: Picture, target: Target, result: Compressed, inputs: Sequence[Source]) -> Description:
    size = len(result.svdz)
    headlines = [
        pictures.size_headline(original),
        pictures.psnr_headline(result.psnr),
        pictures.bits_headline(original, size),
        pictures.bytes_headline(size, inputs),
    ]
    compared = {"Original": original, PATCH_CODEC: result.picture}
    sections: dict[str, Callable[[StepRunner], Section]] = {
        pictures.BEFORE_AND_AFTER: lambda run: pictures.side_by_side(compared, run),
        "Basis": lambda run: basis_pictures(run("Reading the basis", basis, original, result)),
        EXPLORER: lambda run: explorer(run("Reading the basis", basis, original, result)),
    }
    methods = (
        f"The picture of {dimensions(original.width, original.height)} pixels was coded in overlapping 8 × 8 patches "
        "(Tran, Liang and Tu, 2003), in a basis rotated from the cosines towards the patches' singular vectors, with "
        f"an adaptive range coder. The file has {size:,} bytes, and a peak signal-to-noise ratio of "
        f"{pictures.decibels(result.psnr)}."
    )
    options = {"psnr": target.psnr, "bytes": target.bytes, "colour": "grey" if original.pixels.shape[2] == 1 else None}
    recipe = Recipe(
        inputs,
        options,
        [command("compress", [source.name], options | {"o": "smallest.svdz"}) for source in inputs],
        [f"result = {call('svdlab.compress', *data_argument(inputs, 'image'), **options)}"],
    )
    return Description(
        "A picture in the patch codec", headlines, result.notes, sections, methods, [references.TRAN], recipe
    )


def basis_pictures(found: Basis) -> Section:
    stored = (
        f"The basis in the file: cosines, turned towards this picture's own by {counted(found.rotations, 'rotation')}."
    )
    singular = "The singular vectors of the picture's patches, the strongest first."
    return [[Illustration(found.singular, singular), Illustration(found.stored, stored)]]


def explorer(found: Basis) -> Section:
    spectrum = found.spectrum
    kept = found.kept * spectrum.shape[0]
    return [
        rank_explorer(spectrum, min(max(round(kept), 1), len(spectrum.values))),
        "These curves describe the matrix of patches. In the file, each patch keeps as many numbers as it needs: "
        f"on average {kept:.1f} for each colour component. The mark is at the nearest rank.",
    ]


def quality_against_size(curves: RateDistortionCurves, entries: list[EncodedFile]) -> go.Figure:
    traces, colours = [], (charts.BLUE, charts.GREY, charts.GREEN, charts.PINK, charts.ORANGE)
    for name, colour in zip((PATCH_CODEC, RANK_K, *LOSSY), colours, strict=True):
        points = [*curves.curves.get(name, ()), *(entry for entry in entries if entry.name == name)]
        finite = sorted((entry.size / 1000, entry.psnr) for entry in points if math.isfinite(entry.psnr))
        traces.append(charts.curve([y for _, y in finite], name, [x for x, _ in finite], line={"color": colour}))
    figure = charts.chart(
        "Quality against size",
        "File size, kB",
        "PSNR, dB",
        traces,
        xaxis_type="log",
        xaxis_dtick="D2",
        xaxis_tickformat=",~g",
        height=440,
    )
    psnr = next(entry.psnr for entry in entries if entry.name == PATCH_CODEC)
    return charts.mark(figure, "", y=psnr) if math.isfinite(psnr) else figure
