"""The patch codec's result as headlines, pictures and charts."""

import math
from collections.abc import Callable, Sequence

import pandas as pd
import plotly.graph_objects as go

from svdlab.figures import charts, pictures, references
from svdlab.figures.content import EXPLORER, Description, Headline, Illustration, Listing, Section
from svdlab.figures.rank_explorer import rank_explorer
from svdlab.figures.recipe import Recipe, call, command, data_argument
from svdlab.formats.images import Picture
from svdlab.formats.source import Source
from svdlab.jobs.codec import Compressed, Target
from svdlab.jobs.codec.basis import Basis, basis
from svdlab.jobs.codec.format_comparison import PATCH_CODEC, RANK_K, Curves
from svdlab.jobs.codec.usual_formats import LOSSY, ImageFile, decode
from svdlab.jobs.steps import StepRunner
from svdlab.wording import counted, dimensions, file_size


def describe(original: Picture, target: Target, result: Compressed, inputs: Sequence[Source]) -> Description:
    size = len(result.svdz)
    headlines = [
        pictures.size_headline(original),
        pictures.psnr_headline(result.psnr),
        pictures.bits_headline(original, size),
        pictures.bytes_headline(".svdz", size, inputs),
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
    recipe = _recipe(original, target, inputs, ".svdz")
    return Description(
        "A picture in the patch codec", headlines, result.notes, sections, methods, [references.TRAN], recipe
    )


def describe_file(original: Picture, target: Target, file: ImageFile, inputs: Sequence[Source]) -> Description:
    """Describe a JPEG, WebP, AVIF or PNG that keeps the target."""
    pixels = dimensions(file.width, file.height)
    headlines = [
        Headline("Picture, shrunk" if file.is_shrunk else "Picture", pixels, "The file's width × height, in pixels."),
        pictures.psnr_headline(file.psnr),
        pictures.bytes_headline(file.name, file.size, inputs),
    ]

    def compared(run: StepRunner) -> Section:
        decoded = run("Opening the file", decode, file.content, original)
        return pictures.side_by_side({"Original": original, file.name: decoded}, run)

    methods = (
        f"The picture of {dimensions(original.width, original.height)} pixels was "
        + (f"shrunk to {pixels} with Lanczos' filter and " if file.is_shrunk else "")
        + f"saved as {file.name}"
        + (f" at quality {file.quality}" if file.name in LOSSY else "")
        + (f", to stay within {target.bytes:,} bytes. " if target.bytes else ". ")
        + f"The file has {file.size:,} bytes, and its peak signal-to-noise ratio at the original's resolution is "
        f"{pictures.decibels(file.psnr)}."
    )
    recipe = _recipe(original, target, inputs, file.suffix, file.is_shrunk)
    sections = {pictures.BEFORE_AND_AFTER: compared}
    return Description(f"A picture as {file.name}", headlines, file.notes, sections, methods, [], recipe)


def _recipe(original: Picture, target: Target, inputs: Sequence[Source], suffix: str, shrink: bool = False) -> Recipe:
    colour = "grey" if original.pixels.shape[2] == 1 else None
    options = {"psnr": target.psnr, "bytes": target.bytes, "colour": colour, "shrink": shrink or None}
    named = options | {"format": None if suffix == ".svdz" else suffix[1:]}
    return Recipe(
        inputs,
        named,
        [command("compress", [source.name], options | {"o": f"smallest{suffix}"}) for source in inputs],
        [f"result = {call('svdlab.compress', *data_argument(inputs, 'image'), **named)}"],
    )


def file_label(file: ImageFile) -> str:
    shrunk = f" shrunk to {dimensions(file.width, file.height)}" if file.is_shrunk else ""
    return f"{file.name}{shrunk}, {file_size(file.size)}, {pictures.decibels(file.psnr)}"


def real_files(original: Picture, target: Target, result: Compressed | None, files: Sequence[ImageFile]) -> Section:
    """List the files that keep the target, the best first, and name the winner."""
    rows = [(file.name, dimensions(file.width, file.height), file.size, file.psnr) for file in files]
    if result:
        rows.append((PATCH_CODEC, dimensions(original.width, original.height), len(result.svdz), result.psnr))
    rows.sort(key=lambda row: (-row[3] if target.bytes else 0, row[2]))
    cells = [(name, pixels, f"{size:,}", pictures.decibels(psnr)) for name, pixels, size, psnr in rows]
    name, pixels, size, psnr = cells[0]
    limit = f"Within {file_size(target.bytes)}" if target.bytes else f"At {target.psnr:g} dB or more"
    verdict = f"{limit}, the winner is: {name}, with {pixels} pixels, {size} bytes and {psnr}."
    return [Listing(pd.DataFrame(cells, columns=["Format", "Pixels", "Bytes", "PSNR"]), verdict, index=False)]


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


def quality_against_size(curves: Curves) -> go.Figure:
    traces, colours = [], (charts.BLUE, charts.GREY, charts.GREEN, charts.PINK, charts.ORANGE)
    for name, colour in zip((PATCH_CODEC, RANK_K, *LOSSY), colours, strict=True):
        points = curves.get(name, ())
        finite = sorted((entry.size / 1000, entry.psnr) for entry in points if math.isfinite(entry.psnr))
        traces.append(charts.curve([y for _, y in finite], name, [x for x, _ in finite], line={"color": colour}))
    return charts.chart(
        "Quality against size",
        "File size, kB",
        "PSNR, dB",
        traces,
        xaxis_type="log",
        xaxis_dtick="D2",
        xaxis_tickformat=",~g",
        height=440,
    )
