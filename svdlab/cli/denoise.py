"""`svdlab denoise`."""

from pathlib import Path
from typing import Annotated

import typer

from svdlab.choices import IMAGE_SUFFIXES
from svdlab.cli.console import AsJson, Report, command_outputs, print_result
from svdlab.formats.outputs import Output

commands = typer.Typer()


@commands.command()
def denoise(
    image: Annotated[Path, typer.Argument(help="JPEG, PNG, WebP, AVIF, HEIC, TIFF, BMP or GIF.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="An image; its ending names the format.")],
    noise: Annotated[
        float | None, typer.Option(help="The noise's standard deviation, in levels of 255. Estimated if not given.")
    ] = None,
    report: Report = None,
    as_json: AsJson = False,
) -> None:
    """Take the noise out of a picture."""
    from svdlab.formats.images.writing import encode_image
    from svdlab.formats.source import Source
    from svdlab.jobs import denoise as job
    from svdlab.jobs.pictures import open_picture

    with command_outputs("Denoising", [Output(output, IMAGE_SUFFIXES)], report, [image]) as run:
        source = Source.from_path(image)
        picture = open_picture(source)
        result = job.denoise(picture, noise, progress=run.progress)
        run.draft.write_bytes(encode_image(result.picture, output.suffix))
        if report:
            from svdlab.figures.denoise import describe

            run.write_report(describe(picture, result, [source]))
    print_result(
        f"{output}: took out noise of {result.noise:.1f} levels{', as estimated' if noise is None else ''}",
        {"noise": result.noise},
        as_json,
        result.notes,
    )
